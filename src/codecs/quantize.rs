//! `numcodecs.quantize`: rounds to a multiple of the power of two that keeps `digits` decimals.
//! With 2 digits that is 1/128, so 3.14159 becomes 402/128.

use std::f64::consts::LOG2_10;

use super::codec::{Codec, FillRule, Lowered, expect_type, save_as_given, type_or};
use super::steps::Steps;
use crate::config::{Json, Members, scalar};
use crate::error::{Result, error};
use crate::rounding::{RangeRule, power_of_two};
use crate::step::{Operation, Operator, Origin};
use crate::types::DataType;
use crate::value::Value;

const NAME: &str = "numcodecs.quantize";
const ADVICE: &str = "use a wider type, or fewer digits";
static ORIGIN: Origin = Origin::new(Some(NAME), ADVICE, ADVICE);

pub const fn codec<J: Json>() -> Codec<J> {
    Codec { name: NAME, origin: &ORIGIN, lower, save: Some(save_as_given) }
}

fn lower<J: Json>(configuration: Option<&J>, data_type: DataType) -> Result<Lowered> {
    let known = &["digits", "dtype", "astype", "id"];
    let members = Members::new(configuration, "the configuration", known)?;
    let digits = scalar::finite(scalar::number(&members.required("digits")?, "digits")?, "digits")?;
    expect_type(&members, "dtype", data_type)?;
    let astype = type_or(&members, "astype", data_type)?;
    if data_type.is_integer() || astype.is_integer() {
        return Err(error!(InvalidConfig, "it takes only floats, not {data_type} as {astype}"));
    }

    // numcodecs rounds a fractional count of digits away from zero.
    let decimals = digits.to_f64().abs().ceil().copysign(digits.to_f64());
    let bits = (decimals * LOG2_10).ceil();
    let scale = power_of_two((bits as i32).clamp(-1022, 1023));
    let is_held =
        bits.abs() < 1023.0 && data_type.nearest(Value::Float(scale)) == Ok(Value::Float(scale));
    let encode = if is_held {
        let mut steps = Steps::new(&ORIGIN, data_type);
        steps.checked(Operator::Multiply, scale).then(data_type, Operation::RoundToWhole);
        Ok(steps.checked(Operator::Divide, scale).nearest(astype, RangeRule::Refuse).finish())
    } else {
        Err(error!(InvalidConfig, "{data_type} cannot hold the scale for {digits} digits"))
    };
    let decode = Steps::new(&ORIGIN, astype).nearest(data_type, RangeRule::Clamp).finish();
    Ok(Lowered::new(astype, encode, decode, FillRule::PassedOn))
}
