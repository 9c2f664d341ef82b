//! Files and partitions that others put in a table's folder.

use std::path::Path;

use super::{Column, DataFile, Table, disk, name::unescape};
use crate::error::{AtPath, Error, Result};

/// In name order. Hadoop skips names that start with a dot or an underscore, such as `_SUCCESS`.
fn visible(folder: &Path) -> Result<Vec<String>> {
    let mut names = disk::names(folder)?;
    names.retain(|name| !name.starts_with(['.', '_']));
    names.sort();
    Ok(names)
}

fn under(partition: &str, name: &str) -> String {
    if partition.is_empty() { name.to_owned() } else { format!("{partition}/{name}") }
}

/// The data files in a partition's folder, with their rows not counted.
pub fn list_files(table_folder: &Path, partition: &str) -> Result<Vec<DataFile>> {
    let folder = table_folder.join(partition);
    let describe = |name: &String| {
        let path = folder.join(name);
        let found = path.metadata().at(&path)?;
        if !found.is_file() {
            return Err(Error::failed(format!("{} is not a file", path.display()))
                .hint("a table's or partition's folder holds data files only; declare subfolders as partitions"));
        }
        Ok(DataFile { path: under(partition, name), bytes: found.len(), ..DataFile::default() })
    };
    visible(&folder)?.iter().map(describe).collect()
}

/// The paths of the `column=value` folders, in order.
pub fn list_partitions(table_folder: &Path, columns: &[Column]) -> Result<Vec<String>> {
    let mut paths = vec![String::new()];
    for column in columns {
        let mut deeper = Vec::new();
        for parent in &paths {
            let folder = table_folder.join(parent);
            for name in disk::names(&folder)?.iter().filter(|name| folder.join(name).is_dir()) {
                match name.split_once('=') {
                    Some((key, value)) if column.is_named(&unescape(key)) && !value.is_empty() => {
                        deeper.push(under(parent, name))
                    }
                    _ if name.starts_with(['.', '_']) => {}
                    _ => {
                        return Err(Error::failed(format!("{} is no partition", folder.join(name).display()))
                            .hint(format!("name it {}=VALUE, or move it away", column.name)));
                    }
                }
            }
        }
        paths = deeper;
    }
    paths.sort();
    Ok(paths)
}

impl Table {
    /// Whether the partition is whatever its folder holds, and not what the commit lists.
    pub fn is_listed(&self, partition: &str) -> bool {
        (self.definition().listed && !self.unpublished.contains(partition))
            || self.definition().partition_locations.contains_key(partition)
    }

    pub fn files(&self, partition: &str) -> Result<Vec<DataFile>> {
        let known = self.commit.partitions.get(partition).map_or(&[][..], |known| &known.files);
        let with_origin = |file: DataFile| {
            let same = known.iter().find(|other| (&other.path, other.bytes) == (&file.path, file.bytes));
            DataFile { origin: same.and_then(|same| same.origin.clone()), ..file }
        };
        match self.definition().partition_locations.get(partition) {
            // An absolute path replaces the table's folder when it is joined to it.
            Some(location) => list_files(Path::new(""), &self.layout.root.join(location).to_string_lossy()),
            None if self.is_listed(partition) => {
                Ok(list_files(&self.folder(), partition)?.into_iter().map(with_origin).collect())
            }
            None => Ok(known.to_vec()),
        }
    }
}
