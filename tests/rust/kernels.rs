//! Every kernel against the scalar path, bit for bit, errors included.

use serde_json::{Value as Config, json};
#[cfg(target_arch = "wasm32")]
use wasm_bindgen_test::wasm_bindgen_test as test;
use zarr_scale_offset::Direction::{Decode, Encode};
use zarr_scale_offset::{Chain, DataType, Direction, Program, Value};

use crate::chain;
use crate::json::{cast, nan_code, scale_offset};

fn assert_matches_scalar(program: &Program, elements: &[u64], context: &str) {
    let (from, to) = program.sizes();
    let bytes = |bits: u64, size: usize| bits.to_le_bytes().into_iter().take(size);
    let input: Vec<u8> = elements.iter().flat_map(|bits| bytes(*bits, from)).collect();
    let mut output = vec![0xa5; elements.len() * to];
    let outcome = program.run(&input, &mut output);
    for (index, bits) in elements.iter().enumerate() {
        match program.element(*bits) {
            Ok(expected) if outcome.is_ok() => assert!(
                bytes(expected, to).eq(output[index * to..][..to].iter().copied()),
                "{context}: {bits:#x} at {index} of {} should give {expected:#x}, not {:x?}",
                elements.len(),
                &output[index * to..][..to],
            ),
            Ok(_) => {}
            Err(mut expected) => {
                expected.0.index = Some(index as u32);
                return assert_eq!(outcome, Err(expected), "{context}");
            }
        }
    }
    assert_eq!(outcome, Ok(()), "{context}");
}

/// Bit patterns of a type: its edges, the edges of other types, ties, and noise.
fn samples(data_type: DataType, random: &mut fastrand::Rng) -> Vec<u64> {
    let width = 8 * data_type.size();
    let mask = u64::MAX >> (64 - width);
    let nearest =
        chain("float64", json!([cast(data_type.name(), json!({"out_of_range": "clamp"}))]));
    let nearest = nearest.unwrap();
    let mut numbers = vec![0.0, f64::NAN, f64::INFINITY, 0.5, 1.5, 2.5, 99.0, 65520.0, 6e-8, 1e-40];
    numbers.extend([24, 51, 52, 53].map(|power| 2f64.powi(power)));
    for (_, max) in DataType::all().map(DataType::limits) {
        numbers.extend([max.to_f64(), max.to_f64() + 0.5]);
    }
    numbers.extend((0..40).map(|_| 270.0 + 40.0 * random.f64()));
    numbers.extend((0..40).map(|_| (100.0 * random.f64()).floor()));
    let signed = numbers.iter().flat_map(|number| [*number, -number]);
    let centres = signed.filter_map(|x| nearest.program(Encode).unwrap().element(x.to_bits()).ok());
    let mut patterns: Vec<u64> =
        centres.flat_map(|bits| [bits.wrapping_sub(1), bits, bits.wrapping_add(1)]).collect();
    patterns.extend((0..100).map(|_| random.u64(..) >> random.u32(..64)));
    patterns.extend((0..100).map(|_| random.u64(..)));
    patterns.into_iter().map(|bits| bits & mask).collect()
}

fn source_type(chain: &Chain, direction: Direction) -> DataType {
    if direction == Encode { chain.data_type } else { chain.encoded_type }
}

fn cf(stored: &str, result: &str, mut attributes: Config) -> Config {
    attributes["storedType"] = json!(stored);
    attributes["dataType"] = json!(result);
    json!([{"name": "cf", "configuration": attributes}])
}

fn legacy(astype: &str, offset: f64, scale: f64) -> Config {
    let configuration = json!({"astype": astype, "offset": offset, "scale": scale});
    json!([{"name": "numcodecs.fixedscaleoffset", "configuration": configuration}])
}

/// The chains that must run on a fused kernel both ways, where they can be written at all.
fn hot_chains() -> Vec<(&'static str, Config)> {
    let packed =
        json!({"scale_factor": 0.01, "add_offset": 273.15, "_FillValue": -1, "missing_value": 99});
    let mut unsigned = packed.clone();
    unsigned["_Unsigned"] = json!("true");
    let mut chains = vec![
        ("float64", json!([scale_offset(273.15, 1e6), cast("int32", nan_code(i32::MIN.into()))])),
        ("float64", json!([scale_offset(273.15, 1e6), cast("int32", json!({}))])),
        ("float64", json!([cast("float32", json!({}))])),
        ("uint16", json!([scale_offset(20, 1), cast("uint8", json!({}))])),
        ("int16", json!([scale_offset(10, -6)])),
        ("uint16", json!([scale_offset(3, 5)])),
        ("int32", json!([scale_offset(-7, 12)])),
        ("int64", json!([scale_offset(-7, -1)])),
        ("uint64", json!([scale_offset(7, 10)])),
        ("float32", cf("int16", "float32", json!({"_FillValue": 99}))),
        ("float64", cf("int16", "float64", unsigned)),
    ];
    for half in ["float16", "bfloat16"] {
        chains.push(("float32", json!([cast(half, json!({}))])));
        chains.push(("float32", json!([scale_offset(273.15, 3), cast(half, json!({}))])));
    }
    for float in ["float32", "float64"] {
        chains.push((float, json!([scale_offset(273.15, 100)])));
        chains.push((float, legacy("<i2", 273.15, 100.0)));
        chains.push((float, cf("int16", float, packed.clone())));
        for (stored, code) in [("int8", -128), ("uint8", 255), ("int16", -32768), ("uint16", 0)] {
            chains.push((float, json!([scale_offset(270.1, 3), cast(stored, nan_code(code))])));
            chains.push((float, json!([cast(stored, json!({"out_of_range": "clamp"}))])));
        }
    }
    chains
}

fn each_program(chain: &Chain, mut check: impl FnMut(&Program, DataType)) {
    for direction in [Encode, Decode] {
        if let Ok(program) = chain.program(direction) {
            check(program, source_type(chain, direction));
        }
    }
}

#[cfg(target_arch = "wasm32")]
#[test]
fn hot_pairs_run_on_fused_kernels() {
    for (data_type, codecs) in hot_chains() {
        each_program(&chain(data_type, codecs.clone()).unwrap(), |program, from| {
            assert_eq!(program.kernel_name(), "fused", "from {from}: {data_type} {codecs}");
        });
    }
}

#[test]
fn one_byte_sources_without_a_fused_kernel_use_a_table() {
    let chain = chain("float32", json!([cast("float8_e4m3", json!({}))])).unwrap();
    assert_eq!(chain.program(Decode).unwrap().kernel_name(), "table");
}

#[test]
fn a_bad_or_mapped_value_is_found_in_each_lane_at_lengths_around_each_boundary() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut chains = hot_chains();
    let mut directed = nan_code(-32768);
    directed["rounding"] = json!("towards-zero");
    chains.push(("float32", json!([scale_offset(273.15, 100), cast("int16", directed)])));
    chains.push(("int8", json!([scale_offset(1, 3)])));
    for (data_type, codecs) in chains {
        let context = format!("{data_type} {codecs}");
        each_program(&chain(data_type, codecs).unwrap(), |program, from| {
            let (good, bad): (Vec<u64>, Vec<u64>) =
                samples(from, &mut random).iter().partition(|bits| program.element(**bits).is_ok());
            let (min, max) = from.limits();
            let mut odd: Vec<u64> = [min, max, Value::Int(0), Value::Int(99), Value::Int(-1)]
                .map(|value| from.write(value))
                .into();
            odd.extend([from.write(Value::Float(f64::NAN))].iter().chain(bad.iter().take(2)));
            let ordinary: Vec<u64> = good
                .into_iter()
                .filter(|bits| !odd.contains(bits) && from.read(*bits).to_f64().abs() < 6e4)
                .collect();
            for length in (0..=49).chain([63, 64, 65, 511, 512, 513, 528, 1041]) {
                let base: Vec<u64> =
                    (0..length).map(|_| *random.choice(&ordinary).unwrap()).collect();
                assert_matches_scalar(program, &base, &context);
                let lanes = (0..length)
                    .filter(|lane| length <= 65 || (lane + 2) % 512 < 4 || lane + 1 == length);
                for lane in lanes {
                    // Two whole groups see every odd value in every lane; other lengths take turns.
                    let turn = &odd[(lane + length) % odd.len()..][..1];
                    for bits in if length == 32 { &odd } else { turn } {
                        let mut elements = base.clone();
                        elements[lane] = *bits;
                        assert_matches_scalar(program, &elements, &context);
                    }
                }
            }
        });
    }
}

/// Runs every sample: the accepted ones together, and some refused ones each among accepted ones.
fn assert_samples_match(chain: &Chain, all: &[Vec<u64>], context: &str) {
    each_program(chain, |program, from| {
        let samples = &all[DataType::all().position(|candidate| candidate == from).unwrap()];
        let (good, bad): (Vec<u64>, Vec<u64>) =
            samples.iter().partition(|bits| program.element(**bits).is_ok());
        assert_matches_scalar(program, &good, context);
        // A fused kernel gives up a whole block for one odd value, so small blocks reach it more.
        good.chunks(16).for_each(|block| assert_matches_scalar(program, block, context));
        for (turn, bits) in bad.iter().enumerate().step_by(3) {
            let mut block = [*good.first().unwrap_or(bits); 16];
            block[turn % 16] = *bits;
            assert_matches_scalar(program, &block, context);
        }
    });
}

const ROUNDINGS: [&str; 5] =
    ["nearest-even", "towards-zero", "towards-positive", "towards-negative", "nearest-away"];

#[test]
fn every_pair_of_types_matches_the_scalar_path() {
    let mut random = fastrand::Rng::with_seed(2);
    let all: Vec<_> = DataType::all().map(|data_type| samples(data_type, &mut random)).collect();
    for (data_type, codecs) in hot_chains() {
        assert_samples_match(&chain(data_type, codecs.clone()).unwrap(), &all, &codecs.to_string());
    }
    for from in DataType::all().filter(|from| from.size() > 1) {
        for to in DataType::all() {
            for rounding in ROUNDINGS {
                let mut configuration = json!({"rounding": rounding});
                match random.u8(..3) {
                    0 if to.is_integer() => configuration["out_of_range"] = json!("wrap"),
                    1 => configuration["out_of_range"] = json!("clamp"),
                    _ => {}
                }
                if random.bool() {
                    configuration["scalar_map"] = json!({"encode": [[0, 1], [99, 1]]});
                }
                let mut codecs = vec![cast(to.name(), configuration)];
                if random.u8(..3) == 0 {
                    codecs.insert(0, scale_offset(random.u8(..9), random.u8(1..9)));
                }
                let context = format!("{from} {}", json!(codecs));
                assert_samples_match(&chain(from.name(), json!(codecs)).unwrap(), &all, &context);
            }
        }
    }
}

#[test]
fn legacy_and_cf_chains_match_the_scalar_path() {
    let mut random = fastrand::Rng::with_seed(3);
    let all: Vec<_> = DataType::all().map(|data_type| samples(data_type, &mut random)).collect();
    let numpy_types = || DataType::all().take(11).map(DataType::name);
    for stored in numpy_types() {
        for data_type in numpy_types() {
            for (offset, scale) in [(3.0, 2.0), (2.5, 0.1), (-7.0, 0.5)] {
                let codecs = legacy(stored, offset, scale);
                let context = format!("{data_type} {codecs}");
                assert_samples_match(&chain(data_type, codecs).unwrap(), &all, &context);
            }
        }
        for attributes in [
            json!({"scale_factor": 0.3, "_FillValue": 99, "missing_value": [0, 1, 2]}),
            json!({"add_offset": 0.3, "_Unsigned": "true", "_FillValue": 0}),
            json!({"scale_factor": 0.3, "add_offset": 0.1, "_FillValue": "NaN"}),
            json!({"_FillValue": 99, "valid_range": [1, 280]}),
        ] {
            for result in ["float32", "float64"] {
                let codecs = cf(stored, result, attributes.clone());
                assert_samples_match(
                    &chain(result, codecs.clone()).unwrap(),
                    &all,
                    &codecs.to_string(),
                );
            }
        }
    }
}
