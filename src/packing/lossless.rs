//! Packings that keep every value: a cast, with a shift for integers that need one.
//!
//! Integers have no lossy packing. That would need a fractional scale after a cast to float, and
//! zarr-python refuses to open such an array: it checks every parameter against the array's type.

use super::extent::Extent;
use crate::codecs::{cast_value, scale_offset};
use crate::config::Json;
use crate::rounding::{RangeRule, power_of_two};
use crate::types::{DataType, Format, Specials};
use crate::value::Value;

fn cast<J: Json>(to: DataType) -> J {
    cast_value::entry(to, RangeRule::Refuse, None)
}

/// A cast alone, if the stored type has every value of a float type.
pub fn floats<J: Json>(extent: &Extent, stored_type: DataType) -> Option<J> {
    let keeps_nan = !extent.may_hold_nan() || Extent::empty(stored_type).may_hold_nan();
    (stored_type.contains(extent.data_type) && keeps_nan).then(|| J::one(cast(stored_type)))
}

/// The longest run of consecutive integers that a type holds.
fn whole_numbers(data_type: DataType) -> (i128, i128) {
    match data_type.format() {
        Format::Int(format) => (format.min(), format.max()),
        Format::Float(format) if format.specials == Specials::PowersOfTwo => (1, 2),
        Format::Float(format) => {
            let top = power_of_two(format.mantissa() as i32 + 1).min(format.max()) as i64;
            (-i128::from(top), top.into())
        }
    }
}

pub fn integers<J: Json>(extent: &Extent, stored_type: DataType) -> Option<J> {
    let (Value::Int(min), Value::Int(max)) = extent.bounds() else { return None };
    let (bottom, top) = whole_numbers(stored_type);
    if max - min > top - bottom {
        return None;
    }
    let shift = |offset| scale_offset::entry::<J>(Value::Int(offset), Value::Int(1));
    let offset = match () {
        _ if bottom <= min && max <= top => return Some(J::one(cast(stored_type))),
        _ if bottom <= 0 && max - min <= top => min,
        _ => min - bottom,
    };
    // The simplest recipe whose arithmetic stays inside its types.
    let recipe = |number| match number {
        0 => J::one(shift(offset)).and(cast(stored_type)),
        1 => J::pair(cast(DataType::INT32), shift(offset)).and(cast(stored_type)),
        2 => J::pair(cast(DataType::INT64), shift(offset)).and(cast(stored_type)),
        3 => {
            let widened = J::pair(shift(min), cast(DataType::INT64));
            widened.and(shift(offset - min)).and(cast(stored_type))
        }
        // Only 64-bit storage gets here, and wrapping into it loses nothing.
        _ => J::one(cast_value::entry(stored_type, RangeRule::Wrap, None)),
    };
    (0..5).map(recipe).find(|codecs| extent.round_trip(codecs).is_some())
}
