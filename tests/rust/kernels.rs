//! Every kernel against the scalar path, bit for bit, errors included.

use serde_json::{Value as Config, json};
#[cfg(target_arch = "wasm32")]
use wasm_bindgen_test::wasm_bindgen_test as test;
use zarr_scale_offset::Direction::{Decode, Encode, EncodeChecked};
use zarr_scale_offset::{Chain, DataType, Runner, Stats, Value};

use crate::chain;
use crate::json::{cast, cf, filter, nan_code, scale_offset};

fn to_bytes(elements: &[u64], size: usize) -> Vec<u8> {
    elements.iter().flat_map(|bits| bits.to_le_bytes().into_iter().take(size)).collect()
}

fn numpy_types() -> impl Iterator<Item = &'static str> {
    DataType::all().take(11).map(DataType::name)
}

fn assert_matches_scalar(runner: &Runner, elements: &[u64], context: &str) {
    let program = runner.program();
    let (from, to) = program.sizes();
    let bytes = |bits: u64, size: usize| bits.to_le_bytes().into_iter().take(size);
    let input = to_bytes(elements, from);
    let mut output = vec![0xa5; elements.len() * to];
    let outcome = runner.run(&input, &mut output);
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
    let nearest = nearest.runner(Encode).unwrap().program();
    let mut numbers = vec![0.0, f64::NAN, f64::INFINITY, 0.5, 1.5, 2.5, 99.0, 65520.0, 6e-8, 1e-40];
    numbers.extend([24, 51, 52, 53].map(|power| 2f64.powi(power)));
    for (_, max) in DataType::all().map(DataType::limits) {
        numbers.extend([max.to_f64(), max.to_f64() + 0.5]);
    }
    numbers.extend((0..40).map(|_| 270.0 + 40.0 * random.f64()));
    numbers.extend((0..40).map(|_| (100.0 * random.f64()).floor()));
    let signed = numbers.iter().flat_map(|number| [*number, -number]);
    let centres = signed.filter_map(|x| nearest.element(x.to_bits()).ok());
    let mut patterns: Vec<u64> =
        centres.flat_map(|bits| [bits.wrapping_sub(1), bits, bits.wrapping_add(1)]).collect();
    patterns.extend((0..100).map(|_| random.u64(..) >> random.u32(..64)));
    patterns.extend((0..100).map(|_| random.u64(..)));
    patterns.into_iter().map(|bits| bits & mask).collect()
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
        ("float64", json!([cast("float16", json!({}))])),
        ("float64", json!([scale_offset(273.15, 3), cast("float16", json!({}))])),
        ("float16", json!([scale_offset(273.15, 3)])),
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

fn convert(data_type: &str, codecs: &Config) -> Config {
    let mut codecs = codecs.clone();
    let first = json!({"name": "convert", "configuration": {"data_type": data_type}});
    codecs.as_array_mut().unwrap().insert(0, first);
    codecs
}

/// What `read` and `write` make of the commonest arrays.
fn converting_chains() -> Vec<(&'static str, Config)> {
    let mut chains = Vec::new();
    for (stored, code) in [("int16", -32768), ("uint16", 65535), ("uint8", 255)] {
        let attributes = json!({"scale_factor": 0.5, "add_offset": 273.15, "_FillValue": code});
        let codecs = json!([scale_offset(273.15, 2), cast(stored, nan_code(code))]);
        for array in ["float32", "float64"] {
            for caller in ["float16", "float32", "float64"] {
                chains.push((caller, convert(array, &codecs)));
                chains.push((caller, convert(array, &cf(stored, array, attributes.clone()))));
            }
        }
    }
    chains
}

fn each_runner(chain: &Chain, mut check: impl FnMut(&Runner, DataType)) {
    for direction in [EncodeChecked, Decode] {
        if let Ok(runner) = chain.runner(direction) {
            check(runner, chain.types(direction).0);
        }
    }
}

#[cfg(target_arch = "wasm32")]
#[test]
fn hot_pairs_run_on_fused_kernels() {
    for (data_type, codecs) in hot_chains().into_iter().chain(converting_chains()) {
        let chain = chain(data_type, codecs.clone()).unwrap();
        for direction in [Decode, Encode, EncodeChecked] {
            if let Ok(kernel) = chain.kernel_name(direction) {
                assert_eq!(kernel, "fused", "{direction:?}: {data_type} {codecs}");
            }
        }
    }
}

#[test]
fn one_byte_sources_without_a_fused_kernel_use_a_table() {
    let chain = chain("float32", json!([cast("float8_e4m3", json!({}))])).unwrap();
    assert_eq!(chain.kernel_name(Decode), Ok("table"));
}

#[test]
fn a_bad_or_mapped_value_is_found_in_each_lane_at_lengths_around_each_boundary() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut chains = hot_chains();
    chains.extend(converting_chains().into_iter().take(12));
    let mut directed = nan_code(-32768);
    directed["rounding"] = json!("towards-zero");
    chains.push(("float32", json!([scale_offset(273.15, 100), cast("int16", directed)])));
    chains.push(("int8", json!([scale_offset(1, 3)])));
    for (data_type, codecs) in chains {
        let context = format!("{data_type} {codecs}");
        each_runner(&chain(data_type, codecs).unwrap(), |runner, from| {
            let program = runner.program();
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
                assert_matches_scalar(runner, &base, &context);
                let lanes = (0..length)
                    .filter(|lane| length <= 65 || (lane + 2) % 512 < 4 || lane + 1 == length);
                for lane in lanes {
                    // Two whole groups see every odd value in every lane; other lengths take turns.
                    let turn = &odd[(lane + length) % odd.len()..][..1];
                    for bits in if length == 32 { &odd } else { turn } {
                        let mut elements = base.clone();
                        elements[lane] = *bits;
                        assert_matches_scalar(runner, &elements, &context);
                    }
                }
            }
        });
    }
}

/// Runs every sample: the accepted ones together, and some refused ones each among accepted ones.
fn assert_samples_match(chain: &Chain, all: &[Vec<u64>], context: &str) {
    each_runner(chain, |runner, from| {
        let program = runner.program();
        let samples = &all[DataType::all().position(|candidate| candidate == from).unwrap()];
        let (good, bad): (Vec<u64>, Vec<u64>) =
            samples.iter().partition(|bits| program.element(**bits).is_ok());
        assert_matches_scalar(runner, &good, context);
        // A fused kernel gives up a whole block for one odd value, so small blocks reach it more.
        good.chunks(16).for_each(|block| assert_matches_scalar(runner, block, context));
        for (turn, bits) in bad.iter().enumerate().step_by(3) {
            let mut block = [*good.first().unwrap_or(bits); 16];
            block[turn % 16] = *bits;
            assert_matches_scalar(runner, &block, context);
        }
    });
}

const ROUNDINGS: [&str; 5] =
    ["nearest-even", "towards-zero", "towards-positive", "towards-negative", "nearest-away"];

#[test]
fn every_pair_of_types_matches_the_scalar_path() {
    let mut random = fastrand::Rng::with_seed(2);
    let all: Vec<_> = DataType::all().map(|data_type| samples(data_type, &mut random)).collect();
    for (data_type, codecs) in hot_chains().into_iter().chain(converting_chains()) {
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

#[test]
fn every_float16_matches_the_scalar_path() {
    let patterns: Vec<u64> = (0..65536).collect();
    let mut chains = vec![("float64", json!([cast("float16", json!({}))]))];
    for (offset, scale) in [(273.15, 3.0), (0.0, -0.1), (-0.0, 1e-4), (1e-6, 700.0), (-6e4, 0.5)] {
        chains.push(("float16", json!([scale_offset(offset, scale)])));
    }
    for (data_type, codecs) in chains {
        let context = codecs.to_string();
        each_runner(&chain(data_type, codecs).unwrap(), |runner, from| {
            if from == DataType::FLOAT16 {
                patterns
                    .chunks(16)
                    .for_each(|block| assert_matches_scalar(runner, block, &context));
            }
        });
    }
}

#[test]
fn conversions_and_filters_match_the_scalar_path() {
    let mut random = fastrand::Rng::with_seed(4);
    let all: Vec<_> = DataType::all().map(|data_type| samples(data_type, &mut random)).collect();
    for from in numpy_types() {
        let mut lists = Vec::new();
        for to in numpy_types() {
            lists.push(convert(to, &json!([])));
            lists.push(json!([filter("astype", json!({"encode_dtype": to}))]));
            if from.starts_with("float") && to.starts_with("float") {
                lists.push(json!([filter("quantize", json!({"digits": 2, "astype": to}))]));
            }
        }
        for keepbits in [0, 1, 3, 9, 10, 22, 51] {
            lists.push(json!([filter("bitround", json!({"keepbits": keepbits}))]));
        }
        for codecs in lists {
            let context = format!("{from} {codecs}");
            assert_samples_match(&chain(from, codecs).unwrap(), &all, &context);
        }
    }
}

#[test]
fn checked_encoding_accepts_exactly_what_reads_back_as_it_was_meant() {
    let mut random = fastrand::Rng::with_seed(5);
    let mut chains = hot_chains();
    chains.extend(converting_chains());
    let with = |mut configuration: Config, key: &str, member: Config| {
        configuration[key] = member;
        configuration
    };
    let mut rounded = cf("float32", "float32", json!({"_FillValue": 99.5}));
    rounded.as_array_mut().unwrap().push(filter("bitround", json!({"keepbits": 3})));
    chains.extend([
        ("float32", json!([cast("uint8", with(nan_code(255), "out_of_range", json!("clamp")))])),
        ("float32", json!([cast("int16", with(nan_code(-1), "out_of_range", json!("wrap")))])),
        ("float32", json!([cast("int16", json!({"scalar_map": {"decode": [[99, "NaN"]]}}))])),
        ("float64", json!([cast("float32", nan_code(99)), cast("int32", json!({}))])),
        ("int16", json!([cast("float16", json!({}))])),
        ("float32", cf("int16", "float32", json!({"_FillValue": 0, "valid_range": [1, 280]}))),
        ("float32", cf("float32", "float32", json!({"_FillValue": 99, "missing_value": "NaN"}))),
        ("float32", rounded),
    ]);
    for (data_type, codecs) in chains {
        let chain = chain(data_type, codecs.clone()).unwrap();
        let (encode, decode) = (chain.runner(EncodeChecked), chain.runner(Decode));
        let (encode, decode) = (encode.unwrap().program(), decode.unwrap().program());
        let (from, to) = encode.sizes();
        let is_nan = |bits| chain.data_type.read(bits).is_nan();
        let code_of = |bits| {
            let code = encode.element(bits).ok()?;
            (is_nan(decode.element(code).ok()?) == is_nan(bits)).then_some(code)
        };
        let run = |elements: &[u64]| {
            let mut output = vec![0; elements.len() * to];
            let outcome = chain.run(EncodeChecked, &to_bytes(elements, from), &mut output);
            outcome.map(|()| output).map_err(|error| error.0.index)
        };
        let (good, bad): (Vec<u64>, Vec<u64>) =
            samples(chain.data_type, &mut random).iter().partition(|x| code_of(**x).is_some());
        let codes: Vec<u64> = good.iter().filter_map(|bits| code_of(*bits)).collect();
        assert_eq!(run(&good), Ok(to_bytes(&codes, to)), "{data_type} {codecs}");
        for (turn, bits) in bad.iter().enumerate() {
            let mut block = vec![good[0]; if turn % 50 == 0 { 1100 } else { 33 }];
            let last = block.len() - 1;
            let at = last - turn % 33;
            (block[last], block[at]) = (bad[0], *bits);
            assert_eq!(run(&block), Err(Some(at as u32)), "{bits:#x} in {data_type} {codecs}");
        }
    }
}

#[test]
fn statistics_match_a_plain_loop() {
    let mut random = fastrand::Rng::with_seed(6);
    for data_type in DataType::all() {
        let samples = samples(data_type, &mut random);
        for length in (0..70).chain([1000]).flat_map(|length| [length; 8]) {
            // Few distinct values, so that some blocks hold no finite one.
            let pool = &samples[random.usize(..20)..][..1 << random.u32(..8)];
            let elements: Vec<u64> = (0..length).map(|_| *random.choice(pool).unwrap()).collect();
            let values = || elements.iter().map(|bits| data_type.read(*bits));
            let finite = || values().filter(|value| value.is_finite());
            let order = |a: &Value, b: &Value| a.partial_cmp(b).unwrap();
            let expected = Stats {
                ends: finite().min_by(order).zip(finite().max_by(order)),
                missing: values().filter(|value| value.is_nan()).count() as u32,
            };
            let stats = Stats::of(data_type, &to_bytes(&elements, data_type.size()));
            assert_eq!(stats, expected, "{data_type} {elements:x?}");
        }
    }
}
