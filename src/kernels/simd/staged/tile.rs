//! The float64 lanes that the staged kernel works on.

use core::arch::wasm32::*;

/// Eight lanes, the unit of every loop here.
pub type Row = [v128; 4];

/// All ones is a NaN, so OR-ing in a comparison unsettles the lanes where it holds.
#[inline(always)]
pub fn unsettle(lanes: v128, mask: v128) -> v128 {
    v128_or(lanes, mask)
}
