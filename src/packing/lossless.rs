//! Packings that keep every value: a cast, with a shift for integers that need one.

use super::{Extent, list_of, survives};
use crate::codecs::{cast_value, scale_offset};
use crate::config::Json;
use crate::rounding::RangeRule;
use crate::types::DataType;
use crate::value::Value;

pub fn plan<J: Json>(extent: &Extent, stored_type: DataType) -> Option<J> {
    let data_type = extent.data_type;
    let cast = |to| cast_value::entry::<J>(to, RangeRule::Refuse, None);
    let ((Value::Int(min), Value::Int(max)), Some(stored)) = (extent.bounds(), stored_type.as_int())
    else {
        let keeps_nan = !extent.may_hold_nan() || Extent::empty(stored_type).may_hold_nan();
        let is_exact = stored_type.contains(data_type) && keeps_nan;
        return is_exact.then(|| list_of(vec![cast(stored_type)]));
    };
    if max - min > stored.max() - stored.min() {
        return None;
    }

    let shift = |offset| scale_offset::entry::<J>(Value::Int(offset), Value::Int(1));
    let to_bottom = min - stored.min();
    // The simplest recipe whose arithmetic stays inside its types.
    let recipes = [
        vec![cast(stored_type)],
        vec![shift(min), cast(stored_type)],
        vec![shift(to_bottom), cast(stored_type)],
        vec![cast(DataType::INT32), shift(to_bottom), cast(stored_type)],
        vec![cast(DataType::INT64), shift(to_bottom), cast(stored_type)],
        vec![shift(min), cast(DataType::INT64), shift(-stored.min()), cast(stored_type)],
        // Only 64-bit storage gets here, and wrapping into it loses nothing.
        vec![cast_value::entry(stored_type, RangeRule::Wrap, None)],
    ];
    recipes.into_iter().map(list_of).find(|codecs| survives(extent, codecs))
}
