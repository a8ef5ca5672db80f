//! `numcodecs.astype`: NumPy's `astype`, both ways. Where NumPy would store a wrong value, or its
//! result is undefined, there is an error.

use super::codec::{Codec, FillRule, Lowered, expect_type, save_as_given};
use super::steps::Steps;
use crate::config::{self, Json, Members};
use crate::error::Result;
use crate::rounding::{RangeRule, Rounding};
use crate::step::Origin;
use crate::types::DataType;

const NAME: &str = "numcodecs.astype";
static ORIGIN: Origin = Origin::new(Some(NAME), "use a wider type", "use a float type");

pub const fn codec<J: Json>() -> Codec<J> {
    Codec { name: NAME, origin: &ORIGIN, lower, save: Some(save_as_given) }
}

fn lower<J: Json>(configuration: Option<&J>, data_type: DataType) -> Result<Lowered> {
    let known = &["encode_dtype", "decode_dtype", "id"];
    let members = Members::new(configuration, "the configuration", known)?;
    let encoded_type = config::spelled_type(&members.required(known[0])?, known[0])?;
    expect_type(&members, known[1], data_type)?;

    let cast = |from, to: DataType, range| {
        let rounding = if to.is_integer() { Rounding::TowardsZero } else { Rounding::NearestEven };
        Steps::new(&ORIGIN, from).cast(to, rounding, range).finish()
    };
    let range = match (encoded_type.is_integer(), data_type.is_integer()) {
        (_, false) => RangeRule::Clamp,
        (true, true) => RangeRule::Wrap,
        (false, true) => RangeRule::Refuse,
    };
    let encode = cast(data_type, encoded_type, RangeRule::Refuse);
    let decode = cast(encoded_type, data_type, range);
    Ok(Lowered::new(encoded_type, Ok(encode), decode, FillRule::PassedOn))
}
