//! CF packing: reinterpret, mask, then multiply and add.

mod attributes;

use attributes::Attributes;

use super::codec::{self, Codec, FillRule, Lowered};
use super::steps::Steps;
use crate::config::{Json, View};
use crate::error::{Result, error};
use crate::program::Program;
use crate::rounding::{RangeRule, power_of_two};
use crate::scalar_map::ScalarMap;
use crate::step::{Cast, Operation, Operator, Origin, Step};
use crate::types::DataType;
use crate::value::Value;

const NAN: Value = Value::Float(f64::NAN);
/// Real arrays have one or two masks. This keeps a list of thousands cheap.
const MASKS_WITH_NEIGHBOURS: usize = 8;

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
        let fill = Program::new(attributes.stored, &attributes.decode()).value(attributes.fill)?;
        Ok(Some(Self { data_type: attributes.result_type(), fill }))
    }
}

static ORIGIN: Origin = Origin {
    codec: Some("cf"),
    if_out_of_range: "repack with another scale_factor or add_offset",
    if_nan: "the array has no _FillValue to store it as, so add that attribute, or write a number",
    if_infinite: "write a finite value, or NaN if it is missing",
};

pub const fn codec<J: Json>() -> Codec<J> {
    Codec { name: "cf", origin: &ORIGIN, lower, save: None }
}

fn lower<J: Json>(configuration: Option<&J>, data_type: DataType) -> Result<Lowered> {
    let attributes = Attributes::read(configuration)?;
    let result = attributes.result_type();
    if result != data_type {
        return Err(error!(InvalidConfig, "the attributes unpack to {result}, not {data_type}"));
    }
    let decode = attributes.decode();
    let decoding = Program::new(attributes.stored, &decode);
    let encode = attributes.encode(decoding);
    let hazard = |steps| attributes.unsafe_to_rewrite(Program::new(result, steps), decoding);
    Ok(Lowered {
        may_drift: attributes.may_drift(),
        has_mask: attributes.masked,
        unsafe_to_rewrite: encode.as_deref().ok().and_then(hazard),
        ..Lowered::new(attributes.stored, encode, decode, FillRule::PassedOn)
    })
}

/// The entry for integers that are packed with these attributes.
pub fn entry<J: Json>(stored: DataType, scale: f64, offset: f64, mask: Value) -> J {
    let configuration = J::object();
    configuration.set("storedType", J::text(stored.name()));
    for (key, number) in
        [("scale_factor", scale), ("add_offset", offset), ("_FillValue", mask.to_f64())]
    {
        // JSON would drop the sign of -0.
        configuration.set(key, J::new(View::Number(number + 0.0)));
    }
    codec::entry("cf", configuration)
}

impl Attributes {
    #[inline(never)]
    fn makes_floats(&self) -> bool {
        self.is_scaled() || self.masked || self.valid.is_some()
    }

    /// The type that xarray gives.
    #[inline(never)]
    fn natural_type(&self) -> DataType {
        if self.is_scaled() {
            self.scaling_type
        } else if !self.makes_floats() || !self.packed.is_integer() {
            self.packed
        } else if self.packed.size() <= 2 {
            DataType::FLOAT32
        } else {
            DataType::FLOAT64
        }
    }

    #[inline(never)]
    fn result_type(&self) -> DataType {
        self.requested_type.filter(|_| self.makes_floats()).unwrap_or(self.natural_type())
    }

    fn decode(&self) -> Vec<Step> {
        let mut steps = Steps::new(&ORIGIN, self.stored);
        steps.nearest(self.packed, RangeRule::Wrap);
        if !self.makes_floats() {
            return steps.finish();
        }
        let working = self.natural_type();
        let map = ScalarMap::of_keys(&self.masks, working.write(NAN));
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
        steps.nearest(self.result_type(), RangeRule::Clamp).finish()
    }

    fn encode(&self, decode: Program) -> Result<Vec<Step>> {
        if self.scale == Some(0.0) {
            let reason = "its scale_factor is zero";
            return Err(error!(InvalidConfig, "this array is read-only, because {reason}"));
        }
        let mut steps = Steps::new(&ORIGIN, self.result_type());
        if self.is_narrowed() {
            steps.nearest(self.natural_type(), RangeRule::Refuse);
        }
        if let Some(offset) = self.offset {
            steps.checked(Operator::Add, -offset);
        }
        if let Some(scale) = self.scale {
            steps.checked(Operator::Divide, scale);
        }
        if self.makes_floats() {
            let reserved = ScalarMap::of_keys(&self.masks, 0);
            let pairs = self.special_codes(decode, steps.so_far(), &reserved);
            let map = ScalarMap::new(pairs.len(), &|index| Ok(pairs[index]))?;
            steps.then(self.packed, Operation::Cast(Cast { map, reserved, ..Cast::default() }));
        }
        Ok(steps.nearest(self.stored, RangeRule::Wrap).finish())
    }

    /// The scaled values that are not simply rounded, and their codes. NaN is one. The others come
    /// from codes next to a mask or an end of the type, if unpacking rounds them across it:
    /// in uint64, 2^64 - 2 comes back as 2^64.
    fn special_codes(
        &self,
        decode: Program,
        scale: &[Step],
        masks: &ScalarMap,
    ) -> Vec<(Value, u64)> {
        let mut pairs = Vec::new();
        if let Some(first) = self.masks.first() {
            pairs.push((NAN, self.packed.write(*first)));
        }
        let Some(format) = self.packed.as_int() else { return pairs };
        let scale = Program::new(decode.to, scale);
        let is_free = |code: Value| masks.get(code).is_none();
        let mut consider = |code: i128| {
            let bits = code as u64;
            if format.holds(code)
                && is_free(Value::Int(code))
                && let Some(value) = decode.try_value(self.stored.read(bits))
                && let Some(scaled) = scale.try_value(value).filter(|scaled| scaled.is_finite())
                && !self.packed.nearest(scaled).is_ok_and(is_free)
            {
                pairs.push((scaled, bits));
            }
        };
        consider(format.max());
        consider(format.min());
        for mask in self.masks.iter().take(MASKS_WITH_NEIGHBOURS).filter_map(|x| x.to_whole()) {
            consider(mask - 1);
            consider(mask + 1);
        }
        pairs
    }

    #[inline(never)]
    fn is_narrowed(&self) -> bool {
        !self.result_type().contains(self.natural_type())
    }

    fn unsafe_to_rewrite(&self, encode: Program, decode: Program) -> Option<&'static str> {
        if self.valid_range_requested {
            return Some("validRange hides stored values; open it without validRange");
        }
        if self.is_narrowed() {
            return Some("dataType rounds its values; open it without dataType");
        }
        // A partial write to an unwritten chunk packs the unpacked fill value.
        let fill = decode.try_value(self.fill)?;
        let again = decode.try_value(encode.try_value(fill)?)?;
        (again != fill && !again.is_nan())
            .then_some("packing it again could change cells that were not written")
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
