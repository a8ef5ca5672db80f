//! `cast_value`: the map first, then rounding, then the range rule, in both directions.

use super::codec::{self, Codec, FillRule, Lowered};
use super::steps::Steps;
use crate::config::{self, Json, Members, View, scalar};
use crate::error::{Result, error};
use crate::rounding::{RangeRule, Rounding};
use crate::scalar_map::{MAX_PAIRS, ScalarMap};
use crate::step::{Cast, Operation, Origin};
use crate::types::DataType;
use crate::value::Value;

const ROUNDING_NAMES: [&str; 5] =
    ["nearest-even", "towards-zero", "towards-positive", "towards-negative", "nearest-away"];
const ROUNDINGS: [Rounding; 5] = [
    Rounding::NearestEven,
    Rounding::TowardsZero,
    Rounding::TowardsPositive,
    Rounding::TowardsNegative,
    Rounding::NearestAway,
];
const RANGE_NAMES: [&str; 2] = ["clamp", "wrap"];
const RANGES: [RangeRule; 2] = [RangeRule::Clamp, RangeRule::Wrap];

const NAME: &str = "cast_value";
static ORIGIN: Origin = Origin::new(
    Some(NAME),
    "use a wider type, another scale or offset, or set out_of_range",
    "give it a code in scalar_map",
);

pub const fn codec<J: Json>() -> Codec<J> {
    Codec { name: NAME, origin: &ORIGIN, lower, save: Some(save) }
}

fn lower<J: Json>(configuration: Option<&J>, data_type: DataType) -> Result<Lowered> {
    let known = &["data_type", "rounding", "out_of_range", "scalar_map"];
    let members = Members::new(configuration, "the configuration", known)?;
    let encoded_type = target_type(&members.required("data_type")?)?;
    let rounding = match members.get("rounding") {
        Some(name) => ROUNDINGS[config::choice(&name, "rounding", &ROUNDING_NAMES)?],
        None => Rounding::NearestEven,
    };
    let range = match members.get("out_of_range") {
        Some(name) => RANGES[config::choice(&name, "out_of_range", &RANGE_NAMES)?],
        None => RangeRule::Refuse,
    };
    if range == RangeRule::Wrap && !encoded_type.is_integer() {
        return Err(error!(
            InvalidConfig,
            "out_of_range \"wrap\" needs an integer data_type, not {encoded_type}; use \"clamp\""
        ));
    }

    let maps = members.get("scalar_map");
    let maps = Members::new(maps.as_ref(), "scalar_map", &["encode", "decode"])?;
    let steps = |direction: &str, from, to| {
        let map = match maps.get(direction) {
            Some(pairs) => read_map(&pairs, direction, from, to)?,
            None => ScalarMap::default(),
        };
        let cast = Cast { map, rounding, range, reserved: ScalarMap::default() };
        Ok(Steps::new(&ORIGIN, from).then(to, Operation::Cast(cast)).finish())
    };
    let encode = steps("encode", data_type, encoded_type)?;
    let decode = steps("decode", encoded_type, data_type)?;
    Ok(Lowered::new(encoded_type, Ok(encode), decode, FillRule::Encoded))
}

/// Zarr v3 lets a data type be a name, or an object that holds the name.
fn target_type<J: Json>(json: &J) -> Result<DataType> {
    let name = if json.is(&View::Object) { json.get("name") } else { None };
    DataType::named(&config::text(name.as_ref().unwrap_or(json), "data_type")?)
}

fn read_map<J: Json>(
    pairs: &J,
    direction: &str,
    from: DataType,
    to: DataType,
) -> Result<ScalarMap> {
    let list = format!("scalar_map.{direction}");
    let [entry, key, result] =
        ["an entry", "a key", "a result"].map(|part| format!("{part} of {list}"));
    ScalarMap::new(config::list(pairs, &list, MAX_PAIRS)?, &|index| {
        let pair = pairs.at(index);
        if !pair.is(&View::List(2)) {
            return config::wrong(&entry, "a pair [from, to]", &pair.view());
        }
        let key = scalar::parameter(&pair.at(0), from, &key)?;
        Ok((key, to.write(scalar::parameter(&pair.at(1), to, &result)?)))
    })
}

fn save<J: Json>(given: &J, from: DataType, to: DataType, saved: &J) -> Result<()> {
    saved.set("data_type", J::text(to.name()));
    for key in ["rounding", "out_of_range"] {
        let is_default = |name: &J| name.view() == View::Text(ROUNDING_NAMES[0].into());
        if let Some(name) = given.get(key).filter(|name| !is_default(name)) {
            saved.set(key, name);
        }
    }
    let Some(maps) = given.get("scalar_map") else { return Ok(()) };
    let saved_maps = J::object();
    for (direction, from, to) in [("encode", from, to), ("decode", to, from)] {
        let Some(pairs) = maps.get(direction) else { continue };
        let saved_pairs = J::list();
        for index in 0..config::list(&pairs, direction, MAX_PAIRS)? {
            let pair = pairs.at(index);
            let key = scalar::respell(&pair.at(0), from)?;
            saved_pairs.push(J::pair(key, scalar::respell(&pair.at(1), to)?));
        }
        saved_maps.set(direction, saved_pairs);
    }
    saved.set("scalar_map", saved_maps);
    Ok(())
}

/// The entry for a cast to `to`, with a code for NaN if one is given.
pub fn entry<J: Json>(to: DataType, range: RangeRule, nan_code: Option<Value>) -> J {
    let configuration = J::object();
    configuration.set("data_type", J::text(to.name()));
    if let Some(position) = RANGES.iter().position(|rule| *rule == range) {
        configuration.set("out_of_range", J::text(RANGE_NAMES[position]));
    }
    if let Some(code) = nan_code {
        let nan = Value::Float(f64::NAN);
        let maps = J::object();
        for (direction, key, result) in [("encode", nan, code), ("decode", code, nan)] {
            maps.set(direction, J::one(J::pair(scalar::to_json(key), scalar::to_json(result))));
        }
        configuration.set("scalar_map", maps);
    }
    codec::entry(NAME, configuration)
}
