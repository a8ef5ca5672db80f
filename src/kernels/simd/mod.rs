//! The simd128 kernels: fused families for the hot pairs, and a staged kernel for the rest.

mod fused;
mod integer;
mod lanes;
mod measure;
mod pattern;
mod staged;
mod to_float;
mod to_half;
mod to_integer;

pub use fused::Fused;
pub use measure::measure;
pub use staged::Staged;
