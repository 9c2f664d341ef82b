//! The FROM clause: tables, subqueries, joins and lateral views.

use super::ast::{Join, JoinKind, LateralView, Name, Source};
use super::cursor::Parser;
use crate::hive::refusal::{Refusal, Result};

const JOINS: [(&str, JoinKind); 11] = [
    (",", JoinKind::Inner),
    ("join", JoinKind::Inner),
    ("inner join", JoinKind::Inner),
    ("cross join", JoinKind::Inner),
    ("left join", JoinKind::Left),
    ("left outer join", JoinKind::Left),
    ("left semi join", JoinKind::LeftSemi),
    ("right join", JoinKind::Right),
    ("right outer join", JoinKind::Right),
    ("full join", JoinKind::Full),
    ("full outer join", JoinKind::Full),
];

impl Parser<'_> {
    pub fn source(&mut self) -> Result<Source> {
        self.nested(|parser| {
            let mut left = parser.joined()?;
            loop {
                let at = parser.at();
                let Some((_, kind)) = JOINS.into_iter().find(|(phrase, _)| parser.eat(phrase)) else { return Ok(left) };
                parser.descend()?;
                let right = parser.joined()?;
                let on = parser.after("on", Self::expression)?;
                let using = match on {
                    Some(_) => None,
                    None => parser.after("using", |parser| parser.bracketed_list(Self::name))?,
                };
                left = Source::Join(Box::new(Join { at, kind, left, right, on, using: using.unwrap_or_default() }));
            }
        })
    }

    /// One side of a join.
    fn joined(&mut self) -> Result<Source> {
        let source = if self.is(0, "(") { self.parenthesized_source()? } else { self.named_source()? };
        self.lateral_views(source)
    }

    fn named_source(&mut self) -> Result<Source> {
        let table = self.table()?;
        if self.is(0, "(") {
            return Err(Refusal::unsupported(table.at, format!("{}(...) in FROM", table.name))
                .hint("call a table function in LATERAL VIEW or SELECT"));
        }
        self.refuse(&["tablesample"])?;
        if table.database.is_some() || !self.ctes.contains(&table.name) {
            self.mentions.tables.push(table.clone());
        }
        Ok(Source::Table(table, self.alias()?))
    }

    fn parenthesized_source(&mut self) -> Result<Source> {
        let at = self.at();
        if !self.holds_query() {
            return self.parenthesized(Self::source);
        }
        let query = self.parenthesized(Self::query)?;
        let alias = self.alias()?.ok_or_else(|| {
            Refusal::at(at, "a subquery in FROM needs an alias").hint("add a name after its closing parenthesis")
        })?;
        Ok(Source::Subquery(Box::new(query), alias))
    }

    /// Tells `((SELECT ...) UNION ...)` from `((SELECT ...) a JOIN ...)`: only a join names what it encloses.
    fn holds_query(&self) -> bool {
        let opened = (0..=super::MAX_DEPTH).take_while(|ahead| self.is(*ahead, "(")).count();
        if !self.starts_query(opened) {
            return false;
        }
        let (mut open, mut ahead) = (opened, opened);
        while open > 1 && *self.peek(ahead) != super::lexer::Lexeme::End {
            open = open + usize::from(self.is(ahead, "(")) - usize::from(self.is(ahead, ")"));
            ahead += 1;
        }
        opened == 1 || !(self.is_name(ahead) || self.is(ahead, "as") || self.is(ahead, "on"))
    }

    fn alias(&mut self) -> Result<Option<Name>> {
        if self.eat("as") { self.name().map(Some) } else { self.bare_alias() }
    }

    pub fn lateral_views(&mut self, mut source: Source) -> Result<Source> {
        while self.eat("lateral view") {
            self.descend()?;
            let outer = self.eat("outer");
            let at = self.at();
            let function = self.function()?;
            if self.is(0, "as") {
                return Err(self.expected("a table alias").hint("write LATERAL VIEW explode(x) t AS c"));
            }
            let alias = self.name()?;
            let columns = self.after("as", |parser| parser.list(Self::name))?.unwrap_or_default();
            source = Source::Lateral(Box::new(source), Box::new(LateralView { at, outer, function, alias, columns }));
        }
        Ok(source)
    }
}
