//! Single rules of the scalar path. The expected values follow from the specs.

use serde_json::{Value as Config, json};
#[cfg(target_arch = "wasm32")]
use wasm_bindgen_test::wasm_bindgen_test as test;
use zarr_scale_offset::Direction::{Decode, Encode, EncodeChecked};
use zarr_scale_offset::Scalar::{BigInt, Number};
use zarr_scale_offset::{Code, Scalar};

use crate::convert;
use crate::json::{cast, scale_offset};

fn from_float64(to: &str, configuration: Config, x: f64) -> Result<Scalar, Code> {
    convert("float64", cast(to, configuration), Encode, json!(x))
}

#[test]
fn range_is_judged_after_rounding() {
    assert_eq!(from_float64("uint8", json!({}), 255.4), Ok(Number(255.0)));
    assert_eq!(from_float64("uint8", json!({}), -0.4), Ok(Number(0.0)));
    assert_eq!(from_float64("uint8", json!({}), 255.5), Err(Code::OutOfRange));
    assert_eq!(from_float64("uint8", json!({}), -0.6), Err(Code::OutOfRange));
}

#[test]
fn float_overflow_is_judged_with_an_unbounded_exponent() {
    let towards_zero = || json!({"rounding": "towards-zero"});
    assert_eq!(from_float64("float16", towards_zero(), 65535.0), Ok(Number(65504.0)));
    assert_eq!(from_float64("float16", towards_zero(), 65536.0), Err(Code::OutOfRange));
    let clamp = || json!({"out_of_range": "clamp"});
    assert_eq!(from_float64("float16", clamp(), -1e9), Ok(Number(f64::NEG_INFINITY)));
    assert_eq!(from_float64("float8_e4m3fnuz", clamp(), 1e9), Ok(Number(240.0)));
}

#[test]
fn a_cast_rounds_once() {
    let just_past_a_tie = 1.0 + 2f64.powi(-11) + 2f64.powi(-30);
    assert_eq!(from_float64("float16", json!({}), just_past_a_tie), Ok(Number(1.0009765625)));
    let long = ((1i64 << 60) + (1 << 36) + 1).to_string();
    let expected = Number(2f64.powi(60) + 2f64.powi(37));
    assert_eq!(convert("int64", cast("float32", json!({})), Encode, json!(long)), Ok(expected));
}

#[test]
fn wrap_is_modular_at_any_magnitude() {
    let wrap = || json!({"out_of_range": "wrap"});
    assert_eq!(from_float64("int16", wrap(), -32769.0), Ok(Number(32767.0)));
    assert_eq!(from_float64("uint64", wrap(), 2f64.powi(70) + 2f64.powi(30)), Ok(BigInt(1 << 30)));
    assert_eq!(from_float64("int64", wrap(), -1e300), Ok(BigInt(0)));
}

#[test]
fn an_infinity_is_not_clamped_into_an_integer() {
    let codec = cast("int16", json!({"out_of_range": "clamp"}));
    assert_eq!(convert("float32", codec, Encode, json!("Infinity")), Err(Code::NotFinite));
}

#[test]
fn checked_encoding_lets_a_map_choose_what_nan_and_infinity_become() {
    let maps = json!({"encode": [["NaN", 0], ["Infinity", 9], [5, 9]], "decode": [[9, "NaN"]]});
    let checked =
        |x| convert("float32", cast("int16", json!({"scalar_map": maps})), EncodeChecked, x);
    assert_eq!(checked(json!("NaN")), Ok(Number(0.0)));
    assert_eq!(checked(json!("Infinity")), Ok(Number(9.0)));
    assert_eq!(checked(json!(5)), Err(Code::OutOfRange));
}

#[test]
fn zeros_match_each_other_and_the_first_key_wins() {
    let map = json!({"scalar_map": {"encode": [[-0.0, 7], [0.0, 8]]}});
    assert_eq!(from_float64("int8", map, 0.0), Ok(Number(7.0)));
}

#[test]
fn integer_arithmetic_is_exact_and_checks_only_its_result() {
    assert_eq!(convert("int8", scale_offset(-1, -1), Encode, json!(127)), Ok(Number(-128.0)));
    assert_eq!(convert("int8", scale_offset(0, 3), Decode, json!(7)), Err(Code::Inexact));
    let max = json!(u64::MAX.to_string());
    let codec = scale_offset(0, max.clone());
    assert_eq!(convert("uint64", codec, Encode, max), Err(Code::OutOfRange));
}

#[test]
fn decimal_strings_are_read_alike_natively_and_by_the_engine() {
    let offset = |text: &str| convert("float64", scale_offset(text, 1), Decode, json!(0));
    for (text, value) in [("5", 5.0), ("+.5", 0.5), ("-1.e2", -100.0), ("0x3c00", 1.0)] {
        assert_eq!(offset(text), Ok(Number(value)), "{text}");
    }
    for text in ["", " 1", "1e", ".", "+", "1_0", "inf", "0x", "0x+3c0", "0b1", "1e999", "NaN"] {
        assert_eq!(offset(text), Err(Code::InvalidConfig), "{text}");
    }
}
