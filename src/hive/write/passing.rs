//! An insert that keeps every row of one table need not decode and encode the columns that it only passes on.

use std::sync::Arc;

use arrow::array::RecordBatch;
use arrow::datatypes::DataType;
use datafusion::logical_expr::{LogicalPlan, LogicalPlanBuilder};
use datafusion::physical_expr::expressions::Column;
use datafusion::physical_plan::ExecutionPlan;
use datafusion::physical_plan::coop::CooperativeExec;
use datafusion::physical_plan::projection::ProjectionExec;

use super::text;
use crate::error;
use crate::hive::engine::{Engine, Sink, Work};
use crate::hive::refusal::Result;
use crate::hive::scan::{Stored, stored};
use crate::parallel;
use crate::warehouse::{DataFile, Definition, Format, Splicer, Stage, TextFormat};

struct SpliceSink {
    splicer: Splicer,
    /// The text that Hive would store the table as.
    text: Option<TextFormat>,
}

impl Sink for SpliceSink {
    type Output = Vec<DataFile>;

    fn write(&mut self, batch: RecordBatch) -> error::Result<()> {
        let Some(format) = self.text.as_ref().filter(|_| batch.num_columns() > 0) else {
            return self.splicer.write(&batch);
        };
        let mut columns = Vec::new();
        for (field, values) in batch.schema_ref().fields().iter().zip(batch.columns()) {
            columns.push((field.name().clone(), text::without_null_marker(values, format)?, true));
        }
        self.splicer.write(&RecordBatch::try_from_iter_with_nullable(columns)?)
    }

    fn finish(self) -> error::Result<Self::Output> {
        self.splicer.finish()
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
pub fn pass_on(
    engine: &Engine,
    work: &Work,
    stage: &Arc<Stage>,
    target: &Definition,
    partition: &str,
) -> Result<Option<Vec<DataFile>>> {
    if !only_projects(&work.plan) {
        return Ok(None);
    }
    let whole = engine.prepare(work, true)?;
    let Some((source, mut copied)) = trace(&whole.plan) else { return Ok(None) };
    let text = if let Some(Format::Text(format)) = &target.loads { Some(format) } else { None };
    if text.is_some() && source.table.definition().loads != target.loads {
        // These strings have not been searched for the NULL marker yet.
        for (name, column) in copied.iter_mut().zip(&target.columns) {
            *name = name.filter(|_| column.kind.to_arrow() != DataType::Utf8);
        }
    }
    if copied.iter().all(Option::is_none) {
        return Ok(None);
    }
    let computed = copied.iter().enumerate().filter(|(_, name)| name.is_none()).map(|(position, _)| position);
    let rest = Work { plan: LogicalPlanBuilder::new(work.plan.clone()).select(computed)?.build()?, ..*work };
    let rest = engine.prepare(&rest, true)?;
    let Some((scan, _)) = trace(&rest.plan) else { return Ok(None) };
    let splicers =
        parallel::map(&scan.parts, engine.threads, |files| stage.splicer(partition, &scan.table, files, &copied))?;
    let Some(splicers) = splicers.into_iter().collect::<Option<Vec<_>>>() else { return Ok(None) };
    let sinks = splicers.into_iter().map(|splicer| SpliceSink { splicer, text: text.cloned() });
    let files = engine.execute(&rest, sinks)?.concat();
    Ok(Some(stage.compact(partition, files, engine.writer_memory())?))
}
