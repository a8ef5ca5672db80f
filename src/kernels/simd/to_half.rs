//! Fused kernels that end in float16 or bfloat16: offset, scale, round to nearest-even.
//!
//! Overflow and infinities are left to the staged kernel. NaN is common, and is kept here.

use core::arch::wasm32::*;

use super::lanes::{Double, Floats, Single, Source, each_group, load, store};
use super::pattern::{NO_OFFSET, Pattern};
use crate::program::Program;
use crate::rounding::Rounding;
use crate::step::Operator::{Add, Multiply};
use crate::types::DataType;

pub struct ToHalf {
    run: fn(&Self, &[u8], &mut [u8]) -> bool,
    offset: f64,
    scale: f64,
}

impl ToHalf {
    pub fn new(program: Program) -> Option<Self> {
        let mut steps = Pattern(program.steps);
        let offset = steps.operand(Add, true).unwrap_or(NO_OFFSET);
        let scale = steps.operand(Multiply, true).unwrap_or(1.0);
        steps.cast(|_, cast| cast.rounding == Rounding::NearestEven && cast.pairs() == 0)?;
        let run = match (program.from, program.to) {
            (DataType::FLOAT32, DataType::FLOAT16) => convert::<f32, false>,
            (DataType::INT16, DataType::FLOAT16) => convert::<i16, false>,
            (DataType::UINT16, DataType::FLOAT16) => convert::<u16, false>,
            (DataType::FLOAT64, DataType::FLOAT16) if program.steps.len() == 1 => {
                convert::<OddF64, false>
            }
            // float32 rounds only those integers that overflow float16 anyway.
            (DataType::INT32, DataType::FLOAT16) => convert::<i32, false>,
            (DataType::UINT32, DataType::FLOAT16) => convert::<CappedU32, false>,
            (DataType::FLOAT32, DataType::BFLOAT16) => convert::<f32, true>,
            _ => return None,
        };
        steps.is_done().then_some(Self { run, offset, scale })
    }

    pub fn run(&self, input: &[u8], output: &mut [u8]) -> bool {
        (self.run)(self, input, output)
    }
}

/// uint32, with values far past float16's range lowered to fit a signed lane.
struct CappedU32;

impl Source for CappedU32 {
    const SIZE: usize = 4;
    #[inline(always)]
    fn load<W: Floats>(bytes: &[u8]) -> (W, v128) {
        let integers = u32x4_min(load(bytes), i32x4_splat(i32::MAX));
        (W::from_i32(integers), integers)
    }
}

/// float64, cut to float32 with its last bit set if anything was lost. Rounding that to float16
/// gives what rounding once would.
struct OddF64;

impl Source for OddF64 {
    const SIZE: usize = 8;
    #[inline(always)]
    fn load<W: Floats>(bytes: &[u8]) -> (W, v128) {
        let lost = u64x2_splat((1 << 29) - 1);
        let cut = |x| v128_andnot(v128_or(x, i64x2_add(v128_and(x, lost), lost)), lost);
        let singles = Double(cut(load(bytes)), cut(load(&bytes[16..]))).to_single();
        (W::from_f32(singles.0), i32x4_splat(0))
    }
}

/// The float16 pattern of a float32 that has no sign and does not overflow.
#[inline(always)]
fn round_to_float16(size: v128) -> v128 {
    let smallest_normal = i32x4_splat(113 << 23);
    let exponent = i32x4_max(v128_and(size, i32x4_splat(0xff << 23)), smallest_normal);
    // Added to 2^13 times its own binade, a value is rounded to units of float16's spacing.
    let rounder = i32x4_add(exponent, i32x4_splat(13 << 23));
    let units = i32x4_sub(f32x4_add(size, rounder), rounder);
    i32x4_add(units, u32x4_shr(i32x4_sub(exponent, smallest_normal), 13))
}

#[inline(always)]
fn round_to_bfloat16(size: v128) -> v128 {
    let is_odd = v128_and(u32x4_shr(size, 16), i32x4_splat(1));
    u32x4_shr(i32x4_add(i32x4_add(size, is_odd), i32x4_splat(0x7fff)), 16)
}

/// The magnitude's pattern. Arithmetic has made any NaN quiet, so cutting its payload leaves one.
#[inline(always)]
fn narrow<const BRAIN: bool>(x: Single) -> v128 {
    let size = f32x4_abs(x.0);
    let (rounded, cut) = if BRAIN {
        (round_to_bfloat16(size), u32x4_shr(size, 16))
    } else {
        (round_to_float16(size), u32x4_shr(i32x4_shl(size, 4), 17))
    };
    v128_bitselect(cut, rounded, x.is_nan())
}

fn convert<S: Source, const BRAIN: bool>(kernel: &ToHalf, input: &[u8], output: &mut [u8]) -> bool {
    let (offset, scale) = (Single::splat(kernel.offset), Single::splat(kernel.scale));
    let mut largest = f32x4_splat(0.0);
    each_group(
        input,
        8 * S::SIZE,
        output,
        16,
        #[inline(always)]
        |from, to| {
            let low = S::load::<Single>(from).0.add(offset).mul(scale);
            let high = S::load::<Single>(&from[4 * S::SIZE..]).0.add(offset).mul(scale);
            largest = f32x4_pmax(f32x4_pmax(largest, f32x4_abs(low.0)), f32x4_abs(high.0));
            let sizes = u16x8_narrow_i32x4(narrow::<BRAIN>(low), narrow::<BRAIN>(high));
            // Saturation keeps the sign.
            let signs = v128_and(i16x8_narrow_i32x4(low.0, high.0), i16x8_splat(i16::MIN));
            store(to, v128_or(sizes, signs));
        },
    );
    let first_to_overflow = if BRAIN { f32::from_bits(0x7f7f_8000) } else { 65520.0 };
    i32x4_all_true(f32x4_lt(largest, f32x4_splat(first_to_overflow)))
}
