//! Builds a list of steps, tracking the type between them.

use crate::rounding::{RangeRule, Rounding};
use crate::step::{Cast, Operation, Operator, Origin, Step};
use crate::types::DataType;

pub struct Steps {
    origin: &'static Origin,
    current: DataType,
    steps: Vec<Step>,
}

impl Steps {
    #[inline(never)]
    pub fn new(origin: &'static Origin, from: DataType) -> Self {
        Self { origin, current: from, steps: Vec::new() }
    }

    #[inline(never)]
    pub fn then(&mut self, to: DataType, operation: Operation) -> &mut Self {
        self.steps.push(Step { origin: self.origin, from: self.current, to, operation });
        self.current = to;
        self
    }

    #[inline(never)]
    pub fn arithmetic(&mut self, operator: Operator, operand: f64) -> &mut Self {
        self.then(self.current, Operation::Arithmetic { operator, operand, refuse_overflow: false })
    }

    /// Arithmetic that refuses to turn a finite value into an infinity.
    #[inline(never)]
    pub fn checked(&mut self, operator: Operator, operand: f64) -> &mut Self {
        self.then(self.current, Operation::Arithmetic { operator, operand, refuse_overflow: true })
    }

    /// A cast without a map, if the type differs.
    pub fn cast(&mut self, to: DataType, rounding: Rounding, range: RangeRule) -> &mut Self {
        if to == self.current {
            return self;
        }
        self.then(to, Operation::Cast(Cast { rounding, range, ..Cast::default() }))
    }

    /// The cast that rounds to nearest-even.
    #[inline(never)]
    pub fn nearest(&mut self, to: DataType, range: RangeRule) -> &mut Self {
        self.cast(to, Rounding::NearestEven, range)
    }

    pub fn so_far(&self) -> &[Step] {
        &self.steps
    }

    #[inline(never)]
    pub fn finish(&mut self) -> Vec<Step> {
        std::mem::take(&mut self.steps)
    }
}
