//! Runs plans on DataFusion, on every core and within the memory limit.

use std::sync::Arc;

use arrow::array::RecordBatch;
use datafusion::execution::memory_pool::FairSpillPool;
use datafusion::execution::runtime_env::RuntimeEnvBuilder;
use datafusion::execution::{SessionState, SessionStateBuilder};
use datafusion::logical_expr::LogicalPlan;
use datafusion::physical_plan::{ExecutionPlan, ExecutionPlanProperties, displayable};
use datafusion::prelude::SessionConfig;
use futures::StreamExt;
use tokio::runtime::Runtime;
use tokio::task::JoinSet;

use super::refusal::{Refusal, Result};
use super::scan;
use crate::error::{self, Error};
use crate::parallel;

/// Planning and evaluation recurse once per level of nesting. A stack costs only the pages that it touches.
pub const STACK_BYTES: usize = 256 << 20;
/// Less input than this is not worth a second thread, and one thread keeps rows in file order.
const SERIAL_BYTES: u64 = 1 << 20;
/// What one thread needs to sort and spill.
const THREAD_BYTES: usize = 16 << 20;

/// Takes one thread's share of a plan's rows.
pub trait Sink: Send + 'static {
    type Output: Send + 'static;

    fn write(&mut self, batch: RecordBatch) -> error::Result<()>;
    fn finish(self) -> error::Result<Self::Output>;
}

pub struct Work {
    pub plan: LogicalPlan,
    /// Whether rows must flow in order from a sorted subquery.
    pub keeps_order: bool,
}

pub struct Engine {
    runtime: Runtime,
    memory: usize,
    pub threads: usize,
}

/// Half of what the machine, or the container, has.
pub fn default_memory() -> u64 {
    let number =
        |path| std::fs::read_to_string(path).ok()?.split_whitespace().find_map(|word| word.parse::<u64>().ok());
    let machine = number("/proc/meminfo").map_or(4 << 30, |kilobytes| kilobytes << 10);
    number("/sys/fs/cgroup/memory.max").map_or(machine, |container| container.min(machine)) / 2
}

impl Engine {
    pub fn new(memory: Option<u64>) -> error::Result<Self> {
        let memory = usize::try_from(memory.unwrap_or_else(default_memory)).unwrap_or(usize::MAX);
        let threads = parallel::cores().min(memory / THREAD_BYTES).max(1);
        let mut runtime = tokio::runtime::Builder::new_multi_thread();
        let runtime = runtime.worker_threads(threads).thread_stack_size(STACK_BYTES).build().map_err(Error::failed)?;
        Ok(Self { runtime, memory, threads })
    }

    /// What each thread's file writer may hold. The writers have a quarter, and the operators the rest.
    pub fn writer_memory(&self) -> usize {
        self.memory / 4 / self.threads
    }

    fn state(&self, threads: usize, hash_joins: bool) -> Result<SessionState> {
        let pool = self.memory / 4 * 3;
        let mut config = SessionConfig::new()
            .with_target_partitions(threads)
            .with_batch_size((pool / threads / (16 << 10)).clamp(256, 8192))
            .with_sort_spill_reservation_bytes((pool / threads / 32).min(10 << 20))
            // Scans are split evenly, so dealing their batches out again would only copy them.
            .with_round_robin_repartition(false)
            .with_create_default_catalog_and_schema(false);
        let options = config.options_mut();
        options.execution.skip_physical_aggregate_schema_check = true;
        options.optimizer.prefer_hash_join = hash_joins;
        // One hash table that all threads probe spares the larger side a shuffle.
        options.optimizer.hash_join_single_partition_threshold = (pool / 8).min(256 << 20);
        options.optimizer.hash_join_single_partition_threshold_rows = 4 << 20;
        // These hand work to scans that can take it, which ours cannot.
        options.optimizer.enable_dynamic_filter_pushdown = false;
        options.optimizer.enable_join_dynamic_filter_pushdown = false;
        options.optimizer.enable_aggregate_dynamic_filter_pushdown = false;
        options.optimizer.enable_leaf_expression_pushdown = false;
        let environment = RuntimeEnvBuilder::new()
            .with_memory_pool(Arc::new(FairSpillPool::new(pool)))
            .with_max_temp_directory_size(u64::MAX)
            .build_arc()?;
        Ok(SessionStateBuilder::new()
            .with_config(config)
            .with_runtime_env(environment)
            .with_physical_optimizer_rules(super::expr::physical_rules())
            .build())
    }

    fn prepare(&self, work: &Work, hash_joins: bool) -> Result<(SessionState, Arc<dyn ExecutionPlan>)> {
        let serial = self.state(1, hash_joins)?;
        let optimized = serial.optimize(&work.plan)?;
        let plan_with = |state: SessionState| -> Result<_> {
            let plan = self.runtime.block_on(state.query_planner().create_physical_plan(&optimized, &state))?;
            Ok((state, plan))
        };
        let (state, plan) = plan_with(serial)?;
        if work.keeps_order || self.threads == 1 || scan::input_bytes(&plan) < SERIAL_BYTES {
            return Ok((state, plan));
        }
        plan_with(self.state(self.threads, hash_joins)?)
    }

    /// Plans all the way down and reads no row.
    pub fn explain(&self, work: &Work) -> Result<String> {
        Ok(displayable(self.prepare(work, true)?.1.as_ref()).indent(false).to_string())
    }

    /// Gives each thread's rows to a sink of its own, and returns the sinks' outputs in row order.
    pub fn run<S: Sink>(&self, work: &Work, sink: impl Fn() -> S) -> Result<Vec<S::Output>> {
        match self.attempt(work, true, &sink) {
            // A hash join cannot spill, and no estimate tells for sure that one will fit.
            Err(refusal) if refusal.out_of_memory => {
                log::info!("out of memory; starting again with joins that spill to disk");
                self.attempt(work, false, &sink)
            }
            result => result,
        }
    }

    fn attempt<S: Sink>(&self, work: &Work, hash_joins: bool, sink: &impl Fn() -> S) -> Result<Vec<S::Output>> {
        let (state, plan) = self.prepare(work, hash_joins)?;
        self.runtime.block_on(async {
            let mut tasks = JoinSet::new();
            for partition in 0..plan.output_partitioning().partition_count() {
                let (mut batches, mut sink) = (plan.execute(partition, state.task_ctx())?, sink());
                tasks.spawn(async move {
                    while let Some(batch) = batches.next().await {
                        sink.write(batch?)?;
                    }
                    Ok::<_, Refusal>((partition, sink.finish()?))
                });
            }
            let mut outputs = Vec::new();
            while let Some(finished) = tasks.join_next().await {
                match finished.unwrap_or_else(|panic| Err(Refusal::new(panic.to_string()))) {
                    Ok(output) => outputs.push(output),
                    Err(refusal) => {
                        // No task may still be writing when the caller removes the files.
                        tasks.shutdown().await;
                        return Err(refusal);
                    }
                }
            }
            outputs.sort_by_key(|(partition, _)| *partition);
            Ok(outputs.into_iter().map(|(_, output)| output).collect())
        })
    }
}
