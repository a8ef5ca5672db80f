//! Covers a program with one fused kernel, or with a few in a row.
//!
//! Reading CF-packed int16 as float16 is `cast, multiply, add, cast`. No family has that shape, but
//! one takes the first three steps and another the last. They hand over a tile of float64 that
//! stays in the first-level cache, so each pair of a caller's type and a hot chain needs no loop of
//! its own.

use super::integer::Integer;
use super::to_float::ToFloat;
use super::to_half::ToHalf;
use super::to_integer::ToInteger;
use crate::program::Program;

/// Elements that kernels in a row hand over at a time.
const TILE: usize = 512;
/// Past this many, the staged kernel is as fast.
const MAX_KERNELS: usize = 3;
/// No family's shape has more steps.
const MAX_STEPS: usize = 4;

enum Kernel {
    ToFloat(ToFloat),
    ToHalf(ToHalf),
    ToInteger(ToInteger),
    Integer(Integer),
}

impl Kernel {
    fn new(program: Program) -> Option<Self> {
        match (program.from.is_integer(), program.to.is_integer()) {
            (_, false) if program.to.size() == 2 => ToHalf::new(program).map(Self::ToHalf),
            (_, false) => ToFloat::new(program).map(Self::ToFloat),
            (false, true) => ToInteger::new(program).map(Self::ToInteger),
            (true, true) => Integer::new(program).map(Self::Integer),
        }
    }

    fn run(&self, input: &[u8], output: &mut [u8]) -> bool {
        match self {
            Self::ToFloat(kernel) => kernel.run(input, output),
            Self::ToHalf(kernel) => kernel.run(input, output),
            Self::ToInteger(kernel) => kernel.run(input, output),
            Self::Integer(kernel) => kernel.run(input, output),
        }
    }
}

/// A kernel for the first steps of a program, and those for the rest.
pub struct Fused(Box<Link>);

struct Link {
    kernel: Kernel,
    /// Bytes per element of the kernel's input and output.
    sizes: (usize, usize),
    rest: Option<Fused>,
}

impl Fused {
    pub fn new(program: Program) -> Option<Self> {
        Self::cover(program, MAX_KERNELS)
    }

    fn cover(program: Program, kernels: usize) -> Option<Self> {
        let longest = if kernels == 0 { 0 } else { program.steps.len().min(MAX_STEPS) };
        (1..longest + 1).rev().find_map(|length| {
            let (first, rest) = program.steps.split_at(length);
            let first = Program::new(program.from, first);
            let kernel = Kernel::new(first)?;
            let rest = match rest {
                [] => None,
                _ => Some(Self::cover(Program::new(first.to, rest), kernels - 1)?),
            };
            Some(Self(Box::new(Link { kernel, sizes: first.sizes(), rest })))
        })
    }

    /// False if the block held anything exceptional; the output is then meaningless.
    pub fn run(&self, input: &[u8], output: &mut [u8]) -> bool {
        match &self.0.rest {
            None => self.0.kernel.run(input, output),
            Some(rest) => self.run_in_tiles(rest, input, output),
        }
    }

    #[inline(never)]
    fn run_in_tiles(&self, rest: &Self, input: &[u8], output: &mut [u8]) -> bool {
        let (from_size, tile_size) = self.0.sizes;
        let count = input.len() / from_size;
        let to_size = output.len() / count;
        let mut tile = [0; 8 * TILE];
        let mut start = 0;
        while start < count {
            let end = count.min(start + TILE);
            let tile = &mut tile[..(end - start) * tile_size];
            if !(self.0.kernel.run(&input[start * from_size..end * from_size], tile)
                && rest.run(tile, &mut output[start * to_size..end * to_size]))
            {
                return false;
            }
            start = end;
        }
        true
    }
}
