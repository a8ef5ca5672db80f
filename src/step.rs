//! The few operations that every codec lowers to. [`Step::apply`] defines their values.

use crate::codecs::CodecKind;
use crate::error::{Error, error};
use crate::rounding::{RangeRule, Rounding};
use crate::scalar_map::ScalarMap;
use crate::types::{DataType, Misfit};
use crate::value::{Value, quotient};

/// Subtraction is the addition of the negated operand, bit for bit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Add,
    Multiply,
    Divide,
}

#[derive(Clone, Default)]
pub struct Cast {
    /// Consulted first. A match skips everything below.
    pub map: ScalarMap,
    pub rounding: Rounding,
    pub range: RangeRule,
    /// Results that mean "missing", which data must not land on.
    pub reserved: ScalarMap,
}

impl Cast {
    /// The number of values that get special treatment.
    pub fn pairs(&self) -> usize {
        self.map.len() + self.reserved.len()
    }
}

#[derive(Clone)]
pub enum Operation {
    Cast(Cast),
    /// One float operation, rounded to the step's type.
    Arithmetic {
        operator: Operator,
        operand: f64,
        refuse_overflow: bool,
    },
    /// Rounds a float to a whole number, nearest-even.
    RoundToWhole,
    /// `(x - offset) * scale` on integers, exactly, then converted to the step's type.
    Scale {
        offset: i128,
        scale: i128,
    },
    /// `x / scale + offset` on integers, exactly.
    Unscale {
        offset: i128,
        scale: i128,
    },
    /// Turns floats outside the interval into NaN.
    KeepWithin {
        min: f64,
        max: f64,
    },
}

#[derive(Clone)]
pub struct Step {
    pub codec: CodecKind,
    pub from: DataType,
    pub to: DataType,
    pub operation: Operation,
}

/// Why a step refused an element, and the number that it could not place.
#[derive(Clone, Copy)]
pub enum Fault {
    Misfit(Misfit, Value),
    Remainder { dividend: Value, scale: Value },
    Reserved(Value),
}

impl Step {
    pub fn apply(&self, value: Value) -> Result<Value, Fault> {
        let convert = |value, rounding, rule| {
            self.to.convert(value, rounding, rule).map_err(|why| Fault::Misfit(why, value))
        };
        let checked = |value| convert(value, Rounding::NearestEven, RangeRule::Refuse);
        let whole = || value.to_whole().unwrap_or_default();
        match self.operation {
            Operation::Cast(ref cast) => {
                if let Some(bits) = cast.map.get(value) {
                    return Ok(self.to.read(bits));
                }
                let result = convert(value, cast.rounding, cast.range)?;
                cast.reserved.get(result).map_or(Ok(result), |_| Err(Fault::Reserved(result)))
            }
            Operation::Arithmetic { operator, operand, refuse_overflow } => {
                // Rounding to float64 and then to a narrower float equals rounding once, because
                // float64 has more than twice their precision.
                let wide = Value::Float(match operator {
                    Operator::Add => value.to_f64() + operand,
                    Operator::Multiply => value.to_f64() * operand,
                    Operator::Divide => value.to_f64() / operand,
                });
                let result = self.to.nearest(wide).map_err(|why| Fault::Misfit(why, wide))?;
                if refuse_overflow && value.is_finite() && !result.is_finite() {
                    return Err(Fault::Misfit(Misfit::OutOfRange, wide));
                }
                Ok(result)
            }
            Operation::RoundToWhole => checked(Value::Float(value.to_f64().round_ties_even())),
            Operation::Scale { offset, scale } => {
                let shifted = whole() - offset;
                shifted.checked_mul(scale).map_or_else(
                    || {
                        let estimate = Value::Float(shifted as f64 * scale as f64);
                        Err(Fault::Misfit(Misfit::OutOfRange, estimate))
                    },
                    |product| checked(Value::Int(product)),
                )
            }
            Operation::Unscale { offset, scale } => {
                let dividend = whole();
                let quotient = quotient(dividend, scale);
                if quotient * scale != dividend {
                    return Err(Fault::Remainder { dividend: value, scale: Value::Int(scale) });
                }
                checked(Value::Int(quotient + offset))
            }
            Operation::KeepWithin { min, max } => {
                let outside = value.to_f64() < min || value.to_f64() > max;
                Ok(if outside { Value::Float(f64::NAN) } else { value })
            }
        }
    }

    /// Words a fault, with what to change.
    pub fn explain(&self, fault: Fault) -> Error {
        let to = self.to;
        let error = match fault {
            Fault::Misfit(Misfit::OutOfRange, value) => {
                let (min, max) = to.limits();
                let advice = self.codec.advice(Misfit::OutOfRange);
                error!(OutOfRange, "{value} does not fit {to} ({min} to {max}); {advice}")
            }
            Fault::Misfit(Misfit::NotFinite, value) => {
                let advice = self.codec.advice(Misfit::NotFinite);
                error!(NotFinite, "{to} has no {value}; {advice}")
            }
            Fault::Remainder { dividend, scale } => error!(
                Inexact,
                "{dividend} is not a multiple of the scale {scale}, so it has no {to} result; \
                 check the scale, or use a float data type"
            ),
            Fault::Reserved(value) => error!(
                OutOfRange,
                "it packs to {value}, which marks missing data; write NaN if it is missing, \
                 or change _FillValue or missing_value"
            ),
        };
        error.in_codec(self.codec.name())
    }
}
