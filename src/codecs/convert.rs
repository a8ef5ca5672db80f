//! The private first codec of `read` and `write`: between the caller's type and the array's.
//! A float is rounded once, and an integer must be exact.

use super::codec::{Codec, FillRule, Lowered};
use super::steps::Steps;
use crate::config::{self, Json, Members};
use crate::error::Result;
use crate::rounding::RangeRule;
use crate::step::{Operation, Origin};
use crate::types::DataType;

const ADVICE: &str = "write a value that the array's type holds";
static ORIGIN: Origin = Origin::new(None, ADVICE, ADVICE);

pub const fn codec<J: Json>() -> Codec<J> {
    Codec { name: "convert", origin: &ORIGIN, lower, save: None }
}

fn lower<J: Json>(configuration: Option<&J>, callers: DataType) -> Result<Lowered> {
    let members = Members::new(configuration, "the configuration", &["data_type"])?;
    let arrays = config::spelled_type(&members.required("data_type")?, "data_type")?;
    let convert = |from: DataType, to: DataType, float_overflow| {
        let mut steps = Steps::new(&ORIGIN, from);
        if to.is_integer() && !from.is_integer() {
            steps.then(from, Operation::RequireWhole);
        }
        steps.nearest(to, if to.is_integer() { RangeRule::Refuse } else { float_overflow }).finish()
    };
    let encode = convert(callers, arrays, RangeRule::Refuse);
    let decode = convert(arrays, callers, RangeRule::Clamp);
    Ok(Lowered::new(arrays, Ok(encode), decode, FillRule::PassedOn))
}
