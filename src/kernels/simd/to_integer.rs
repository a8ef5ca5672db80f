//! Fused kernels from float32 or float64 to integers: offset, scale, round to nearest-even, store.
//!
//! With a scale of 10, and int8 as the target with NaN stored as -128:
//!
//! ```text
//! load             1.26    NaN    -12.7   13
//! scale            12.6    NaN    -127    130
//! above -128       141     0      1       258     258 has a ninth bit: the block is given up
//! flip the sign    13      -128   -127
//! ```
//!
//! Each lane becomes its distance above the target's minimum. That fits the target's width exactly
//! when the value is in range, so one running OR notices every bad lane of the block.

use core::arch::wasm32::*;

use super::lanes::{Double, Floats, Single, each_group, repeat, store_narrowed};
use super::pattern::{NO_OFFSET, Pattern};
use crate::program::Program;
use crate::rounding::Rounding;
use crate::step::Operator::{Add, Divide, Multiply};
use crate::types::DataType;
use crate::value::Value;

/// `(x + offset) * scale`: the codecs and the legacy filter.
const MULTIPLY: u8 = 0;
/// The same, with codes that data must not land on: checked encoding, and a CF mask alone.
const MULTIPLY_RESERVING: u8 = 1;
/// `(x + offset) / scale`, with such codes: CF.
const DIVIDE_RESERVING: u8 = 2;

type Loop = fn(&ToInteger, &[u8], &mut [u8]) -> bool;

pub struct ToInteger {
    run: Loop,
    offset: f64,
    scale: f64,
    min: i32,
    /// NaN's code as a distance above `min`, if it has one.
    nan_code: Option<u32>,
    /// Distances above `min` that data must not land on.
    reserved: Option<[u32; 2]>,
}

impl ToInteger {
    pub fn new(program: Program) -> Option<Self> {
        let mut steps = Pattern(program.steps);
        let offset = steps.operand(Add, true).unwrap_or(NO_OFFSET);
        let divisor = steps.operand(Divide, true);
        let scale = divisor.or_else(|| steps.operand(Multiply, true)).unwrap_or(1.0);
        let (_, cast) = steps.cast(|_, cast| cast.rounding == Rounding::NearestEven)?;
        let format = program.to.as_int().filter(|format| format.bits >= 8 && steps.is_done())?;
        if cast.reserved.len() > 2 || cast.map.keys(program.from).any(|key| key.is_finite()) {
            return None;
        }

        let min = format.min() as i32;
        let above_min = |code: Value| (program.to.write(code) as u32).wrapping_sub(min as u32);
        let mut reserved = None;
        for code in cast.reserved.keys(program.to).map(above_min) {
            reserved = Some([reserved.map_or(code, |[first, _]: [u32; 2]| first), code]);
        }
        let nan_code = cast.map.get(Value::Float(f64::NAN)).map(|bits| program.to.read(bits));

        let form = match (divisor, reserved) {
            (None, None) => MULTIPLY,
            (None, Some(_)) => MULTIPLY_RESERVING,
            (Some(_), _) => DIVIDE_RESERVING,
        };
        let run = choose(program.from, format.bits, form)?;
        Some(Self { run, offset, scale, min, nan_code: nan_code.map(above_min), reserved })
    }

    pub fn run(&self, input: &[u8], output: &mut [u8]) -> bool {
        (self.run)(self, input, output)
    }
}

/// The hot list.
fn choose(from: DataType, bits: u32, form: u8) -> Option<Loop> {
    fn with_form<W: Floats, const SIZE: usize>(form: u8) -> Option<Loop> {
        match form {
            // In float64, looking for reserved codes costs too little to pay for three more loops.
            MULTIPLY if W::SIZE == 4 => Some(convert::<W, SIZE, MULTIPLY>),
            MULTIPLY | MULTIPLY_RESERVING => Some(convert::<W, SIZE, MULTIPLY_RESERVING>),
            // CF scales integers in float64.
            _ if W::SIZE == 8 => Some(convert::<W, SIZE, DIVIDE_RESERVING>),
            _ => None,
        }
    }
    match (from, bits) {
        (DataType::FLOAT32, 8) => with_form::<Single, 1>(form),
        (DataType::FLOAT32, 16) => with_form::<Single, 2>(form),
        (DataType::FLOAT64, 8) => with_form::<Double, 1>(form),
        (DataType::FLOAT64, 16) => with_form::<Double, 2>(form),
        (DataType::FLOAT64, 32) => with_form::<Double, 4>(form),
        _ => None,
    }
}

fn convert<W: Floats, const SIZE: usize, const FORM: u8>(
    kernel: &ToInteger,
    input: &[u8],
    output: &mut [u8],
) -> bool {
    let (offset, scale, min) = (W::splat(kernel.offset), W::splat(kernel.scale), kernel.min);
    // All ones is out of range below 32 bits, so it stands for "no such code".
    let nan_code = u32x4_splat(kernel.nan_code.unwrap_or(u32::MAX));
    let reserved = kernel.reserved.unwrap_or([u32::MAX; 2]);
    let reserved = [u32x4_splat(reserved[0]), u32x4_splat(reserved[1])];
    let nan_is_mapped = i32x4_splat(-i32::from(kernel.nan_code.is_some()));
    let flip = repeat(min as u64, SIZE);
    let (mut seen, mut refused) = (i32x4_splat(0), i32x4_splat(0));

    each_group(
        input,
        8 * W::SIZE,
        output,
        8 * SIZE,
        #[inline(always)]
        |from, to| {
            let mut codes = [flip; 2];
            for (half, code) in codes.iter_mut().enumerate() {
                let shifted = W::load(&from[half * 4 * W::SIZE..]).add(offset);
                let scaled =
                    if FORM == DIVIDE_RESERVING { shifted.div(scale) } else { shifted.mul(scale) };
                let (steps, mut bad) = scaled.steps_above(min);
                if FORM != MULTIPLY {
                    let first = i32x4_eq(steps, reserved[0]);
                    bad = v128_or(bad, v128_or(first, i32x4_eq(steps, reserved[1])));
                }
                let is_nan = scaled.is_nan();
                let excused = if SIZE == 4 { v128_and(is_nan, nan_is_mapped) } else { is_nan };
                refused = v128_or(refused, v128_andnot(bad, excused));
                *code = v128_bitselect(nan_code, steps, is_nan);
                seen = v128_or(seen, *code);
            }
            store_narrowed::<SIZE>(to, codes, flip);
        },
    );
    let too_high = u32x4_splat((u64::MAX << (8 * SIZE)) as u32);
    !v128_any_true(v128_or(refused, v128_and(seen, too_high)))
}
