//! The range of values to pack: given, or found by scanning data.

use crate::bytes::load_bits;
use crate::config::{Json, scalar};
use crate::error::{Code, Result, error};
use crate::rounding::{RangeRule, Rounding};
use crate::types::{DataType, FloatFormat};
use crate::value::Value;

pub struct Extent {
    pub data_type: DataType,
    /// `None` until a value other than NaN is seen.
    pub seen: Option<(Value, Value)>,
}

impl Extent {
    pub fn empty(data_type: DataType) -> Self {
        Self { data_type, seen: None }
    }

    pub fn between<J: Json>(data_type: DataType, min: &J, max: &J) -> Result<Self> {
        let read = |given: &J, what: &str, outwards| {
            let refuse = |error: crate::Error| error.with_code(Code::InvalidInput);
            let exact = scalar::number(given, what).map_err(refuse)?;
            if !exact.is_finite() {
                return Err(error!(
                    NotFinite,
                    "{what} is {exact}; give the range of finite values"
                ));
            }
            let nearest = scalar::parameter(given, data_type, what).map_err(refuse)?;
            Ok(match data_type.convert(exact, outwards, RangeRule::Refuse) {
                Ok(outer) if min.view() != max.view() && !data_type.is_integer() => outer,
                _ => nearest,
            })
        };
        let min = read(min, "min", Rounding::TowardsNegative)?;
        let max = read(max, "max", Rounding::TowardsPositive)?;
        if min > max {
            return Err(error!(InvalidInput, "min ({min}) must not be greater than max ({max})"));
        }
        Ok(Self { data_type, seen: Some((min, max)) })
    }

    /// Data without any value packs like a constant.
    pub fn bounds(&self) -> (Value, Value) {
        self.seen.unwrap_or((self.data_type.read(0), self.data_type.read(0)))
    }

    pub fn may_hold_nan(&self) -> bool {
        self.data_type.as_float().is_some_and(FloatFormat::has_nan)
    }

    /// Widens the range to take in little-endian elements, passing over NaN.
    pub fn scan(&mut self, bytes: &[u8]) -> Result<()> {
        let ends = match self.data_type {
            DataType::FLOAT32 => ends(bytes, |element| f32::from_le_bytes(element).into()),
            DataType::FLOAT64 => ends(bytes, f64::from_le_bytes),
            _ => None,
        };
        if let Some(ends) = ends {
            ends.into_iter().for_each(|end| self.include(Value::Float(end)));
            return Ok(());
        }
        let size = self.data_type.size();
        for index in 0..bytes.len() / size {
            let value = self.data_type.read(load_bits(bytes, size, index));
            if value.is_finite() {
                self.include(value);
            } else if !value.is_nan() {
                let error = error!(
                    NotFinite,
                    "{value} has no place on a scale; only finite values and NaN can be packed, \
                     so replace it with one of those"
                );
                return Err(error.at(index));
            }
        }
        Ok(())
    }

    fn include(&mut self, value: Value) {
        let (min, max) = self.seen.get_or_insert((value, value));
        if value < *min {
            *min = value;
        } else if value > *max {
            *max = value;
        }
    }
}

/// The least and greatest of hardware floats, if both are finite.
fn ends<const SIZE: usize>(bytes: &[u8], read: impl Fn([u8; SIZE]) -> f64) -> Option<[f64; 2]> {
    let (mut min, mut max) = (f64::INFINITY, f64::NEG_INFINITY);
    for value in bytes.as_chunks().0.iter().copied().map(read) {
        if value < min {
            min = value;
        }
        if value > max {
            max = value;
        }
    }
    (min.is_finite() && max.is_finite()).then_some([min, max])
}
