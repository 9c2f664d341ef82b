use clap::Args;

use super::selection::Selection;
use super::{Context, progress, summary};
use crate::error::{Error, Result};
use crate::sync::{self, Action, Request, Summary};

#[derive(Args)]
pub struct Arguments {
    /// Load all history again. Rows that the source has purged stay
    #[arg(long)]
    initial: bool,
    #[command(flatten)]
    selection: Selection,
}

pub fn run(context: &Context, arguments: Arguments) -> Result<()> {
    let request = arguments.selection.request(context, Action::Sync { initial: arguments.initial })?;
    carry_out(context, &request)
}

/// Runs a sync or a verify, and prints its summary.
pub fn carry_out(context: &Context, request: &Request) -> Result<()> {
    let summary = watch(context, request)?;
    if summary.tables.is_empty() {
        return Err(Error::usage("no table is selected")
            .hint("check the names, and the project's [tables] and [logs] sections"));
    }
    summary::print(&summary, context);
    summary::verdict(&summary)
}

pub fn watch(context: &Context, request: &Request) -> Result<Summary> {
    let warehouse = context.warehouse()?;
    progress::showing(|meters| sync::run(&warehouse, request, meters))
}
