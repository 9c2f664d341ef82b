//! A table as of one commit.

use std::collections::BTreeSet;
use std::fs::File;
use std::path::PathBuf;
use std::sync::Arc;

use super::layout::{self, Layout};
use super::{Batches, Commit, DataFile, Definition, TableName, disk, file, log};
use crate::error::{AtPath, Error, Result};

#[derive(Clone, Debug)]
pub struct Table {
    pub commit: Arc<Commit>,
    pub(super) layout: Layout,
    /// In a preview, the partitions whose new files are still in the temporary partition.
    pub(super) unpublished: Arc<BTreeSet<String>>,
}

impl Table {
    pub(super) fn new(commit: Commit, layout: &Layout) -> Self {
        Self { commit: Arc::new(commit), layout: layout.clone(), unpublished: Arc::default() }
    }

    pub(super) fn latest(layout: &Layout) -> Result<Option<Self>> {
        Ok(log::latest(layout)?.map(|commit| Self::new(commit, layout)))
    }

    pub fn name(&self) -> &TableName {
        &self.layout.name
    }

    pub fn definition(&self) -> &Definition {
        &self.commit.definition
    }

    pub fn folder(&self) -> PathBuf {
        self.layout.folder(self.definition())
    }

    /// Opens a file of this commit, even while it is being published or after the next has replaced it.
    pub fn open(&self, file: &DataFile) -> Result<File> {
        self.find(file).map(|(_, opened)| opened)
    }

    /// Reads the columns at these positions of the definition.
    pub fn read(&self, file: &DataFile, columns: &[usize]) -> Result<Batches> {
        let (path, opened) = self.find(file)?;
        file::read(opened, path, self.definition(), columns)
    }

    /// Whether the file is in the table's folder at its recorded size.
    pub fn is_intact(&self, file: &DataFile) -> bool {
        self.folder().join(&file.path).metadata().is_ok_and(|found| found.len() == file.bytes)
    }

    /// Files that outside readers would see in the partition's folder, but that this commit does not list.
    pub fn strays(&self, partition: &str) -> Result<Vec<String>> {
        let listed = |name: &str| {
            self.commit
                .partitions
                .get(partition)
                .is_some_and(|listed| listed.files.iter().any(|file| file.name() == name))
        };
        let mut names = disk::names(&self.folder().join(partition))?;
        names.retain(|name| !name.starts_with(['.', '_']) && !listed(name));
        // A newer commit's files are not strays.
        Ok(if names.is_empty() || log::head(&self.layout)? == Some(self.commit.version) { names } else { Vec::new() })
    }

    /// The same rows, read under a later definition.
    #[must_use]
    pub fn read_as(mut self, definition: &Definition) -> Self {
        if self.definition() != definition {
            Arc::make_mut(&mut self.commit).definition = definition.clone();
        }
        self
    }

    /// The table with only some of its partitions.
    #[must_use]
    pub fn only(mut self, keep: impl Fn(&str) -> bool) -> Self {
        Arc::make_mut(&mut self.commit).partitions.retain(|path, _| keep(path));
        self
    }

    /// The table without the files that are not to be seen.
    #[must_use]
    pub fn showing(mut self, shows: impl Fn(&DataFile) -> bool) -> Self {
        if !self.commit.files().all(&shows) {
            Arc::make_mut(&mut self.commit)
                .partitions
                .values_mut()
                .for_each(|partition| partition.files.retain(&shows));
        }
        self
    }

    pub(super) fn find(&self, file: &DataFile) -> Result<(PathBuf, File)> {
        if self.unpublished.contains(file.partition()) {
            let staged = self.layout.stage().join(file.name());
            if let Some(opened) = disk::if_present(File::open(&staged)).at(&staged)? {
                return Ok((staged, opened));
            }
        }
        let open = |dir: PathBuf| {
            let path = dir.join(&file.path);
            Ok::<_, Error>(disk::if_present(File::open(&path)).at(&path)?.map(|opened| (path, opened)))
        };
        // A publisher may move the file between two looks, but not twice.
        for _ in 0..2 {
            if let Some(found) = open(self.folder())? {
                return Ok(found);
            }
            let head = log::head(&self.layout)?.unwrap_or_default();
            for folder in [self.layout.publishing(head), self.layout.replaced(head)] {
                if let Some(found) = open(layout::tree(&folder))? {
                    return Ok(found);
                }
            }
        }
        Err(Error::failed(format!("{} is missing", self.folder().join(&file.path).display())).hint(
            "if the table was being rewritten, run again; if the file was deleted, rebuild it or use `daylake verify --repair`",
        ))
    }
}
