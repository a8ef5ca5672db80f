//! Every rule about numbers and configurations in `zarr-scale-offset`.
//!
//! A list of codec configurations is parsed once into a [`Chain`]. Each codec in `codecs` lowers
//! to a few `step`s, whose scalar evaluation defines every value and every error. `kernels` holds
//! faster ways to the same bits. Only `wasm` knows about JavaScript.

mod chain;
mod codecs;
mod config;
mod error;
mod kernels;
mod packing;
mod program;
mod rounding;
mod scalar_map;
mod step;
mod types;
mod value;
#[cfg(target_arch = "wasm32")]
mod wasm;

pub use chain::{Chain, Direction};
pub use codecs::cf::Unpacked;
pub use config::{Json, View};
pub use error::{Code, Error, Failure, Result};
pub use packing::{Extent, Goal, Packing};
pub use program::Program;
pub use types::DataType;
pub use value::{Scalar, Value};
