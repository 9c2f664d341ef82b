//! A table's commit log: numbered JSON files, of which the highest is the truth.

use super::layout::{Layout, PUBLISHING, REPLACED};
use super::{Commit, disk};
use crate::error::{AtPath, Result};

fn versions(layout: &Layout) -> Result<Vec<u64>> {
    let names = disk::names(&layout.commits())?;
    Ok(names.iter().filter_map(|name| name.strip_suffix(".json")?.parse().ok()).collect())
}

pub fn head(layout: &Layout) -> Result<Option<u64>> {
    Ok(versions(layout)?.into_iter().max())
}

pub fn read(layout: &Layout, version: u64) -> Result<Option<Commit>> {
    disk::read_json(&layout.commit(version))
}

pub fn latest(layout: &Layout) -> Result<Option<Commit>> {
    let mut missing = None;
    // A writer may prune the commit between the listing and the read; a newer one then exists.
    while let Some(version) = head(layout)?.filter(|version| missing != Some(*version)) {
        match read(layout, version)? {
            Some(commit) => return Ok(Some(commit)),
            None => missing = Some(version),
        }
    }
    Ok(None)
}

pub fn append(layout: &Layout, commit: &Commit) -> Result<()> {
    disk::write_json(&layout.commit(commit.version), commit)
}

/// Keeps what it takes to roll back one step, and drops what a commit that never happened left.
pub fn prune(layout: &Layout, head: u64) -> Result<()> {
    for version in versions(layout)?.into_iter().filter(|version| version + 1 < head) {
        let path = layout.commit(version);
        std::fs::remove_file(&path).at(&path)?;
    }
    for name in disk::names(&layout.meta())? {
        let version = name.strip_prefix(REPLACED).or_else(|| name.strip_prefix(PUBLISHING));
        if version.is_some_and(|version| version != head.to_string()) {
            disk::remove_tree(&layout.meta().join(name))?;
        }
    }
    Ok(())
}
