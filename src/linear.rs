//! A chain as a shader sees it: a value is about `code * scale + offset`, unless its code is missing.

use crate::program::Program;
use crate::scalar_map::ScalarMap;
use crate::step::{Operation, Operator};
use crate::value::{Scalar, Value};

#[derive(Debug, PartialEq)]
pub struct Linear {
    pub scale: f64,
    pub offset: f64,
    /// The codes that a map turns into NaN, starting with the one that NaN is written as.
    pub missing: Vec<Scalar>,
}

impl Linear {
    pub(crate) fn of(decode: Program, encode: Option<Program>) -> Self {
        let code_type = decode.from;
        let (mut scale, mut offset) = (1.0, 0.0);
        let mut candidates = Vec::new();
        for step in decode.steps {
            // A key of a later map is traced back to its code along the line so far.
            for key in step.map().iter().flat_map(|map| map.keys(step.from)) {
                let is_code = scale == 1.0 && offset == 0.0;
                let code =
                    if is_code { key } else { Value::Float((key.to_f64() - offset) / scale) };
                if let Ok(code) = code_type.nearest(code) {
                    candidates.push(code);
                }
            }
            (scale, offset) = match step.operation {
                Operation::Arithmetic { operator, operand, .. } => match operator {
                    Operator::Add => (scale, offset + operand),
                    Operator::Multiply => (scale * operand, offset * operand),
                    Operator::Divide => (scale / operand, offset / operand),
                },
                Operation::Unscale(ref by) => {
                    let divisor = Value::Int(by.scale).to_f64();
                    (scale / divisor, offset / divisor + Value::Int(by.offset).to_f64())
                }
                _ => (scale, offset),
            };
        }

        let written = encode.filter(|encode| !encode.from.is_integer()).and_then(|encode| {
            Some(code_type.read(encode.to.write(encode.try_value(Value::Float(f64::NAN))?)))
        });
        let mut missing = Vec::new();
        let mut consider = |code: Value| {
            if !code.is_nan() && decode.try_value(code).is_some_and(Value::is_nan) {
                missing.push(code_type.to_scalar(code));
            }
        };
        written.into_iter().for_each(&mut consider);
        let distinct = ScalarMap::of_keys(&candidates, 0);
        distinct.keys(code_type).filter(|code| Some(*code) != written).for_each(consider);
        // A negative scale must not leave an offset of -0.
        Self { scale, offset: offset + 0.0, missing }
    }
}
