//! Floats to and from text, by the engine: Rust's own routines would be a third of the binary.

use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_name = Number)]
    pub fn to_number(value: &JsValue) -> f64;
    #[wasm_bindgen(js_name = String)]
    pub fn format(value: f64) -> String;
}

pub fn parse(text: &str) -> Option<f64> {
    Some(to_number(&text.into())).filter(|number| !number.is_nan())
}
