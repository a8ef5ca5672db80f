//! `numcodecs.fixedscaleoffset`. Its arithmetic follows NumPy's type promotion, and so is not
//! that of `scale_offset` and `cast_value`.

use super::codec::{Codec, FillRule, Lowered, expect_type, save_as_given, type_or};
use super::scale_offset::{ADVICE, refuse_zero};
use super::steps::Steps;
use crate::config::{Json, Members, scalar};
use crate::error::{Result, error};
use crate::rounding::{RangeRule, Rounding};
use crate::step::{IntegerScaling, Operation, Operator, Origin, Step};
use crate::types::DataType;
use crate::value::Value;

struct Parameters {
    offset: Value,
    scale: Value,
    dtype: DataType,
    astype: DataType,
}

const NAME: &str = "numcodecs.fixedscaleoffset";
static ORIGIN: Origin = Origin::new(
    Some(NAME),
    ADVICE,
    "use scale_offset and cast_value, whose scalar_map can give it a code",
);

pub const fn codec<J: Json>() -> Codec<J> {
    Codec { name: NAME, origin: &ORIGIN, lower, save: Some(save) }
}

fn lower<J: Json>(configuration: Option<&J>, data_type: DataType) -> Result<Lowered> {
    let known = &["offset", "scale", "dtype", "astype", "id"];
    let members = Members::new(configuration, "the configuration", known)?;
    let number = |key| scalar::finite(scalar::number(&members.required(key)?, key)?, key);
    expect_type(&members, "dtype", data_type)?;
    let (dtype, astype) = (data_type, type_or(&members, "astype", data_type)?);
    let parameters =
        Parameters { offset: number("offset")?, scale: number("scale")?, dtype, astype };
    Ok(Lowered::new(astype, parameters.encode(), parameters.decode()?, FillRule::PassedOn))
}

impl Parameters {
    /// The float type that NumPy computes in for an array of `data_type`, and the offset and
    /// scale as it rounds them.
    fn working(&self, data_type: DataType) -> Result<(DataType, f64, f64)> {
        let working = if data_type.is_integer() { DataType::FLOAT64 } else { data_type };
        let round = |value: Value, what: &str| {
            let wide = Value::Float(value.to_f64());
            working.convert(wide, Rounding::NearestEven, RangeRule::Refuse).map_err(|_| {
                error!(InvalidConfig, "{what} is {value}, which {working} cannot hold")
            })
        };
        let (offset, scale) = (round(self.offset, "offset")?, round(self.scale, "scale")?);
        refuse_zero(scale, working)?;
        Ok((working, offset.to_f64(), scale.to_f64()))
    }

    fn decode(&self) -> Result<Vec<Step>> {
        let (working, offset, scale) = self.working(self.astype)?;
        let mut steps = Steps::new(&ORIGIN, self.astype);
        steps.nearest(working, RangeRule::Refuse);
        steps.arithmetic(Operator::Divide, scale).arithmetic(Operator::Add, offset);
        if self.dtype.is_integer() {
            steps.cast(self.dtype, Rounding::TowardsZero, RangeRule::Wrap);
        } else {
            steps.nearest(self.dtype, RangeRule::Clamp);
        }
        Ok(steps.finish())
    }

    fn encode(&self) -> Result<Vec<Step>> {
        let (working, offset, scale) = self.working(self.dtype)?;
        let mut steps = Steps::new(&ORIGIN, self.dtype);
        let whole = |value: Value| {
            value
                .to_whole()
                .filter(|whole| self.dtype.is_integer() && whole.unsigned_abs() >> 64 == 0)
        };
        let scaling = |offset, scale| Operation::Scale(IntegerScaling { offset, scale }.into());
        match (whole(self.offset), whole(self.scale)) {
            (Some(offset), Some(scale)) => {
                return Ok(steps.then(self.astype, scaling(offset, scale)).finish());
            }
            (Some(offset), None) => steps.then(working, scaling(offset, 1)),
            (None, _) => steps.nearest(working, RangeRule::Refuse).checked(Operator::Add, -offset),
        };
        steps.checked(Operator::Multiply, scale);
        if !self.astype.is_integer() {
            steps.then(working, Operation::RoundToWhole);
        }
        Ok(steps.nearest(self.astype, RangeRule::Refuse).finish())
    }
}

fn save<J: Json>(given: &J, from: DataType, to: DataType, saved: &J) -> Result<()> {
    save_as_given(given, from, to, saved)?;
    for key in ["offset", "scale"] {
        if let Some(parameter) = given.get(key) {
            saved.set(key, scalar::respell(&parameter, DataType::FLOAT64)?);
        }
    }
    Ok(())
}
