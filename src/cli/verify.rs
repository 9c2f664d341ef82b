use clap::Args;

use super::selection::Selection;
use super::{Context, sync};
use crate::error::Result;
use crate::sync::Action;

#[derive(Args)]
pub struct Arguments {
    /// Fetch the partitions that differ
    #[arg(long)]
    repair: bool,
    #[command(flatten)]
    selection: Selection,
}

pub fn run(context: &Context, arguments: Arguments) -> Result<()> {
    sync::carry_out(context, &arguments.selection.request(context, Action::Verify { repair: arguments.repair })?)
}
