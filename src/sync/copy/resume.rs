//! An initial load that goes on from its finished chunks after a crash.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::extract::Loaded;
use super::{Chunk, Copier, Extracted, Fetch};
use crate::error::Result;
use crate::sync::plan::{Changes, Selection, Window};
use crate::warehouse::{Definition, Pieces, Stage, Transaction};

#[derive(Deserialize, Serialize)]
enum Checkpoint {
    Plan(Box<Plan>),
    /// `first` marks chunks that were read from the snapshot that the plan was made in.
    Chunk {
        number: usize,
        first: bool,
        loaded: Loaded,
    },
}

#[derive(Clone, Deserialize, Serialize)]
struct Plan {
    premise: Premise,
    window: Window,
    chunks: Vec<Chunk>,
}

/// Everything that must be as it was for finished chunks to be of use.
#[derive(Clone, Deserialize, PartialEq, Serialize)]
struct Premise {
    version: u64,
    definition: Definition,
    selection: Selection,
    /// Each shard's session zone and SELECT list.
    reads: Vec<(String, Vec<String>)>,
}

pub struct Resumed {
    pub extracted: Extracted,
    /// The window that the load began with, which may be an earlier night's.
    pub window: Window,
    pub reused_chunks: usize,
}

impl Copier<'_> {
    /// Reads all history through the window's horizon.
    pub fn load(&self, transaction: &Transaction, stage: &Arc<Stage>, window: &Window) -> Result<Resumed> {
        let premise = self.premise(transaction);
        let (plan, mut reused) = match saved(transaction, stage, &premise, window) {
            Some(saved) => saved,
            None => {
                transaction.discard_checkpoints()?;
                (
                    Plan { premise, window: *window, chunks: self.split(&Fetch::Through(window.horizon))? },
                    BTreeMap::new(),
                )
            }
        };
        let resumable = plan.chunks.len() > 1 && plan.chunks.iter().all(|chunk| chunk.stable);
        let first = reused.is_empty();
        if resumable && first {
            stage.checkpoint("plan", &Pieces::default(), &Checkpoint::Plan(Box::new(plan.clone())))?;
        }
        let left = plan.chunks.iter().enumerate().filter(|(number, _)| !reused.contains_key(number));
        let mut loaded = self.read(stage, left, |number, loaded| {
            let checkpoint = || Checkpoint::Chunk { number, first, loaded: loaded.clone() };
            if resumable { stage.checkpoint(&format!("chunk-{number}"), &loaded.pieces, &checkpoint()) } else { Ok(()) }
        })?;
        // Only the first snapshot's updates are known to be in every chunk.
        let later = reused.values_mut().filter(|(first, _)| !first).map(|(_, loaded)| loaded);
        later.chain(loaded.iter_mut().filter(|_| !first)).for_each(|loaded| loaded.tally.last_change = Changes::new());
        let reused_chunks = reused.len();
        loaded.extend(reused.into_values().map(|(_, loaded)| loaded));
        Ok(Resumed { extracted: self.finish(stage, loaded)?, window: plan.window, reused_chunks })
    }

    fn premise(&self, transaction: &Transaction) -> Premise {
        let reads = self.readers.iter().map(|reader| {
            (reader.shard.clock.session_zone(), reader.projections.iter().map(|column| column.sql.clone()).collect())
        });
        Premise {
            version: transaction.version(),
            definition: transaction.definition.clone(),
            selection: self.task.selection(),
            reads: reads.collect(),
        }
    }
}

type Reused = BTreeMap<usize, (bool, Loaded)>;

fn saved(transaction: &Transaction, stage: &Stage, premise: &Premise, window: &Window) -> Option<(Plan, Reused)> {
    let (mut plan, mut reused) = (None, Reused::new());
    for checkpoint in transaction.checkpoints().ok()? {
        match checkpoint {
            Checkpoint::Plan(saved) => plan = Some(*saved),
            Checkpoint::Chunk { number, first, loaded } if stage.holds(&loaded.pieces) => {
                drop(reused.insert(number, (first, loaded)))
            }
            Checkpoint::Chunk { .. } => {}
        }
    }
    let plan = plan.filter(|plan| plan.premise == *premise && plan.window.horizon <= window.horizon)?;
    (!reused.is_empty()).then_some((plan, reused))
}
