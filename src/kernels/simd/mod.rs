//! The simd128 kernels: four fused families for the hot pairs, and a staged one for the rest.

mod integer;
mod lanes;
mod staged;
mod to_float;
mod to_half;
mod to_integer;

pub use staged::Staged;

use crate::program::Program;
use crate::step::{Cast, Operation, Operator, Step};

pub enum Fused {
    ToFloat(to_float::ToFloat),
    ToHalf(to_half::ToHalf),
    ToInteger(to_integer::ToInteger),
    Integer(integer::Integer),
}

impl Fused {
    pub fn new(program: &Program) -> Option<Self> {
        match (program.from.is_integer(), program.to.is_integer()) {
            (_, false) if program.to.size() == 2 => to_half::ToHalf::new(program).map(Self::ToHalf),
            (_, false) => to_float::ToFloat::new(program).map(Self::ToFloat),
            (false, true) => to_integer::ToInteger::new(program).map(Self::ToInteger),
            (true, true) => integer::Integer::new(program).map(Self::Integer),
        }
    }

    /// False if the block held anything exceptional; the output is then meaningless.
    pub fn run(&self, input: &[u8], output: &mut [u8]) -> bool {
        match self {
            Self::ToFloat(kernel) => kernel.run(input, output),
            Self::ToHalf(kernel) => kernel.run(input, output),
            Self::ToInteger(kernel) => kernel.run(input, output),
            Self::Integer(kernel) => kernel.run(input, output),
        }
    }
}

/// Matches a program's steps against a kernel's shape, front to back.
struct Pattern<'a>(&'a [Step]);

impl<'a> Pattern<'a> {
    fn take<T>(&mut self, matching: impl FnOnce(&'a Step) -> Option<T>) -> Option<T> {
        let (first, rest) = self.0.split_first()?;
        let found = matching(first)?;
        self.0 = rest;
        Some(found)
    }

    /// A cast that passes `test`.
    fn cast(&mut self, test: impl FnOnce(&Step, &Cast) -> bool) -> Option<(&'a Step, &'a Cast)> {
        self.take(|step| match &step.operation {
            Operation::Cast(cast) if test(step, cast) => Some((step, cast)),
            _ => None,
        })
    }

    /// The operand of an operation. A kernel that cannot notice overflow passes false.
    fn operand(&mut self, wanted: Operator, notices_overflow: bool) -> Option<f64> {
        self.take(|step| match step.operation {
            Operation::Arithmetic { operator, operand, refuse_overflow } => {
                (operator == wanted && (notices_overflow || !refuse_overflow)).then_some(operand)
            }
            _ => None,
        })
    }

    fn is_done(&self) -> bool {
        self.0.is_empty()
    }
}

/// Adding this changes no value, not even the sign of a zero.
const NO_OFFSET: f64 = -0.0;
