//! Floats to and from text. In wasm the engine does it: Rust's routines would be a third of the
//! binary.

#[cfg(target_arch = "wasm32")]
mod engine {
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
}

#[cfg(target_arch = "wasm32")]
pub use engine::{format, parse, to_number};

#[cfg(not(target_arch = "wasm32"))]
pub fn format(value: f64) -> String {
    value.to_string()
}

#[cfg(not(target_arch = "wasm32"))]
pub fn parse(text: &str) -> Option<f64> {
    text.parse().ok()
}
