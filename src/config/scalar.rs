//! Scalars in metadata: parameters, map entries and fill values.

use super::{Json, View, wrong};
use crate::decimal;
use crate::error::{Result, error};
use crate::rounding::{RangeRule, Rounding};
use crate::types::{DataType, Format, IntFormat};
use crate::value::{MAX_SAFE_INTEGER, Value};

/// How -0 is written where `JSON.stringify` would drop its sign.
const NEGATIVE_ZERO: &str = "-0.0";

/// Reads a parameter or a map entry, which the type must be able to hold.
pub fn parameter(json: &impl Json, data_type: DataType, what: &str) -> Result<Value> {
    let value = unrounded(json, data_type, what)?;
    let held = data_type.convert(value, Rounding::NearestEven, RangeRule::Refuse);
    held.or_else(|_| cannot_hold(what, value, data_type))
}

/// Reads a scalar that is data. It was never parsed from JSON, so no sentinel is restored.
pub fn datum(json: &impl Json, data_type: DataType) -> Result<Value> {
    let value = element(json, data_type, "the scalar")?;
    let given = number(json, "the scalar")?;
    if data_type.is_integer() && given.to_whole() != value.to_whole() {
        return cannot_hold("the scalar", given, data_type);
    }
    Ok(value)
}

/// Reads a fill value, as storing it in an array of the type would.
pub fn element(json: &impl Json, data_type: DataType, what: &str) -> Result<Value> {
    let value = unrounded(json, data_type, what)?;
    data_type.nearest(value).or_else(|_| cannot_hold(what, value, data_type))
}

/// Reads a number that belongs to no type. Integers keep all their digits.
pub fn number(json: &impl Json, what: &str) -> Result<Value> {
    match json.view() {
        View::Text(text) if let Some(integer) = integer_text(&text) => Ok(Value::Int(integer)),
        _ => unrounded(json, DataType::FLOAT64, what),
    }
}

pub fn finite(value: Value, what: &str) -> Result<Value> {
    if value.is_finite() { Ok(value) } else { wrong(what, "finite", &View::Number(value.to_f64())) }
}

fn cannot_hold(what: &str, value: Value, data_type: DataType) -> Result<Value> {
    let (min, max) = data_type.limits();
    Err(error!(InvalidConfig, "{what} is {value}, which {data_type} ({min} to {max}) cannot hold"))
}

fn unrounded(json: &impl Json, data_type: DataType, what: &str) -> Result<Value> {
    let view = json.view();
    match (data_type.format(), &view) {
        (Format::Float(_), View::Number(number)) => Ok(Value::Float(*number)),
        (Format::Float(_), View::Integer(integer)) => Ok(Value::Int(*integer)),
        (Format::Float(_), View::Text(text)) if let Some(float) = float_text(text, data_type) => {
            Ok(Value::Float(float))
        }
        (Format::Float(_), _) => {
            wrong(what, "a number, \"NaN\", \"Infinity\" or hexadecimal bits", &view)
        }
        (Format::Int(format), View::Integer(integer)) => {
            Ok(Value::Int(undo_rounded_maximum(*integer, format)))
        }
        (Format::Int(_), View::Text(text)) if let Some(integer) = integer_text(text) => {
            Ok(Value::Int(integer))
        }
        (Format::Int(_), View::Text(text)) if text == NEGATIVE_ZERO => Ok(Value::Int(0)),
        (Format::Int(format), View::Number(number)) if number.trunc() == *number => {
            whole_number(*number, format, what)
        }
        (Format::Int(_), _) => wrong(what, &format!("a whole number for {data_type}"), &view),
    }
}

/// `JSON.parse` rounds the maximum of a 64-bit type, a common sentinel, up past the type.
fn undo_rounded_maximum(integer: i128, format: IntFormat) -> i128 {
    if format.bits == 64 && integer == format.max() + 1 { format.max() } else { integer }
}

fn whole_number(number: f64, format: IntFormat, what: &str) -> Result<Value> {
    let given = Value::Float(number);
    let Some(integer) = given.to_whole() else { return Ok(given) };
    let is_sentinel = integer == format.min() || integer == format.max() + 1;
    if integer.abs() > MAX_SAFE_INTEGER && format.holds(integer) && !is_sentinel {
        return Err(error!(
            InvalidConfig,
            "{what} is {given}, past 2^53, and may have lost digits; give it as a bigint or a \
             string, or open the store through withScaleOffset, placed innermost"
        ));
    }
    Ok(Value::Int(undo_rounded_maximum(integer, format)))
}

/// Digits with an optional sign, few enough for an `i128`.
fn integer_text(text: &str) -> Option<i128> {
    let (sign, digits) = match text.as_bytes() {
        [b'-', digits @ ..] => (-1, digits),
        [b'+', digits @ ..] | digits => (1, digits),
    };
    let is_plain = (1..39).contains(&digits.len()) && digits.iter().all(u8::is_ascii_digit);
    is_plain.then(|| digits.iter().fold(0, |sum, digit| 10 * sum + sign * i128::from(digit - b'0')))
}

fn float_text(text: &str, data_type: DataType) -> Option<f64> {
    match text {
        "NaN" => Some(f64::NAN),
        "Infinity" | "+Infinity" => Some(f64::INFINITY),
        "-Infinity" => Some(f64::NEG_INFINITY),
        _ => {
            text.strip_prefix("0x").map_or_else(|| plain_decimal(text), |hex| bits(hex, data_type))
        }
    }
}

fn bits(hex: &str, data_type: DataType) -> Option<f64> {
    let widths = [data_type, DataType::FLOAT16, DataType::FLOAT32, DataType::FLOAT64];
    let written_as = widths.into_iter().find(|candidate| 2 * candidate.size() == hex.len())?;
    let digit = |bits: u64, byte| Some(bits << 4 | u64::from(char::from(byte).to_digit(16)?));
    Some(written_as.read(hex.bytes().try_fold(0, digit)?).to_f64())
}

fn plain_decimal(text: &str) -> Option<f64> {
    // With only these characters, Rust and JavaScript accept the same texts.
    let plain = |byte: u8| byte.is_ascii_digit() || b"+-.eE".contains(&byte);
    if text.is_empty() || !text.bytes().all(plain) {
        return None;
    }
    decimal::parse(text)
}

/// Writes a value so that `JSON.stringify` and `JSON.parse` lose nothing.
pub fn to_json<J: Json>(value: Value) -> J {
    match value {
        Value::Int(integer) if integer.unsigned_abs() > MAX_SAFE_INTEGER as u128 => {
            J::text(&format!("{value}"))
        }
        _ if value.is_nan() => J::text("NaN"),
        Value::Float(zero) if zero == 0.0 && zero.is_sign_negative() => J::text(NEGATIVE_ZERO),
        Value::Float(f64::INFINITY) => J::text("Infinity"),
        Value::Float(f64::NEG_INFINITY) => J::text("-Infinity"),
        _ => J::new(View::Number(value.to_f64())),
    }
}

/// Writes a scalar back as it was given, where JSON can hold that.
pub fn respell<J: Json>(json: &J, data_type: DataType) -> Result<J> {
    Ok(match json.view() {
        View::Text(text) if text != NEGATIVE_ZERO => J::text(&text),
        // As digits it would be read back through float64, and so be rounded twice.
        View::Integer(_) if !data_type.is_integer() && data_type != DataType::FLOAT64 => {
            to_json(element(json, data_type, "")?)
        }
        _ => to_json(unrounded(json, data_type, "")?),
    })
}
