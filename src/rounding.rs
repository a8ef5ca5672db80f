//! The rounding modes and range rules of `cast_value`.

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Rounding {
    #[default]
    NearestEven,
    TowardsZero,
    TowardsPositive,
    TowardsNegative,
    NearestAway,
}

/// What becomes of a rounded value that lies outside the target type.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum RangeRule {
    #[default]
    Refuse,
    Clamp,
    Wrap,
}

impl Rounding {
    #[inline(never)]
    pub fn to_whole(self, value: f64) -> f64 {
        match self {
            Self::NearestEven => value.round_ties_even(),
            Self::TowardsZero => value.trunc(),
            Self::TowardsPositive => value.ceil(),
            Self::TowardsNegative => value.floor(),
            Self::NearestAway => value.round(),
        }
    }

    /// Rounds an integer to `precision` significant bits (at most 53), in one step.
    pub fn to_precision(self, value: i128, precision: u32) -> f64 {
        let magnitude = value.unsigned_abs();
        let dropped = (u128::BITS - magnitude.leading_zeros()).saturating_sub(precision);
        let kept = (magnitude >> dropped) as u64;
        let rest = magnitude & ((1 << dropped) - 1);
        // Only the last kept bit and how the rest compares with a half decide the direction.
        let fraction = match (2 * rest).cmp(&(1 << dropped)) {
            _ if rest == 0 => 0.0,
            std::cmp::Ordering::Less => 0.25,
            std::cmp::Ordering::Equal => 0.5,
            std::cmp::Ordering::Greater => 0.75,
        };
        let sign = if value < 0 { -1.0 } else { 1.0 };
        let tail = self.to_whole(sign * ((kept & 1) as f64 + fraction));
        (sign * (kept & !1) as f64 + tail) * power_of_two(dropped as i32)
    }
}

/// 2 to the power of `exponent`, for -1022 to 1023.
pub fn power_of_two(exponent: i32) -> f64 {
    f64::from_bits(((exponent + 1023) as u64) << 52)
}

/// The exponent of a float64: -1023 for zero and subnormals.
pub fn exponent_of(value: f64) -> i32 {
    ((value.to_bits() >> 52) & 0x7ff) as i32 - 1023
}
