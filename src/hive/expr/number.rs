//! Numbers as they are typed in SQL, and as Hive reads them from strings.

use std::str::FromStr;

use datafusion::common::{Result, ScalarValue, plan_err};
use datafusion::logical_expr::Expr;

use super::decimal::{Decimal, MAX_DIGITS};
use super::java;

/// An unsigned literal with its suffix: `1`, `1.5`, `1e3`, `1Y`, `1S`, `1L`, `1.5D`, `1.5BD`.
pub fn literal(text: &str) -> Result<Expr> {
    let upper = text.to_ascii_uppercase();
    let digits = upper.trim_end_matches(['Y', 'S', 'L', 'B', 'D']);
    let exact = || Decimal::parse(digits).and_then(decimal_constant);
    let double = || digits.parse::<f64>().ok().map(ScalarValue::from);
    let long = || digits.parse::<i64>().ok().map(ScalarValue::from);
    let value = match upper.strip_prefix(digits) {
        Some("Y") => digits.parse::<i8>().ok().map(ScalarValue::from),
        Some("S") => digits.parse::<i16>().ok().map(ScalarValue::from),
        Some("L") => long(),
        Some("BD") => exact(),
        Some("D") => double(),
        Some("") if digits.contains('E') => double(),
        Some("") => {
            let int = digits.parse::<i32>().ok().map(ScalarValue::from);
            int.or_else(long).or_else(exact).or_else(double)
        }
        _ => None,
    };
    match value {
        Some(value) => Ok(Expr::Literal(value, None)),
        None => plan_err!("the number {text} does not fit its type"),
    }
}

/// A decimal with just the digits that it needs.
pub fn decimal_constant(number: Decimal) -> Option<ScalarValue> {
    let (precision, scale) = number.round(MAX_DIGITS, super::decimal::Rounding::HalfUp).own_digits();
    let (precision, scale) = (u8::try_from(precision).ok()?, scale as i8);
    let digits = number.fit(precision, scale)?;
    Some(ScalarValue::Decimal128(Some(digits), precision, scale))
}

/// Reads an integer. Blanks around it and a fraction after it are dropped.
pub fn parse_integer(text: &str) -> Option<i64> {
    if let Ok(plain) = text.parse() {
        return Some(plain);
    }
    if text.len() <= 2 && !text.bytes().any(|b| b.is_ascii_digit()) {
        return None;
    }
    let text = text.trim_matches(|c| matches!(c, '\t'..='\r' | '\x1c'..=' '));
    match text.split_once('.') {
        None => text.parse().ok(),
        Some((_, fraction)) if !fraction.bytes().all(|b| b.is_ascii_digit()) => None,
        Some(("" | "+" | "-", _)) => Some(0),
        Some((whole, _)) => whole.parse().ok(),
    }
}

/// Reads a float or double as Java does: `1.5`, ` 1e3 `, `1.5f`, `NaN`, `-Infinity`.
pub fn parse_float<F: FromStr>(text: &str) -> Option<F> {
    let text = java::trim(text);
    match text.strip_prefix(['+', '-']).unwrap_or(text) {
        "NaN" => "NaN".parse().ok(),
        "Infinity" => text.parse().ok(),
        unsigned if unsigned.starts_with(|c: char| c.is_ascii_alphabetic()) => None,
        unsigned if unsigned.starts_with("0x") || unsigned.starts_with("0X") => {
            let magnitude = parse_hexadecimal(unsigned.get(2..)?)?;
            let sign = if text.starts_with('-') { "-" } else { "" };
            format!("{sign}{magnitude}").parse().ok()
        }
        _ => without_suffix(text).parse().ok(),
    }
}

fn without_suffix(text: &str) -> &str {
    text.strip_suffix(['f', 'F', 'd', 'D']).unwrap_or(text)
}

/// The `1.8p1` of `0x1.8p1`.
fn parse_hexadecimal(text: &str) -> Option<f64> {
    let (mantissa, exponent) = without_suffix(text).split_once(['p', 'P'])?;
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let digits = u128::from_str_radix(&format!("{whole}{fraction}"), 16).ok()?;
    let exponent = exponent.parse::<i32>().ok()?;
    let exponent = exponent.saturating_sub(4 * fraction.len() as i32);
    Some(libm::scalbn(digits as f64, exponent))
}
