//! The planner's guarantee, over every value of a range.

#[cfg(target_arch = "wasm32")]
use wasm_bindgen_test::wasm_bindgen_test as test;
use zarr_scale_offset::Direction::{Decode, Encode};
use zarr_scale_offset::{Chain, Convention, DataType, Extent, Goal, Packing};

use crate::json::Node;

#[test]
fn every_float32_in_a_range_keeps_within_the_stated_error() {
    let ranges = [(271.0, 275.0), (1e6, 1.01e6), (-1e-40, -1e-42), (3.38e38, f32::MAX)];
    for (min, max) in ranges {
        let (first, last) = (f32::to_bits(min), f32::to_bits(max));
        let patterns = first.min(last)..=first.max(last);
        let data: Vec<u8> = patterns.flat_map(u32::to_le_bytes).collect();
        let mut extent = Extent::empty(DataType::FLOAT32);
        extent.scan(&data).unwrap();

        for stored in [DataType::UINT8, DataType::INT16, DataType::UINT32, DataType::FLOAT16] {
            let packing =
                Packing::<Node>::plan(&extent, Goal::StoredType(stored), Convention::Codecs)
                    .unwrap();
            let chain = Chain::new(DataType::FLOAT32, &packing.codecs, None).unwrap();
            let mut codes = vec![0; data.len() / 4 * stored.size()];
            let mut back = vec![0; data.len()];
            chain.run(Encode, &data, &mut codes).unwrap();
            chain.run(Decode, &codes, &mut back).unwrap();
            for (before, after) in data.as_chunks().0.iter().zip(back.as_chunks().0) {
                let [x, y] = [before, after].map(|bytes| f64::from(f32::from_le_bytes(*bytes)));
                assert!((x - y).abs() <= packing.max_error, "{x} came back from {stored} as {y}");
            }
        }
    }
}
