//! Folders that SQL names, and files that others put in them.

use std::path::{Component, Path, PathBuf};

use crate::hive::catalog::{Catalog, Entry};
use crate::hive::refusal::{Refusal, Result};
use crate::hive::scan::FileReader;
use crate::hive::syntax::ast::Name;
use crate::project::Zone;
use crate::warehouse::{TableName, Transaction, list_files};

/// A path relative to the warehouse, or an absolute one for a `file:` outside it.
/// A bare `/data` meant HDFS, so it must never reach the local folder of that name.
pub fn resolve(catalog: &Catalog, location: &Name) -> Result<PathBuf> {
    let refuse = |why: &str| Refusal::at(location.at, format!("cannot use the path '{}': {why}", location.text));
    let root = catalog.warehouse.root();
    let path = match (location.text.strip_prefix("file:"), location.text.split_once("://")) {
        (Some(local), _) => PathBuf::from(local.strip_prefix("//").unwrap_or(local)),
        (None, Some((scheme, _))) => {
            return Err(refuse(&format!("{scheme}:// is not supported"))
                .hint("leave out the scheme and host for a folder under the warehouse, or use file://"));
        }
        (None, None) => root.join(location.text.trim_start_matches('/')),
    };
    if path.is_relative()
        || path.strip_prefix(root).unwrap_or(&path).components().any(|part| part == Component::ParentDir)
    {
        return Err(refuse("it must be absolute, and have no .."));
    }
    let (real, real_root) = (real(&path), real(root));
    if real_root.starts_with(&real) {
        return Err(refuse("it holds the whole warehouse"));
    }
    if ["_meta", "_tmp"].iter().any(|reserved| real.starts_with(real_root.join(reserved))) {
        return Err(refuse("the warehouse keeps its own files there"));
    }
    if !path.exists() && location.text.starts_with('/') && Path::new(&location.text).exists() {
        log::warn!("'{0}' means {1}; for the local folder, write 'file://{0}'", location.text, path.display());
    }
    Ok(path.strip_prefix(root).unwrap_or(&path).components().collect())
}

/// The path with the links in its existing part followed.
fn real(path: &Path) -> PathBuf {
    let resolved = path.ancestors().find_map(|dir| Some(dir.canonicalize().ok()?.join(path.strip_prefix(dir).ok()?)));
    resolved.unwrap_or_else(|| path.to_owned())
}

/// Refuses a folder whose replacement would take files from another table.
pub fn refuse_owned(catalog: &Catalog, folder: &Path, except: Option<&TableName>) -> Result<()> {
    let folder = real(folder);
    for name in catalog.warehouse.tables()?.into_iter().filter(|name| Some(name) != except) {
        let Some(table) = catalog.warehouse.table(&name)?.filter(|table| table.definition().view.is_none()) else {
            continue;
        };
        let other = real(&table.folder());
        // A table that lists its folder is content with whatever it finds there.
        let conflicts =
            if folder.starts_with(&other) { !table.definition().listed } else { other.starts_with(&folder) };
        if conflicts {
            return Err(Refusal::new(format!("{} overlaps the folder of {name}", folder.display()))
                .hint(format!("change those files through {name}, or use another LOCATION")));
        }
    }
    Ok(())
}

pub fn refuse_shared_folder(catalog: &Catalog, entry: &Entry) -> Result<()> {
    let Some(location) = &entry.definition.location else { return Ok(()) };
    refuse_owned(catalog, &catalog.warehouse.root().join(location), Some(&entry.name).filter(|_| !entry.temporary))
}

/// Makes the transaction's partition hold the files in its folder that no commit knows.
pub fn adopt(transaction: &mut Transaction, partition: &str) -> Result<()> {
    let (folder, definition) = (transaction.folder(), &transaction.definition);
    let known = &mut transaction.partitions.entry(partition.to_owned()).or_default().files;
    let found = list_files(&folder, partition)?;
    if definition.listed {
        known.retain(|file| found.iter().any(|other| (&other.path, other.bytes) == (&file.path, file.bytes)));
    }
    let reader = FileReader::new(definition, &definition.format, Vec::new(), Zone::UTC)?;
    for mut file in found {
        if !known.iter().any(|other| other.path == file.path) {
            let path = folder.join(&file.path);
            file.rows = reader.count(crate::error::AtPath::at(std::fs::File::open(&path), &path)?, &path)?;
            known.push(file);
        }
    }
    Ok(())
}
