//! `numcodecs.bitround`: rounds a float's mantissa to `keepbits` bits. Decoding changes nothing.
//! numcodecs refuses integers; Zarr's `bitround` extension keeps their leading bits.

use super::codec::{Codec, FillRule, Lowered, save_as_given};
use super::steps::Steps;
use crate::config::{Json, Members, scalar};
use crate::error::{Result, error};
use crate::step::{Operation, Origin};
use crate::types::DataType;

const NAME: &str = "numcodecs.bitround";
const ADVICE: &str = "use a wider type, or keep more bits";
static ORIGIN: Origin = Origin::new(Some(NAME), ADVICE, ADVICE);

pub const fn codec<J: Json>() -> Codec<J> {
    Codec { name: NAME, origin: &ORIGIN, lower, save: Some(save_as_given) }
}

fn lower<J: Json>(configuration: Option<&J>, data_type: DataType) -> Result<Lowered> {
    let members = Members::new(configuration, "the configuration", &["keepbits", "id"])?;
    let given = scalar::parameter(&members.required("keepbits")?, DataType::UINT32, "keepbits")?;
    let kept = DataType::UINT32.write(given) as u32;
    let mut steps = Steps::new(&ORIGIN, data_type);
    // numcodecs too reads such arrays, and refuses only to write them.
    let encode = match data_type.as_float().filter(|_| data_type.in_numpy().is_ok()) {
        Some(format) if kept == format.mantissa() => Ok(steps.finish()),
        Some(format) if kept < format.mantissa() => {
            let dropped = format.mantissa() - kept;
            Ok(steps.then(data_type, Operation::RoundBits { dropped }).finish())
        }
        None if data_type.is_integer() && kept > 0 => {
            Ok(steps.then(data_type, Operation::KeepLeadingBits { kept }).finish())
        }
        _ => Err(error!(InvalidConfig, "{data_type} has no mantissa of {given} bits to keep")),
    };
    Ok(Lowered::new(data_type, encode, Vec::new(), FillRule::PassedOn))
}
