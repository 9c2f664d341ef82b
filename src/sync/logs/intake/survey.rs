//! Reads a file without parsing it, to compare it with known logs.

use std::collections::{BTreeMap, BTreeSet};

use crate::error::Result;
use crate::source::files::{Content, Layout, Lines, LogFile};
use crate::sync::logs::ledger::{Log, LogId};

#[derive(Default)]
pub struct Survey {
    pub content: Content,
    /// The logs that the file starts with, each with whether its last line has grown since.
    pub starts_with: BTreeMap<LogId, bool>,
    /// The sampled lines of any of the logs that are somewhere in the file.
    found: BTreeSet<u64>,
}

impl Survey {
    pub fn take(file: &LogFile, layout: &Layout, logs: &[(LogId, &Log)]) -> Result<Self> {
        let mut by_length = logs.to_vec();
        by_length.sort_by_key(|(_, log)| std::cmp::Reverse(log.content.lines));
        let sampled: BTreeSet<u64> = logs.iter().flat_map(|(_, log)| &log.content.sample).copied().collect();
        let (mut survey, mut lines) = (Self::default(), Lines::open(file, layout)?);
        while let Some(block) = lines.next_block()? {
            for line in &block.lines {
                while let Some((id, log)) = by_length.pop_if(|(_, log)| log.content.lines <= survey.content.lines + 1) {
                    let ends_it = |hash| survey.content.chain_with(hash) == log.content.chain;
                    if ends_it(line.hash) {
                        survey.starts_with.insert(id, false);
                    } else if log
                        .content
                        .unfinished
                        .and_then(|length| block.hash_of_start(line, length))
                        .is_some_and(ends_it)
                    {
                        survey.starts_with.insert(id, true);
                    }
                }
                survey.content.push(line.hash);
                if sampled.contains(&line.hash) {
                    survey.found.insert(line.hash);
                }
            }
        }
        survey.content = lines.content;
        Ok(survey)
    }

    pub fn has_most_of(&self, log: &Log) -> bool {
        log.content.sample.iter().filter(|hash| self.found.contains(hash)).count() * 2 > log.content.sample.len()
    }
}

/// The hash of the file's first line, if it has one.
pub fn first_line(file: &LogFile, layout: &Layout) -> Result<Option<u64>> {
    let mut lines = Lines::open(file, layout)?;
    lines.next_block()?;
    Ok(lines.content.first())
}
