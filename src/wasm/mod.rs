//! The boundary with JavaScript. Failures are thrown as plain data for the adapter to dress.
//!
//! Results cross as tuples, because field names would bring a hash table into the binary.
//!
//! No export returns a bare `JsValue`. V8 inlines such a call, and Node 20 aborts if its caller is
//! deoptimised meanwhile. A `Result` crosses as several values, and is not inlined.

mod blocks;
pub mod decimal;
mod json;

use blocks::with_blocks;
use serde::Serialize;
use wasm_bindgen::prelude::*;

use crate::config::{Json, spelled_type};
use crate::{Chain, DataType, Direction, Error, Extent, Failure, Goal, Packing, Result, Unpacked};

/// A third of the size of the default allocator.
#[global_allocator]
static ALLOCATOR: talc::wasm::WasmDynamicTalc = talc::wasm::new_wasm_dynamic_allocator();

fn to_js(value: &impl Serialize) -> JsValue {
    serde_wasm_bindgen::to_value(value).unwrap_or_default()
}

impl From<Error> for JsValue {
    fn from(error: Error) -> Self {
        let Failure { code, message, codec, index } = *error.0;
        to_js(&(code.name(), message, codec, index))
    }
}

fn direction(encode: bool) -> Direction {
    if encode { Direction::Encode } else { Direction::Decode }
}

fn data_type(spelling: &JsValue) -> Result<DataType> {
    spelled_type(spelling, "the data type")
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

    /// The members of `Summary` in js/core/chain.ts, in order.
    pub fn summary(&self) -> Result<JsValue> {
        let Chain { data_type, encoded_type, encoded_fill, fill_is_encoded, may_drift, .. } =
            self.0;
        let [decoded, encoded] = [data_type, encoded_type].map(|x| (x.name(), x.carrier().name()));
        let pairs = self.0.pairs() as u32;
        Ok(to_js(&(decoded, encoded, encoded_fill, fill_is_encoded, may_drift, pairs)))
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
        to_js(&(data_type.name(), data_type.to_scalar(fill)))
    }))
}

/// `bounds` is `[min, max]`, or undefined while no value has been seen.
fn extent(spelling: &JsValue, bounds: &JsValue) -> Result<Extent> {
    let data_type = data_type(spelling)?;
    if bounds.is_undefined() {
        return Ok(Extent::empty(data_type));
    }
    Extent::between(data_type, &bounds.at(0), &bounds.at(1))
}

/// Widens `bounds` to take in the first `count` elements of the input block.
#[wasm_bindgen(js_name = scanBlock)]
pub fn scan_block(spelling: &JsValue, bounds: &JsValue, count: usize) -> Result<JsValue> {
    let mut extent = extent(spelling, bounds)?;
    let data_type = extent.data_type;
    with_blocks(|blocks| extent.scan(&blocks.input[..count * data_type.size()]))?;
    Ok(to_js(&extent.seen.map(|(min, max)| (data_type.to_scalar(min), data_type.to_scalar(max)))))
}

/// `[codecs, [dataType, fillValue, storedType, maxError]]` for an error bound or a type's name.
#[wasm_bindgen(js_name = planBounds)]
pub fn plan_bounds(spelling: &JsValue, bounds: &JsValue, goal: &JsValue) -> Result<JsValue> {
    let extent = extent(spelling, bounds)?;
    let goal = match goal.as_f64() {
        Some(bound) => Goal::MaxError(bound),
        None => Goal::StoredType(data_type(goal)?),
    };
    let Packing { codecs, stored_type, fill, max_error } = Packing::plan(&extent, goal)?;
    let summary = (extent.data_type.name(), fill, stored_type.name(), max_error);
    Ok(JsValue::pair(codecs, to_js(&summary)))
}
