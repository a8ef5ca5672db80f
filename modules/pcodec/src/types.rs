/// Calls a generic function for the type at a position of `TYPES` in js/codecs/pcodec.ts.
macro_rules! for_type {
    ($position:expr, $function:ident $arguments:tt) => {
        match $position {
            0 => $function::<u16> $arguments,
            1 => $function::<u32> $arguments,
            2 => $function::<u64> $arguments,
            3 => $function::<i16> $arguments,
            4 => $function::<i32> $arguments,
            5 => $function::<i64> $arguments,
            6 => $function::<half::f16> $arguments,
            7 => $function::<f32> $arguments,
            _ => $function::<f64> $arguments,
        }
    };
}

pub fn bytes_of<T: pco::data_types::Number>(numbers: &mut [T]) -> &mut [u8] {
    // SAFETY: `T` is one of the types above. They have no padding, and any bits are a value.
    unsafe { core::slice::from_raw_parts_mut(numbers.as_mut_ptr().cast(), size_of_val(numbers)) }
}
