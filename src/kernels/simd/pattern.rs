//! Matching a program's steps against a kernel's shape.

use crate::rounding::Rounding;
use crate::step::{Cast, Operation, Operator, Step};

/// The steps that are still to be matched, front to back.
pub struct Pattern<'a>(pub &'a [Step]);

impl<'a> Pattern<'a> {
    pub fn take<T>(&mut self, matching: impl FnOnce(&'a Step) -> Option<T>) -> Option<T> {
        let (first, rest) = self.0.split_first()?;
        let found = matching(first)?;
        self.0 = rest;
        Some(found)
    }

    /// A cast that passes `test`.
    #[inline(never)]
    pub fn cast(&mut self, test: fn(&Step, &Cast) -> bool) -> Option<(&'a Step, &'a Cast)> {
        self.take(|step| match &step.operation {
            Operation::Cast(cast) if test(step, cast) => Some((step, cast)),
            _ => None,
        })
    }

    /// A cast that rounds to nearest-even, and treats no value specially.
    pub fn rounding(&mut self) -> Option<&'a Cast> {
        Some(self.cast(|_, cast| cast.rounding == Rounding::NearestEven && cast.pairs() == 0)?.1)
    }

    /// The operand of an operation. A kernel that cannot notice overflow passes false.
    #[inline(never)]
    pub fn operand(&mut self, wanted: Operator, notices_overflow: bool) -> Option<f64> {
        self.take(|step| match step.operation {
            Operation::Arithmetic { operator, operand, refuse_overflow } => {
                (operator == wanted && (notices_overflow || !refuse_overflow)).then_some(operand)
            }
            _ => None,
        })
    }

    pub fn is_done(&self) -> bool {
        self.0.is_empty()
    }
}

/// Adding this changes no value, not even the sign of a zero.
pub const NO_OFFSET: f64 = -0.0;
