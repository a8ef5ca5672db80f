//! Two's complement integers of any width.

use crate::rounding::RangeRule;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct IntFormat {
    pub bits: u32,
    pub signed: bool,
}

impl IntFormat {
    #[inline(never)]
    pub fn min(self) -> i128 {
        if self.signed { -1 << (self.bits - 1) } else { 0 }
    }

    #[inline(never)]
    pub fn max(self) -> i128 {
        (1 << (self.bits - u32::from(self.signed))) - 1
    }

    #[inline(never)]
    pub fn holds(self, value: i128) -> bool {
        self.min() <= value && value <= self.max()
    }

    /// The value of the low bits. This both wraps, and ignores the padding of sub-byte types.
    #[inline(never)]
    pub fn read(self, bits: u64) -> i128 {
        let unused = 64 - self.bits;
        if self.signed {
            ((bits << unused) as i64 >> unused).into()
        } else {
            (bits << unused >> unused).into()
        }
    }

    pub fn fit(self, value: i128, rule: RangeRule) -> Option<i128> {
        match rule {
            RangeRule::Refuse => (self.read(value as u64) == value).then_some(value),
            RangeRule::Clamp => Some(value.max(self.min()).min(self.max())),
            RangeRule::Wrap => Some(self.read(value as u64)),
        }
    }
}
