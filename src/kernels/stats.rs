//! The extremes of a block's finite values, and its count of NaN.

use crate::bytes::load_bits;
use crate::types::DataType;
use crate::value::Value;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Stats {
    /// `None` if no value is finite. A zero here is +0, whichever zeros were seen.
    pub ends: Option<(Value, Value)>,
    pub missing: u32,
}

impl Stats {
    /// Measures little-endian elements.
    pub fn of(data_type: DataType, bytes: &[u8]) -> Self {
        let size = data_type.size();
        let mut stats = Self::default();
        let mut rest = bytes;
        if let Some(format) = data_type.as_int().filter(|format| format.bits >= 8) {
            // With the sign bit flipped, signed integers are in the order of their bits.
            let flip = u64::from(format.signed) << (format.bits - 1);
            let (mut low, mut high) = (u64::MAX, 0);
            for index in 0..bytes.len() / size {
                let key = load_bits(bytes, size, index) ^ flip;
                (low, high) = (low.min(key), high.max(key));
            }
            let value = |key: u64| data_type.read(key ^ flip);
            (stats.ends, rest) = ((low <= high).then(|| (value(low), value(high))), &[]);
        }
        #[cfg(target_feature = "simd128")]
        if let Some((lanes, missing, tail)) = super::simd::measure(data_type, rest) {
            stats.include_each(data_type, &lanes);
            (stats.missing, rest) = (missing, tail);
        }
        stats.include_each(data_type, rest);
        stats
    }

    #[inline(never)]
    fn include_each(&mut self, data_type: DataType, bytes: &[u8]) {
        let size = data_type.size();
        for index in 0..bytes.len() / size {
            self.include(data_type.read(load_bits(bytes, size, index)));
        }
    }

    pub(crate) fn include(&mut self, value: Value) {
        self.missing += u32::from(value.is_nan());
        if !value.is_finite() {
            return;
        }
        let value = if value == Value::Float(0.0) { Value::Float(0.0) } else { value };
        let (min, max) = self.ends.get_or_insert((value, value));
        if value < *min {
            *min = value;
        } else if value > *max {
            *max = value;
        }
    }
}
