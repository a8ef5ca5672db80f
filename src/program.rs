//! One direction of a chain: its steps, and the kernel that runs them over bytes.

use std::cell::OnceCell;

use crate::error::Result;
use crate::kernels::Kernel;
use crate::rounding::RangeRule;
use crate::step::{Operation, Step};
use crate::types::DataType;

pub struct Program {
    pub(crate) from: DataType,
    pub(crate) to: DataType,
    pub(crate) steps: Vec<Step>,
    /// Chosen on first use: most chains only ever run in one direction.
    kernel: OnceCell<Kernel>,
}

impl Program {
    pub(crate) fn new(mut from: DataType, mut to: DataType, mut steps: Vec<Step>) -> Self {
        if steps.first().is_some_and(only_reinterprets) {
            from = steps.remove(0).to;
        }
        if let Some(last) = steps.pop_if(|last| only_reinterprets(last)) {
            to = last.from;
        }
        Self { from, to, steps, kernel: OnceCell::new() }
    }

    /// Bytes per element of the input and of the output.
    pub fn sizes(&self) -> (usize, usize) {
        (self.from.size(), self.to.size())
    }

    /// Converts one element, given and returned as bits. Every kernel must agree with this.
    pub fn element(&self, bits: u64) -> Result<u64> {
        let mut value = self.from.read(bits);
        for step in &self.steps {
            value = step.apply(value).map_err(|fault| step.explain(fault))?;
        }
        Ok(self.to.write(value))
    }

    /// As [`Self::element`], without the cost of wording an error.
    pub(crate) fn try_element(&self, bits: u64) -> Option<u64> {
        let result = self.steps.iter().try_fold(self.from.read(bits), |x, step| step.apply(x));
        result.ok().map(|value| self.to.write(value))
    }

    /// Converts little-endian elements. `output` must have room for exactly as many.
    pub fn run(&self, input: &[u8], output: &mut [u8]) -> Result<()> {
        let (from_size, to_size) = self.sizes();
        if self.steps.is_empty() && from_size > 1 {
            output.copy_from_slice(input);
            return Ok(());
        }
        let count = input.len() / from_size;
        let done = if count < Kernel::GROUP {
            0
        } else {
            self.kernel.get_or_init(|| Kernel::choose(self)).run(self, input, output)
        };
        for index in done..count {
            let bits = load_bits(input, from_size, index);
            let result = self.element(bits).map_err(|error| error.at(index))?;
            store_bits(output, to_size, index, result);
        }
        Ok(())
    }

    /// Which kernel runs this program. Tests pin it, so that a hot pair cannot slow down unseen.
    pub fn kernel_name(&self) -> &'static str {
        Kernel::choose(self).name()
    }

    /// The number of table entries held, which is what makes a program large.
    pub(crate) fn pairs(&self) -> usize {
        let pairs_of = |step: &Step| match &step.operation {
            Operation::Cast(cast) => cast.pairs(),
            _ => 0,
        };
        self.steps.iter().map(pairs_of).sum()
    }
}

/// Wrapping between integers of one whole-byte width leaves the bytes as they are.
fn only_reinterprets(step: &Step) -> bool {
    let (Operation::Cast(cast), Some(from), Some(to)) =
        (&step.operation, step.from.as_int(), step.to.as_int())
    else {
        return false;
    };
    cast.range == RangeRule::Wrap && cast.map.len() == 0 && from.bits == to.bits && to.bits >= 8
}

#[inline(always)]
pub fn load_bits(bytes: &[u8], size: usize, index: usize) -> u64 {
    match size {
        1 => bytes[index].into(),
        2 => u16::from_le_bytes(bytes.as_chunks().0[index]).into(),
        4 => u32::from_le_bytes(bytes.as_chunks().0[index]).into(),
        _ => u64::from_le_bytes(bytes.as_chunks().0[index]),
    }
}

#[inline(always)]
pub fn store_bits(bytes: &mut [u8], size: usize, index: usize, bits: u64) {
    match size {
        1 => bytes[index] = bits as u8,
        2 => bytes.as_chunks_mut().0[index] = (bits as u16).to_le_bytes(),
        4 => bytes.as_chunks_mut().0[index] = (bits as u32).to_le_bytes(),
        _ => bytes.as_chunks_mut().0[index] = bits.to_le_bytes(),
    }
}
