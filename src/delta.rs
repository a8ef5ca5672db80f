//! `numcodecs.delta`: each element is stored as its difference from the one before.
//!
//! It is no step of a chain, because an element depends on all before it. As in NumPy, differences
//! are taken in the data type, and summed in the type that both types promote to. So the uint16
//! values 5, 3 have the differences 5, 65534, which int8 stores as 5, -2, and which sum to 5, 3.

use crate::bytes::{load_bits, store_bits};
use crate::error::{Error, Result, error};
use crate::rounding::{RangeRule, Rounding};
use crate::types::{DataType, IntFormat};
use crate::value::Value;

/// One pass over an array, in one direction. It carries its place from block to block.
pub struct Delta {
    pub data_type: DataType,
    pub stored_type: DataType,
    sum_type: DataType,
    /// The bits of the last element that was encoded.
    previous: u64,
    /// The bits of the decoder's sum, which the encoder follows to see what will come back.
    sum: u64,
}

impl Delta {
    pub fn new(data_type: DataType, stored_type: DataType) -> Result<Self> {
        let sum_type = promoted(data_type.in_numpy()?, stored_type.in_numpy()?);
        // Adding to -0 changes nothing, not even the sign of a zero.
        let sum = sum_type.write(Value::Float(-0.0));
        Ok(Self { data_type, stored_type, sum_type, previous: 0, sum })
    }

    /// Decodes the next little-endian elements. `output` must have room for exactly as many.
    pub fn decode(&mut self, input: &[u8], output: &mut [u8]) -> Result<()> {
        let (from, to) = (self.stored_type.size(), self.data_type.size());
        if let Some(stored) = self.stored_type.as_int().filter(|_| self.sum_type.is_integer()) {
            let sum = self.sum;
            self.sum = match (from, to) {
                (1, 1) => add_up::<1>(sum, input, output),
                (2, 2) => add_up::<2>(sum, input, output),
                (4, 4) => add_up::<4>(sum, input, output),
                (8, 8) => add_up::<8>(sum, input, output),
                _ => (0..input.len() / from).fold(sum, |sum, index| {
                    let sum = sum.wrapping_add(extended(load_bits(input, from, index), stored));
                    store_bits(output, to, index, sum);
                    sum
                }),
            };
            return Ok(());
        }
        for index in 0..input.len() / from {
            let Some(bits) = self.add(load_bits(input, from, index)) else {
                let (sum, data_type) = (self.sum_type.read(self.sum), self.data_type);
                let error = error!(
                    OutOfRange,
                    "the differences add up to {sum}, which {data_type} cannot hold; the chunk \
                     is damaged, or was written with other metadata"
                );
                return Err(blame(error, index));
            };
            store_bits(output, to, index, bits);
        }
        Ok(())
    }

    /// Encodes the next little-endian elements. `output` must have room for exactly as many.
    pub fn encode(&mut self, input: &[u8], output: &mut [u8]) -> Result<()> {
        let (data_type, stored_type) = (self.data_type, self.stored_type);
        let (from, to) = (data_type.size(), stored_type.size());
        let integers =
            data_type.as_int().zip(stored_type.as_int()).filter(|_| self.sum_type.is_integer());
        if integers.is_some() && from == to {
            self.previous = match from {
                1 => take_apart::<1>(self.previous, input, output),
                2 => take_apart::<2>(self.previous, input, output),
                4 => take_apart::<4>(self.previous, input, output),
                _ => take_apart::<8>(self.previous, input, output),
            };
            return Ok(());
        }
        let exponent = data_type.as_float().map(|format| format.write(f64::INFINITY));
        for index in 0..input.len() / from {
            let bits = load_bits(input, from, index);
            let stored = match integers {
                Some((data, stored)) => {
                    let difference = extended(bits.wrapping_sub(self.previous), data);
                    Some(difference).filter(|x| extended(extended(*x, stored), data) == *x)
                }
                None => self.subtract(bits, exponent),
            };
            let Some(stored) = stored else {
                let previous = data_type.read(self.previous);
                let error = error!(
                    OutOfRange,
                    "it would not come back from its difference to {previous}, stored as \
                     {stored_type}; use a wider astype, and no NaN or infinity before other values"
                );
                return Err(blame(error, index));
            };
            store_bits(output, to, index, stored);
            self.previous = bits;
        }
        Ok(())
    }

    /// Adds a stored difference to a float sum, and returns the element that this gives.
    fn add(&mut self, stored: u64) -> Option<u64> {
        let term = astype(stored, self.stored_type, self.sum_type)?;
        self.sum = float_sum(self.sum_type, self.sum, term, false);
        astype(self.sum, self.sum_type, self.data_type)
    }

    /// The difference to store, if a float sum gives the element back: an integer exactly, and a
    /// finite float as any finite float. `exponent` has the bits of a float element's exponent.
    fn subtract(&mut self, bits: u64, exponent: Option<u64>) -> Option<u64> {
        let data_type = self.data_type;
        let difference = match exponent {
            None => bits.wrapping_sub(self.previous),
            Some(_) => float_sum(data_type, bits, self.previous, true),
        };
        let stored = astype(difference, data_type, self.stored_type)?;
        let back = self.add(stored)?;
        if exponent.is_some_and(|exponent| back & exponent != exponent) {
            return Some(stored);
        }
        let value = data_type.read(bits);
        (value == data_type.read(back) || value.is_nan()).then_some(stored)
    }
}

fn blame(error: Error, index: usize) -> Error {
    error.in_codec("numcodecs.delta").at(index)
}

/// NumPy's `result_type`: the narrowest type that holds both, and float64 if none does.
fn promoted(first: DataType, second: DataType) -> DataType {
    let holds_both = |wide: &DataType| wide.contains(first) && wide.contains(second);
    let candidates = DataType::all().filter(|candidate| candidate.in_numpy().is_ok());
    // Integers come first, so they win a tie.
    candidates.filter(holds_both).min_by_key(|wide| wide.size()).unwrap_or(DataType::FLOAT64)
}

/// NumPy's `astype`, where it is defined.
#[inline(always)]
fn astype(bits: u64, from: DataType, to: DataType) -> Option<u64> {
    if from == to { Some(bits) } else { converted(bits, from, to) }
}

fn converted(bits: u64, from: DataType, to: DataType) -> Option<u64> {
    let value = from.read(bits);
    let converted = match (from.is_integer(), to.is_integer()) {
        (_, false) => to.nearest(value),
        (true, true) => Ok(value),
        (false, true) => to.convert(value, Rounding::TowardsZero, RangeRule::Refuse),
    };
    converted.ok().map(|value| to.write(value))
}

/// The bits of a sum or a difference of two floats.
fn float_sum(data_type: DataType, left: u64, right: u64, subtracts: bool) -> u64 {
    let combine = |left: f64, right: f64| if subtracts { left - right } else { left + right };
    let single = |bits: u64| f64::from(f32::from_bits(bits as u32));
    match data_type {
        DataType::FLOAT64 => combine(f64::from_bits(left), f64::from_bits(right)).to_bits(),
        DataType::FLOAT32 => (combine(single(left), single(right)) as f32).to_bits().into(),
        _ => {
            let sum = combine(data_type.read(left).to_f64(), data_type.read(right).to_f64());
            astype(sum.to_bits(), DataType::FLOAT64, data_type).unwrap_or_default()
        }
    }
}

/// The low bits of an integer, with its sign carried through the rest.
#[inline(always)]
fn extended(bits: u64, format: IntFormat) -> u64 {
    let unused = 64 - format.bits;
    let high = bits << unused;
    if format.signed { (high as i64 >> unused) as u64 } else { high >> unused }
}

/// Between integers of one width, wrapping makes signs irrelevant and nothing can fail.
fn add_up<const SIZE: usize>(mut sum: u64, input: &[u8], output: &mut [u8]) -> u64 {
    for (from, to) in input.as_chunks::<SIZE>().0.iter().zip(output.as_chunks_mut::<SIZE>().0) {
        sum = sum.wrapping_add(load_bits(from, SIZE, 0));
        store_bits(to, SIZE, 0, sum);
    }
    sum
}

fn take_apart<const SIZE: usize>(mut previous: u64, input: &[u8], output: &mut [u8]) -> u64 {
    for (from, to) in input.as_chunks::<SIZE>().0.iter().zip(output.as_chunks_mut::<SIZE>().0) {
        let bits = load_bits(from, SIZE, 0);
        store_bits(to, SIZE, 0, bits.wrapping_sub(previous));
        previous = bits;
    }
    previous
}
