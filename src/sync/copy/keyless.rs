//! With no key to merge by, a partition is fetched whole and replaced whole.

use std::collections::BTreeSet;

use super::{Copier, Fetch, hash};
use crate::error::{Error, Result};
use crate::parallel;
use crate::warehouse::{DataFile, Files, Partitions, Stage};

impl Copier<'_> {
    /// Returns the new files of each partition that changes.
    pub fn replace_partitions(
        &self,
        stage: &Stage,
        stored: &Partitions,
        fetch: &Fetch,
        staged: Files,
        may_shrink: bool,
    ) -> Result<Files> {
        // A dated partition that has gone was purged, and stays. Undated rows that have gone may have gained a date.
        let may_vanish = |path: &str| may_shrink || self.partitioning.days(path).is_none();
        let vanished = stored.keys().filter(|path| may_vanish(path) && self.reads_whole(fetch, path));
        let paths: BTreeSet<&String> = staged.keys().chain(vanished).collect();
        let changes = parallel::map(paths, self.threads, |path| {
            let (old, new) =
                (stored.get(path).map_or(&[][..], |old| &old.files), staged.get(path).map_or(&[][..], Vec::as_slice));
            let [before, after] = [old, new].map(|files| files.iter().map(|file| file.rows).sum::<u64>());
            if after < before && !may_shrink {
                return Err(Error::disagrees(format!(
                    "{path} would shrink from {before} rows to {after}, and with no key the missing rows cannot be kept"
                ))
                .hint("name the columns that identify a row with `key`, or follow deletes with deletes = \"mirror\""));
            }
            let same = before == after && self.fingerprint(stage, old)? == self.fingerprint(stage, new)?;
            Ok((!same).then(|| (path.clone(), new.to_vec())))
        })?;
        Ok(changes.into_iter().flatten().collect())
    }

    fn fingerprint(&self, stage: &Stage, files: &[DataFile]) -> Result<u64> {
        let mut sum = 0u64;
        for file in files {
            for batch in stage.read(file, &self.live)? {
                sum = sum.wrapping_add(hash::sum(batch?.columns())?);
            }
        }
        Ok(sum)
    }
}
