//! CF packing: reinterpret, mask, then multiply and add.

mod attributes;

use attributes::Attributes;

use super::{Codec, CodecKind, FillRule, Steps, apply_all};
use crate::config::Json;
use crate::error::{Result, error};
use crate::rounding::{RangeRule, power_of_two};
use crate::scalar_map::ScalarMap;
use crate::step::{Cast, Operation, Operator, Step};
use crate::types::DataType;
use crate::value::Value;

const NAN: Value = Value::Float(f64::NAN);

/// What an array with CF attributes looks like once they are applied.
pub struct Unpacked {
    pub data_type: DataType,
    pub fill: Value,
}

impl Unpacked {
    /// `None` if the attributes change nothing.
    pub fn of<J: Json>(configuration: &J) -> Result<Option<Self>> {
        let attributes = Attributes::read(Some(configuration))?;
        if !attributes.makes_floats() && attributes.packed == attributes.stored {
            return Ok(None);
        }
        let fill = apply_all(&attributes.decode()?, attributes.fill)?;
        Ok(Some(Self { data_type: attributes.result_type(), fill }))
    }
}

pub fn parse<J: Json>(configuration: Option<&J>, data_type: DataType) -> Result<Codec> {
    let attributes = Attributes::read(configuration)?;
    let result = attributes.result_type();
    if result != data_type {
        return Err(error!(InvalidConfig, "the attributes unpack to {result}, not {data_type}"));
    }
    let decode = attributes.decode()?;
    Ok(Codec {
        encoded_type: attributes.stored,
        encode: attributes.encode(&decode),
        decode,
        fill: FillRule::PassedOn,
        may_drift: attributes.may_drift(),
    })
}

impl Attributes {
    fn makes_floats(&self) -> bool {
        self.is_scaled() || self.masked || self.valid.is_some()
    }

    /// The type that xarray gives.
    fn natural_type(&self) -> DataType {
        if self.is_scaled() {
            self.scaling_type()
        } else if !self.makes_floats() || !self.packed.is_integer() {
            self.packed
        } else if self.packed.size() <= 2 {
            DataType::FLOAT32
        } else {
            DataType::FLOAT64
        }
    }

    fn result_type(&self) -> DataType {
        self.requested_type.filter(|_| self.makes_floats()).unwrap_or(self.natural_type())
    }

    fn mask_map(&self, result: u64) -> Result<ScalarMap> {
        ScalarMap::new(self.masks.len(), &|index| Ok((self.masks[index], result)))
    }

    fn decode(&self) -> Result<Vec<Step>> {
        let mut steps = Steps::new(CodecKind::Cf, self.stored);
        steps.nearest(self.packed, RangeRule::Wrap);
        if !self.makes_floats() {
            return Ok(steps.finish());
        }
        let working = self.natural_type();
        let map = self.mask_map(working.write(NAN))?;
        steps.then(working, Operation::Cast(Cast { map, ..Cast::default() }));
        if let Some((min, max)) = self.valid {
            steps.then(working, Operation::KeepWithin { min, max });
        }
        if let Some(scale) = self.scale {
            steps.arithmetic(Operator::Multiply, scale);
        }
        if let Some(offset) = self.offset {
            steps.arithmetic(Operator::Add, offset);
        }
        Ok(steps.nearest(self.result_type(), RangeRule::Clamp).finish())
    }

    fn encode(&self, decode: &[Step]) -> Result<Vec<Step>> {
        let read_only =
            |reason: &str| Err(error!(InvalidConfig, "this array is read-only, because {reason}"));
        if self.valid_range_requested {
            return read_only("validRange hides stored values; open it without validRange");
        }
        if !self.result_type().contains(self.natural_type()) {
            return read_only("dataType rounds its values; open it without dataType");
        }
        if self.scale == Some(0.0) {
            return read_only("its scale_factor is zero");
        }
        if self.masked && self.is_rounded_later {
            return read_only("a later codec could round data onto its mask value");
        }

        let mut steps = Steps::new(CodecKind::Cf, self.result_type());
        if let Some(offset) = self.offset {
            steps.checked(Operator::Add, -offset);
        }
        if let Some(scale) = self.scale {
            steps.checked(Operator::Divide, scale);
        }
        if self.makes_floats() {
            let nan_to_mask = |_| Ok((NAN, self.packed.write(self.masks[0])));
            let map = ScalarMap::new(self.masks.len().min(1), &nan_to_mask)?;
            let cast = Cast { map, reserved: self.mask_map(0)?, ..Cast::default() };
            steps.then(self.packed, Operation::Cast(cast));
        }
        let steps = steps.nearest(self.stored, RangeRule::Wrap).finish();

        // A partial write to an unwritten chunk packs the unpacked fill value.
        let fill = apply_all(decode, self.fill)?;
        let again = apply_all(&steps, fill).and_then(|stored| apply_all(decode, stored));
        let fill_drifts = again.is_ok_and(|again| again != fill && !again.is_nan());
        if fill_drifts || (self.may_drift() && self.copies_chunks) {
            return read_only("packing it again could change cells that were not written");
        }
        Ok(steps)
    }

    /// False where packing an unpacked value provably gives the stored value back.
    fn may_drift(&self) -> bool {
        if !self.is_scaled() {
            return !self.natural_type().contains(self.packed);
        }
        // Four roundings of 2^-53 each stay far below half a step for up to 2^48 steps from zero.
        let step = self.scale.unwrap_or(1.0).abs();
        let well_conditioned = self.offset.unwrap_or(0.0).abs() <= step * power_of_two(47)
            && (power_of_two(-900)..power_of_two(900)).contains(&step);
        !(well_conditioned && self.packed.is_integer() && self.packed.size() <= 4)
    }
}
