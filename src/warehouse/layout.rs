//! Where everything lives under the warehouse's root.

use std::path::{Path, PathBuf};

use super::name::{escape_name, unescape};
use super::{Definition, TableName, disk};
use crate::error::Result;

pub const META: &str = "_meta";
const TEMPORARY: &str = "_tmp";
pub const PUBLISHING: &str = "publishing-";
pub const REPLACED: &str = "replaced-";

pub fn marker(root: &Path) -> PathBuf {
    root.join(META).join("warehouse.json")
}

pub fn warehouse_lock(root: &Path) -> PathBuf {
    root.join(META).join("locks").join("warehouse")
}

/// Tables that have a folder under `_meta`.
pub fn tables(root: &Path) -> Result<Vec<TableName>> {
    let mut tables = Vec::new();
    for folder in disk::names(&root.join(META))? {
        let Some(database) = folder.strip_suffix(".db") else { continue };
        let dir = root.join(META).join(&folder);
        for table in disk::names(&dir)?.iter().filter(|table| dir.join(table).is_dir()) {
            tables.push(TableName::new(&unescape(database), &unescape(table))?);
        }
    }
    Ok(tables)
}

/// Tables that have a temporary partition.
pub fn staged_tables(root: &Path) -> Result<Vec<TableName>> {
    let parse = |folder: &String| {
        let (database, table) = folder.split_once('.')?;
        TableName::new(&unescape(database), &unescape(table)).ok()
    };
    Ok(disk::names(&root.join(TEMPORARY))?.iter().filter_map(parse).collect())
}

/// The paths of one table.
#[derive(Clone, Debug)]
pub struct Layout {
    pub name: TableName,
    pub root: PathBuf,
    nested: PathBuf,
    flat: String,
}

impl Layout {
    pub fn new(root: &Path, name: &TableName) -> Self {
        let (database, table) = (escape_name(name.database()), escape_name(name.table()));
        Self {
            name: name.clone(),
            root: root.to_owned(),
            nested: Path::new(&format!("{database}.db")).join(&table),
            flat: format!("{database}.{table}"),
        }
    }

    /// The live files, which outside readers see.
    pub fn folder(&self, definition: &Definition) -> PathBuf {
        self.root.join(definition.location.as_ref().unwrap_or(&self.nested))
    }

    pub fn meta(&self) -> PathBuf {
        self.root.join(META).join(&self.nested)
    }

    pub fn commits(&self) -> PathBuf {
        self.meta().join("commits")
    }

    pub fn commit(&self, version: u64) -> PathBuf {
        self.commits().join(format!("{version:010}.json"))
    }

    /// Holds a commit's new folders until they are exchanged with the live ones.
    pub fn publishing(&self, version: u64) -> PathBuf {
        self.meta().join(format!("{PUBLISHING}{version}"))
    }

    /// The same folder once the exchange is over: it now holds what the commit replaced.
    pub fn replaced(&self, version: u64) -> PathBuf {
        self.meta().join(format!("{REPLACED}{version}"))
    }

    pub fn lock(&self) -> PathBuf {
        self.root.join(META).join("locks").join(&self.flat)
    }

    /// The temporary partition. It belongs to whoever holds the lock.
    pub fn stage(&self) -> PathBuf {
        self.root.join(TEMPORARY).join(&self.flat)
    }

    pub fn checkpoints(&self) -> PathBuf {
        self.stage().join("checkpoints")
    }
}

/// The table's tree inside a `publishing` or `replaced` folder.
pub fn tree(version_folder: &Path) -> PathBuf {
    version_folder.join("files")
}
