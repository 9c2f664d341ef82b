use clap::Args;

use super::{Context, summary, terminal};
use crate::error::{Error, Result};
use crate::warehouse::{Origin, Partitions, TableName};

#[derive(Args)]
pub struct Arguments {
    /// The warehouse table, such as ods.orders
    table: String,
}

pub fn run(context: &Context, arguments: &Arguments) -> Result<()> {
    let (warehouse, name) = (context.warehouse()?, TableName::parse(&arguments.table)?);
    if warehouse.version(&name)?.is_none() {
        let known: Vec<String> = warehouse.tables()?.iter().map(TableName::to_string).collect();
        return Err(Error::usage(format!("the warehouse has no table {name}"))
            .hint("check --warehouse")
            .suggest(&arguments.table, known.iter().map(String::as_str)));
    }
    let mut transaction = warehouse.begin(&name)?;
    let restored = transaction.restore_previous()?;
    let rows: u64 = transaction.partitions.values().map(|partition| partition.rows()).sum();
    let files =
        |partitions: &Partitions| partitions.values().map(|partition| partition.files.clone()).collect::<Vec<_>>();
    let same_rows =
        transaction.base().is_some_and(|base| files(&base.commit.partitions) == files(&transaction.partitions));
    if !context.dry_run {
        let _ = transaction.commit(Origin { job: "rollback".to_owned(), ..Origin::default() })?;
    }
    terminal::print(&if context.json {
        serde_json::json!({ "table": name.to_string(), "restored": restored, "rows": rows, "dry_run": context.dry_run })
            .to_string()
    } else {
        let verb = if context.dry_run { "would restore" } else { "restored" };
        let note = if same_rows { "; the last commit changed no rows" } else { "" };
        format!("{name}: {verb} commit {restored}, with {}{note}", summary::count(rows, "row"))
    });
    Ok(())
}
