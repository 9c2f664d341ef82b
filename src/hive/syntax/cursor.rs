//! The parser's place in the tokens, and the small steps that every rule is made of.

use super::ast::{Name, TableRef};
use super::lexer::{self, Lexeme, Token};
use crate::hive::refusal::{Offset, Refusal, Result, nearest};

/// How deep parentheses, subqueries, joins and chains of operators may go.
/// DataFusion plans an expression in time that grows with the cube of its depth.
pub const MAX_DEPTH: usize = 200;

/// Words that cannot be a bare name. Hive reserves more, but its older versions did not, and scripts use those.
const RESERVED: [&str; 52] = [
    "all",
    "and",
    "as",
    "between",
    "by",
    "case",
    "cast",
    "cluster",
    "create",
    "cross",
    "distinct",
    "distribute",
    "drop",
    "else",
    "end",
    "except",
    "exists",
    "false",
    "from",
    "full",
    "group",
    "having",
    "in",
    "inner",
    "insert",
    "intersect",
    "into",
    "is",
    "join",
    "lateral",
    "left",
    "like",
    "limit",
    "minus",
    "not",
    "null",
    "on",
    "or",
    "order",
    "outer",
    "right",
    "select",
    "sort",
    "table",
    "tablesample",
    "then",
    "true",
    "union",
    "using",
    "when",
    "where",
    "window",
];

/// What a statement names, noted while it is parsed.
#[derive(Debug, Default)]
pub struct Mentions {
    pub functions: Vec<Name>,
    /// The tables and views that it reads.
    pub tables: Vec<TableRef>,
}

pub fn too_deep(at: Offset) -> Refusal {
    Refusal::at(at, format!("the statement is nested more than {MAX_DEPTH} levels deep"))
        .hint("compute a part of it into a temporary table first")
}

pub struct Parser<'a> {
    pub(super) text: &'a str,
    tokens: Vec<Token>,
    next: usize,
    pub(super) depth: usize,
    /// The keywords that were looked for, with the token where: a syntax error is often a slip for one.
    tried: Vec<(usize, &'static str)>,
    /// The last token that was taken for an alias without AS.
    bare_alias: Option<usize>,
    pub(super) ctes: Vec<String>,
    pub(super) mentions: Mentions,
}

impl<'a> Parser<'a> {
    pub fn new(text: &'a str) -> Result<Self> {
        let tokens = lexer::tokens(text)?;
        Ok(Self {
            text,
            tokens,
            next: 0,
            depth: 0,
            tried: Vec::new(),
            bare_alias: None,
            ctes: Vec::new(),
            mentions: Mentions::default(),
        })
    }

    pub fn peek(&self, ahead: usize) -> &Lexeme {
        self.tokens.get(self.next + ahead).map_or(&Lexeme::End, |token| &token.lexeme)
    }

    /// Where the next token starts.
    pub fn at(&self) -> Offset {
        self.tokens.get(self.next).map_or_else(|| self.consumed(), |token| token.at)
    }

    /// Where the last token that was taken ends.
    pub fn consumed(&self) -> Offset {
        self.tokens.get(self.next.wrapping_sub(1)).map_or(0, |token| token.end)
    }

    pub fn advance(&mut self) {
        self.next = (self.next + 1).min(self.tokens.len());
    }

    /// Whether the token `ahead` is this keyword or symbol.
    pub fn is(&self, ahead: usize, expected: &str) -> bool {
        match self.peek(ahead) {
            Lexeme::Word(word) => word == expected,
            Lexeme::Symbol(symbol) => *symbol == expected,
            _ => false,
        }
    }

    /// Takes a phrase of keywords and symbols, whole or not at all.
    pub fn eat(&mut self, phrase: &'static str) -> bool {
        let mut length = 0;
        for word in phrase.split(' ') {
            if !self.is(length, word) {
                if self.tried.first().is_some_and(|(token, _)| token + 4 < self.next) {
                    self.tried.retain(|(token, _)| token + 1 >= self.next);
                }
                self.tried.push((self.next + length, word));
                return false;
            }
            length += 1;
        }
        self.next += length;
        true
    }

    pub fn eat_any(&mut self, phrases: &[&'static str]) -> Option<&'static str> {
        phrases.iter().copied().find(|phrase| self.eat(phrase))
    }

    pub fn expect(&mut self, phrase: &'static str) -> Result<()> {
        match phrase.split(' ').find(|word| !self.eat(word)) {
            Some(missing) => Err(self.expected(&missing.to_uppercase())),
            None => Ok(()),
        }
    }

    /// Refuses by name the Hive features that start with one of these phrases.
    pub fn refuse(&mut self, phrases: &[&'static str]) -> Result<()> {
        let at = self.at();
        self.eat_any(phrases).map_or(Ok(()), |phrase| Err(Refusal::unsupported(at, phrase.to_uppercase())))
    }

    pub fn expected(&self, what: &str) -> Refusal {
        // A misspelt keyword is often taken for an alias, and the error comes one token late.
        let alias = self.bare_alias.filter(|index| index + 1 == self.next);
        let slip = alias.into_iter().chain([self.next, self.next + 1]).find_map(|index| self.slip(index));
        slip.unwrap_or_else(|| {
            let found = match self.tokens.get(self.next) {
                Some(token) => self.text[token.at..token.end].chars().take(40).collect(),
                None => "the end of the statement".to_owned(),
            };
            let refusal = Refusal::at(self.at(), format!("expected {what}, found {found}"));
            match self.peek(0) {
                Lexeme::Word(word) if what.ends_with("name") && RESERVED.contains(&word.as_str()) => {
                    refusal.hint(format!("{word} is a keyword; as a name it is written `{word}`"))
                }
                Lexeme::Word(word)
                    if ["select", "create", "drop", "insert", "alter", "set", "use"].contains(&word.as_str()) =>
                {
                    refusal.hint("is a ; missing before it?")
                }
                _ => refusal,
            }
        })
    }

    fn slip(&self, index: usize) -> Option<Refusal> {
        let Token { at, lexeme: Lexeme::Word(word), .. } = self.tokens.get(index)? else { return None };
        if word.len() < 3 || RESERVED.contains(&word.as_str()) {
            return None;
        }
        let tried =
            self.tried.iter().filter(|(token, _)| *token == index || (*token == self.next && index < self.next));
        let keyword = nearest(word, tried.map(|(_, keyword)| *keyword).filter(|keyword| keyword.len() > 2))?;
        let refusal = Refusal::at(*at, format!("{word} is not a keyword"));
        (keyword != word).then(|| refusal.hint(format!("did you mean {}?", keyword.to_uppercase())))
    }

    pub fn descend(&mut self) -> Result<()> {
        self.depth += 1;
        if self.depth > MAX_DEPTH { Err(too_deep(self.at())) } else { Ok(()) }
    }

    /// Runs a rule one level down. The levels that it adds end with it.
    pub fn nested<T>(&mut self, rule: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let depth = self.depth;
        self.descend()?;
        let parsed = rule(self);
        self.depth = depth;
        parsed
    }

    pub fn list<T>(&mut self, mut rule: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = vec![rule(self)?];
        while self.eat(",") {
            items.push(rule(self)?);
        }
        Ok(items)
    }

    pub fn parenthesized<T>(&mut self, rule: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.expect("(")?;
        let parsed = rule(self)?;
        self.expect(")")?;
        Ok(parsed)
    }

    pub fn bracketed_list<T>(&mut self, rule: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        self.parenthesized(|parser| parser.list(rule))
    }

    /// Runs a rule if the phrase that introduces it comes next.
    pub fn after<T>(&mut self, phrase: &'static str, rule: impl FnOnce(&mut Self) -> Result<T>) -> Result<Option<T>> {
        self.eat(phrase).then(|| rule(self)).transpose()
    }

    pub fn is_name(&self, ahead: usize) -> bool {
        match self.peek(ahead) {
            Lexeme::Word(word) => !RESERVED.contains(&word.as_str()),
            lexeme => matches!(lexeme, Lexeme::Quoted(_)),
        }
    }

    pub fn name(&mut self) -> Result<Name> {
        if self.is_name(0) { self.word() } else { Err(self.expected("a name")) }
    }

    pub fn bare_alias(&mut self) -> Result<Option<Name>> {
        self.bare_alias = self.is_name(0).then_some(self.next).or(self.bare_alias);
        self.is_name(0).then(|| self.name()).transpose()
    }

    /// A name in a place where no keyword can stand.
    pub fn word(&mut self) -> Result<Name> {
        let (Lexeme::Word(text) | Lexeme::Quoted(text)) = self.peek(0) else { return Err(self.expected("a name")) };
        let name = Name { at: self.at(), text: text.clone() };
        self.advance();
        Ok(name)
    }

    pub fn table(&mut self) -> Result<TableRef> {
        let Name { at, text } = self.name()?;
        Ok(match (self.after(".", Self::word)?, text.split_once('.')) {
            (Some(name), _) => TableRef { at, database: Some(text), name: name.text },
            // SHOW CREATE TABLE of older Hive versions prints `db.table`.
            (None, Some((database, name))) => {
                TableRef { at, database: Some(database.to_owned()), name: name.to_owned() }
            }
            (None, None) => TableRef { at, database: None, name: text },
        })
    }

    pub fn is_string(&self, ahead: usize) -> bool {
        matches!(self.peek(ahead), Lexeme::Text(_))
    }

    /// Strings that follow each other are one string.
    pub fn string(&mut self) -> Result<String> {
        if !self.is_string(0) {
            return Err(self.expected("a quoted string"));
        }
        let mut whole = String::new();
        while let Lexeme::Text(part) = self.peek(0) {
            whole.push_str(part);
            self.advance();
        }
        Ok(whole)
    }

    pub fn placed_string(&mut self) -> Result<Name> {
        Ok(Name { at: self.at(), text: self.string()? })
    }

    pub fn count<T: std::str::FromStr>(&mut self) -> Result<T> {
        let count = match self.peek(0) {
            Lexeme::Number(digits) => digits.parse().ok(),
            _ => None,
        };
        let count = count.ok_or_else(|| self.expected("a whole number in range"))?;
        self.advance();
        Ok(count)
    }
}
