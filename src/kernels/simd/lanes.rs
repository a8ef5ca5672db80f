//! Four elements at a time, whatever their width: loading, arithmetic and storing.

use core::arch::wasm32::*;

#[inline(always)]
pub fn load(bytes: &[u8]) -> v128 {
    let bytes = &bytes[..16];
    // SAFETY: the slice above holds the 16 bytes read, and wasm loads need no alignment.
    unsafe { v128_load(bytes.as_ptr().cast()) }
}

/// Loads eight bytes into the low half.
#[inline(always)]
pub fn load_half(bytes: &[u8]) -> v128 {
    let bytes = &bytes[..8];
    // SAFETY: the slice above holds the 8 bytes read, and wasm loads need no alignment.
    unsafe { v128_load64_zero(bytes.as_ptr().cast()) }
}

#[inline(always)]
fn load_quarter(bytes: &[u8]) -> v128 {
    let bytes = &bytes[..4];
    // SAFETY: the slice above holds the 4 bytes read, and wasm loads need no alignment.
    unsafe { v128_load32_zero(bytes.as_ptr().cast()) }
}

#[inline(always)]
pub fn store(bytes: &mut [u8], vector: v128) {
    let bytes = &mut bytes[..16];
    // SAFETY: the slice above holds the 16 bytes written, and wasm stores need no alignment.
    unsafe { v128_store(bytes.as_mut_ptr().cast(), vector) }
}

/// Stores the low eight bytes.
#[inline(always)]
pub fn store_half(bytes: &mut [u8], vector: v128) {
    bytes[..8].as_chunks_mut().0[0] = u64x2_extract_lane::<0>(vector).to_le_bytes();
}

/// A constant for use inside a loop. V8 builds a vector literal anew in every iteration, in several
/// instructions, where this is one load.
#[inline(always)]
pub fn constant(vector: &'static v128) -> v128 {
    // SAFETY: a reference is valid to read and aligned.
    unsafe { std::ptr::read_volatile(vector) }
}

/// A [`constant`] with these bits in each 32-bit lane.
macro_rules! words {
    ($bits:expr) => {
        $crate::kernels::simd::lanes::constant(&const { i32x4($bits, $bits, $bits, $bits) })
    };
}
pub(super) use words;

/// Calls `convert` on matching groups of input and output bytes, two groups an iteration.
/// Inlined with constant sizes, every bounds check inside `convert` folds away.
#[inline(always)]
pub fn each_group(
    input: &[u8],
    from_size: usize,
    output: &mut [u8],
    to_size: usize,
    mut convert: impl FnMut(&[u8], &mut [u8]),
) {
    for pair in 0..(input.len() / (2 * from_size)).min(output.len() / (2 * to_size)) {
        let (from, to) = (2 * from_size * pair, 2 * to_size * pair);
        // SAFETY: `pair` counts only the pairs of groups that both slices hold whole.
        let (from, to) = unsafe {
            (
                input.get_unchecked(from..from + 2 * from_size),
                output.get_unchecked_mut(to..to + 2 * to_size),
            )
        };
        convert(&from[..from_size], &mut to[..to_size]);
        convert(&from[from_size..], &mut to[to_size..]);
    }
}

/// The low halves of four 64-bit lanes.
#[inline(always)]
pub fn low_words(first: v128, second: v128) -> v128 {
    i32x4_shuffle::<0, 2, 4, 6>(first, second)
}

/// Stores eight 32-bit lanes that each fit `SIZE` bytes unsigned, flipping the bits in `flip`.
#[inline(always)]
pub fn store_narrowed<const SIZE: usize>(bytes: &mut [u8], [low, high]: [v128; 2], flip: v128) {
    let halves = u16x8_narrow_i32x4(low, high);
    match SIZE {
        1 => store_half(bytes, v128_xor(u8x16_narrow_i16x8(halves, halves), flip)),
        2 => store(bytes, v128_xor(halves, flip)),
        _ => {
            store(bytes, v128_xor(low, flip));
            store(&mut bytes[16..], v128_xor(high, flip));
        }
    }
}

/// Repeats the low `size` bytes of `bits` across a vector.
pub fn repeat(bits: u64, size: usize) -> v128 {
    let mask = u64::MAX >> (64 - 8 * size);
    u64x2_splat((bits & mask).wrapping_mul(u64::MAX / mask))
}

/// Four floats of a working type.
pub trait Floats: Copy {
    const SIZE: usize;
    fn splat(value: f64) -> Self;
    fn repeat(bits: u64) -> Self;
    fn from_i32(integers: v128) -> Self;
    fn from_f32(singles: v128) -> Self;
    fn load(bytes: &[u8]) -> Self;
    fn store(self, bytes: &mut [u8]);
    fn add(self, other: Self) -> Self;
    fn mul(self, other: Self) -> Self;
    fn div(self, other: Self) -> Self;
    /// Takes `other` in the 32-bit lanes that `mask` sets.
    fn replace(self, mask: v128, other: Self) -> Self;
    /// A mask of 32-bit lanes.
    fn is_nan(self) -> v128;
    fn to_single(self) -> Single;
    /// Rounds to nearest-even and subtracts `min`. Returns the low 32 bits of each difference,
    /// and any bits above them. Every value that is too large, or not finite, sets a high bit.
    fn steps_above(self, min: i32) -> (v128, v128);
}

#[derive(Clone, Copy)]
pub struct Single(pub v128);

#[derive(Clone, Copy)]
pub struct Double(pub v128, pub v128);

impl Floats for Single {
    const SIZE: usize = 4;
    #[inline(always)]
    fn splat(value: f64) -> Self {
        Self(f32x4_splat(value as f32))
    }
    #[inline(always)]
    fn repeat(bits: u64) -> Self {
        Self(u32x4_splat(bits as u32))
    }
    #[inline(always)]
    fn from_i32(integers: v128) -> Self {
        Self(f32x4_convert_i32x4(integers))
    }
    #[inline(always)]
    fn from_f32(singles: v128) -> Self {
        Self(singles)
    }
    #[inline(always)]
    fn load(bytes: &[u8]) -> Self {
        Self(load(bytes))
    }
    #[inline(always)]
    fn store(self, bytes: &mut [u8]) {
        store(bytes, self.0);
    }
    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self(f32x4_add(self.0, other.0))
    }
    #[inline(always)]
    fn mul(self, other: Self) -> Self {
        Self(f32x4_mul(self.0, other.0))
    }
    #[inline(always)]
    fn div(self, other: Self) -> Self {
        Self(f32x4_div(self.0, other.0))
    }
    #[inline(always)]
    fn replace(self, mask: v128, other: Self) -> Self {
        Self(v128_bitselect(other.0, self.0, mask))
    }
    #[inline(always)]
    fn is_nan(self) -> v128 {
        f32x4_ne(self.0, self.0)
    }
    #[inline(always)]
    fn to_single(self) -> Single {
        self
    }
    #[inline(always)]
    fn steps_above(self, min: i32) -> (v128, v128) {
        // Around 1.5 * 2^23 floats are one apart, so adding it rounds and the bits count units.
        const ROUNDER: f32 = 12_582_912.0;
        let zero = i32x4_splat((ROUNDER.to_bits() as i32).wrapping_add(min));
        (i32x4_sub(f32x4_add(self.0, f32x4_splat(ROUNDER)), zero), i32x4_splat(0))
    }
}

/// Around 1.5 * 2^52 float64s are one apart, so adding it rounds and the bits count units.
pub const ROUNDER: f64 = 6_755_399_441_055_744.0;

/// Swaps the 64-bit halves. Around a shuffle, which it sees through, LLVM splits conversions
/// between widths into scalar instructions; a swizzle keeps them whole.
#[inline(always)]
fn swap_halves(vector: v128) -> v128 {
    i8x16_swizzle(vector, u8x16(8, 9, 10, 11, 12, 13, 14, 15, 0, 1, 2, 3, 4, 5, 6, 7))
}

impl Floats for Double {
    const SIZE: usize = 8;
    #[inline(always)]
    fn splat(value: f64) -> Self {
        Self::repeat(value.to_bits())
    }
    #[inline(always)]
    fn repeat(bits: u64) -> Self {
        Self(u64x2_splat(bits), u64x2_splat(bits))
    }
    #[inline(always)]
    fn from_i32(integers: v128) -> Self {
        Self(f64x2_convert_low_i32x4(integers), f64x2_convert_low_i32x4(swap_halves(integers)))
    }
    #[inline(always)]
    fn from_f32(singles: v128) -> Self {
        Self(f64x2_promote_low_f32x4(singles), f64x2_promote_low_f32x4(swap_halves(singles)))
    }
    #[inline(always)]
    fn load(bytes: &[u8]) -> Self {
        Self(load(bytes), load(&bytes[16..]))
    }
    #[inline(always)]
    fn store(self, bytes: &mut [u8]) {
        store(bytes, self.0);
        store(&mut bytes[16..], self.1);
    }
    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self(f64x2_add(self.0, other.0), f64x2_add(self.1, other.1))
    }
    #[inline(always)]
    fn mul(self, other: Self) -> Self {
        Self(f64x2_mul(self.0, other.0), f64x2_mul(self.1, other.1))
    }
    #[inline(always)]
    fn div(self, other: Self) -> Self {
        Self(f64x2_div(self.0, other.0), f64x2_div(self.1, other.1))
    }
    #[inline(always)]
    fn replace(self, mask: v128, other: Self) -> Self {
        let low = i32x4_shuffle::<0, 0, 1, 1>(mask, mask);
        let high = i32x4_shuffle::<2, 2, 3, 3>(mask, mask);
        Self(v128_bitselect(other.0, self.0, low), v128_bitselect(other.1, self.1, high))
    }
    #[inline(always)]
    fn is_nan(self) -> v128 {
        low_words(f64x2_ne(self.0, self.0), f64x2_ne(self.1, self.1))
    }
    #[inline(always)]
    fn to_single(self) -> Single {
        let (low, high) = (f32x4_demote_f64x2_zero(self.0), f32x4_demote_f64x2_zero(self.1));
        Single(v128_or(low, swap_halves(high)))
    }
    #[inline(always)]
    fn steps_above(self, min: i32) -> (v128, v128) {
        let zero = u64x2_splat(ROUNDER.to_bits().wrapping_add_signed(min.into()));
        let rounded = self.add(Self::splat(ROUNDER));
        let (low, high) = (i64x2_sub(rounded.0, zero), i64x2_sub(rounded.1, zero));
        (low_words(low, high), i32x4_shuffle::<1, 3, 5, 7>(low, high))
    }
}

/// A stored type that loads exactly into a working type.
pub trait Source {
    const SIZE: usize;
    /// Four elements as floats. An integer type also gives them as 32-bit lanes.
    fn load<W: Floats>(bytes: &[u8]) -> (W, v128);
}

macro_rules! integer_source {
    ($($integer:ty: |$bytes:ident| $widen:expr;)*) => {$(
        impl Source for $integer {
            const SIZE: usize = size_of::<$integer>();
            #[inline(always)]
            fn load<W: Floats>($bytes: &[u8]) -> (W, v128) {
                let integers = $widen;
                (W::from_i32(integers), integers)
            }
        }
    )*};
}

integer_source! {
    i8: |bytes| i32x4_extend_low_i16x8(i16x8_extend_low_i8x16(load_quarter(bytes)));
    u8: |bytes| u32x4_extend_low_u16x8(u16x8_extend_low_u8x16(load_quarter(bytes)));
    i16: |bytes| i32x4_extend_low_i16x8(load_half(bytes));
    u16: |bytes| u32x4_extend_low_u16x8(load_half(bytes));
    i32: |bytes| load(bytes);
}

pub struct Float16;
pub struct BFloat16;

macro_rules! float_source {
    ($($float:ty, $size:literal: |$bytes:ident| $floats:expr;)*) => {$(
        impl Source for $float {
            const SIZE: usize = $size;
            #[inline(always)]
            fn load<W: Floats>($bytes: &[u8]) -> (W, v128) {
                ($floats, i32x4_splat(0))
            }
        }
    )*};
}

float_source! {
    Float16, 2: |bytes| W::from_f32(widen_float16(i32x4_extend_low_i16x8(load_half(bytes))));
    BFloat16, 2: |bytes| W::from_f32(i32x4_shl(u32x4_extend_low_u16x8(load_half(bytes)), 16));
    f32, 4: |bytes| W::from_f32(load(bytes));
    f64, 8: |bytes| {
        debug_assert_eq!(W::SIZE, 8);
        W::load(bytes)
    };
}

/// Sign-extended float16 patterns to float32, with no subnormal operand: those are very slow.
#[inline(always)]
fn widen_float16(halves: v128) -> v128 {
    let shifted = i32x4_shl(halves, 13);
    let magnitude = v128_and(shifted, words!(0x7fff << 13));
    // Adding 224 to the exponent takes float16's top exponent to float32's. Scaling down then
    // gives every normal number its value and leaves infinities and NaN as they are.
    let raised = i32x4_add(magnitude, words!(224 << 23));
    let normal = f32x4_mul(raised, words!((127 - 112) << 23));
    // A subnormal was read as (2^-14 + x) / 2, which is more than x. For a normal number the
    // same correction gives no less than the number, so the smaller of the two is always right.
    let subnormal = f32x4_sub(f32x4_add(normal, normal), words!((127 - 14) << 23));
    v128_or(f32x4_pmin(normal, subnormal), v128_and(shifted, words!(i32::MIN)))
}
