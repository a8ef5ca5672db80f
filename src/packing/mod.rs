//! Choosing codecs for a range of values, with an error bound that is proved and then checked.

mod extent;
mod lossless;
mod scaled;

pub use extent::Extent;

use crate::chain::{Chain, Direction};
use crate::config::{Json, View};
use crate::error::{Result, error};
use crate::types::DataType;
use crate::value::{Scalar, Value};

const UNSIGNED: [DataType; 4] =
    [DataType::UINT8, DataType::UINT16, DataType::UINT32, DataType::UINT64];

#[derive(Clone, Copy)]
pub enum Goal {
    /// The narrowest unsigned type that keeps within this error.
    MaxError(f64),
    StoredType(DataType),
}

pub struct Packing<J> {
    /// The array-to-array codecs.
    pub codecs: J,
    pub stored_type: DataType,
    pub fill: Scalar,
    pub max_error: f64,
}

impl<J: Json> Packing<J> {
    pub fn plan(extent: &Extent, goal: Goal) -> Result<Self> {
        let bound = match goal {
            Goal::StoredType(stored_type) => return Self::in_type(extent, stored_type),
            Goal::MaxError(bound) if bound >= 0.0 => bound,
            Goal::MaxError(bound) => {
                let bound = Value::Float(bound);
                return Err(error!(InvalidInput, "maxError must be zero or more, but is {bound}"));
            }
        };
        let mut best = (f64::INFINITY, DataType::UINT32);
        for &stored_type in &UNSIGNED[..3] {
            match Self::in_type(extent, stored_type) {
                Ok(packing) if packing.max_error <= bound => return Ok(packing),
                Ok(packing) if packing.max_error < best.0 => {
                    best = (packing.max_error, stored_type);
                }
                Err(error) if stored_type == DataType::UINT32 && best.0 == f64::INFINITY => {
                    return Err(error);
                }
                _ => {}
            }
        }
        let (min, max) = extent.bounds();
        Err(error!(
            InvalidInput,
            "a maxError of {} cannot be met for {} from {min} to {max}; the smallest that can is \
             {}, with {}",
            Value::Float(bound),
            extent.data_type,
            Value::Float(best.0),
            best.1
        ))
    }

    fn in_type(extent: &Extent, stored_type: DataType) -> Result<Self> {
        let data_type = extent.data_type;
        let (min, max) = extent.bounds();
        let planned = if data_type.is_integer() {
            lossless::integers(extent, stored_type).map(|codecs| (codecs, 0.0))
        } else {
            let exact = lossless::floats(extent, stored_type).map(|codecs| (codecs, 0.0));
            exact.or_else(|| scaled::plan(extent, stored_type))
        };
        let (codecs, max_error) = planned.ok_or_else(|| {
            let holds_all = |wide: &DataType| lossless::integers::<J>(extent, *wide).is_some();
            let advice = match UNSIGNED.into_iter().find(holds_all) {
                Some(wide) => {
                    format!("integers are packed only losslessly, as storedType {wide} can")
                }
                None => "choose another storedType, such as uint16".into(),
            };
            error!(
                InvalidInput,
                "{data_type} from {min} to {max} does not fit {stored_type}; {advice}"
            )
        })?;
        let fill = if extent.may_hold_nan() { Value::Float(f64::NAN) } else { min };
        Ok(Self { codecs, stored_type, fill: data_type.to_scalar(fill), max_error })
    }
}

fn list_of<J: Json>(entries: Vec<J>) -> J {
    let list = J::new(View::List(0));
    entries.into_iter().for_each(|entry| list.push(entry));
    list
}

/// Whether both ends of the range encode, and decode to finite values. Every step is monotonic,
/// so all values between them then do too, and none reaches a code beyond them.
fn survives<J: Json>(extent: &Extent, codecs: &J) -> bool {
    let Ok(chain) = Chain::new(extent.data_type, codecs, None) else { return false };
    let convert = |direction, bits| chain.runner(direction).ok()?.program().try_element(bits);
    let (min, max) = extent.bounds();
    [min, max].into_iter().all(|end| {
        convert(Direction::Encode, extent.data_type.write(end))
            .and_then(|code| convert(Direction::Decode, code))
            .is_some_and(|back| extent.data_type.read(back).is_finite())
    })
}
