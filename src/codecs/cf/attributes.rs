//! Reading CF attributes as xarray does.

use crate::config::{self, Json, Members, View, scalar};
use crate::error::{Result, error};
use crate::rounding::{RangeRule, Rounding};
use crate::scalar_map::MAX_PAIRS;
use crate::types::{DataType, Format, IntFormat};
use crate::value::{MAX_SAFE_INTEGER, Value};

/// Facts about the array and the user's options, then the attributes.
const KEYS: &[&str] = &[
    "storedType",
    "fillValue",
    "dataType",
    "validRange",
    "maskFillValue",
    "boundsSpelling",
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
    /// The type that the scale and offset are applied in.
    pub scaling_type: DataType,
    pub valid: Option<(f64, f64)>,
    pub requested_type: Option<DataType>,
    pub valid_range_requested: bool,
}

impl Attributes {
    pub fn read<J: Json>(configuration: Option<&J>) -> Result<Self> {
        let members = Members::new(configuration, "the CF configuration", KEYS)?;
        let present = |key| members.get(key).filter(|given| !is_blank(given));
        let factor = |key| {
            let read = |given| scalar::finite(scalar::number(&single(given, key)?, key)?, key);
            present(key).map(|given| read(given).map(Value::to_f64)).transpose()
        };
        let flag = |key| members.get(key).is_some_and(|given| given.is(&View::Bool(true)));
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
            scaling_type: DataType::FLOAT64,
            valid: None,
            requested_type: present("dataType")
                .map(|given| config::spelled_type(&given, "dataType"))
                .transpose()?,
            valid_range_requested: flag("validRange"),
        };
        let mut names_mask = false;
        for key in ["_FillValue", "missing_value"] {
            let Some(given) = present(key) else { continue };
            names_mask = true;
            attributes.add_masks(&given, key)?;
        }
        // xarray leaves promotion to its masking step wherever a mask is named, and skips that step
        // for floats whose only mask is NaN. Those are scaled in their own type.
        if names_mask && !attributes.masked && !attributes.packed.is_integer() {
            attributes.scaling_type = attributes.packed;
        }
        if flag("maskFillValue") && present("fillValue").is_some() {
            attributes.add_mask(attributes.reinterpret(attributes.fill));
        }

        if let Some(range) = present("valid_range") {
            if !range.is(&View::List(2)) {
                return config::wrong("valid_range", "a pair [min, max]", &range.view());
            }
            let bound = |index| attributes.bound(Some(range.at(index)), "valid_range");
            attributes.valid = interval(bound(0)?, bound(1)?)?;
        } else {
            let bound = |key| attributes.bound(present(key), key);
            attributes.valid = interval(bound("valid_min")?, bound("valid_max")?)?;
        }
        let working = attributes.scaling_type;
        let round = |factor: Option<f64>, key| {
            let held = |x| scalar::parameter(&J::new(View::Number(x)), working, key);
            factor.map(|x| held(x).map(Value::to_f64)).transpose()
        };
        attributes.scale = round(attributes.scale, "scale_factor")?;
        attributes.offset = round(attributes.offset, "add_offset")?;
        if let Some(given) = present("boundsSpelling") {
            let are_floats = config::choice(&given, "boundsSpelling", &["float", "unknown"])? == 0;
            attributes.refuse_unpacked_bounds(are_floats)?;
        }
        Ok(attributes)
    }

    #[inline(never)]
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

    /// Reads one value, or a list of them.
    fn add_masks<J: Json>(&mut self, given: &J, key: &str) -> Result<()> {
        let is_list = matches!(given.view(), View::List(_));
        let (mut has_number, mut word) = (false, None);
        for index in 0..if is_list { config::list(given, key, MAX_PAIRS)? } else { 1 } {
            let item = is_list.then(|| given.at(index));
            let item = item.as_ref().unwrap_or(given);
            let mut value = match scalar::number(item, key) {
                _ if is_blank(item) => continue,
                Err(error) if key == "missing_value" && matches!(item.view(), View::Text(_)) => {
                    word = Some(error);
                    continue;
                }
                number => number?,
            };
            let maybe_rounded = matches!(value, Value::Float(_))
                && value.to_whole().is_some_and(|whole| whole.abs() > MAX_SAFE_INTEGER);
            if maybe_rounded && self.stored.is_integer() && self.stored.size() == 8 {
                value = scalar::parameter(item, self.stored, key)?;
            }
            // xarray reinterprets `_FillValue`, but compares `missing_value` as it stands.
            self.add_mask(if key == "_FillValue" { self.reinterpret(value) } else { value });
            has_number = true;
        }
        // To xarray a word such as "N/A" is a mask that matches nothing. Beside one, it takes
        // numbers for words too, and would show their cells as data.
        self.masked |= word.is_some();
        word.filter(|_| has_number).map_or(Ok(()), Err)
    }

    fn add_mask(&mut self, value: Value) {
        self.masked |= !value.is_nan();
        let has_fraction = self.packed.is_integer() && value.to_whole().is_none();
        let held = self.packed.convert(value, Rounding::NearestEven, RangeRule::Refuse);
        self.masks.extend(held.ok().filter(|_| !has_fraction));
    }

    fn bound<J: Json>(&self, given: Option<J>, key: &str) -> Result<Option<f64>> {
        let Some(given) = given else { return Ok(None) };
        let value = self.reinterpret(scalar::number(&single(given, key)?, key)?);
        if !self.packed.is_integer() {
            return Ok(Some(self.packed.nearest(value).unwrap_or(value).to_f64()));
        }
        if self.is_scaled() && value.to_f64().fract().abs() > 0.0 {
            return self.in_unpacked_units(key, value);
        }
        Ok(Some(value.to_f64()))
    }

    /// Whole bounds may be in unpacked units too. Those pack inside the type, and either lie around
    /// the offset as stored values would around zero, or are floats where the step is fine.
    fn refuse_unpacked_bounds(&self, are_floats: bool) -> Result<()> {
        let Some((min, max)) = self.valid else { return Ok(()) };
        let (scale, offset) = (self.scale.unwrap_or(1.0), self.offset.unwrap_or(0.0));
        let packs =
            |bound: f64| self.packed.nearest(Value::Float((bound - offset) / scale)).is_ok();
        let encloses = |value: f64| min <= value && value <= max;
        let look_unpacked =
            (encloses(offset) && !encloses(0.0)) || (are_floats && scale.abs() <= 0.1);
        if self.packed.is_integer() && packs(min) && packs(max) && look_unpacked {
            return self.in_unpacked_units("valid_range (or valid_max)", Value::Float(max));
        }
        Ok(())
    }

    fn in_unpacked_units<T>(&self, key: &str, bound: Value) -> Result<T> {
        Err(error!(
            InvalidConfig,
            "{key} holds {bound}, which is not a stored {} value and may be in unpacked units; \
             open the array without validRange",
            self.packed
        ))
    }
}

/// Writers leave null or "" where they have no value.
fn is_blank(given: &impl Json) -> bool {
    match given.view() {
        View::Text(text) => text.is_empty(),
        view => view == View::Null,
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
        View::Bool(unsigned) => !unsigned,
        View::Text(text) if text.eq_ignore_ascii_case("true") => false,
        View::Text(text) if text.eq_ignore_ascii_case("false") => true,
        other => return config::wrong("_Unsigned", "true or false", &other),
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
