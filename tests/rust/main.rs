//! Runs natively, and as WebAssembly in browsers, where the SIMD kernels exist.

mod json;
mod kernels;
mod packing;
mod rules;

#[cfg(target_arch = "wasm32")]
wasm_bindgen_test::wasm_bindgen_test_configure!(run_in_browser);

use json::Node;
use zarr_scale_offset::{Chain, DataType, Result};

fn chain(data_type: &str, codecs: serde_json::Value) -> Result<Chain> {
    Chain::new(DataType::named(data_type)?, &Node::from(codecs), None)
}
