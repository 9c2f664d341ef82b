//! Tells statements apart, and parses those that write rows or show things.

use super::ast::{Query, Source};
use super::cursor::{Mentions, Parser};
use super::lexer::Lexeme;
use super::statements::{Branch, Insert, Load, Rows, Show, Statement};
use crate::hive::refusal::{Refusal, Result};

const UNSUPPORTED: [&str; 15] = [
    "update",
    "delete",
    "merge",
    "grant",
    "revoke",
    "export",
    "import",
    "lock",
    "unlock",
    "start transaction",
    "commit",
    "rollback",
    "reload",
    "abort",
    "kill",
];

pub fn parse(text: &str) -> Result<(Statement, Mentions)> {
    whole(text, Parser::statement)
}

pub fn parse_query(text: &str) -> Result<(Query, Mentions)> {
    whole(text, Parser::query)
}

fn whole<'a, T>(text: &'a str, rule: fn(&mut Parser<'a>) -> Result<T>) -> Result<(T, Mentions)> {
    let mut parser = Parser::new(text)?;
    let parsed = rule(&mut parser)?;
    if *parser.peek(0) != Lexeme::End {
        return Err(parser.expected("the end of the statement"));
    }
    Ok((parsed, parser.mentions))
}

impl Parser<'_> {
    fn statement(&mut self) -> Result<Statement> {
        self.refuse(&UNSUPPORTED)?;
        let starts = [
            "create", "drop", "alter", "truncate", "msck", "analyze", "load", "use", "show", "describe", "desc",
            "explain",
        ];
        match self.eat_any(&starts) {
            Some("create") => self.create(),
            Some("drop") => self.drop(),
            Some("alter") => self.alter(),
            Some("truncate") => self.truncate(),
            Some("msck") => self.repair(),
            Some("analyze") => self.analyze(),
            Some("load") => self.load(),
            Some("use") => Ok(Statement::Use(self.name()?)),
            Some("show") => self.show().map(Statement::Show),
            Some("describe" | "desc") => self.describe().map(Statement::Show),
            Some(_) => {
                self.refuse(&["analyze", "dependency", "authorization", "formatted", "locks", "vectorization"])?;
                self.eat("extended");
                Ok(Statement::Explain(Box::new(self.nested(Self::statement)?)))
            }
            None => self.query_or_insert(),
        }
    }

    fn query_or_insert(&mut self) -> Result<Statement> {
        let with = self.with()?;
        let shared = self.after("from", Self::source)?;
        let mut branches = Vec::new();
        while (branches.is_empty() || shared.is_some()) && self.eat("insert") {
            branches.push(self.branch(shared.is_some())?);
        }
        if branches.is_empty() {
            return Ok(Statement::Query(Query { with, ..self.query_from(shared)? }));
        }
        Ok(Statement::Insert(Insert { with, shared, branches }))
    }

    fn branch(&mut self, shared: bool) -> Result<Branch> {
        self.refuse(&["overwrite directory", "overwrite local directory"])?;
        let overwrite = self.eat("overwrite");
        if overwrite {
            self.expect("table")?;
        } else {
            self.expect("into")?;
            self.eat("table");
        }
        let table = self.table()?;
        let partition = self.partition_clause()?;
        let if_not_exists = overwrite && self.eat("if not exists");
        let has_columns = self.is(0, "(") && self.is_name(1) && !self.starts_query(1);
        let columns = if has_columns { self.bracketed_list(Self::name)? } else { Vec::new() };
        let rows = if shared {
            Rows::Query(Box::new(self.query_from(Some(Source::Shared))?))
        } else if self.eat("values") {
            Rows::Values(self.list(|parser| parser.parenthesized(Self::expressions))?)
        } else {
            Rows::Query(Box::new(self.query()?))
        };
        Ok(Branch { table, overwrite, partition, if_not_exists, columns, rows })
    }

    fn load(&mut self) -> Result<Statement> {
        self.expect("data")?;
        let local = self.eat("local");
        self.expect("inpath")?;
        let path = self.placed_string()?;
        let overwrite = self.eat("overwrite");
        self.expect("into table")?;
        Ok(Statement::Load(Load { local, path, overwrite, table: self.table()?, partition: self.partition_clause()? }))
    }

    fn show(&mut self) -> Result<Show> {
        let subjects = [
            "databases",
            "schemas",
            "tables",
            "views",
            "partitions",
            "columns",
            "create table",
            "tblproperties",
            "functions",
        ];
        Ok(match self.eat_any(&subjects) {
            Some("databases" | "schemas") => Show::Databases { pattern: self.pattern()? },
            Some("functions") => Show::Functions { pattern: self.pattern()? },
            Some(kind @ ("tables" | "views")) => {
                let database = self.eat_any(&["in", "from"]).map(|_| self.name()).transpose()?;
                Show::Tables { database, pattern: self.pattern()?, only_views: kind == "views" }
            }
            Some("partitions") => Show::Partitions { table: self.table()?, partition: self.partition_clause()? },
            Some("columns") => {
                self.eat_any(&["in", "from"]).ok_or_else(|| self.expected("IN"))?;
                let mut table = self.table()?;
                if self.eat_any(&["in", "from"]).is_some() {
                    table.database = Some(self.name()?.text);
                }
                Show::Columns(table)
            }
            Some("create table") => Show::CreateTable(self.table()?),
            Some(_) => {
                let table = self.table()?;
                let key = self.is(0, "(").then(|| self.parenthesized(Self::string)).transpose()?;
                Show::Properties { table, key }
            }
            None => return Err(self.expected(&format!("one of {}", subjects.join(", ").to_uppercase()))),
        })
    }

    fn pattern(&mut self) -> Result<Option<String>> {
        (self.eat("like") || self.is_string(0)).then(|| self.string()).transpose()
    }

    fn describe(&mut self) -> Result<Show> {
        if self.is(0, "function") && *self.peek(1) != Lexeme::End {
            return Err(Refusal::unsupported(self.at(), "DESCRIBE FUNCTION").hint("SHOW FUNCTIONS lists them"));
        }
        if self.eat_any(&["database", "schema"]).is_some() {
            self.eat("extended");
            return Ok(Show::DescribeDatabase(self.name()?));
        }
        let detailed = self.eat_any(&["formatted", "extended"]).is_some();
        let table = self.table()?;
        self.refuse(&["partition"])?;
        let column = self.is_name(0).then(|| self.name()).transpose()?;
        Ok(Show::Describe { table, detailed, column })
    }
}
