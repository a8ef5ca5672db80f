//! A lookup table between two types, searched in logarithmic time.

use std::collections::BinaryHeap;

use crate::error::Result;
use crate::types::DataType;
use crate::value::Value;

/// The most entries that one list in a configuration may hold.
pub const MAX_PAIRS: usize = 65_536;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Entry {
    key: u64,
    result: u64,
}

#[derive(Clone, Default)]
pub struct ScalarMap(Box<[Entry]>);

/// Equal for values that match: all NaNs, and both zeros.
fn key_of(value: Value) -> u64 {
    match value {
        Value::Int(integer) => integer as u64,
        Value::Float(float) if float.is_nan() => f64::NAN.to_bits(),
        Value::Float(float) => (float + 0.0).to_bits(),
    }
}

impl ScalarMap {
    /// Collects `count` pairs of a key and the bits of its result.
    pub fn new(count: usize, pair_at: &dyn Fn(usize) -> Result<(Value, u64)>) -> Result<Self> {
        // A heap sorts in far less code than the slice methods.
        let mut heap = BinaryHeap::with_capacity(count);
        let mut results = Vec::with_capacity(count);
        for position in 0..count {
            let (key, result) = pair_at(position)?;
            results.push(result);
            // Until it is sorted an entry holds its position, so that the first of a key survives.
            heap.push(Entry { key: key_of(key), result: position as u64 });
        }
        let mut entries = heap.into_sorted_vec();
        entries.dedup_by_key(|entry| entry.key);
        entries.iter_mut().for_each(|entry| entry.result = results[entry.result as usize]);
        Ok(Self(entries.into()))
    }

    /// Maps every key to the same bits.
    pub fn of_keys(keys: &[Value], result: u64) -> Self {
        Self::new(keys.len(), &|index| Ok((keys[index], result))).unwrap_or_default()
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// The bits that `value` maps to.
    pub fn get(&self, value: Value) -> Option<u64> {
        let key = key_of(value);
        self.0.binary_search_by_key(&key, |entry| entry.key).ok().map(|at| self.0[at].result)
    }

    pub fn keys(&self, key_type: DataType) -> impl Iterator<Item = Value> {
        let wide = if key_type.is_integer() { key_type } else { DataType::FLOAT64 };
        self.0.iter().map(move |entry| wide.read(entry.key))
    }
}
