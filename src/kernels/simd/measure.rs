//! The least and greatest finite float in each lane, and a count of NaN.
//!
//! `x - (x - x)` is `x` where that is finite, and NaN elsewhere; a minimum that keeps its first
//! operand unless the second is less passes over NaN. So 3, ∞, NaN, 1 leave a lane at 1 and 3.
//!
//! float16 has no such instructions. Its patterns are in the order of their values once a negative
//! one has its magnitude inverted: -2 (0xc000) becomes 0xbfff, below -1's 0xc3ff.

use core::arch::wasm32::*;

use super::lanes::{load, store};
use crate::types::DataType;

/// Returns the lanes' extremes as elements, the count of NaN, and the bytes that it left over.
/// A lane that met no finite value holds infinities.
pub fn measure(data_type: DataType, bytes: &[u8]) -> Option<([u8; 64], u32, &[u8])> {
    let (groups, rest) = bytes.as_chunks();
    let (ends, counts) = match data_type {
        DataType::FLOAT16 => fold::<2>(groups),
        DataType::FLOAT32 => fold::<4>(groups),
        DataType::FLOAT64 => fold::<8>(groups),
        _ => return None,
    };
    let mut lanes = [0; 64];
    for (end, bytes) in ends.into_iter().zip(lanes.as_chunks_mut::<16>().0) {
        store(bytes, if data_type == DataType::FLOAT16 { in_order(end) } else { end });
    }
    let pairs = i32x4_add(counts, i32x4_shuffle::<2, 3, 0, 1>(counts, counts));
    let total = u32x4_extract_lane::<0>(pairs) + u32x4_extract_lane::<1>(pairs);
    // A float64's mask covers two of the counting lanes.
    Some((lanes, if data_type == DataType::FLOAT64 { total / 2 } else { total }, rest))
}

/// From float16 patterns to integers in the same order, and back.
#[inline(always)]
fn in_order(halves: v128) -> v128 {
    v128_xor(halves, u16x8_shr(i16x8_shr(halves, 15), 1))
}

/// Two sets of extremes take turns, so that neither waits for its last comparison.
fn fold<const SIZE: usize>(groups: &[[u8; 32]]) -> ([v128; 4], v128) {
    let (top, bottom) = match SIZE {
        2 => (u16x8_splat(0x7c00), in_order(u16x8_splat(0xfc00))),
        4 => (f32x4_splat(f32::INFINITY), f32x4_splat(f32::NEG_INFINITY)),
        _ => (f64x2_splat(f64::INFINITY), f64x2_splat(f64::NEG_INFINITY)),
    };
    let (mut first, mut second, mut counts) = ((top, bottom), (top, bottom), i32x4_splat(0));
    for group in groups {
        let first_nan = include::<SIZE>(&mut first, load(group));
        let second_nan = include::<SIZE>(&mut second, load(&group[16..]));
        counts = i32x4_sub(counts, i32x4_add(first_nan, second_nan));
    }
    ([first.0, first.1, second.0, second.1], counts)
}

/// Returns minus the count of NaN, in 32-bit lanes.
#[inline(always)]
fn include<const SIZE: usize>((min, max): &mut (v128, v128), x: v128) -> v128 {
    match SIZE {
        2 => {
            let (size, infinity) = (v128_and(x, i16x8_splat(0x7fff)), i16x8_splat(0x7c00));
            let (key, is_finite) = (in_order(x), i16x8_lt(size, infinity));
            *min = i16x8_min(*min, v128_bitselect(key, *min, is_finite));
            *max = i16x8_max(*max, v128_bitselect(key, *max, is_finite));
            i32x4_extadd_pairwise_i16x8(i16x8_gt(size, infinity))
        }
        4 => {
            let finite = f32x4_sub(x, f32x4_sub(x, x));
            (*min, *max) = (f32x4_pmin(*min, finite), f32x4_pmax(*max, finite));
            f32x4_ne(x, x)
        }
        _ => {
            let finite = f64x2_sub(x, f64x2_sub(x, x));
            (*min, *max) = (f64x2_pmin(*min, finite), f64x2_pmax(*max, finite));
            f64x2_ne(x, x)
        }
    }
}
