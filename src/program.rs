//! The steps of one direction, and the scalar path through them. Every kernel must agree with it.

use crate::error::Result;
use crate::step::Step;
use crate::types::DataType;
use crate::value::Value;

#[derive(Clone, Copy)]
pub struct Program<'a> {
    pub from: DataType,
    pub to: DataType,
    pub(crate) steps: &'a [Step],
}

impl<'a> Program<'a> {
    #[inline(never)]
    pub(crate) fn new(from: DataType, steps: &'a [Step]) -> Self {
        Self { from, to: steps.last().map_or(from, |last| last.to), steps }
    }

    /// Bytes per element of the input and of the output.
    #[inline(never)]
    pub fn sizes(self) -> (usize, usize) {
        (self.from.size(), self.to.size())
    }

    /// Other one-byte types may have padding bits to clear.
    pub(crate) fn only_copies(self) -> bool {
        self.steps.is_empty() && (self.from.size() > 1 || self.from.carrier() == self.from)
    }

    /// Converts one element, given and returned as bits.
    pub fn element(self, bits: u64) -> Result<u64> {
        if self.only_copies() {
            return Ok(bits);
        }
        Ok(self.to.write(self.value(self.from.read(bits))?))
    }

    /// As [`Self::element`], without the cost of wording an error.
    pub(crate) fn try_element(self, bits: u64) -> Option<u64> {
        Some(self.to.write(self.try_value(self.from.read(bits))?))
    }

    pub(crate) fn value(self, value: Value) -> Result<Value> {
        self.steps.iter().try_fold(value, |x, step| step.apply(x).map_err(|why| step.explain(why)))
    }

    #[inline(never)]
    pub(crate) fn try_value(self, value: Value) -> Option<Value> {
        self.steps.iter().try_fold(value, |x, step| step.apply(x)).ok()
    }
}
