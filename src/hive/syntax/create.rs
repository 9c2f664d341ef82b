//! CREATE DATABASE, TABLE and VIEW.

use super::ast::Name;
use super::cursor::Parser;
use super::statements::{ColumnDefinition, CreateDatabase, CreateTable, CreateView, Properties, Statement, Storage};
use crate::hive::refusal::{Refusal, Result};

/// The clauses of ROW FORMAT DELIMITED, and the SerDe property that each one sets.
const DELIMITERS: [(&str, &str); 7] = [
    ("fields terminated by", "field.delim"),
    ("columns terminated by", "field.delim"),
    ("escaped by", "escape.delim"),
    ("collection items terminated by", "collection.delim"),
    ("map keys terminated by", "mapkey.delim"),
    ("lines terminated by", "line.delim"),
    ("null defined as", "serialization.null.format"),
];

impl Parser<'_> {
    pub fn create(&mut self) -> Result<Statement> {
        self.refuse(&["materialized view", "index", "role", "temporary macro", "transactional"])?;
        if self.eat_any(&["function", "temporary function"]).is_some() {
            let function = self.table()?;
            self.expect("as")?;
            let what = format!("the Java UDF {} ({})", function.name, self.string()?);
            return Err(Refusal::unsupported(function.at, what).hint("SHOW FUNCTIONS lists the built-in functions"));
        }
        if self.eat_any(&["database", "schema"]).is_some() {
            return self.create_database();
        }
        match self.eat_any(&["view", "or replace view"]) {
            Some(phrase) => self.create_view(phrase != "view"),
            None => self.create_table(),
        }
    }

    fn create_database(&mut self) -> Result<Statement> {
        let if_not_exists = self.eat("if not exists");
        let name = self.name()?;
        let comment = self.after("comment", Self::string)?;
        let location = self.after("location", Self::placed_string)?;
        self.after("with dbproperties", Self::properties)?;
        Ok(Statement::CreateDatabase(CreateDatabase { name, if_not_exists, comment, location }))
    }

    fn create_view(&mut self, replace: bool) -> Result<Statement> {
        let if_not_exists = self.eat("if not exists");
        let view = self.table()?;
        let column = |parser: &mut Self| Ok((parser.name()?, parser.after("comment", Self::string)?));
        let columns = if self.is(0, "(") { self.bracketed_list(column)? } else { Vec::new() };
        let comment = self.after("comment", Self::string)?;
        self.refuse(&["partitioned on"])?;
        let properties = self.after("tblproperties", Self::properties)?.unwrap_or_default();
        self.expect("as")?;
        let start = self.at();
        let query = self.query()?;
        let text = self.text[start..self.consumed()].to_owned();
        Ok(Statement::CreateView(CreateView {
            view,
            replace,
            if_not_exists,
            columns,
            comment,
            properties,
            query,
            text,
        }))
    }

    fn create_table(&mut self) -> Result<Statement> {
        let temporary = self.eat("temporary");
        let external = self.eat("external");
        self.expect("table")?;
        let if_not_exists = self.eat("if not exists");
        let table = self.table()?;
        let like = self.after("like", Self::table)?;
        let columns = if like.is_none() && self.is(0, "(") { self.column_definitions()? } else { Vec::new() };
        let comment = self.after("comment", Self::string)?;
        let partitioned_by = self.after("partitioned by", Self::column_definitions)?.unwrap_or_default();
        self.after("clustered by", Self::buckets)?;
        self.refuse(&["skewed by"])?;
        let storage = self.storage()?;
        let location = self.after("location", Self::placed_string)?;
        let properties = self.after("tblproperties", Self::properties)?.unwrap_or_default();
        let query = self.after("as", Self::query)?;
        Ok(Statement::CreateTable(Box::new(CreateTable {
            table,
            temporary,
            external,
            if_not_exists,
            like,
            columns,
            comment,
            partitioned_by,
            storage,
            location,
            properties,
            query,
        })))
    }

    pub fn column_definitions(&mut self) -> Result<Vec<ColumnDefinition>> {
        self.bracketed_list(|parser| {
            let constraints = ["primary key", "foreign key", "constraint"];
            parser.refuse(&constraints)?;
            let (name, column_type) = (parser.name()?, parser.column_type()?);
            parser.refuse(&constraints)?;
            parser.refuse(&["not null", "default", "unique", "check"])?;
            Ok(ColumnDefinition { name, column_type, comment: parser.after("comment", Self::string)? })
        })
    }

    /// Buckets only arrange rows in files. No answer depends on them while TABLESAMPLE is refused.
    fn buckets(&mut self) -> Result<()> {
        self.bracketed_list(Self::name)?;
        self.after("sorted by", |parser| parser.bracketed_list(Self::sort_key))?;
        self.expect("into")?;
        self.count::<u32>()?;
        self.expect("buckets")
    }

    fn storage(&mut self) -> Result<Storage> {
        let mut storage = Storage { at: self.at(), ..Storage::default() };
        if self.eat("row format serde") {
            storage.serde = Some(self.placed_string()?);
            storage.serde_properties = self.after("with serdeproperties", Self::properties)?.unwrap_or_default();
        } else if self.eat("row format delimited") {
            while let Some((_, property)) = DELIMITERS.into_iter().find(|(phrase, _)| self.eat(phrase)) {
                storage.serde_properties.push((property.to_owned(), self.string()?));
            }
        }
        if self.eat("stored by") {
            let Name { at, text } = self.placed_string()?;
            return Err(Refusal::unsupported(at, format!("the storage handler {text}")));
        }
        if self.eat("stored as inputformat") {
            storage.stored_as = Some(self.placed_string()?);
            self.expect("outputformat")?;
            self.string()?;
        } else {
            storage.stored_as = self.after("stored as", Self::name)?;
        }
        Ok(storage)
    }

    pub fn properties(&mut self) -> Result<Properties> {
        self.bracketed_list(|parser| {
            let key = parser.string()?;
            parser.expect("=")?;
            Ok((key, parser.string()?))
        })
    }
}
