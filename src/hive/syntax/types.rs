//! Type names.

use super::cursor::Parser;
use super::lexer::Lexeme;
use crate::hive::refusal::{Refusal, Result};
use crate::warehouse::ColumnType;

const NAMES: [&str; 18] = [
    "boolean",
    "tinyint",
    "smallint",
    "int",
    "integer",
    "bigint",
    "float",
    "double",
    "decimal",
    "string",
    "char",
    "varchar",
    "binary",
    "date",
    "timestamp",
    "array",
    "map",
    "struct",
];

impl Parser<'_> {
    /// Finds where the type ends, and leaves its meaning to [`ColumnType`].
    pub fn column_type(&mut self) -> Result<ColumnType> {
        let at = self.at();
        self.refuse(&["uniontype", "timestamp with local time zone"])?;
        if self.eat("double precision") {
            return Ok(ColumnType::Double);
        }
        let (mut spelling, mut open) = (String::new(), 0usize);
        while spelling.is_empty() || open > 0 || self.is(0, "(") || self.is(0, "<") {
            if open > 0 && self.is(0, "comment") && self.is_string(1) {
                self.advance();
                self.string()?;
            }
            match self.peek(0) {
                Lexeme::Word(word) if (word == "numeric" || word == "dec") && !self.is(1, ":") => {
                    spelling.push_str("decimal")
                }
                Lexeme::Word(text) | Lexeme::Quoted(text) | Lexeme::Number(text) => spelling.extend([text, " "]),
                Lexeme::Symbol(symbol) if !spelling.is_empty() => spelling.push_str(symbol),
                _ => return Err(self.expected("a type")),
            }
            open += usize::from(self.is(0, "(") || self.is(0, "<"));
            open = open.saturating_sub(usize::from(self.is(0, ")") || self.is(0, ">")));
            self.advance();
        }
        match spelling.parse() {
            Ok(ColumnType::Varchar(0 | 65536..) | ColumnType::Char(0 | 256..)) => {
                Err(Refusal::at(at, "a char holds 1 to 255 characters, and a varchar 1 to 65535"))
            }
            Ok(parsed) => Ok(parsed),
            Err(error) => {
                let typed = &self.text[at..self.consumed()];
                let refusal =
                    Refusal { at: Some(at), message: format!("{typed} is not a Hive type"), ..Refusal::from(error) };
                Err(refusal.suggest(typed, NAMES.into_iter().filter(|name| !typed.eq_ignore_ascii_case(name))))
            }
        }
    }
}
