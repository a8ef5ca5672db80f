//! `scale_offset`: `(x - offset) * scale` and back, in the arithmetic of the data type.

use super::codec::{self, Codec, FillRule, Lowered};
use super::steps::Steps;
use crate::config::{Json, Members, View, scalar};
use crate::error::{Result, error};
use crate::step::{IntegerScaling, Operation, Operator, Origin};
use crate::types::DataType;
use crate::value::Value;

const PARAMETERS: [(&str, i128); 2] = [("offset", 0), ("scale", 1)];

pub const ADVICE: &str = "use a wider type, or another scale or offset";
const NAME: &str = "scale_offset";
static ORIGIN: Origin = Origin::new(Some(NAME), ADVICE, ADVICE);

pub const fn codec<J: Json>() -> Codec<J> {
    Codec { name: NAME, origin: &ORIGIN, lower, save: Some(save) }
}

fn lower<J: Json>(configuration: Option<&J>, data_type: DataType) -> Result<Lowered> {
    let members = Members::new(configuration, "the configuration", &["offset", "scale"])?;
    let read = |(key, default)| match members.get(key) {
        // A default needs no place in the type: float8_e8m0fnu has no zero.
        Some(given) if !is_default(&given, default) => {
            scalar::finite(scalar::parameter(&given, data_type, key)?, key)
        }
        _ => Ok(Value::Int(default)),
    };
    let (offset, scale) = (read(PARAMETERS[0])?, read(PARAMETERS[1])?);
    refuse_zero(scale, data_type)?;

    let mut encode = Steps::new(&ORIGIN, data_type);
    let mut decode = Steps::new(&ORIGIN, data_type);
    if let (true, Value::Int(offset), Value::Int(scale)) = (data_type.is_integer(), offset, scale) {
        encode.then(data_type, Operation::Scale(IntegerScaling { offset, scale }.into()));
        decode.then(data_type, Operation::Unscale(IntegerScaling { offset, scale }.into()));
    } else {
        let (offset, scale) = (offset.to_f64(), scale.to_f64());
        encode.arithmetic(Operator::Add, -offset).arithmetic(Operator::Multiply, scale);
        decode.arithmetic(Operator::Divide, scale).arithmetic(Operator::Add, offset);
    }
    Ok(Lowered::new(data_type, Ok(encode.finish()), decode.finish(), FillRule::Encoded))
}

pub fn refuse_zero(scale: Value, data_type: DataType) -> Result<()> {
    if scale.to_f64() == 0.0 {
        return Err(error!(
            InvalidConfig,
            "scale is zero in {data_type}, which would lose every value; give a non-zero scale"
        ));
    }
    Ok(())
}

/// An offset of -0 is not the default: it keeps the sign of a decoded zero.
fn is_default(given: &impl Json, default: i128) -> bool {
    match given.view() {
        View::Number(number) => number.to_bits() == (default as f64).to_bits(),
        view => view == View::Integer(default),
    }
}

fn save<J: Json>(given: &J, data_type: DataType, _: DataType, saved: &J) -> Result<()> {
    for (key, default) in PARAMETERS {
        if let Some(parameter) = given.get(key).filter(|found| !is_default(found, default)) {
            // An integer type reads -0 as the default.
            let respelled = scalar::respell(&parameter, data_type)?;
            if !is_default(&respelled, default) {
                saved.set(key, respelled);
            }
        }
    }
    Ok(())
}

/// The entry for these parameters.
pub fn entry<J: Json>(offset: Value, scale: Value) -> J {
    let configuration = J::object();
    for ((key, default), value) in PARAMETERS.into_iter().zip([offset, scale]) {
        if value.to_whole() != Some(default) {
            configuration.set(key, scalar::to_json(value));
        }
    }
    codec::entry(NAME, configuration)
}
