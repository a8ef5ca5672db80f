//! The passes of the staged kernel, and how steps lower to them.

use core::arch::wasm32::*;

use super::super::lanes::{Double, Floats};
use super::tile::{Row, unsettle};
use crate::rounding::{RangeRule, Rounding, power_of_two};
use crate::scalar_map::ScalarMap;
use crate::step::{Cast, IntegerScaling, Operation, Operator, Step};
use crate::types::{DataType, FloatFormat, Format, Specials};
use crate::value::Value;

/// Each key costs a pass. Longer maps are searched by the scalar path.
const MAX_KEYS: usize = 16;

/// Integers up to this size convert to and from float64 lanes with one addition.
const EXACT_LIMIT: f64 = ((1u64 << 51) - 1) as f64;

pub enum Pass {
    Arithmetic(Operator, f64),
    ToWhole(Rounding),
    ToSingle,
    ToFormat(FloatFormat, Rounding),
    /// Rounds the last bits of each lane away. Unsettles what is subnormal in the step's own type,
    /// whose bits line up otherwise.
    RoundBits {
        dropped: u32,
        smallest_normal: f64,
    },
    Clamp(f64, f64),
    Wrap {
        min: f64,
        modulus: f64,
    },
    /// Unsettles lanes outside the interval.
    Within(f64, f64),
    /// Unsettles lanes equal to the key.
    Except(f64),
    /// Unsettles lanes with a fraction.
    OnlyWhole,
}

#[derive(Default)]
pub struct Passes(pub Vec<Pass>);

impl Passes {
    #[inline(never)]
    fn push(&mut self, pass: Pass) {
        self.0.push(pass);
    }

    #[inline(never)]
    fn arithmetic(&mut self, operator: Operator, operand: f64) {
        self.push(Pass::Arithmetic(operator, operand));
    }

    /// Unsettles all but the finite values of a type that a lane holds exactly.
    #[inline(never)]
    fn within(&mut self, data_type: DataType) {
        let (min, max) = data_type.limits();
        let limit = if data_type.is_integer() { EXACT_LIMIT } else { f64::MAX };
        self.push(Pass::Within(min.to_f64().max(-limit), max.to_f64().min(limit)));
    }

    #[inline(never)]
    fn except(&mut self, map: &ScalarMap, key_type: DataType) {
        for key in map.keys(key_type).filter(|key| !key.is_nan()) {
            self.push(Pass::Except(key.to_f64()));
        }
    }
}

/// An integer that a lane holds exactly.
#[inline(never)]
fn small(integer: i128) -> Option<f64> {
    Some(Value::Int(integer).to_f64()).filter(|lane| lane.abs() <= EXACT_LIMIT)
}

/// Appends the passes for one step, if it has any.
pub fn lower(step: &Step, passes: &mut Passes) -> Option<()> {
    match step.operation {
        Operation::Cast(ref cast) => lower_cast(step, cast, passes)?,
        Operation::Arithmetic { operator, operand, refuse_overflow } => {
            passes.arithmetic(operator, operand);
            round_to(step.to, Rounding::NearestEven, passes)?;
            if refuse_overflow || step.to.size() < 4 {
                passes.within(step.to);
            }
        }
        Operation::RoundToWhole => {
            passes.push(Pass::ToWhole(Rounding::NearestEven));
            if step.to.size() < 4 {
                round_to(step.to, Rounding::NearestEven, passes)?;
                passes.within(step.to);
            }
        }
        Operation::RequireWhole => passes.push(Pass::OnlyWhole),
        Operation::RoundBits { dropped } => {
            let format = step.to.as_float()?;
            let smallest_normal = power_of_two(format.min_exponent());
            passes.push(Pass::RoundBits {
                dropped: dropped + 52 - format.mantissa(),
                smallest_normal,
            });
            passes.within(step.to);
        }
        Operation::KeepLeadingBits { .. } => return None,
        Operation::Scale(ref by) => {
            let IntegerScaling { offset, scale } = **by;
            passes.arithmetic(Operator::Add, -small(offset)?);
            passes.arithmetic(Operator::Multiply, small(scale)?);
            // An integer has no -0.
            passes.arithmetic(Operator::Add, 0.0);
            if !step.to.is_integer() {
                passes.within(DataType::INT64);
                round_to(step.to, Rounding::NearestEven, passes)?;
            }
            passes.within(step.to);
        }
        Operation::Unscale(ref by) => {
            let IntegerScaling { offset, scale } = **by;
            // Below 2^51, a quotient with a remainder cannot round to a whole number.
            if scale != 1 {
                passes.arithmetic(Operator::Divide, small(scale)?);
                passes.push(Pass::OnlyWhole);
            }
            passes.arithmetic(Operator::Add, small(offset)?);
            passes.within(step.to);
        }
        Operation::KeepWithin { min, max } => passes.push(Pass::Within(min, max)),
    }
    Some(())
}

/// Drops a final rounding that storing does anyway. A value just past the largest is then
/// unsettled instead of rounded down, which the scalar path puts right.
pub fn leave_rounding_to_store(Passes(passes): &mut Passes, stored: DataType) {
    let is_done_by_store = |pass: &Pass| match *pass {
        Pass::ToSingle => stored == DataType::FLOAT32,
        Pass::ToFormat(format, Rounding::NearestEven) => stored.as_float() == Some(format),
        _ => false,
    };
    let (lowest, highest) = stored.limits();
    match &passes[..] {
        [.., last] if is_done_by_store(last) => drop(passes.pop()),
        [.., rounding, Pass::Within(min, max)]
            if is_done_by_store(rounding)
                && (*min, *max) == (lowest.to_f64(), highest.to_f64()) =>
        {
            passes.swap_remove(passes.len() - 2);
        }
        _ => {}
    }
}

fn lower_cast(step: &Step, cast: &Cast, passes: &mut Passes) -> Option<()> {
    if cast.pairs() > MAX_KEYS {
        return None;
    }
    passes.except(&cast.map, step.from);
    // A cast to a type that holds every value needs no pass. But `contains` speaks only of finite
    // values, and a narrow float may lack the infinities or the -0 of a float source.
    let may_lack_specials = !step.from.is_integer() && step.to.size() < 4;
    if !step.to.contains(step.from) || may_lack_specials {
        match step.to.format() {
            Format::Float(_) => {
                round_to(step.to, cast.rounding, passes)?;
                if !step.from.is_integer() || step.to.size() < 4 {
                    passes.within(step.to);
                }
            }
            Format::Int(format) => {
                if !step.from.is_integer() {
                    passes.push(Pass::ToWhole(cast.rounding));
                }
                let (min, max) = step.to.limits();
                let (min, max) = (min.to_f64(), max.to_f64());
                if cast.range == RangeRule::Refuse || format.bits == 64 {
                    passes.within(step.to);
                } else {
                    passes.within(DataType::INT64);
                    passes.push(match cast.range {
                        RangeRule::Clamp => Pass::Clamp(min, max),
                        _ => Pass::Wrap { min, modulus: max - min + 1.0 },
                    });
                }
                if !step.from.is_integer() {
                    passes.arithmetic(Operator::Add, 0.0);
                }
            }
        }
    }
    passes.except(&cast.reserved, step.to);
    Some(())
}

fn round_to(data_type: DataType, rounding: Rounding, passes: &mut Passes) -> Option<()> {
    let format = data_type.as_float().filter(|format| format.specials != Specials::PowersOfTwo)?;
    match (data_type, rounding) {
        (DataType::FLOAT64, _) => {}
        (DataType::FLOAT32, Rounding::NearestEven) => passes.push(Pass::ToSingle),
        _ => passes.push(Pass::ToFormat(format, rounding)),
    }
    if !format.has_negative_zero() {
        passes.arithmetic(Operator::Add, 0.0);
    }
    Some(())
}

#[inline(always)]
fn each(rows: &mut [Row], operation: impl Fn(v128) -> v128) {
    for [a, b, c, d] in rows {
        (*a, *b, *c, *d) = (operation(*a), operation(*b), operation(*c), operation(*d));
    }
}

/// Runs `$body` with `$round` bound to the instruction for a rounding mode.
macro_rules! with_rounding {
    ($rounding:expr, |$round:ident| $body:expr) => {
        with_rounding!($rounding, $round, $body, NearestEven f64x2_nearest, TowardsZero f64x2_trunc,
            TowardsPositive f64x2_ceil, TowardsNegative f64x2_floor, NearestAway nearest_away)
    };
    ($rounding:expr, $round:ident, $body:expr, $($mode:ident $instruction:ident),+) => {
        match $rounding {
            $(Rounding::$mode => {
                let $round = |x| $instruction(x);
                $body
            })+
        }
    };
}

#[inline(always)]
fn nearest_away(x: v128) -> v128 {
    // Just under a half: a whole half would carry the float just below 0.5 up to 1.
    let nudge = v128_or(f64x2_splat(0.5f64.next_down()), v128_and(x, f64x2_splat(-0.0)));
    f64x2_trunc(f64x2_add(x, nudge))
}

impl Pass {
    pub fn run(&self, rows: &mut [Row]) {
        let splat = f64x2_splat;
        match *self {
            Self::Arithmetic(operator, operand) => {
                let operand = splat(operand);
                match operator {
                    Operator::Add => each(rows, |x| f64x2_add(x, operand)),
                    Operator::Multiply => each(rows, |x| f64x2_mul(x, operand)),
                    Operator::Divide => each(rows, |x| f64x2_div(x, operand)),
                }
            }
            Self::ToWhole(rounding) => with_rounding!(rounding, |round| each(rows, round)),
            Self::ToSingle => {
                for [a, b, c, d] in rows {
                    Double(*a, *b) = Double::from_f32(Double(*a, *b).to_single().0);
                    Double(*c, *d) = Double::from_f32(Double(*c, *d).to_single().0);
                }
            }
            Self::ToFormat(format, rounding) => {
                let floor = splat(power_of_two(format.min_exponent()));
                let ulp = splat(power_of_two(-(format.mantissa() as i32)));
                let (exponent, twice_one) = (splat(f64::INFINITY), u64x2_splat(2046 << 52));
                with_rounding!(rounding, |round| each(
                    rows,
                    #[inline(always)]
                    |x| {
                        // The spacing is a power of two, so its reciprocal is a subtraction of bits.
                        let spacing = f64x2_mul(f64x2_pmax(v128_and(x, exponent), floor), ulp);
                        f64x2_mul(round(f64x2_mul(x, i64x2_sub(twice_one, spacing))), spacing)
                    }
                ));
            }
            Self::RoundBits { dropped, smallest_normal } => {
                let (one, below_half) = (u64x2_splat(1), u64x2_splat((1 << (dropped - 1)) - 1));
                let (kept, smallest_normal) = (u64x2_splat(!0 << dropped), splat(smallest_normal));
                each(rows, |x| {
                    let nudge = i64x2_add(below_half, v128_and(u64x2_shr(x, dropped), one));
                    let is_normal = f64x2_ge(f64x2_abs(x), smallest_normal);
                    let is_plain = v128_or(is_normal, f64x2_eq(x, splat(0.0)));
                    unsettle(v128_and(i64x2_add(x, nudge), kept), v128_not(is_plain))
                });
            }
            Self::Clamp(min, max) => {
                let (min, max) = (splat(min), splat(max));
                each(rows, |x| f64x2_pmin(f64x2_pmax(x, min), max));
            }
            Self::Wrap { min, modulus } => {
                let (min, reciprocal, modulus) = (splat(min), splat(1.0 / modulus), splat(modulus));
                each(
                    rows,
                    #[inline(always)]
                    |x| {
                        let turns = f64x2_floor(f64x2_mul(f64x2_sub(x, min), reciprocal));
                        f64x2_sub(x, f64x2_mul(turns, modulus))
                    },
                );
            }
            Self::Within(min, max) => {
                let (min, max) = (splat(min), splat(max));
                each(rows, |x| unsettle(x, v128_or(f64x2_lt(x, min), f64x2_gt(x, max))));
            }
            Self::Except(key) => {
                let key = splat(key);
                each(rows, |x| unsettle(x, f64x2_eq(x, key)));
            }
            Self::OnlyWhole => each(rows, |x| unsettle(x, f64x2_ne(x, f64x2_trunc(x)))),
        }
    }
}
