//! Cuts a statement into tokens, and undoes the escapes of strings as Hive does.

use super::pasted;
use crate::hive::refusal::{Offset, Refusal, Result};

#[derive(Debug, Clone, PartialEq)]
pub enum Lexeme {
    /// A keyword or a bare name, in lower case.
    Word(String),
    /// A name in backticks.
    Quoted(String),
    Number(String),
    Text(String),
    Symbol(&'static str),
    End,
}

#[derive(Debug, Clone)]
pub struct Token {
    pub at: Offset,
    pub end: Offset,
    pub lexeme: Lexeme,
}

/// Longest first.
const SYMBOLS: [&str; 27] = [
    "<=>", "<=", ">=", "<>", "!=", "==", "||", "=", "<", ">", "+", "-", "*", "/", "%", "&", "|", "^", "~", "!", "(",
    ")", "[", "]", ",", ".", ":",
];

pub fn tokens(text: &str) -> Result<Vec<Token>> {
    let mut tokens: Vec<Token> = Vec::new();
    let mut at = 0;
    while let Some(first) = text[at..].chars().next() {
        let rest = &text[at..];
        let (length, lexeme) = match first {
            ' ' | '\t' | '\r' | '\n' => (1, None),
            '-' if rest.starts_with("--") => (rest.find('\n').unwrap_or(rest.len()), None),
            '/' if rest.starts_with("/*") => match rest[2..].find("*/") {
                Some(inside) => (inside + 4, None),
                None => return Err(Refusal::at(at, "this comment is never closed").hint("end it with */")),
            },
            '\'' | '"' | '`' => {
                let length = quoted_length(rest).ok_or_else(|| pasted::unclosed(text, at))?;
                let inside = &rest[1..length - 1];
                let lexeme = match first {
                    '`' => Lexeme::Quoted(inside.replace("``", "`").to_lowercase()),
                    _ => Lexeme::Text(unescape(inside)),
                };
                (length, Some(lexeme))
            }
            _ if is_word_part(first) => {
                let after_dot = tokens.last().is_some_and(|token| token.lexeme == Lexeme::Symbol("."));
                match number_length(rest).filter(|_| !after_dot) {
                    Some(length) => (length, Some(Lexeme::Number(rest[..length].to_owned()))),
                    None => {
                        let length = rest.find(|c| !is_word_part(c)).unwrap_or(rest.len());
                        (length, Some(Lexeme::Word(rest[..length].to_ascii_lowercase())))
                    }
                }
            }
            _ => match SYMBOLS.iter().find(|symbol| rest.starts_with(**symbol)) {
                Some(symbol) => (symbol.len(), Some(Lexeme::Symbol(symbol))),
                None => return Err(pasted::stray(text, at, first)),
            },
        };
        tokens.extend(lexeme.map(|lexeme| Token { at, end: at + length, lexeme }));
        at += length;
    }
    Ok(tokens)
}

fn is_word_part(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

/// The length of the string or backticked name that `text` starts with, both quotes included.
pub fn quoted_length(text: &str) -> Option<usize> {
    let bytes = text.as_bytes();
    let quote = *bytes.first()?;
    let mut at = 1;
    loop {
        match *bytes.get(at)? {
            b'\\' if quote != b'`' => at += 2,
            b'`' if quote == b'`' && bytes.get(at + 1) == Some(&b'`') => at += 2,
            byte if byte == quote => return Some(at + 1),
            _ => at += 1,
        }
    }
}

/// `None` for a name, which in Hive may start with digits, as `7day_count` does.
fn number_length(text: &str) -> Option<usize> {
    let digits = |from: usize| from + text[from..].bytes().take_while(u8::is_ascii_digit).count();
    let mut end = Some(digits(0)).filter(|end| *end > 0)?;
    if text[end..].starts_with('.') {
        end = digits(end + 1);
    }
    if text[end..].starts_with(['e', 'E']) {
        let exponent = end + 1 + usize::from(text[end + 1..].starts_with(['+', '-']));
        if digits(exponent) > exponent {
            end = digits(exponent);
        }
    }
    let suffix = text[end..].split(|c| !is_word_part(c)).next().unwrap_or_default();
    if ["", "l", "s", "y", "d", "bd"].iter().any(|known| suffix.eq_ignore_ascii_case(known)) {
        Some(end + suffix.len())
    } else {
        text[..end].contains('.').then_some(end)
    }
}

fn unescape(text: &str) -> String {
    // `\u` escapes are UTF-16 units, and two of them may make one character.
    let mut units: Vec<u16> = Vec::with_capacity(text.len());
    let mut rest = text;
    while let Some((before, after)) = rest.split_once('\\') {
        units.extend(before.encode_utf16());
        let code = |digits: Option<&str>, radix| {
            u16::from_str_radix(digits.filter(|digits| !digits.starts_with('+'))?, radix).ok()
        };
        let first = after.chars().next().unwrap_or('\\');
        let length = if let Some(unit) = code(after.get(1..5), 16).filter(|_| first == 'u') {
            units.push(unit);
            5
        } else if let Some(unit) = code(after.get(..3), 8).filter(|unit| *unit < 128) {
            units.push(unit);
            3
        } else {
            // LIKE needs to see these two still escaped.
            if matches!(first, '%' | '_') {
                units.push(u16::from(b'\\'));
            }
            let meant = match first {
                '0' => '\0',
                'b' => '\u{8}',
                'n' => '\n',
                'r' => '\r',
                't' => '\t',
                'Z' => '\u{1a}',
                other => other,
            };
            units.extend_from_slice(meant.encode_utf16(&mut [0; 2]));
            first.len_utf8()
        };
        rest = after.get(length..).unwrap_or_default();
    }
    units.extend(rest.encode_utf16());
    char::decode_utf16(units).map(|decoded| decoded.unwrap_or('?')).collect()
}
