//! An insert that keeps every row of one table need not decode and encode the columns that it only passes on.

use std::sync::Arc;

use arrow::array::RecordBatch;
use datafusion::logical_expr::{LogicalPlan, LogicalPlanBuilder};
use datafusion::physical_expr::expressions::Column;
use datafusion::physical_plan::ExecutionPlan;
use datafusion::physical_plan::coop::CooperativeExec;
use datafusion::physical_plan::projection::ProjectionExec;

use crate::error;
use crate::hive::engine::{Engine, Sink, Work};
use crate::hive::refusal::Result;
use crate::hive::scan::{Stored, stored};
use crate::parallel;
use crate::warehouse::{DataFile, Splicer, Stage};

impl Sink for Splicer {
    type Output = Vec<DataFile>;

    fn write(&mut self, batch: RecordBatch) -> error::Result<()> {
        Splicer::write(self, &batch)
    }

    fn finish(self) -> error::Result<Self::Output> {
        Splicer::finish(self)
    }
}

/// Spares other inserts from being planned twice. A filter may yet turn out to choose whole partitions.
fn only_projects(plan: &LogicalPlan) -> bool {
    match plan {
        LogicalPlan::Projection(step) => only_projects(&step.input),
        LogicalPlan::Filter(step) => only_projects(&step.input),
        other => matches!(other, LogicalPlan::TableScan(_)),
    }
}

/// If the plan's rows are one scan's, in order: that scan, and for each column the stored one that it is.
fn trace(plan: &Arc<dyn ExecutionPlan>) -> Option<(&Stored, Vec<Option<&str>>)> {
    if let Some(projection) = plan.downcast_ref::<ProjectionExec>() {
        let (scan, below) = trace(projection.input())?;
        let names = projection.expr().iter().map(|output| *below.get(output.expr.downcast_ref::<Column>()?.index())?);
        return Some((scan, names.collect()));
    }
    match plan.downcast_ref::<CooperativeExec>() {
        Some(wrapper) => trace(wrapper.input()),
        None => stored(plan).map(|scan| (scan, scan.columns.iter().map(Option::as_deref).collect())),
    }
}

/// Stages the plan's rows in one partition, or returns `None` if they have to be written the usual way.
pub fn pass_on(engine: &Engine, work: &Work, stage: &Arc<Stage>, partition: &str) -> Result<Option<Vec<DataFile>>> {
    if !only_projects(&work.plan) {
        return Ok(None);
    }
    let whole = engine.prepare(work, true)?;
    let Some((_, copied)) = trace(&whole.plan).filter(|(_, copied)| copied.iter().any(Option::is_some)) else {
        return Ok(None);
    };
    let computed = copied.iter().enumerate().filter(|(_, name)| name.is_none()).map(|(position, _)| position);
    let rest = Work { plan: LogicalPlanBuilder::new(work.plan.clone()).select(computed)?.build()?, ..*work };
    let rest = engine.prepare(&rest, true)?;
    let Some((scan, _)) = trace(&rest.plan) else { return Ok(None) };
    let splicers =
        parallel::map(&scan.parts, engine.threads, |files| stage.splicer(partition, &scan.table, files, &copied))?;
    let Some(splicers) = splicers.into_iter().collect::<Option<Vec<_>>>() else { return Ok(None) };
    let files = engine.execute(&rest, splicers)?.concat();
    Ok(Some(stage.compact(partition, files, engine.writer_memory())?))
}
