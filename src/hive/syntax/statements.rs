//! Syntax trees of whole statements.

use super::ast::{Cte, Expr, Name, Query, Source, TableRef};
use crate::hive::refusal::Offset;
use crate::warehouse::ColumnType;

pub type Properties = Vec<(String, String)>;

#[derive(Debug)]
pub enum Statement {
    Query(Query),
    Insert(Insert),
    Load(Load),
    CreateDatabase(CreateDatabase),
    DropDatabase {
        name: Name,
        if_exists: bool,
        cascade: bool,
    },
    Use(Name),
    CreateTable(Box<CreateTable>),
    CreateView(CreateView),
    Drop {
        table: TableRef,
        view: bool,
        if_exists: bool,
    },
    Truncate {
        table: TableRef,
        partition: PartitionSpec,
    },
    Alter {
        table: TableRef,
        change: Alter,
    },
    Repair {
        table: TableRef,
        add: bool,
        drop: bool,
    },
    /// Statistics are always current, so this only looks the table up.
    Analyze(TableRef),
    Show(Show),
    Explain(Box<Statement>),
}

#[derive(Debug)]
pub struct Insert {
    pub with: Vec<Cte>,
    /// The leading FROM of a multi-insert.
    pub shared: Option<Source>,
    pub branches: Vec<Branch>,
}

#[derive(Debug)]
pub struct Branch {
    pub table: TableRef,
    pub overwrite: bool,
    pub partition: PartitionSpec,
    pub if_not_exists: bool,
    pub columns: Vec<Name>,
    pub rows: Rows,
}

#[derive(Debug)]
pub enum Rows {
    Query(Box<Query>),
    Values(Vec<Vec<Expr>>),
}

pub type PartitionSpec = Vec<PartitionTerm>;

#[derive(Debug, Clone)]
pub struct PartitionTerm {
    pub column: Name,
    /// `=`, except in DROP PARTITION.
    pub comparison: &'static str,
    /// Missing for a dynamic partition.
    pub value: Option<String>,
}

#[derive(Debug)]
pub struct Load {
    pub local: bool,
    pub path: Name,
    pub overwrite: bool,
    pub table: TableRef,
    pub partition: PartitionSpec,
}

#[derive(Debug)]
pub struct CreateDatabase {
    pub name: Name,
    pub if_not_exists: bool,
    pub comment: Option<String>,
    pub location: Option<Name>,
}

#[derive(Debug)]
pub struct ColumnDefinition {
    pub name: Name,
    pub column_type: ColumnType,
    pub comment: Option<String>,
}

#[derive(Debug)]
pub struct CreateTable {
    pub table: TableRef,
    pub temporary: bool,
    pub external: bool,
    pub if_not_exists: bool,
    pub like: Option<TableRef>,
    pub columns: Vec<ColumnDefinition>,
    pub comment: Option<String>,
    pub partitioned_by: Vec<ColumnDefinition>,
    pub storage: Storage,
    pub location: Option<Name>,
    pub properties: Properties,
    pub query: Option<Query>,
}

/// ROW FORMAT and STORED AS, as typed.
#[derive(Debug, Default)]
pub struct Storage {
    pub at: Offset,
    pub serde: Option<Name>,
    /// Delimiters are here too, under the names that Hive gives them.
    pub serde_properties: Properties,
    /// A format's keyword, or the class of its INPUTFORMAT.
    pub stored_as: Option<Name>,
}

#[derive(Debug)]
pub struct CreateView {
    pub view: TableRef,
    pub replace: bool,
    pub if_not_exists: bool,
    pub columns: Vec<(Name, Option<String>)>,
    pub comment: Option<String>,
    pub properties: Properties,
    pub query: Query,
    pub text: String,
}

#[derive(Debug)]
pub enum Alter {
    Rename(TableRef),
    AddColumns(Vec<ColumnDefinition>),
    AddPartitions { if_not_exists: bool, partitions: Vec<(PartitionSpec, Option<Name>)> },
    DropPartitions { partitions: Vec<PartitionSpec> },
    SetProperties(Properties),
    UnsetProperties(Vec<String>),
}

#[derive(Debug)]
pub enum Show {
    Databases { pattern: Option<String> },
    Tables { database: Option<Name>, pattern: Option<String>, only_views: bool },
    Partitions { table: TableRef, partition: PartitionSpec },
    Columns(TableRef),
    CreateTable(TableRef),
    Properties { table: TableRef, key: Option<String> },
    Functions { pattern: Option<String> },
    Describe { table: TableRef, detailed: bool, column: Option<Name> },
    DescribeDatabase(Name),
}
