//! Reading CF attributes as xarray does.

use crate::config::{self, Json, Members, View, scalar};
use crate::error::{Result, error};
use crate::rounding::{RangeRule, Rounding};
use crate::scalar_map::MAX_PAIRS;
use crate::types::{DataType, Format, IntFormat};
use crate::value::{MAX_SAFE_INTEGER, Value};

/// The store wrapper adds the first six: facts about the array, and the user's options.
const KEYS: [&str; 14] = [
    "storedType",
    "fillValue",
    "dataType",
    "validRange",
    "copiesChunks",
    "isRoundedLater",
    "scale_factor",
    "add_offset",
    "_FillValue",
    "missing_value",
    "_Unsigned",
    "valid_range",
    "valid_min",
    "valid_max",
];

pub struct Attributes {
    pub stored: DataType,
    /// The stored type after `_Unsigned`.
    pub packed: DataType,
    /// What unwritten chunks hold, as `stored`.
    pub fill: Value,
    pub scale: Option<f64>,
    pub offset: Option<f64>,
    /// The mask values that `packed` can hold, `_FillValue` first.
    pub masks: Vec<Value>,
    /// Whether any mask other than NaN was given. Even one that matches nothing makes floats.
    pub masked: bool,
    /// Whether a mask attribute is there at all.
    names_mask: bool,
    pub valid: Option<(f64, f64)>,
    pub requested_type: Option<DataType>,
    pub valid_range_requested: bool,
    /// Whether zarrita copies a chunk between decoding and encoding it.
    pub copies_chunks: bool,
    /// Whether a codec follows that may move a value onto a mask, or a mask off itself.
    pub is_rounded_later: bool,
}

impl Attributes {
    pub fn read<J: Json>(configuration: Option<&J>) -> Result<Self> {
        let members = Members::new(configuration, "the CF configuration", &KEYS)?;
        let present = |key| members.get(key).filter(|given| given.view() != View::Null);
        let factor = |key| {
            let read = |given| scalar::finite(scalar::number(&single(given, key)?, key)?, key);
            members.get(key).map(|given| read(given).map(Value::to_f64)).transpose()
        };
        let flag = |key| members.get(key).is_some_and(|given| given.view() == View::Bool(true));
        let stored = config::spelled_type(&members.required("storedType")?, "the data type")?;
        let mut attributes = Self {
            stored,
            packed: reinterpreted(stored, present("_Unsigned"))?,
            fill: match present("fillValue") {
                Some(fill) => scalar::element(&fill, stored, "the fill value")?,
                None => stored.read(0),
            },
            scale: factor("scale_factor")?,
            offset: factor("add_offset")?,
            masks: Vec::new(),
            masked: false,
            names_mask: false,
            valid: None,
            requested_type: present("dataType")
                .map(|given| config::spelled_type(&given, "dataType"))
                .transpose()?,
            valid_range_requested: flag("validRange"),
            copies_chunks: flag("copiesChunks"),
            is_rounded_later: flag("isRoundedLater"),
        };
        for key in ["_FillValue", "missing_value"] {
            let Some(given) = present(key) else { continue };
            attributes.names_mask = true;
            if matches!(given.view(), View::List(_)) {
                for index in 0..config::list(&given, key, MAX_PAIRS)? {
                    attributes.add_mask(&given.at(index), key)?;
                }
            } else {
                attributes.add_mask(&given, key)?;
            }
        }
        if let Some(range) = present("valid_range") {
            if range.view() != View::List(2) {
                return config::wrong("valid_range", "a pair [min, max]", &range.view());
            }
            let bound = |index| attributes.bound(Some(range.at(index)), "valid_range");
            attributes.valid = interval(bound(0)?, bound(1)?)?;
        } else {
            let bound = |key| attributes.bound(present(key), key);
            attributes.valid = interval(bound("valid_min")?, bound("valid_max")?)?;
        }
        let working = attributes.scaling_type();
        let round = |factor: Option<f64>, key| {
            let held = |x| scalar::parameter(&J::new(View::Number(x)), working, key);
            factor.map(|x| held(x).map(Value::to_f64)).transpose()
        };
        attributes.scale = round(attributes.scale, "scale_factor")?;
        attributes.offset = round(attributes.offset, "add_offset")?;
        Ok(attributes)
    }

    /// xarray leaves promotion to its masking step wherever a mask is named, and skips that step
    /// for floats whose only mask is NaN. Those are scaled in their own type.
    pub fn scaling_type(&self) -> DataType {
        let is_unpromoted = self.names_mask && !self.masked && !self.packed.is_integer();
        if is_unpromoted { self.packed } else { DataType::FLOAT64 }
    }

    pub fn is_scaled(&self) -> bool {
        self.scale.is_some() || self.offset.is_some()
    }

    /// Takes a value written in terms of the stored type to the packed type.
    fn reinterpret(&self, value: Value) -> Value {
        match (self.stored.as_int(), self.packed.as_int(), value.to_whole()) {
            (Some(stored), Some(packed), Some(whole)) if stored.holds(whole) => {
                Value::Int(packed.read(whole as u64))
            }
            _ => value,
        }
    }

    fn add_mask(&mut self, given: &impl Json, key: &str) -> Result<()> {
        let mut value = scalar::number(given, key)?;
        let maybe_rounded = matches!(value, Value::Float(_))
            && value.to_whole().is_some_and(|whole| whole.abs() > MAX_SAFE_INTEGER);
        if maybe_rounded && self.stored.is_integer() && self.stored.size() == 8 {
            value = scalar::parameter(given, self.stored, key)?;
        }
        // xarray reinterprets `_FillValue`, but compares `missing_value` as it stands.
        if key == "_FillValue" {
            value = self.reinterpret(value);
        }
        self.masked |= !value.is_nan();
        let has_fraction = self.packed.is_integer() && value.to_whole().is_none();
        let held = self.packed.convert(value, Rounding::NearestEven, RangeRule::Refuse);
        self.masks.extend(held.ok().filter(|_| !has_fraction));
        Ok(())
    }

    fn bound<J: Json>(&self, given: Option<J>, key: &str) -> Result<Option<f64>> {
        let Some(given) = given else { return Ok(None) };
        let value = self.reinterpret(scalar::number(&single(given, key)?, key)?);
        if !self.packed.is_integer() {
            return Ok(Some(self.packed.nearest(value).unwrap_or(value).to_f64()));
        }
        if self.is_scaled() && value.to_f64().fract().abs() > 0.0 {
            return Err(error!(
                InvalidConfig,
                "{key} holds {value}, which is not a stored {} value and may be in unpacked \
                 units; open the array without validRange",
                self.packed
            ));
        }
        Ok(Some(value.to_f64()))
    }
}

/// netCDF attributes are vectors, so a single value may come as a list of one.
fn single<J: Json>(given: J, key: &str) -> Result<J> {
    match given.view() {
        View::List(1) => Ok(given.at(0)),
        list @ View::List(_) => config::wrong(key, "a single value", &list),
        _ => Ok(given),
    }
}

fn reinterpreted<J: Json>(stored: DataType, unsigned: Option<J>) -> Result<DataType> {
    let (Some(given), Some(format)) = (unsigned, stored.as_int()) else { return Ok(stored) };
    let signed = match single(given, "_Unsigned")?.view() {
        View::Text(text) if text == "true" || text == "false" => text == "false",
        other => return config::wrong("_Unsigned", "the string \"true\" or \"false\"", &other),
    };
    Ok(DataType::with_format(Format::Int(IntFormat { signed, ..format })).unwrap_or(stored))
}

fn interval(min: Option<f64>, max: Option<f64>) -> Result<Option<(f64, f64)>> {
    let bounds = (min.unwrap_or(f64::NEG_INFINITY), max.unwrap_or(f64::INFINITY));
    if bounds.0 > bounds.1 {
        let (min, max) = (Value::Float(bounds.0), Value::Float(bounds.1));
        return Err(error!(
            InvalidConfig,
            "valid_range (or valid_min and valid_max) runs from {min} down to {max}, which \
             would mask every value"
        ));
    }
    Ok(min.or(max).map(|_| bounds))
}
