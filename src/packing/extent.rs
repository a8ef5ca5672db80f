//! The range of values to pack: given, or found by scanning data.

use crate::bytes::load_bits;
use crate::chain::{Chain, Direction};
use crate::config::{Json, scalar};
use crate::error::{Code, Error, Result, error};
use crate::kernels::Stats;
use crate::rounding::{RangeRule, Rounding};
use crate::types::{DataType, FloatFormat};
use crate::value::Value;

pub struct Extent {
    pub data_type: DataType,
    /// `None` until a value other than NaN is seen.
    pub seen: Option<(Value, Value)>,
}

impl Extent {
    pub fn empty(data_type: DataType) -> Self {
        Self { data_type, seen: None }
    }

    pub fn between<J: Json>(data_type: DataType, min: &J, max: &J) -> Result<Self> {
        let read = |given: &J, what: &str, outwards| {
            let refuse = |error: Error| error.with_code(Code::InvalidInput);
            let exact = scalar::number(given, what).map_err(refuse)?;
            if !exact.is_finite() {
                return Err(error!(
                    NotFinite,
                    "{what} is {exact}; give the range of finite values"
                ));
            }
            let nearest = scalar::parameter(given, data_type, what).map_err(refuse)?;
            Ok(match data_type.convert(exact, outwards, RangeRule::Refuse) {
                Ok(outer) if min.view() != max.view() && !data_type.is_integer() => outer,
                _ => nearest,
            })
        };
        let min = read(min, "min", Rounding::TowardsNegative)?;
        let max = read(max, "max", Rounding::TowardsPositive)?;
        if min > max {
            return Err(error!(InvalidInput, "min ({min}) must not be greater than max ({max})"));
        }
        Ok(Self { data_type, seen: Some((min, max)) })
    }

    /// Data without any value packs like a constant.
    pub fn bounds(&self) -> (Value, Value) {
        self.seen.unwrap_or((self.data_type.read(0), self.data_type.read(0)))
    }

    pub fn may_hold_nan(&self) -> bool {
        self.data_type.as_float().is_some_and(FloatFormat::has_nan)
    }

    /// Widens the range to take in little-endian elements, passing over NaN.
    pub fn scan(&mut self, bytes: &[u8]) -> Result<()> {
        let (data_type, size) = (self.data_type, self.data_type.size());
        if let Some(format) = data_type.as_float().filter(|format| format.has_infinity()) {
            let (infinity, sign) = (format.write(f64::INFINITY), 1 << format.sign_shift());
            let bits_at = |index| load_bits(bytes, size, index);
            if let Some(index) = (0..bytes.len() / size).find(|at| bits_at(*at) & !sign == infinity)
            {
                let error = error!(
                    NotFinite,
                    "{} has no place on a scale; only finite values and NaN can be packed, so \
                     replace it with one of those",
                    data_type.read(bits_at(index))
                );
                return Err(error.at(index));
            }
        }
        let mut stats = Stats::of(data_type, bytes);
        if let Some((min, max)) = self.seen {
            stats.include(min);
            stats.include(max);
        }
        self.seen = stats.ends;
        Ok(())
    }

    /// What the ends of the range come back as, if they encode, and decode to finite values. Every
    /// step is monotonic, so all values between them then do too, and none reaches a code beyond.
    pub(super) fn round_trip<J: Json>(&self, codecs: &J) -> Option<(Value, Value)> {
        let chain = Chain::new(self.data_type, codecs, None).ok()?;
        let convert = |direction, bits| chain.runner(direction).ok()?.program().try_element(bits);
        let back = |end| {
            let code = convert(Direction::Encode, self.data_type.write(end))?;
            Some(self.data_type.read(convert(Direction::Decode, code)?)).filter(|x| x.is_finite())
        };
        let (min, max) = self.bounds();
        back(min).zip(back(max))
    }
}
