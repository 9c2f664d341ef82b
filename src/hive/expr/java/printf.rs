//! The everyday part of `java.util.Formatter`: `%s`, `%d`, `%x`, `%o`, `%f`, `%b`, `%n` and `%%`.

use super::{Cursor, double};
use crate::hive::expr::decimal::{Decimal, Rounding};

/// The widest field and the longest fraction.
pub const MAX_WIDTH: i64 = 10_000;

pub enum Argument<'a> {
    Null,
    /// The value, and the bits of its type.
    Integer(i64, u32),
    Double(f64),
    Boolean(bool),
    Text(&'a str),
}

struct Field {
    flags: String,
    width: usize,
    precision: Option<usize>,
    conversion: char,
    argument: usize,
}

/// Each field comes with the text before it.
pub struct Format(Vec<(String, Option<Field>)>);

impl Format {
    pub fn compile(format: &str) -> Result<Self, String> {
        let (mut cursor, mut pieces, mut next) = (Cursor::new(format), Vec::new(), 0);
        while !cursor.is_done() {
            let text = cursor.take_while(|c| c != '%').to_owned();
            pieces.push(if cursor.eat("%%") {
                (text + "%", None)
            } else if cursor.eat("%n") {
                (text + "\n", None)
            } else if cursor.eat("%") {
                let field = Field::read(&mut cursor, &mut next).ok_or_else(|| {
                    format!("printf supports %s, %d, %x, %o, %f and %b with the flags -+0, and not {format:?}")
                })?;
                (text, Some(field))
            } else {
                (text, None)
            });
        }
        Ok(Self(pieces))
    }

    pub fn write(&self, arguments: &[Argument], out: &mut String) -> Result<(), String> {
        for (text, field) in &self.0 {
            out.push_str(text);
            if let Some(field) = field {
                let argument = arguments.get(field.argument).ok_or("printf has more fields than arguments")?;
                let text = field.format(argument).ok_or_else(|| {
                    format!("printf's %{} does not take its argument's type; use CAST", field.conversion)
                })?;
                let padding = " ".repeat(field.width.saturating_sub(text.encode_utf16().count()));
                out.extend(if field.flags.contains('-') { [text, padding] } else { [padding, text] });
            }
        }
        Ok(())
    }
}

impl Field {
    fn read(cursor: &mut Cursor, next: &mut usize) -> Option<Self> {
        let mut after = *cursor;
        let argument = match after.digits(1, 4).filter(|_| after.eat("$")) {
            Some(position) => {
                *cursor = after;
                (position as usize).checked_sub(1)?
            }
            None => std::mem::replace(next, *next + 1),
        };
        let flags = cursor.take_while(|c| "-+0, ".contains(c)).to_owned();
        let size = |cursor: &mut Cursor, least| cursor.digits(least, 9).filter(|n| *n <= MAX_WIDTH).map(|n| n as usize);
        let width = size(cursor, 0)?;
        let precision = if cursor.eat(".") { Some(size(cursor, 1)?) } else { None };
        let conversion = cursor.letter().filter(|letter| "sSdxXofb".contains(*letter))?;
        Some(Self { flags, width, precision, conversion, argument })
    }

    fn format(&self, argument: &Argument) -> Option<String> {
        let mut text = String::new();
        match (self.conversion, argument) {
            ('b', Argument::Null | Argument::Boolean(false)) => text.push_str("false"),
            ('b', _) | ('s' | 'S', Argument::Boolean(true)) => text.push_str("true"),
            (_, Argument::Null) => text.push_str("null"),
            ('s' | 'S', Argument::Boolean(_)) => text.push_str("false"),
            ('s' | 'S', Argument::Text(value)) => text.push_str(value),
            ('s' | 'S', Argument::Integer(value, _)) => text = value.to_string(),
            ('s' | 'S', Argument::Double(value)) => double::write(*value, &mut text),
            ('d', Argument::Integer(value, _)) => {
                return Some(self.number(*value < 0, &value.unsigned_abs().to_string()));
            }
            ('x' | 'X' | 'o', Argument::Integer(value, bits)) => {
                let unsigned = *value as u64 & (u64::MAX >> (64 - bits));
                return Some(self.number(
                    false,
                    &match self.conversion {
                        'x' => format!("{unsigned:x}"),
                        'X' => format!("{unsigned:X}"),
                        _ => format!("{unsigned:o}"),
                    },
                ));
            }
            ('f', Argument::Double(value)) => {
                if let Some(digits) = double::digits(value.abs()) {
                    let digits = fixed(digits, self.precision.unwrap_or(6), Rounding::HalfUp);
                    return Some(self.number(value.is_sign_negative(), &digits));
                }
                double::write(*value, &mut text);
                return Some(text);
            }
            _ => return None,
        }
        let text: String = super::from_utf16(text.encode_utf16().take(self.precision.unwrap_or(usize::MAX))).collect();
        Some(if self.conversion.is_ascii_uppercase() { text.to_uppercase() } else { text })
    }

    fn number(&self, negative: bool, digits: &str) -> String {
        let sign = if negative { Some('-') } else { self.flags.chars().find(|flag| "+ ".contains(*flag)) };
        let digits = if self.flags.contains(',') { grouped(digits) } else { digits.to_owned() };
        let width = if self.flags.contains('0') { self.width } else { 0 };
        let sign = String::from_iter(sign);
        format!("{sign}{digits:0>0$}", width.saturating_sub(sign.len()))
    }
}

/// The number with exactly `places` digits after the point.
pub fn fixed(number: Decimal, places: usize, rounding: Rounding) -> String {
    let (number, mut text) = (number.round(places as i32, rounding), String::new());
    number.write(&mut text);
    if number.scale <= 0 && places > 0 {
        text.push('.');
    }
    text + &"0".repeat(places - number.scale.max(0) as usize)
}

/// An unsigned number with commas between its thousands.
pub fn grouped(number: &str) -> String {
    let whole = number.find('.').unwrap_or(number.len());
    let mut text = String::new();
    for (at, letter) in number.char_indices() {
        if at > 0 && at < whole && (whole - at).is_multiple_of(3) {
            text.push(',');
        }
        text.push(letter);
    }
    text
}
