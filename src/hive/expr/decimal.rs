//! Hive's decimal numbers: at most 38 digits, rounded half up, and NULL when they do not fit.

use std::fmt::Write;

use num_bigint::{BigInt, Sign};

pub const MAX_DIGITS: i32 = 38;

const POWERS: [i128; 39] = {
    let mut powers = [1; 39];
    let mut n = 1;
    while n < powers.len() {
        powers[n] = powers[n - 1] * 10;
        n += 1;
    }
    powers
};

pub fn power(exponent: i32) -> Option<i128> {
    POWERS.get(usize::try_from(exponent).ok()?).copied()
}

#[derive(Clone, Copy, PartialEq)]
pub enum Rounding {
    HalfUp,
    HalfEven,
    Down,
    Floor,
    Ceiling,
}

/// The number `digits` × 10<sup>-`scale`</sup>.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Decimal {
    pub digits: i128,
    pub scale: i32,
}

impl Decimal {
    pub fn new(digits: impl Into<i128>, scale: impl Into<i32>) -> Self {
        Self { digits: digits.into(), scale: scale.into() }
    }

    /// Reads `-12.5` or `1e3`, with blanks around it. Digits past the 38th are rounded away.
    pub fn parse(text: &str) -> Option<Self> {
        let text = text.trim_matches(' ');
        let (number, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
        let exponent_digits = exponent.trim_start_matches(['+', '-']).len();
        let exponent: i32 = exponent.parse().ok().filter(|_| exponent_digits <= 2)?;
        let unsigned = number.strip_prefix(['+', '-']).unwrap_or(number);
        let (whole, fraction) = unsigned.split_once('.').unwrap_or((unsigned, ""));
        let is_digits = |part: &str| part.bytes().all(|b| b.is_ascii_digit());
        if !is_digits(whole) || !is_digits(fraction) || whole.len() + fraction.len() == 0 {
            return None;
        }
        let whole = whole.trim_start_matches('0');
        let room = (MAX_DIGITS as usize).checked_sub(whole.len())?;
        let (kept, dropped) = fraction.split_at(room.min(fraction.len()));
        let digits = whole.bytes().chain(kept.bytes());
        let digits = digits.fold(0, |sum, digit| sum * 10 + i128::from(digit - b'0'));
        let digits = digits + i128::from(dropped >= "5");
        let sign = if number.starts_with('-') { -1 } else { 1 };
        Some(Self::new(sign * digits, kept.len() as i32 - exponent))
    }

    /// The digits at another scale; `None` past 128 bits.
    #[inline]
    pub fn at_scale(self, scale: i32, rounding: Rounding) -> Option<i128> {
        let dropped = self.scale.saturating_sub(scale);
        if dropped == 0 || self.digits == 0 {
            return Some(self.digits);
        }
        if dropped < 0 {
            return self.digits.checked_mul(power(dropped.checked_neg()?)?);
        }
        let unit = power(dropped).unwrap_or(i128::MAX);
        let (kept, rest) = match dropped > MAX_DIGITS {
            true => (0, 1),
            false => (self.digits / unit, (self.digits % unit).abs()),
        };
        let away = match rounding {
            Rounding::HalfUp => rest >= unit - rest,
            Rounding::HalfEven => rest > unit - rest || (rest == unit - rest && kept % 2 != 0),
            Rounding::Down => false,
            Rounding::Floor => rest != 0 && self.digits < 0,
            Rounding::Ceiling => rest != 0 && self.digits > 0,
        };
        Some(kept + if away { self.digits.signum() } else { 0 })
    }

    /// The same number with no digits past `places`, which may be negative.
    pub fn round(self, places: i32, rounding: Rounding) -> Self {
        let places = places.min(self.scale);
        Self::new(self.at_scale(places, rounding).unwrap_or_default(), places)
    }

    /// The digits as a `decimal(precision, scale)`.
    #[inline]
    pub fn fit(self, precision: u8, scale: i8) -> Option<i128> {
        let digits = self.at_scale(scale.into(), Rounding::HalfUp)?;
        (digits.unsigned_abs() < power(precision.into())?.unsigned_abs()).then_some(digits)
    }

    /// Without zeros at the end of the fraction.
    pub fn trimmed(mut self) -> Self {
        while self.scale > 0 && self.digits % 10 == 0 {
            self = Self::new(self.digits / 10, self.scale - 1);
        }
        self
    }

    /// The precision and scale that Hive gives this number as a constant.
    pub fn own_digits(self) -> (i32, i32) {
        let Self { digits, scale } = self.trimmed();
        let count = digits.unsigned_abs().checked_ilog10().unwrap_or(0) as i32 + 1;
        ((count - scale.min(0)).max(scale), scale.max(0))
    }

    pub fn to_f64(self) -> f64 {
        // Both are exact as doubles, so one division rounds correctly.
        match power(self.scale) {
            Some(unit) if self.digits.unsigned_abs() < 1 << 53 && self.scale <= 22 => {
                self.digits as i64 as f64 / unit as f64
            }
            _ => self.scientific().parse().unwrap_or(f64::NAN),
        }
    }

    pub fn to_f32(self) -> f32 {
        self.scientific().parse().unwrap_or(f32::NAN)
    }

    fn scientific(self) -> String {
        format!("{}e{}", self.digits, -i64::from(self.scale))
    }

    /// Every digit of the scale, and no exponent.
    pub fn write(self, out: &mut String) {
        if self.digits < 0 {
            out.push('-');
        }
        let places = self.scale.max(0) as usize;
        let _ = write!(out, "{:01$}", self.digits.unsigned_abs(), places + 1);
        if places > 0 {
            out.insert(out.len() - places, '.');
        } else if self.digits != 0 {
            out.extend(std::iter::repeat_n('0', self.scale.unsigned_abs() as usize));
        }
    }

    #[inline]
    pub fn plus(self, other: Self) -> Option<Self> {
        let quick = self.aligned(other).and_then(|(a, b, scale)| {
            let sum = a.checked_add(b)?;
            (sum.unsigned_abs() < POWERS[38].unsigned_abs()).then_some(Self::new(sum, scale))
        });
        quick.or_else(|| self.widely(other, |a, b| a + b))
    }

    pub fn negated(self) -> Self {
        Self::new(-self.digits, self.scale)
    }

    /// Hive does not round a product: one of more than 38 significant digits is NULL.
    #[inline]
    pub fn times(self, other: Self) -> Option<Self> {
        let product = |a: Self, b: Self| {
            let digits =
                a.digits.checked_mul(b.digits).filter(|digits| digits.unsigned_abs() < POWERS[38].unsigned_abs());
            Some(Self::new(digits?, a.scale + b.scale))
        };
        let product = product(self, other).or_else(|| product(self.significant(), other.significant()))?;
        Some(product.round(MAX_DIGITS, Rounding::Down))
    }

    /// Without any zeros at the end, even before the point.
    fn significant(self) -> Self {
        let Self { digits, scale } = Self::new(self.digits, self.scale + MAX_DIGITS).trimmed();
        Self::new(digits, scale - MAX_DIGITS)
    }

    pub fn remainder(self, other: Self) -> Option<Self> {
        match self.aligned(other) {
            _ if other.digits == 0 => None,
            Some((a, b, scale)) => Some(Self::new(a.checked_rem(b)?, scale)),
            None => self.widely(other, |a, b| a % b),
        }
    }

    /// A quotient that rounds to `scale` as Hive's does, which is first rounded to 38 digits.
    pub fn over(self, other: Self, scale: i32) -> Option<Self> {
        if other.digits == 0 {
            return None;
        }
        let quick = self.at_scale((scale + other.scale).max(self.scale), Rounding::Down);
        if let Some(dividend) = quick.filter(|_| scale + other.scale >= self.scale && scale <= 30) {
            let (quotient, rest) = (dividend / other.digits, dividend % other.digits);
            let (rest, divisor) = (rest.abs(), other.digits.abs());
            let up = rest >= divisor - rest;
            // Rounding twice can only matter just below a half.
            let just_below = !up && rest as f64 > divisor as f64 * 0.499_999;
            if quotient.abs() < POWERS[30] && !just_below {
                let away = self.digits.signum() * other.digits.signum() * i128::from(up);
                return Some(Self::new(quotient + away, scale));
            }
        }
        let dividend = self.digits * big_power(MAX_DIGITS + other.scale - self.scale);
        Self::narrowed(half_up(dividend, other.digits.into()), MAX_DIGITS)
    }

    #[inline]
    fn aligned(self, other: Self) -> Option<(i128, i128, i32)> {
        let scale = self.scale.max(other.scale);
        let digits = |number: Self| number.at_scale(scale, Rounding::Down);
        Some((digits(self)?, digits(other)?, scale))
    }

    fn widely(self, other: Self, operation: fn(BigInt, BigInt) -> BigInt) -> Option<Self> {
        let scale = self.scale.max(other.scale);
        let digits = |number: Self| number.digits * big_power(scale - number.scale);
        Self::narrowed(operation(digits(self), digits(other)), scale)
    }

    /// Rounds away the end of the fraction until 38 digits are left.
    fn narrowed(digits: BigInt, scale: i32) -> Option<Self> {
        let count = digits.magnitude().to_string().len() as i32;
        let excess = (count.max(scale) - MAX_DIGITS).max(0);
        let digits = i128::try_from(half_up(digits, big_power(excess))).ok()?;
        (excess <= scale).then_some(Self::new(digits, scale - excess))
    }
}

fn big_power(exponent: i32) -> BigInt {
    BigInt::from(10).pow(exponent.unsigned_abs())
}

fn half_up(dividend: BigInt, divisor: BigInt) -> BigInt {
    let sign: Sign = dividend.sign() * divisor.sign();
    let (dividend, divisor) = (dividend.magnitude(), divisor.magnitude());
    BigInt::from_biguint(sign, (dividend * 2u8 + divisor) / (divisor * 2u8))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn random(rng: &mut fastrand::Rng) -> Decimal {
        let limit = POWERS[rng.usize(1..=38)];
        Decimal::new(rng.i128(1 - limit..limit), rng.i32(0..=38))
    }

    #[test]
    fn printed_decimals_read_back() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..2000 {
            let number = random(&mut rng);
            let mut text = String::new();
            number.write(&mut text);
            assert_eq!(Decimal::parse(&text), Some(number), "{text}");
        }
    }

    #[test]
    fn quick_division_equals_long_division() {
        let mut rng = fastrand::Rng::with_seed(2);
        for _ in 0..5000 {
            let (a, b, scale) = (random(&mut rng), random(&mut rng), rng.i8(0..=30));
            let fitted = |at| a.over(b, at).and_then(|quotient| quotient.fit(38, scale));
            assert_eq!(fitted(scale.into()), fitted(38), "{a:?} / {b:?}");
        }
    }
}
