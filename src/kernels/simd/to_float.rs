//! Fused kernels that end in float32 or float64: load, two float operations, map, store.
//!
//! With a scale of 100, an offset of 273 and NaN stored as -1, four int16 lanes go:
//!
//! ```text
//! load      50      -1       0     200
//! divide    0.5     -0.01    0     2
//! add       273.5   272.99   273   275
//! map       273.5   NaN      273   275     the second lane was the code
//! ```
//!
//! The load is exact and overflow gives an infinity, so only narrowing a stored float64 can fail.
//! A mapped code has its final result computed once, by the scalar path, and selected into its lanes.

use core::arch::wasm32::*;

use super::lanes::{BFloat16, Double, Float16, Floats, Single, Source, each_group};
use super::pattern::{NO_OFFSET, Pattern};
use crate::program::Program;
use crate::rounding::RangeRule;
use crate::step::Operator::{Add, Divide, Multiply};
use crate::types::DataType;

/// `x / scale + offset`, with one mapped code: the codecs and the legacy filter.
const DIVIDE_ADD: u8 = 0;
/// `x * scale + offset`, with two mapped codes: CF, and a cast alone.
const MULTIPLY_ADD: u8 = 1;
/// `(x + offset) * scale`: encoding with `scale_offset` alone.
const ADD_MULTIPLY: u8 = 2;

type Loop = fn(&ToFloat, &[u8], &mut [u8]) -> bool;

pub struct ToFloat {
    run: Loop,
    scale: f64,
    offset: f64,
    codes: [i32; 2],
    /// The bits that both codes become.
    mapped: u64,
}

impl ToFloat {
    pub fn new(program: Program) -> Option<Self> {
        let mut steps = Pattern(program.steps);
        let widening =
            steps.cast(|step, cast| step.to.contains(step.from) && cast.reserved.len() == 0);
        let working = widening.map_or(program.from, |(step, _)| step.to);
        let (form, scale, offset) = if let Some(scale) = steps.operand(Divide, false) {
            (DIVIDE_ADD, Some(scale), steps.operand(Add, false))
        } else {
            match (steps.operand(Multiply, false), steps.operand(Add, false)) {
                (None, offset) if let Some(scale) = steps.operand(Multiply, false) => {
                    (ADD_MULTIPLY, Some(scale), offset)
                }
                (scale, offset) => (MULTIPLY_ADD, scale, offset),
            }
        };
        let notices_overflow = program.from == DataType::FLOAT64;
        if steps.rounding().is_some_and(|cast| cast.range != RangeRule::Clamp && !notices_overflow)
        {
            return None;
        }
        let run = choose(program.from, working, program.to, form).filter(|_| steps.is_done())?;

        // Without a map, zero stands in as a code that maps to its ordinary result.
        let mut codes = [0; 2];
        if let Some((_, cast)) = widening {
            let room = if form == MULTIPLY_ADD { 2 } else { 1 };
            if cast.map.len() > if program.from.is_integer() { room } else { 0 } {
                return None;
            }
            for (position, key) in cast.map.keys(program.from).enumerate() {
                codes[position..].fill(key.to_f64() as i32);
            }
        }
        let result = |code: i32| program.try_element(code as u64);
        let mapped = result(codes[0]).filter(|first| result(codes[1]) == Some(*first))?;
        let (scale, offset) = (scale.unwrap_or(1.0), offset.unwrap_or(NO_OFFSET));
        Some(Self { run, scale, offset, codes, mapped })
    }

    pub fn run(&self, input: &[u8], output: &mut [u8]) -> bool {
        (self.run)(self, input, output)
    }
}

/// The hot list.
fn choose(from: DataType, working: DataType, to: DataType, form: u8) -> Option<Loop> {
    use DataType as T;
    fn unpack<S: Source, W: Floats, O: Narrowing<W>>(form: u8) -> Option<Loop> {
        match form {
            DIVIDE_ADD => Some(convert::<S, W, O, DIVIDE_ADD, true>),
            MULTIPLY_ADD => Some(convert::<S, W, O, MULTIPLY_ADD, true>),
            _ => None,
        }
    }
    fn integer<S: Source>(working: T, to: T, form: u8) -> Option<Loop> {
        match (working, to) {
            (T::FLOAT32, T::FLOAT32) if S::SIZE <= 2 => unpack::<S, Single, Single>(form),
            (T::FLOAT64, T::FLOAT64) => unpack::<S, Double, Double>(form),
            (T::FLOAT64, T::FLOAT32) if S::SIZE <= 2 => unpack::<S, Double, Single>(form),
            _ => None,
        }
    }
    fn float<S: Source, W: Floats>(form: u8) -> Option<Loop> {
        match form {
            DIVIDE_ADD => Some(convert::<S, W, W, DIVIDE_ADD, false>),
            MULTIPLY_ADD => Some(convert::<S, W, W, MULTIPLY_ADD, false>),
            _ if S::SIZE == W::SIZE => Some(convert::<S, W, W, ADD_MULTIPLY, false>),
            _ => None,
        }
    }
    match (from, working, to) {
        (T::INT8, ..) => integer::<i8>(working, to, form),
        (T::UINT8, ..) => integer::<u8>(working, to, form),
        (T::INT16, ..) => integer::<i16>(working, to, form),
        (T::UINT16, ..) => integer::<u16>(working, to, form),
        (T::INT32, ..) => integer::<i32>(working, to, form),
        (T::FLOAT16, T::FLOAT32, T::FLOAT32) => float::<Float16, Single>(form),
        (T::FLOAT16, T::FLOAT64, T::FLOAT64) => float::<Float16, Double>(form),
        (T::BFLOAT16, T::FLOAT32, T::FLOAT32) => float::<BFloat16, Single>(form),
        (T::FLOAT32, T::FLOAT32, T::FLOAT32) => float::<f32, Single>(form),
        (T::FLOAT32, T::FLOAT64, T::FLOAT64) => float::<f32, Double>(form),
        (T::FLOAT64, T::FLOAT64, T::FLOAT64) => float::<f64, Double>(form),
        (T::FLOAT64, T::FLOAT64, T::FLOAT32) if form == MULTIPLY_ADD => Some(demote),
        _ => None,
    }
}

/// An output type that the working type `W` rounds to.
trait Narrowing<W>: Floats {
    fn from_working(working: W) -> Self;
}

impl<W: Floats> Narrowing<W> for W {
    #[inline(always)]
    fn from_working(working: W) -> Self {
        working
    }
}

impl Narrowing<Double> for Single {
    #[inline(always)]
    fn from_working(working: Double) -> Self {
        working.to_single()
    }
}

fn convert<S: Source, W: Floats, O: Narrowing<W>, const FORM: u8, const MAPPED: bool>(
    kernel: &ToFloat,
    input: &[u8],
    output: &mut [u8],
) -> bool {
    let (scale, offset) = (W::splat(kernel.scale), W::splat(kernel.offset));
    let codes = [i32x4_splat(kernel.codes[0]), i32x4_splat(kernel.codes[1])];
    let mapped = O::repeat(kernel.mapped);
    each_group(
        input,
        4 * S::SIZE,
        output,
        4 * O::SIZE,
        #[inline(always)]
        |from, to| {
            let (x, integers) = S::load::<W>(from);
            let mut result = O::from_working(match FORM {
                DIVIDE_ADD => x.div(scale).add(offset),
                MULTIPLY_ADD => x.mul(scale).add(offset),
                _ => x.add(offset).mul(scale),
            });
            if MAPPED {
                let mut is_code = i32x4_eq(integers, codes[0]);
                if FORM == MULTIPLY_ADD {
                    is_code = v128_or(is_code, i32x4_eq(integers, codes[1]));
                }
                result = result.replace(is_code, mapped);
            }
            result.store(to);
        },
    );
    true
}

fn demote(kernel: &ToFloat, input: &[u8], output: &mut [u8]) -> bool {
    let (scale, offset) = (Double::splat(kernel.scale), Double::splat(kernel.offset));
    let mut largest = f32x4_splat(0.0);
    each_group(
        input,
        32,
        output,
        16,
        #[inline(always)]
        |from, to| {
            let result = Double::load(from).mul(scale).add(offset).to_single();
            largest = f32x4_pmax(largest, f32x4_abs(result.0));
            result.store(to);
        },
    );
    i32x4_all_true(f32x4_lt(largest, f32x4_splat(f32::INFINITY)))
}
