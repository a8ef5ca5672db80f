//! The front ends: each reads its configuration and lowers it to steps.

pub mod cast_value;
pub mod cf;
mod legacy;
pub mod scale_offset;

use crate::config::{self, Json, Members, View};
use crate::error::{Error, Result, error};
use crate::rounding::{RangeRule, Rounding};
use crate::step::{Cast, Operation, Operator, Step};
use crate::types::{DataType, Misfit};
use crate::value::Value;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CodecKind {
    ScaleOffset,
    CastValue,
    Legacy,
    Cf,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum FillRule {
    Encoded,
    PassedOn,
}

pub struct Codec {
    pub encoded_type: DataType,
    /// An error here makes the array read-only.
    pub encode: Result<Vec<Step>>,
    pub decode: Vec<Step>,
    pub fill: FillRule,
    /// Whether a partial write must restore the stored values of the cells it leaves alone.
    pub may_drift: bool,
}

impl Codec {
    pub fn encode_value(&self, value: Value) -> Result<Value> {
        apply_all(self.encode.as_ref().map_err(Error::clone)?, value)
    }
}

fn apply_all(steps: &[Step], value: Value) -> Result<Value> {
    steps.iter().try_fold(value, |x, step| step.apply(x).map_err(|fault| step.explain(fault)))
}

impl CodecKind {
    const ALL: [Self; 4] = [Self::ScaleOffset, Self::CastValue, Self::Legacy, Self::Cf];

    pub fn name(self) -> &'static str {
        match self {
            Self::ScaleOffset => "scale_offset",
            Self::CastValue => "cast_value",
            Self::Legacy => "numcodecs.fixedscaleoffset",
            Self::Cf => "cf",
        }
    }

    /// Splits a `{ name, configuration }`.
    pub fn of<J: Json>(entry: &J) -> Result<(Self, Option<J>)> {
        // A parameter beside the configuration would otherwise leave its default in force.
        Members::new(Some(entry), "a codec", &["name", "configuration", "must_understand"])?;
        let name = entry.get("name").ok_or_else(|| error!(InvalidConfig, "a codec has no name"))?;
        let position = config::choice(&name, "a codec's name", &Self::ALL.map(Self::name))?;
        Ok((Self::ALL[position], entry.get("configuration")))
    }

    /// Joins a `{ name, configuration }`, leaving an empty configuration out.
    pub fn entry<J: Json>(self, configuration: J) -> J {
        let entry = J::new(View::Object);
        entry.set("name", J::text(self.name()));
        if configuration.keys().view() != View::List(0) {
            entry.set("configuration", configuration);
        }
        entry
    }

    pub fn parse<J: Json>(self, configuration: Option<&J>, data_type: DataType) -> Result<Codec> {
        let blame = |error: Error| error.in_codec(self.name());
        let codec = match self {
            Self::ScaleOffset => scale_offset::parse(configuration, data_type),
            Self::CastValue => cast_value::parse(configuration, data_type),
            Self::Legacy => legacy::parse(configuration, data_type),
            Self::Cf => cf::parse(configuration, data_type),
        }
        .map_err(blame)?;
        Ok(Codec { encode: codec.encode.map_err(blame), ..codec })
    }

    /// The form to save of a configuration that [`Self::parse`] accepted.
    pub fn canonical<J: Json>(self, given: Option<&J>, from: DataType, to: DataType) -> Result<J> {
        let saved = J::new(View::Object);
        match (self, given) {
            (_, None) => {}
            (Self::ScaleOffset, Some(given)) => scale_offset::save(given, from, &saved)?,
            (Self::CastValue, Some(given)) => cast_value::save(given, from, to, &saved)?,
            (Self::Legacy, Some(given)) => legacy::save(given, &saved)?,
            (Self::Cf, _) => return Err(error!(InvalidConfig, "CF attributes are not a codec")),
        }
        Ok(saved)
    }

    pub fn advice(self, misfit: Misfit) -> &'static str {
        match (self, misfit) {
            (Self::CastValue, Misfit::OutOfRange) => {
                "use a wider type, another scale or offset, or set out_of_range"
            }
            (Self::CastValue, Misfit::NotFinite) => "give it a code in scalar_map",
            (Self::Legacy, Misfit::NotFinite) => {
                "use scale_offset and cast_value, whose scalar_map can give it a code"
            }
            (Self::Cf, Misfit::OutOfRange) => "repack with another scale_factor or add_offset",
            (Self::Cf, Misfit::NotFinite) => "only NaN can be written, and it needs a _FillValue",
            (Self::ScaleOffset | Self::Legacy, _) => "use a wider type, or another scale or offset",
        }
    }
}

/// Builds a list of steps, tracking the type between them.
struct Steps {
    codec: CodecKind,
    current: DataType,
    steps: Vec<Step>,
}

impl Steps {
    fn new(codec: CodecKind, from: DataType) -> Self {
        Self { codec, current: from, steps: Vec::new() }
    }

    fn then(&mut self, to: DataType, operation: Operation) -> &mut Self {
        self.steps.push(Step { codec: self.codec, from: self.current, to, operation });
        self.current = to;
        self
    }

    fn arithmetic(&mut self, operator: Operator, operand: f64) -> &mut Self {
        self.then(self.current, Operation::Arithmetic { operator, operand, refuse_overflow: false })
    }

    /// Arithmetic that refuses to turn a finite value into an infinity.
    fn checked(&mut self, operator: Operator, operand: f64) -> &mut Self {
        self.then(self.current, Operation::Arithmetic { operator, operand, refuse_overflow: true })
    }

    /// A cast without a map, if the type differs.
    fn cast(&mut self, to: DataType, rounding: Rounding, range: RangeRule) -> &mut Self {
        if to == self.current {
            return self;
        }
        self.then(to, Operation::Cast(Cast { rounding, range, ..Cast::default() }))
    }

    /// The cast that rounds to nearest-even.
    fn nearest(&mut self, to: DataType, range: RangeRule) -> &mut Self {
        self.cast(to, Rounding::NearestEven, range)
    }

    fn finish(&mut self) -> Vec<Step> {
        std::mem::take(&mut self.steps)
    }
}
