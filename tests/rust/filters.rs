//! The numcodecs filters, against numcodecs itself (filters.py), and what they refuse.

use serde_json::{Value as Config, json};
#[cfg(target_arch = "wasm32")]
use wasm_bindgen_test::wasm_bindgen_test as test;
use zarr_scale_offset::Direction::{Decode, Encode};
use zarr_scale_offset::Scalar::{BigInt, Number};
use zarr_scale_offset::{Code, DataType, Delta, Value};

use crate::json::filter;
use crate::{chain, convert};

fn from_hex(hex: &Config) -> Vec<u8> {
    let digits = hex.as_str().unwrap();
    (0..digits.len() / 2)
        .map(|at| u8::from_str_radix(&digits[2 * at..][..2], 16).unwrap())
        .collect()
}

fn spelled(spelling: &Config) -> DataType {
    DataType::spelled(spelling.as_str().unwrap()).unwrap()
}

#[test]
fn filters_give_the_bytes_of_numcodecs() {
    for line in include_str!("filters.jsonl").lines() {
        let case: Config = serde_json::from_str(line).unwrap();
        let (id, configuration, data_type) =
            (case[0].as_str().unwrap(), &case[1], spelled(&case[2]));
        for (direction, at) in [(Encode, 3), (Decode, 5)] {
            // Repeated, the elements of a chain's filter fill a kernel's group too.
            let times = if id == "delta" { 1 } else { 5 };
            let [input, expected] = [at, at + 1].map(|at| from_hex(&case[at]).repeat(times));
            let mut output = vec![0; expected.len()];
            let outcome = if id == "delta" {
                let mut delta = Delta::new(data_type, spelled(&configuration["astype"])).unwrap();
                let run = if direction == Encode { Delta::encode } else { Delta::decode };
                run(&mut delta, &input, &mut output)
            } else {
                let codecs = json!([filter(id, configuration.clone())]);
                chain(data_type.name(), codecs).unwrap().run(direction, &input, &mut output)
            };
            assert_eq!((outcome, output), (Ok(()), expected), "{direction:?} {line}");
        }
    }
}

#[test]
fn filters_refuse_what_numpy_would_get_wrong() {
    let astype = |to: &str| filter("astype", json!({"encode_dtype": to}));
    let bitround = |keepbits: i32| filter("bitround", json!({"keepbits": keepbits}));
    let quantize = |digits: i32| filter("quantize", json!({"digits": digits}));
    let mistyped = filter("astype", json!({"encode_dtype": "<i2", "decode_dtype": "<f8"}));
    for (data_type, codec, direction, value, code) in [
        ("int16", astype("|u1"), Encode, json!(-1), Code::OutOfRange),
        ("float32", astype(">i2"), Encode, json!("NaN"), Code::NotFinite),
        ("float64", astype("<f4"), Encode, json!(1e39), Code::OutOfRange),
        ("uint8", astype("<f4"), Decode, json!(256), Code::OutOfRange),
        ("uint8", astype("<f4"), Decode, json!("NaN"), Code::NotFinite),
        ("float32", mistyped, Decode, json!(0), Code::InvalidConfig),
        ("float16", bitround(2), Encode, json!(65504), Code::OutOfRange),
        ("float16", bitround(11), Encode, json!(1), Code::InvalidConfig),
        ("int16", bitround(0), Encode, json!(1), Code::InvalidConfig),
        ("float32", bitround(-1), Decode, json!(1), Code::InvalidConfig),
        ("float32", quantize(3), Encode, json!(9.97e36), Code::OutOfRange),
        ("float16", quantize(5), Encode, json!(0), Code::InvalidConfig),
        ("int16", quantize(1), Decode, json!(0), Code::InvalidConfig),
    ] {
        assert_eq!(convert(data_type, codec.clone(), direction, value), Err(code), "{codec}");
    }
    assert_eq!(convert("float16", bitround(11), Decode, json!(1)), Ok(Number(1.0)));
    // The first eight are the sample of Zarr's `bitround` extension.
    for (data_type, value, rounded) in [
        ("uint8", 1, 1),
        ("uint8", 10, 10),
        ("uint8", 11, 12),
        ("uint8", 100, 96),
        ("uint8", 123, 128),
        ("uint8", 208, 192),
        ("uint8", 209, 224),
        ("uint8", 255, 224),
        ("int8", 127, 112),
        ("int8", -127, -128),
        ("int16", -1, -1),
        ("int16", -11, -12),
    ] {
        let stored = convert(data_type, bitround(3), Encode, json!(value));
        assert_eq!(stored, Ok(Number(rounded.into())), "{value}");
    }
    let nan = convert("float32", bitround(0), Encode, json!("NaN"));
    assert!(matches!(nan, Ok(Number(x)) if x.is_nan()));
}

#[test]
fn delta_refuses_the_first_value_that_would_not_come_back() {
    let (nan, infinity) = (f64::NAN, f64::INFINITY);
    for (data_type, stored, values, index) in [
        ("int16", "int8", [100.0, 227.0, 355.0], 2),
        ("int16", "int8", [128.0, 0.0, 0.0], 0),
        ("int32", "uint16", [5.0, 4.0, 4.0], 1),
        ("uint16", "float16", [1.0, 2050.0, 0.0], 1),
        ("uint64", "int8", [5.0, 3.0, 203.0], 2),
        ("float32", "float32", [1.0, nan, 2.0], 2),
        ("float32", "float32", [1.0, infinity, infinity], 2),
        ("float16", "float16", [6e4, -6e4, 0.0], 1),
        ("float64", "int16", [0.0, 4e4, 0.0], 1),
    ] {
        let [data_type, stored] = [data_type, stored].map(|name| DataType::named(name).unwrap());
        let bytes = |x| data_type.write(Value::Float(x)).to_le_bytes()[..data_type.size()].to_vec();
        let mut delta = Delta::new(data_type, stored).unwrap();
        let outcome = delta.encode(&values.map(bytes).concat(), &mut vec![0; 3 * stored.size()]);
        let failure = outcome.unwrap_err().0;
        assert_eq!((failure.code, failure.index), (Code::OutOfRange, Some(index)), "{values:?}");
    }
    let mut delta = Delta::new(DataType::UINT8, DataType::FLOAT32).unwrap();
    let outcome = delta.decode(&[200f32; 2].map(f32::to_le_bytes).concat(), &mut [0; 2]);
    assert_eq!(outcome.unwrap_err().0.index, Some(1));
}

#[test]
fn a_conversion_rounds_a_float_once_and_keeps_an_integer_exact() {
    let to = |array: &str| json!({"name": "convert", "configuration": {"data_type": array}});
    let past_a_tie = 1.0 + 2f64.powi(-11) + 2f64.powi(-30);
    for (caller, array, direction, value, expected) in [
        ("float16", "float64", Decode, json!(past_a_tie), Ok(Number(1.0009765625))),
        ("float16", "int32", Decode, json!(-70000), Ok(Number(f64::NEG_INFINITY))),
        ("float64", "float32", Encode, json!(1e39), Err(Code::OutOfRange)),
        ("float64", "float32", Encode, json!("Infinity"), Ok(Number(f64::INFINITY))),
        ("float64", "int64", Encode, json!(2f64.powi(62)), Ok(BigInt(1 << 62))),
        ("float64", "int64", Encode, json!(2f64.powi(63)), Err(Code::OutOfRange)),
        ("float32", "int16", Encode, json!(0.5), Err(Code::Inexact)),
        ("float32", "int16", Encode, json!("NaN"), Err(Code::NotFinite)),
        ("float32", "int16", Encode, json!("Infinity"), Err(Code::NotFinite)),
        ("int8", "uint8", Encode, json!(-1), Err(Code::OutOfRange)),
    ] {
        assert_eq!(convert(caller, to(array), direction, value), expected, "{caller} {array}");
    }
    let chain = chain("int8", json!([to("uint8")])).unwrap();
    assert_eq!(chain.run(Encode, &[255], &mut [0]).unwrap_err().0.codec, None);
}
