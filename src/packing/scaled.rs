//! Lossy packing of floats: spread the range over the stored type's codes, and bound the error.
//!
//! A value makes five roundings on its way there and back:
//!
//! ```text
//! a = x - offset    b = a * scale    c = cast(b)    d = c / scale    y = d + offset
//! ```
//!
//! Each is at most half the spacing of its type at the largest magnitude that it can have. The
//! last is also no more than the error so far, because `x` itself is a candidate for `y`.

use super::{Extent, list_of, survives};
use crate::codecs::{cast_value, scale_offset};
use crate::config::Json;
use crate::rounding::{RangeRule, Rounding, exponent_of, power_of_two};
use crate::types::{DataType, FloatFormat, Format, Specials};
use crate::value::Value;

/// Covers the rounding of the float64 arithmetic that computes a bound.
const SLACK: f64 = 1.0 + 1e-12;

/// The codes open to data, which lie around zero or above it.
struct Codes {
    stored_type: DataType,
    top: f64,
    is_centred: bool,
    nan: Option<Value>,
}

impl Codes {
    fn of(stored_type: DataType, needs_nan: bool) -> Option<Self> {
        let (min, max) = stored_type.limits();
        let (top, is_centred, nan) = match stored_type.format() {
            Format::Int(format) if format.signed => (max.to_f64(), true, Some(min)),
            Format::Int(_) => (max.to_f64() - f64::from(u8::from(needs_nan)), false, Some(max)),
            Format::Float(format) => match format.specials {
                Specials::PowersOfTwo => return None,
                Specials::None => (format.max() - format.spacing(format.max()), true, Some(min)),
                // Higher binades hold no more values, and would only risk overflow.
                _ => (format.max().min(65536.0 - format.spacing(32768.0)), true, None),
            },
        };
        Some(Self { stored_type, top, is_centred, nan: nan.filter(|_| needs_nan) })
    }

    fn spacing(&self, code: f64) -> f64 {
        self.stored_type.as_float().map_or(1.0, |format| format.spacing(code))
    }
}

/// The range in the float type that the arithmetic runs in.
struct Range {
    format: FloatFormat,
    min: f64,
    max: f64,
}

impl Range {
    fn round(&self, value: f64, rounding: Rounding) -> f64 {
        self.format.round(Value::Float(value), rounding)
    }

    fn magnitude(&self) -> f64 {
        self.min.abs().max(self.max.abs())
    }

    /// The most that one rounding can move a value no larger than this.
    fn rounding_error(&self, magnitude: f64) -> f64 {
        (self.format.spacing(magnitude * SLACK) / 2.0).max(f64::from_bits(1))
    }

    /// A power of two that brings an extreme range to where neither its span nor its scale
    /// overflows; 1 for any other range.
    fn prescale(&self, top: f64) -> f64 {
        let (span, largest) = (self.max - self.min, self.format.max());
        let is_ordinary = span <= largest / 2.0 && 4.0 * (top / largest) <= span;
        if span == 0.0 || is_ordinary {
            return 1.0;
        }
        let headroom = exponent_of(largest);
        let exponent = (headroom / 2 - exponent_of(self.magnitude())).min(headroom);
        power_of_two(exponent.max(self.format.min_exponent()))
    }

    /// The offset, and a scale that takes no value past `top`, rounding aside.
    fn spread(&self, top: f64, is_centred: bool, nudges: u32) -> (f64, f64) {
        let middle = self.round(self.min + (self.max - self.min) / 2.0, Rounding::NearestEven);
        let anchor = if is_centred { middle } else { self.min };
        let lowered = anchor - f64::from(nudges) * self.format.spacing(anchor);
        let offset = self.round(lowered, Rounding::TowardsNegative);
        let reach = (self.max - offset).max(offset - self.min);
        let scale = if reach == 0.0 { 1.0 } else { (top / reach).min(self.format.max()) };
        (offset, self.round(scale, Rounding::TowardsZero))
    }

    fn error_bound(&self, offset: f64, scale: f64, codes: &Codes) -> f64 {
        if self.min == self.max {
            return 0.0;
        }
        let a = (self.max - offset).max(offset - self.min);
        let a_error = self.rounding_error(a);
        let b = (a + a_error) * scale;
        let c_error = self.rounding_error(b) + codes.spacing(b) / 2.0;
        let d_error = a_error + c_error / scale;
        let before_last = (d_error + self.rounding_error(a + d_error)) * SLACK;

        let nearest_zero = self.min.max(-self.max).max(0.0);
        if 2.0 * before_last < self.format.spacing(nearest_zero.next_down().max(0.0)) {
            return 0.0;
        }
        let magnitude = (self.magnitude() + before_last).min(f64::MAX / SLACK);
        (before_last + before_last.min(self.rounding_error(magnitude))) * SLACK
    }
}

/// The codecs and their error bound.
pub fn plan<J: Json>(extent: &Extent, stored_type: DataType) -> Option<(J, f64)> {
    let codes = Codes::of(stored_type, extent.may_hold_nan())?;
    let format = extent.data_type.as_float()?;
    let (min, max) = extent.bounds();
    let (min, max) = (min.to_f64(), max.to_f64());
    let given = Range { format, min, max };
    let top = codes.top.min(format.max());
    let prescale = given.prescale(top);
    let range = Range {
        format,
        min: given.round(min * prescale, Rounding::NearestEven),
        max: given.round(max * prescale, Rounding::NearestEven),
    };

    // Rounding can carry an end onto NaN's code, or out of the type. Back away until it does not,
    // varying the offset too: its own rounding can overflow the largest value at any scale.
    let (mut margin, mut attempt) = (0.0, 0);
    while margin < top {
        let (offset, scale) = range.spread(top - margin, codes.is_centred, attempt / 8 % 4);
        let mut entries = Vec::new();
        if prescale != 1.0 {
            entries.push(scale_offset::entry(Value::Int(0), Value::Float(prescale)));
        }
        entries.push(scale_offset::entry(Value::Float(offset), Value::Float(scale)));
        entries.push(cast_value::entry(stored_type, RangeRule::Refuse, codes.nan));
        let codecs = list_of(entries);
        if survives(extent, &codecs) {
            let error = range.error_bound(offset, scale, &codes);
            return Some((codecs, undo_prescale(error, prescale, &given)));
        }
        attempt += 1;
        margin = (margin * 1.25).max(top * format.spacing(1.0).min(0.01)).max(top * 1e-12);
    }
    None
}

/// A power of two multiplies exactly, except among the subnormals.
fn undo_prescale(error: f64, prescale: f64, given: &Range) -> f64 {
    let smallest = given.format.spacing(0.0);
    if prescale == 1.0 {
        error
    } else if prescale < 1.0 {
        (error + smallest) / prescale * SLACK
    } else if 2.0 * error < smallest * prescale {
        0.0
    } else {
        (error / prescale).next_up() + given.rounding_error(0.0)
    }
}
