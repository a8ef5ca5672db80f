//! Fused kernels for `scale_offset` on integers, without a division or a wider type.
//!
//! To decode uint16 with a scale of 3, multiply by 43691, because 3 * 43691 is 1 modulo 2^16. That
//! takes 12 to 4. It takes 13 to 43695, which is past the last quotient, 21845: 13 has a remainder.
//!
//! In general, the inputs that succeed are `first + k * stride` for `k` from 0 to some `last`.
//! Write the stride as `odd * 2^shift`. Multiplying `x - first` by the inverse of `odd`, modulo the
//! lane's width, gives `k * 2^shift` for those inputs, and, being a bijection, for no others. So one
//! multiply both divides and exposes remainders and overflow. The result is then linear in `k`.

use core::arch::wasm32::*;

use super::lanes::{each_group, load, load_half, repeat, store, store_half};
use super::pattern::Pattern;
use crate::program::Program;
use crate::step::{IntegerScaling, Operation};
use crate::types::IntFormat;
use crate::value::quotient;

type Loop = fn(&Integer, &[u8], &mut [u8]) -> bool;

pub struct Integer {
    run: Loop,
    first: u64,
    inverse: u64,
    shift: u32,
    last: u64,
    /// The result at `first`, and its change for each stride.
    base: u64,
    slope: u64,
}

impl Integer {
    pub fn new(program: Program) -> Option<Self> {
        let (from, to) = (program.from.as_int()?, program.to.as_int()?);
        let mut steps = Pattern(program.steps);
        steps.cast(|step, cast| cast.pairs() == 0 && step.to.contains(step.from));
        let (step, working) = steps.take(|step| Some((step, step.to.as_int()?)))?;
        steps.cast(|_, cast| cast.pairs() == 0);
        let run: Loop = match (from.bits, from.signed, to.bits) {
            _ if !steps.is_done() => return None,
            (8, false, 16) => convert::<1, 2, 2>,
            (16, _, 8) => convert::<2, 2, 1>,
            (16, _, 16) => convert::<2, 2, 2>,
            (32, _, 32) => convert::<4, 4, 4>,
            (64, _, 64) => convert::<8, 8, 8>,
            _ => return None,
        };

        let inputs = (from.min(), from.max());
        let results = within((working.min(), working.max()), to);
        let (first, last, stride, base, slope) = match step.operation {
            Operation::Scale(ref by) => {
                let IntegerScaling { offset, scale } = **by;
                let (low, high) = multipliers(results, scale);
                let (low, high) = within((low + offset, high + offset), from);
                (low, high - low, 1, (low - offset).wrapping_mul(scale), scale)
            }
            Operation::Unscale(ref by) => {
                let IntegerScaling { offset, scale } = **by;
                let (low, high) = multipliers(inputs, scale);
                let (low, high) = (low.max(results.0 - offset), high.min(results.1 - offset));
                (low.wrapping_mul(scale), high - low, scale, low + offset, 1)
            }
            _ => return None,
        };
        let shift = stride.trailing_zeros();
        (last >= 0).then(|| Self {
            run,
            first: first as u64,
            inverse: modular_inverse((stride >> shift) as u64),
            shift,
            last: last as u64,
            base: base as u64,
            slope: slope as u64,
        })
    }

    pub fn run(&self, input: &[u8], output: &mut [u8]) -> bool {
        (self.run)(self, input, output)
    }
}

#[inline(never)]
fn within((low, high): (i128, i128), format: IntFormat) -> (i128, i128) {
    (low.max(format.min()), high.min(format.max()))
}

/// The integers whose product with `scale` lies in an interval around zero.
#[inline(never)]
fn multipliers((low, high): (i128, i128), scale: i128) -> (i128, i128) {
    let (low, high) = (quotient(low, scale), quotient(high, scale));
    if scale > 0 { (low, high) } else { (high, low) }
}

/// The inverse of an odd number modulo 2^64. Each Newton step doubles the correct low bits.
fn modular_inverse(odd: u64) -> u64 {
    (0..5).fold(odd, |guess, _| guess.wrapping_mul(2u64.wrapping_sub(odd.wrapping_mul(guess))))
}

/// Applies the instruction for lanes of `$size` bytes.
macro_rules! lanewise {
    ($size:expr, [$two:ident, $four:ident, $eight:ident], $($operand:expr),+) => {
        match $size {
            2 => $two($($operand),+),
            4 => $four($($operand),+),
            _ => $eight($($operand),+),
        }
    };
}

fn convert<const FROM: usize, const LANE: usize, const TO: usize>(
    kernel: &Integer,
    input: &[u8],
    output: &mut [u8],
) -> bool {
    let splat = |bits| repeat(bits, LANE);
    let (first, inverse, last) = (splat(kernel.first), splat(kernel.inverse), splat(kernel.last));
    let (base, slope, shift) = (splat(kernel.base), splat(kernel.slope), kernel.shift);
    let (mut seen, mut beyond) = (splat(0), splat(0));
    let lanes = 16 / LANE;

    each_group(
        input,
        lanes * FROM,
        output,
        lanes * TO,
        #[inline(always)]
        |from, to| {
            let x = if FROM < LANE { u16x8_extend_low_u8x16(load_half(from)) } else { load(from) };
            let distance = lanewise!(LANE, [i16x8_sub, i32x4_sub, i64x2_sub], x, first);
            let product = lanewise!(LANE, [i16x8_mul, i32x4_mul, i64x2_mul], distance, inverse);
            let k = lanewise!(LANE, [u16x8_shr, u32x4_shr, u64x2_shr], product, shift);
            seen = v128_or(seen, product);
            beyond = v128_or(beyond, lanewise!(LANE, [u16x8_sub_sat, u32x4_gt, u64x2_gt], k, last));
            let change = lanewise!(LANE, [i16x8_mul, i32x4_mul, i64x2_mul], k, slope);
            let result = lanewise!(LANE, [i16x8_add, i32x4_add, i64x2_add], change, base);
            if TO < LANE {
                let low_bytes = v128_and(result, u16x8_splat(0xff));
                store_half(to, u8x16_narrow_i16x8(low_bytes, low_bytes));
            } else {
                store(to, result);
            }
        },
    );
    !v128_any_true(v128_or(beyond, v128_and(seen, splat((1 << shift) - 1))))
}

/// simd128 compares 64-bit lanes only as signed.
#[inline(always)]
fn u64x2_gt(left: v128, right: v128) -> v128 {
    let sign = i64x2_splat(i64::MIN);
    i64x2_gt(v128_xor(left, sign), v128_xor(right, sign))
}
