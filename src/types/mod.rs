//! The 26 data types, as data.

mod float;
mod integer;

use std::fmt;

pub use float::{FloatFormat, Specials};
pub use integer::IntFormat;

use crate::error::{Result, error};
use crate::rounding::{RangeRule, Rounding, power_of_two};
use crate::value::{Scalar, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Int(IntFormat),
    Float(FloatFormat),
}

/// A Zarr data type, by its place in [`TYPES`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DataType(u8);

/// Why a value has no place in a type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Misfit {
    OutOfRange,
    NotFinite,
}

const fn int(bits: u32, signed: bool) -> Format {
    Format::Int(IntFormat { bits, signed })
}

const fn float(exponent_bits: u8, mantissa_bits: u8, bias: i16, specials: Specials) -> Format {
    Format::Float(FloatFormat { exponent_bits, mantissa_bits, bias, specials })
}

/// Name, NumPy's code if it has one, and layout.
static TYPES: [(&str, &str, Format); 26] = [
    ("int8", "i1", int(8, true)),
    ("int16", "i2", int(16, true)),
    ("int32", "i4", int(32, true)),
    ("int64", "i8", int(64, true)),
    ("uint8", "u1", int(8, false)),
    ("uint16", "u2", int(16, false)),
    ("uint32", "u4", int(32, false)),
    ("uint64", "u8", int(64, false)),
    ("float16", "f2", float(5, 10, 15, Specials::Ieee)),
    ("float32", "f4", float(8, 23, 127, Specials::Ieee)),
    ("float64", "f8", float(11, 52, 1023, Specials::Ieee)),
    ("bfloat16", "", float(8, 7, 127, Specials::Ieee)),
    ("int2", "", int(2, true)),
    ("int4", "", int(4, true)),
    ("uint2", "", int(2, false)),
    ("uint4", "", int(4, false)),
    ("float4_e2m1fn", "", float(2, 1, 1, Specials::None)),
    ("float6_e2m3fn", "", float(2, 3, 1, Specials::None)),
    ("float6_e3m2fn", "", float(3, 2, 3, Specials::None)),
    ("float8_e3m4", "", float(3, 4, 3, Specials::Ieee)),
    ("float8_e4m3", "", float(4, 3, 7, Specials::Ieee)),
    ("float8_e4m3b11fnuz", "", float(4, 3, 11, Specials::NanForNegativeZero)),
    ("float8_e4m3fnuz", "", float(4, 3, 8, Specials::NanForNegativeZero)),
    ("float8_e5m2", "", float(5, 2, 15, Specials::Ieee)),
    ("float8_e5m2fnuz", "", float(5, 2, 16, Specials::NanForNegativeZero)),
    ("float8_e8m0fnu", "", float(8, 0, 127, Specials::PowersOfTwo)),
];

impl DataType {
    pub const INT8: Self = Self(0);
    pub const INT16: Self = Self(1);
    pub const INT32: Self = Self(2);
    pub const INT64: Self = Self(3);
    pub const UINT8: Self = Self(4);
    pub const UINT16: Self = Self(5);
    pub const UINT32: Self = Self(6);
    pub const UINT64: Self = Self(7);
    pub const FLOAT16: Self = Self(8);
    pub const FLOAT32: Self = Self(9);
    pub const FLOAT64: Self = Self(10);
    pub const BFLOAT16: Self = Self(11);

    pub fn all() -> impl Iterator<Item = Self> {
        (0..TYPES.len() as u8).map(Self)
    }

    /// Looks up a Zarr v3 name.
    pub fn named(name: &str) -> Result<Self> {
        Self::all().find(|candidate| candidate.name() == name).ok_or_else(|| {
            error!(
                UnsupportedDataType,
                "data type \"{name}\" is not supported; use an integer or float type, \
                 such as int16 or float32"
            )
        })
    }

    /// Looks up a Zarr v3 name or a NumPy spelling such as `<f4`, ignoring its byte order.
    #[inline(never)]
    pub fn spelled(spelling: &str) -> Result<Self> {
        let code = match spelling.as_bytes() {
            [b'<' | b'>' | b'|' | b'=', code @ ..] | code => code,
        };
        Self::all()
            .find(|candidate| !code.is_empty() && candidate.entry().1.as_bytes() == code)
            .map_or_else(|| Self::named(spelling), Ok)
    }

    /// Refuses a type that NumPy lacks.
    pub(crate) fn in_numpy(self) -> Result<Self> {
        if self.entry().1.is_empty() {
            return Err(error!(UnsupportedDataType, "NumPy has no {self}"));
        }
        Ok(self)
    }

    pub(crate) fn with_format(format: Format) -> Option<Self> {
        Self::all().find(|candidate| candidate.format() == format)
    }

    #[inline(never)]
    fn entry(self) -> &'static (&'static str, &'static str, Format) {
        &TYPES[usize::from(self.0)]
    }

    pub fn name(self) -> &'static str {
        self.entry().0
    }

    #[inline(never)]
    pub(crate) fn format(self) -> Format {
        self.entry().2
    }

    #[inline(never)]
    pub(crate) fn as_int(self) -> Option<IntFormat> {
        match self.format() {
            Format::Int(format) => Some(format),
            Format::Float(_) => None,
        }
    }

    #[inline(never)]
    pub(crate) fn as_float(self) -> Option<FloatFormat> {
        match self.format() {
            Format::Int(_) => None,
            Format::Float(format) => Some(format),
        }
    }

    #[inline(never)]
    pub fn is_integer(self) -> bool {
        self.as_int().is_some()
    }

    /// Bytes per element. Sub-byte types take one.
    pub fn size(self) -> usize {
        match self.format() {
            Format::Int(format) => format.bits.div_ceil(8) as usize,
            Format::Float(format) => format.sign_shift().div_ceil(8) as usize,
        }
    }

    /// The type whose typed array carries this one in every JavaScript runtime.
    pub fn carrier(self) -> Self {
        match (self.format(), self.size()) {
            (Format::Int(IntFormat { signed: true, .. }), 1) => Self::INT8,
            (_, 1) => Self::UINT8,
            (Format::Float(_), 2) => Self::UINT16,
            _ => self,
        }
    }

    /// The lowest and highest finite values.
    pub fn limits(self) -> (Value, Value) {
        match self.format() {
            Format::Int(format) => (Value::Int(format.min()), Value::Int(format.max())),
            Format::Float(format) => (Value::Float(format.min()), Value::Float(format.max())),
        }
    }

    /// Whether every finite value of `other` is a value of this type.
    pub(crate) fn contains(self, other: Self) -> bool {
        let ((min, max), (other_min, other_max)) = (self.limits(), other.limits());
        let covers = min.to_f64() <= other_min.to_f64() && other_max.to_f64() <= max.to_f64();
        covers
            && match (self.format(), other.format()) {
                (Format::Int(_), Format::Int(_)) => true,
                (Format::Int(_), Format::Float(_)) => false,
                (Format::Float(wide), Format::Int(narrow)) => narrow.bits <= wide.mantissa() + 1,
                (Format::Float(wide), Format::Float(narrow)) => {
                    wide.mantissa() >= narrow.mantissa()
                        && wide.spacing(0.0) <= narrow.spacing(0.0).max(other_min.to_f64())
                }
            }
    }

    pub fn read(self, bits: u64) -> Value {
        match self.format() {
            Format::Int(format) => Value::Int(format.read(bits)),
            Format::Float(format) => Value::Float(format.read(bits)),
        }
    }

    /// Tells whether bits are a NaN, without the cost of reading their value.
    pub(crate) fn nan_test(self) -> impl Fn(u64) -> bool {
        let (mask, (first, last)) = self.as_float().map_or((0, (1, 0)), FloatFormat::nan_patterns);
        move |bits| first <= bits & mask && bits & mask <= last
    }

    /// The bits of a value that this type holds, in the low `size()` bytes.
    pub fn write(self, value: Value) -> u64 {
        match (self.format(), value) {
            (Format::Float(format), _) => format.write(value.to_f64()),
            (Format::Int(_), Value::Int(integer)) => integer as u64,
            (Format::Int(_), Value::Float(float)) => float as i64 as u64,
        }
    }

    pub fn to_scalar(self, value: Value) -> Scalar {
        match value {
            Value::Int(integer) if self.size() == 8 => Scalar::BigInt(integer),
            _ => Scalar::Number(value.to_f64()),
        }
    }

    /// Converts a value of any type to this one: rounding first, then the range rule.
    pub(crate) fn convert(
        self,
        value: Value,
        rounding: Rounding,
        rule: RangeRule,
    ) -> std::result::Result<Value, Misfit> {
        let fitted = match (self.format(), value) {
            (Format::Float(format), _) if value.is_nan() && format.has_nan() => {
                Some(Value::Float(format.read(format.write(value.to_f64()))))
            }
            (Format::Float(format), _) if !value.is_finite() && format.has_infinity() => {
                Some(value)
            }
            _ if !value.is_finite() => return Err(Misfit::NotFinite),
            (Format::Float(format), _) => {
                format.fit(format.round(value, rounding), rule).map(Value::Float)
            }
            (Format::Int(format), Value::Int(integer)) => format.fit(integer, rule).map(Value::Int),
            (Format::Int(format), Value::Float(float)) => {
                format.fit(whole_to_int(rounding.to_whole(float)), rule).map(Value::Int)
            }
        };
        fitted.ok_or(Misfit::OutOfRange)
    }

    /// Rounds to nearest-even as arithmetic does: overflow gives an infinity where there is one.
    #[inline(never)]
    pub(crate) fn nearest(self, value: Value) -> std::result::Result<Value, Misfit> {
        let saturates = self.as_float().is_some_and(FloatFormat::has_infinity);
        let rule = if saturates { RangeRule::Clamp } else { RangeRule::Refuse };
        self.convert(value, Rounding::NearestEven, rule)
    }
}

/// Converts a whole float, keeping its sign, its low 64 bits and whether any type can hold it.
fn whole_to_int(whole: f64) -> i128 {
    if whole.abs() < power_of_two(63) {
        return (whole as i64).into();
    }
    // From 2^116 up the low 64 bits are zero, so every larger float wraps and clamps alike.
    whole.abs().min(power_of_two(120)).copysign(whole) as i128
}

impl fmt::Display for DataType {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(self.name())
    }
}
