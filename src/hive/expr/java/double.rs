//! The digits that Java 8 prints for a float or double, which are not always the fewest:
//! `2e23` is `1.9999999999999998E23`. Rounding and casts to decimal start from the same digits.

use std::fmt::Write;

use num_bigint::BigInt;

use crate::hive::expr::decimal::Decimal;

/// `None` for NaN and the infinities.
pub fn digits(value: f64) -> Option<Decimal> {
    let bits = value.to_bits();
    let is_power_of_two = bits << 12 == 0;
    if (1e-3..1e15).contains(&value.abs()) && !is_power_of_two {
        return fewest_digits(value);
    }
    let parts = Binary::new(bits & ((1 << 52) - 1), (bits >> 52 & 0x7ff) as i32, 52, 1023);
    value.is_finite().then(|| parts.digits(value < 0.0))
}

pub fn float_digits(value: f32) -> Option<Decimal> {
    let bits = u64::from(value.to_bits());
    let parts = Binary::new(bits & ((1 << 23) - 1), (bits >> 23 & 0xff) as i32, 23, 127);
    value.is_finite().then(|| parts.digits(value < 0.0))
}

/// In the everyday range, Java's digits are the fewest that read back.
fn fewest_digits(value: f64) -> Option<Decimal> {
    Decimal::parse(ryu::Buffer::new().format_finite(value))
}

pub fn write(value: f64, out: &mut String) {
    write_digits(value, digits(value), out);
}

pub fn write_float(value: f32, out: &mut String) {
    write_digits(value.into(), float_digits(value), out);
}

fn write_digits(value: f64, digits: Option<Decimal>, out: &mut String) {
    if value.is_nan() {
        return out.push_str("NaN");
    }
    if value.is_sign_negative() {
        out.push('-');
    }
    let Some(Decimal { digits, scale }) = digits else {
        return out.push_str("Infinity");
    };
    let places = digits.unsigned_abs().checked_ilog10().unwrap_or(0) as i32;
    let exponent = if digits == 0 { 0 } else { places - scale };
    let is_plain = (-3..7).contains(&exponent);
    let number = Decimal::new(digits.abs(), if is_plain { scale } else { places }).trimmed();
    number.write(out);
    if number.scale <= 0 {
        out.push_str(".0");
    }
    if !is_plain {
        let _ = write!(out, "E{exponent}");
    }
}

/// The number `mantissa` × 2<sup>`exponent`</sup>.
struct Binary {
    mantissa: u64,
    exponent: i32,
}

impl Binary {
    fn new(fraction: u64, biased: i32, width: i32, bias: i32) -> Self {
        Self { mantissa: fraction | u64::from(biased > 0) << width, exponent: biased.max(1) - bias - width }
    }

    fn digits(&self, negative: bool) -> Decimal {
        let Self { mantissa, exponent } = *self;
        if mantissa == 0 {
            return Decimal::new(0, 0);
        }
        let top = exponent + mantissa.ilog2() as i32;
        let is_whole = exponent + mantissa.trailing_zeros() as i32 >= 0;
        let number = if is_whole && top <= 62 { self.whole_digits() } else { self.generated_digits(top) };
        if negative { number.negated() } else { number }
    }

    /// A whole number is printed in full, less the digits that a quarter of its last bit covers.
    fn whole_digits(&self) -> Decimal {
        let whole = (u128::from(self.mantissa) << 64 >> (64 - self.exponent)) as i128;
        let noise = (1_u64 << (self.exponent - 2).max(0)).ilog10() as i32;
        Decimal::new(whole, 0).round(-noise, crate::hive::expr::decimal::Rounding::HalfUp)
    }

    /// Steele and White's method: digits are produced until the rest is within half a last bit.
    fn generated_digits(&self, top: i32) -> Decimal {
        let Self { mantissa, exponent } = *self;
        let leading = mantissa as f64 / (1_u64 << mantissa.ilog2()) as f64;
        let estimate = (leading - 1.5) * 0.289_529_654 + 0.176_091_259 + f64::from(top) * std::f64::consts::LOG10_2;
        let mut power = estimate.floor() as i32;

        // The value is rest / unit × 10^power, and the tolerance is margin / unit.
        let zeros = mantissa.trailing_zeros() as i32;
        let (up, down) = ((-power).max(0), power.max(0));
        let margin_twos = up + exponent - 1 - i32::from(mantissa.is_power_of_two());
        let common = margin_twos.min(down);
        let fives = |n: i32| BigInt::from(5).pow(n.unsigned_abs());
        let (rest_twos, unit_twos) = (up + exponent + zeros - common, down - common);
        let mut rest = (fives(up) * (mantissa >> zeros)) << rest_twos;
        let mut margin = fives(up) << (margin_twos - common);
        let unit = fives(down) << unit_twos;
        let ten_units = &unit * 10;

        // Java works in an int or a long when it expects the numbers to fit, and they may wrap.
        let bits_of_fives = |n: i32| if n == 0 { 0 } else { fives(n).bits() as i32 };
        let rest_bits = (mantissa >> zeros).ilog2() as i32 + 1 + rest_twos + bits_of_fives(up);
        let needed = rest_bits.max(unit_twos + 1 + bits_of_fives(down + 1));
        let wrap = |n: BigInt| match (needed, i128::try_from(&n)) {
            (..32, Ok(n)) => BigInt::from(n as i32),
            (..64, Ok(n)) => BigInt::from(n as i64),
            _ => n,
        };

        let (mut digits, mut count) = (0_i128, 0);
        for step in 0.. {
            let digit = i128::try_from(&rest / &unit).unwrap_or_default();
            rest = &rest % &unit * 10;
            margin = wrap(margin * 10);
            let reach = wrap(&rest + &margin);
            let overflowed = step > 0 && margin <= BigInt::ZERO;
            let low = overflowed || rest < margin;
            let high = overflowed || reach > ten_units || (needed >= 64 && reach == ten_units);
            if step == 0 && digit == 0 && !high {
                power -= 1;
            } else {
                (digits, count) = (digits * 10 + digit, count + 1);
            }
            // With an exponent, there is always a second digit.
            if (low || high) && (step > 0 || (-3..8).contains(&power)) {
                let past_half = wrap(&rest * 2 - &ten_units);
                let nearer_above = past_half > BigInt::ZERO || (past_half == BigInt::ZERO && digits % 2 == 1);
                digits += i128::from(high && (!low || nearer_above));
                break;
            }
        }
        Decimal::new(digits, count - 1 - power)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_everyday_shortcut_gives_the_generated_digits() {
        let mut rng = fastrand::Rng::with_seed(5);
        for _ in 0..2000 {
            let value = rng.u64(1..1 << 50) as f64 / 10_f64.powi(rng.i32(0..18));
            let bits = value.to_bits();
            let slow = Binary::new(bits & ((1 << 52) - 1), (bits >> 52) as i32, 52, 1023);
            assert_eq!(digits(value).unwrap().trimmed(), slow.digits(false).trimmed());
        }
    }
}
