//! The boundary with JavaScript. Failures are thrown as plain objects for the adapter to dress.

mod blocks;
pub mod decimal;
mod json;

use blocks::with_blocks;
use serde::Serialize;
use wasm_bindgen::prelude::*;

use crate::config::{Json, spelled_type};
use crate::{Chain, DataType, Direction, Error, Extent, Goal, Packing, Result, Scalar, Unpacked};

fn to_js(value: &impl Serialize) -> JsValue {
    serde_wasm_bindgen::to_value(value).unwrap_or_default()
}

impl From<Error> for JsValue {
    fn from(error: Error) -> Self {
        to_js(&error)
    }
}

fn direction(encode: bool) -> Direction {
    if encode { Direction::Encode } else { Direction::Decode }
}

fn data_type(spelling: &JsValue) -> Result<DataType> {
    spelled_type(spelling, "the data type")
}

#[derive(Serialize)]
struct TypeInfo {
    name: &'static str,
    carrier: &'static str,
}

impl From<DataType> for TypeInfo {
    fn from(data_type: DataType) -> Self {
        Self { name: data_type.name(), carrier: data_type.carrier().name() }
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Summary {
    decoded: TypeInfo,
    encoded: TypeInfo,
    encoded_fill: Option<Scalar>,
    fill_is_encoded: bool,
    may_drift: bool,
    pairs: u32,
}

#[wasm_bindgen]
pub struct CompiledChain(Chain);

#[wasm_bindgen]
impl CompiledChain {
    #[wasm_bindgen(constructor)]
    pub fn new(spelling: &JsValue, codecs: &JsValue, fill: &JsValue) -> Result<Self> {
        let fill = Some(fill).filter(|fill| !fill.is_null_or_undefined());
        Chain::new(data_type(spelling)?, codecs, fill).map(Self)
    }

    pub fn summary(&self) -> JsValue {
        to_js(&Summary {
            decoded: self.0.data_type.into(),
            encoded: self.0.encoded_type.into(),
            encoded_fill: self.0.encoded_fill,
            fill_is_encoded: self.0.fill_is_encoded,
            may_drift: self.0.may_drift,
            pairs: self.0.pairs() as u32,
        })
    }

    /// Converts the first `count` elements of the input block into the output block.
    pub fn run(&self, encode: bool, count: usize) -> Result<()> {
        let (from, to) = self.0.program(direction(encode))?.sizes();
        with_blocks(|blocks| {
            let (input, output) = (&blocks.input[..count * from], &mut blocks.output[..count * to]);
            self.0.run(direction(encode), input, output)
        })
    }

    pub fn scalar(&self, encode: bool, given: &JsValue) -> Result<JsValue> {
        Ok(to_js(&self.0.scalar(direction(encode), given)?))
    }

    #[wasm_bindgen(js_name = encodedSize)]
    pub fn encoded_size(&self, bytes: f64) -> Result<f64> {
        self.0.encoded_size(bytes)
    }
}

#[wasm_bindgen(js_name = canonicalCodecs)]
pub fn canonical_codecs(spelling: &JsValue, codecs: &JsValue) -> Result<JsValue> {
    Chain::canonical(data_type(spelling)?, codecs)
}

#[wasm_bindgen(js_name = typeName)]
pub fn type_name(spelling: &JsValue) -> Result<JsValue> {
    Ok(data_type(spelling)?.name().into())
}

/// `[dataType, fillValue]` once CF attributes are applied, or undefined if they change nothing.
#[wasm_bindgen(js_name = unpackedByCf)]
pub fn unpacked_by_cf(configuration: &JsValue) -> Result<JsValue> {
    Ok(Unpacked::of(configuration)?.map_or(JsValue::UNDEFINED, |Unpacked { data_type, fill }| {
        JsValue::pair(data_type.name().into(), to_js(&data_type.to_scalar(fill)))
    }))
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct PackingSummary {
    data_type: &'static str,
    fill_value: Scalar,
    stored_type: &'static str,
    max_error: f64,
}

#[wasm_bindgen]
pub struct Planner(Extent);

#[wasm_bindgen]
impl Planner {
    /// Starts with no values, for `scan` to add.
    pub fn empty(spelling: &JsValue) -> Result<Self> {
        Ok(Self(Extent::empty(data_type(spelling)?)))
    }

    pub fn between(spelling: &JsValue, min: &JsValue, max: &JsValue) -> Result<Self> {
        Extent::between(data_type(spelling)?, min, max).map(Self)
    }

    /// Takes in the first `count` elements of the input block.
    pub fn scan(&mut self, count: usize) -> Result<()> {
        with_blocks(|blocks| self.0.scan(&blocks.input[..count * self.0.data_type.size()]))
    }

    /// Plans for a goal that is an error bound or the name of a type.
    pub fn plan(&self, goal: &JsValue) -> Result<JsValue> {
        let goal = match goal.as_f64() {
            Some(bound) => Goal::MaxError(bound),
            None => Goal::StoredType(data_type(goal)?),
        };
        let packing = Packing::<JsValue>::plan(&self.0, goal)?;
        let summary = to_js(&PackingSummary {
            data_type: self.0.data_type.name(),
            fill_value: packing.fill,
            stored_type: packing.stored_type.name(),
            max_error: packing.max_error,
        });
        summary.set("codecs", packing.codecs);
        Ok(summary)
    }
}
