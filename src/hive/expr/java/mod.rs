//! The parts of Java 8's library whose behaviour shows in Hive's answers.

pub mod calendar;
pub mod date_format;
pub mod date_parse;
pub mod double;
pub mod json;
pub mod printf;
pub mod regex;
mod regex_syntax;
pub mod url;
pub mod zone;

/// `String.trim`, which removes control characters too.
pub fn trim(text: &str) -> &str {
    text.trim_matches(|c| c <= ' ')
}

/// Half of a surrogate pair becomes `?`, as it does when Java writes UTF-8.
pub fn from_utf16(units: impl IntoIterator<Item = u16>) -> impl Iterator<Item = char> {
    char::decode_utf16(units).map(|letter| letter.unwrap_or('?'))
}

/// The text that a parser has not read yet.
#[derive(Clone, Copy)]
pub struct Cursor<'a>(&'a str);

impl<'a> Cursor<'a> {
    pub fn new(text: &'a str) -> Self {
        Self(text)
    }

    pub fn rest(&self) -> &'a str {
        self.0
    }

    pub fn is_done(&self) -> bool {
        self.0.is_empty()
    }

    pub fn peek(&self) -> Option<char> {
        self.0.chars().next()
    }

    pub fn letter(&mut self) -> Option<char> {
        let mut letters = self.0.chars();
        let letter = letters.next();
        self.0 = letters.as_str();
        letter
    }

    #[inline]
    pub fn eat(&mut self, start: &str) -> bool {
        self.expect(start).is_some()
    }

    #[inline]
    pub fn expect(&mut self, start: &str) -> Option<()> {
        self.0 = self.0.strip_prefix(start)?;
        Some(())
    }

    /// The next `length` bytes, if they end between two letters.
    pub fn take(&mut self, length: usize) -> Option<&'a str> {
        let (taken, rest) = self.0.split_at_checked(length)?;
        self.0 = rest;
        Some(taken)
    }

    pub fn take_while(&mut self, wanted: impl Fn(char) -> bool) -> &'a str {
        let length = self.0.find(|c| !wanted(c)).unwrap_or(self.0.len());
        self.take(length).unwrap_or_default()
    }

    /// A number of `least` to `most` digits.
    #[inline]
    pub fn digits(&mut self, least: usize, most: usize) -> Option<i64> {
        let (mut value, mut count) = (0_i64, 0);
        for digit in self.0.bytes().take(most).take_while(u8::is_ascii_digit) {
            value = value.saturating_mul(10).saturating_add(i64::from(digit - b'0'));
            count += 1;
        }
        (count >= least).then(|| self.take(count))?.map(|_| value)
    }
}
