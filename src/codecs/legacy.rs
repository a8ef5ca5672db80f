//! `numcodecs.fixedscaleoffset`. Its arithmetic follows NumPy's type promotion, and so is not
//! that of `scale_offset` and `cast_value`.

use super::scale_offset::refuse_zero;
use super::{Codec, CodecKind, FillRule, Steps};
use crate::config::{self, Json, Members, View, scalar};
use crate::error::{Result, error};
use crate::rounding::{RangeRule, Rounding};
use crate::step::{Operation, Operator, Step};
use crate::types::DataType;
use crate::value::Value;

struct Parameters {
    offset: Value,
    scale: Value,
    dtype: DataType,
    astype: DataType,
}

pub fn parse<J: Json>(configuration: Option<&J>, data_type: DataType) -> Result<Codec> {
    let known = ["offset", "scale", "dtype", "astype", "id"];
    let members = Members::new(configuration, "the configuration", &known)?;
    let number = |key| scalar::finite(scalar::number(&members.required(key)?, key)?, key);
    // numcodecs takes `None` for "not given".
    let type_at = |key| match members.get(key).filter(|given| given.view() != View::Null) {
        Some(given) => config::spelled_type(&given, key),
        None => Ok(data_type),
    };
    let (dtype, astype) = (type_at("dtype")?, type_at("astype")?);
    if dtype != data_type {
        return Err(error!(
            InvalidConfig,
            "dtype is {dtype}, but the data here is {data_type}; make them agree"
        ));
    }
    let parameters =
        Parameters { offset: number("offset")?, scale: number("scale")?, dtype, astype };
    Ok(Codec {
        encoded_type: astype,
        decode: parameters.decode()?,
        encode: parameters.encode(),
        fill: FillRule::PassedOn,
        may_drift: false,
    })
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
        let mut steps = Steps::new(CodecKind::Legacy, self.astype);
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
        let mut steps = Steps::new(CodecKind::Legacy, self.dtype);
        let whole = |value: Value| {
            value
                .to_whole()
                .filter(|whole| self.dtype.is_integer() && whole.unsigned_abs() >> 64 == 0)
        };
        match (whole(self.offset), whole(self.scale)) {
            (Some(offset), Some(scale)) => {
                return Ok(steps.then(self.astype, Operation::Scale { offset, scale }).finish());
            }
            (Some(offset), None) => steps.then(working, Operation::Scale { offset, scale: 1 }),
            (None, _) => steps.nearest(working, RangeRule::Refuse).checked(Operator::Add, -offset),
        };
        steps.checked(Operator::Multiply, scale);
        if !self.astype.is_integer() {
            steps.then(working, Operation::RoundToWhole);
        }
        Ok(steps.nearest(self.astype, RangeRule::Refuse).finish())
    }
}

pub fn save<J: Json>(given: &J, saved: &J) -> Result<()> {
    for key in ["offset", "scale"] {
        if let Some(parameter) = given.get(key) {
            saved.set(key, scalar::respell(&parameter, DataType::FLOAT64)?);
        }
    }
    for key in ["dtype", "astype"] {
        if let Some(spelling) = given.get(key).filter(|found| found.view() != View::Null) {
            saved.set(key, spelling);
        }
    }
    Ok(())
}
