//! Binary floats, described by their layout. Values travel as float64, which holds them all.

use crate::rounding::{RangeRule, Rounding, exponent_of, power_of_two};
use crate::value::Value;

/// Which bit patterns are not ordinary numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Specials {
    /// The top exponent holds the infinities and NaN.
    Ieee,
    /// `fnuz`: no infinities, and the pattern of -0 is NaN.
    NanForNegativeZero,
    /// `fn`: every pattern is a number.
    None,
    /// `fnu`: no sign, zero or subnormals, and all ones is NaN.
    PowersOfTwo,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FloatFormat {
    pub exponent_bits: u8,
    pub mantissa_bits: u8,
    pub bias: i16,
    pub specials: Specials,
}

const F64_MANTISSA: u32 = 52;
const F64_QUIET_NAN: u64 = 0x7ff8 << 48;

impl FloatFormat {
    pub fn mantissa(self) -> u32 {
        self.mantissa_bits.into()
    }

    /// The position of the sign, which is the width of the magnitude.
    pub fn sign_shift(self) -> u32 {
        (self.exponent_bits + self.mantissa_bits).into()
    }

    pub fn has_infinity(self) -> bool {
        self.specials == Specials::Ieee
    }

    pub fn has_nan(self) -> bool {
        self.specials != Specials::None
    }

    pub fn has_negative_zero(self) -> bool {
        matches!(self.specials, Specials::Ieee | Specials::None)
    }

    fn is_double(self) -> bool {
        self.mantissa() == F64_MANTISSA
    }

    /// The exponent below which values stop getting closer together.
    pub fn min_exponent(self) -> i32 {
        // Without subnormals, rounding has no floor and small values are simply out of range.
        if self.specials == Specials::PowersOfTwo { -1022 } else { 1 - i32::from(self.bias) }
    }

    fn top_exponent_bits(self) -> u64 {
        ((1 << self.exponent_bits) - 1) << self.mantissa()
    }

    /// The bits that tell NaN from a number, and the interval that they lie in for NaN.
    pub fn nan_patterns(self) -> (u64, (u64, u64)) {
        let (sign, top) = (1 << self.sign_shift(), self.top_exponent_bits());
        match self.specials {
            Specials::Ieee => (sign - 1, (top + 1, sign)),
            Specials::NanForNegativeZero => (u64::MAX, (sign, sign)),
            Specials::PowersOfTwo => (u64::MAX, (top, top)),
            Specials::None => (0, (1, 0)),
        }
    }

    #[inline(never)]
    pub fn max(self) -> f64 {
        self.magnitude(match self.specials {
            Specials::Ieee | Specials::PowersOfTwo => self.top_exponent_bits() - 1,
            Specials::NanForNegativeZero | Specials::None => (1 << self.sign_shift()) - 1,
        })
    }

    pub fn min(self) -> f64 {
        if self.specials == Specials::PowersOfTwo { self.magnitude(0) } else { -self.max() }
    }

    /// The distance between neighbouring values around `value`.
    #[inline(never)]
    pub fn spacing(self, value: f64) -> f64 {
        power_of_two(exponent_of(value).max(self.min_exponent()))
            * power_of_two(-(self.mantissa() as i32))
    }

    /// The value of a finite pattern that has no sign.
    fn magnitude(self, bits: u64) -> f64 {
        if self.is_double() {
            f64::from_bits(bits)
        } else if bits >> self.mantissa() == 0 && self.specials != Specials::PowersOfTwo {
            bits as f64 * self.spacing(0.0)
        } else {
            f64::from_bits((bits << (F64_MANTISSA - self.mantissa())) + self.rebias())
        }
    }

    /// The difference between this exponent bias and float64's, in float64's exponent field.
    pub fn rebias(self) -> u64 {
        ((1023 - self.bias) as u64) << F64_MANTISSA
    }

    /// A NaN keeps its sign and payload and turns quiet, as in hardware.
    pub fn read(self, bits: u64) -> f64 {
        if self.is_double() {
            let quiet = if f64::from_bits(bits).is_nan() { F64_QUIET_NAN } else { 0 };
            return f64::from_bits(bits | quiet);
        }
        let magnitude = bits & ((1 << self.sign_shift()) - 1);
        let sign = (bits >> self.sign_shift() & 1) << 63;
        let top = self.top_exponent_bits();
        let unsigned = match self.specials {
            Specials::Ieee if magnitude == top => f64::INFINITY.to_bits(),
            Specials::Ieee if magnitude > top => {
                F64_QUIET_NAN | (magnitude - top) << (F64_MANTISSA - self.mantissa())
            }
            Specials::NanForNegativeZero if magnitude == 0 && sign != 0 => return f64::NAN,
            Specials::PowersOfTwo if magnitude == top => return f64::NAN,
            _ => self.magnitude(magnitude).to_bits(),
        };
        f64::from_bits(unsigned | sign)
    }

    /// The pattern of a value that this format holds.
    pub fn write(self, value: f64) -> u64 {
        if self.is_double() {
            return value.to_bits();
        }
        let dropped = F64_MANTISSA - self.mantissa();
        let size = value.abs();
        let magnitude = if !value.is_finite() {
            if self.specials == Specials::NanForNegativeZero {
                return 1 << self.sign_shift();
            }
            let quiet = if value.is_nan() { F64_QUIET_NAN } else { 0 };
            let payload = (value.to_bits() | quiet) & ((1 << F64_MANTISSA) - 1);
            self.top_exponent_bits() | payload >> dropped
        } else if exponent_of(size) < self.min_exponent() {
            (size / self.spacing(0.0)) as u64
        } else {
            (size.to_bits() - self.rebias()) >> dropped
        };
        let negative = value.is_sign_negative() && self.specials != Specials::PowersOfTwo;
        magnitude | u64::from(negative) << self.sign_shift()
    }

    /// Rounds a finite value once, as if the exponent had no upper bound.
    pub fn round(self, value: Value, rounding: Rounding) -> f64 {
        match value {
            Value::Int(integer) => rounding.to_precision(integer, self.mantissa() + 1),
            Value::Float(float) if self.is_double() => float,
            Value::Float(float) => {
                let spacing = self.spacing(float);
                let rounded = rounding.to_whole(float / spacing) * spacing;
                if rounded == 0.0 && !self.has_negative_zero() { 0.0 } else { rounded }
            }
        }
    }

    pub fn fit(self, rounded: f64, rule: RangeRule) -> Option<f64> {
        let (min, max) = (self.min(), self.max());
        if min <= rounded && rounded <= max {
            Some(rounded)
        } else if rule != RangeRule::Clamp {
            None
        } else if self.has_infinity() {
            Some(f64::INFINITY.copysign(rounded))
        } else {
            Some(if rounded < min { min } else { max })
        }
    }
}
