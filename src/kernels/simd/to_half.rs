//! Fused kernels that end in float16 or bfloat16: offset, scale, round to nearest-even.
//!
//! Around 1, float16 values are 2^-10 apart, as float32 values are around 2^13. So to round 1.3, add
//! 8192: the sum is 1331 float32 steps above 8192, and 1331 / 1024 is the nearest float16. Those 1331
//! steps, plus the binade's own place, are its pattern.
//!
//! Overflow and infinities are left to the staged kernel. NaN is common, and is kept here.

use core::arch::wasm32::*;

use super::lanes::{
    Double, Float16, Floats, Single, Source, constant, each_group, load, store, words,
};
use super::pattern::{NO_OFFSET, Pattern};
use crate::program::Program;
use crate::step::Operator::{Add, Divide, Multiply};
use crate::types::DataType;

/// `(x + offset) * scale` in float32, then rounded to float16.
const TO_FLOAT16: u8 = 0;
/// The same, to bfloat16.
const TO_BFLOAT16: u8 = 1;
/// `(x + offset) * scale` on float16 itself, which rounds the sum too.
const ADD_MULTIPLY: u8 = 2;
/// `x / scale + offset` on float16 itself, which rounds the quotient too.
const DIVIDE_ADD: u8 = 3;
/// No arithmetic before the rounding to float16.
const ONLY_ROUND: u8 = 4;

pub struct ToHalf {
    run: fn(&Self, &[u8], &mut [u8]) -> bool,
    offset: f64,
    scale: f64,
}

impl ToHalf {
    pub fn new(program: Program) -> Option<Self> {
        let mut steps = Pattern(program.steps);
        let divisor = steps.operand(Divide, true);
        let offset = steps.operand(Add, true).unwrap_or(NO_OFFSET);
        let scale = divisor.or_else(|| steps.operand(Multiply, true)).unwrap_or(1.0);
        if program.from != program.to {
            steps.rounding()?;
        }
        let run = match (program.from, program.to) {
            (DataType::FLOAT16, DataType::FLOAT16) if divisor.is_some() => {
                convert::<Float16, DIVIDE_ADD>
            }
            (DataType::FLOAT16, DataType::FLOAT16) => convert::<Float16, ADD_MULTIPLY>,
            _ if divisor.is_some() => return None,
            (DataType::FLOAT32, DataType::FLOAT16) => convert::<f32, TO_FLOAT16>,
            (DataType::INT16, DataType::FLOAT16) => convert::<i16, ONLY_ROUND>,
            (DataType::UINT16, DataType::FLOAT16) => convert::<u16, ONLY_ROUND>,
            (DataType::FLOAT64, DataType::FLOAT16) if program.steps.len() == 1 => {
                convert::<OddF64, ONLY_ROUND>
            }
            // float32 rounds only those integers that overflow float16 anyway.
            (DataType::INT32, DataType::FLOAT16) => convert::<i32, ONLY_ROUND>,
            (DataType::UINT32, DataType::FLOAT16) => convert::<CappedU32, ONLY_ROUND>,
            (DataType::FLOAT32, DataType::BFLOAT16) => convert::<f32, TO_BFLOAT16>,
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
        let integers = u32x4_min(load(bytes), words!(i32::MAX));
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
        let lost = constant(&const { u64x2((1 << 29) - 1, (1 << 29) - 1) });
        let cut = |x| v128_andnot(v128_or(x, i64x2_add(v128_and(x, lost), lost)), lost);
        let singles = Double(cut(load(bytes)), cut(load(&bytes[16..]))).to_single();
        (W::from_f32(singles.0), i32x4_splat(0))
    }
}

/// Below it, float16 values stop getting closer together.
const SMALLEST_NORMAL: i32 = 113 << 23;

/// The float32 that is 2^13 times the binade of one with no sign. Added to it, that value is rounded
/// to units of float16's spacing.
#[inline(always)]
fn rounder_for(size: v128) -> v128 {
    let exponent = i32x4_max(v128_and(size, words!(0xff << 23)), words!(SMALLEST_NORMAL));
    i32x4_add(exponent, words!(13 << 23))
}

/// The float16 pattern of a float32 that has no sign and does not overflow.
#[inline(always)]
fn round_to_float16(size: v128) -> v128 {
    let rounder = rounder_for(size);
    let units = i32x4_sub(f32x4_add(size, rounder), rounder);
    i32x4_add(units, u32x4_shr(i32x4_sub(rounder, words!(SMALLEST_NORMAL + (13 << 23))), 13))
}

/// The nearest float16, still as a float32.
#[inline(always)]
fn nearest_float16(Single(x): Single) -> Single {
    let size = f32x4_abs(x);
    let rounder = rounder_for(size);
    Single(v128_or(f32x4_sub(f32x4_add(size, rounder), rounder), v128_xor(x, size)))
}

#[inline(always)]
fn round_to_bfloat16(size: v128) -> v128 {
    let is_odd = v128_and(u32x4_shr(size, 16), words!(1));
    u32x4_shr(i32x4_add(i32x4_add(size, is_odd), words!(0x7fff)), 16)
}

/// The magnitude's pattern. Any NaN is quiet by now, so cutting its payload leaves one.
#[inline(always)]
fn narrow<const FORM: u8>(x: Single) -> v128 {
    let size = f32x4_abs(x.0);
    if FORM == TO_BFLOAT16 {
        return v128_bitselect(u32x4_shr(size, 16), round_to_bfloat16(size), x.is_nan());
    }
    // Lowered to float16's top exponent, a NaN is cut and a number turns negative. Rounding turns a
    // NaN negative instead, because its rounder wraps into the sign. So the greater is the right one.
    let cut = i32x4_sub(u32x4_shr(size, 13), words!(224 << 10));
    i32x4_max(cut, round_to_float16(size))
}

/// Both operations. `largest` takes in every magnitude that is to be rounded.
#[inline(always)]
fn compute<const FORM: u8>(x: Single, offset: Single, scale: Single, largest: &mut v128) -> Single {
    if FORM == ONLY_ROUND {
        *largest = f32x4_pmax(*largest, f32x4_abs(x.0));
        return x;
    }
    let mut first = if FORM == DIVIDE_ADD { x.div(scale) } else { x.add(offset) };
    if FORM == ADD_MULTIPLY || FORM == DIVIDE_ADD {
        *largest = f32x4_pmax(*largest, f32x4_abs(first.0));
        first = nearest_float16(first);
    }
    let result = if FORM == DIVIDE_ADD { first.add(offset) } else { first.mul(scale) };
    *largest = f32x4_pmax(*largest, f32x4_abs(result.0));
    result
}

fn convert<S: Source, const FORM: u8>(kernel: &ToHalf, input: &[u8], output: &mut [u8]) -> bool {
    let (offset, scale) = (Single::splat(kernel.offset), Single::splat(kernel.scale));
    let mut largest = f32x4_splat(0.0);
    each_group(
        input,
        8 * S::SIZE,
        output,
        16,
        #[inline(always)]
        |from, to| {
            let low = compute::<FORM>(S::load(from).0, offset, scale, &mut largest);
            let high =
                compute::<FORM>(S::load(&from[4 * S::SIZE..]).0, offset, scale, &mut largest);
            let sizes = u16x8_narrow_i32x4(narrow::<FORM>(low), narrow::<FORM>(high));
            // Saturation keeps the sign.
            let signs = v128_and(i16x8_narrow_i32x4(low.0, high.0), words!(i32::MIN | 0x8000));
            store(to, v128_or(sizes, signs));
        },
    );
    let first_to_overflow = if FORM == TO_BFLOAT16 { f32::from_bits(0x7f7f_8000) } else { 65520.0 };
    i32x4_all_true(f32x4_lt(largest, f32x4_splat(first_to_overflow)))
}
