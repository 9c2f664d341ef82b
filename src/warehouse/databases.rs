//! Databases. One exists as soon as it has a folder under `_meta`, which its first table makes too.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::name::{escape_name, unescape};
use super::{Warehouse, disk, layout};
use crate::error::Result;

const DESCRIPTION: &str = "database.json";

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default)]
pub struct Database {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub comment: Option<String>,
    /// Where the tables that SQL creates go, if not in the usual folder.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub location: Option<PathBuf>,
}

fn folder_name(database: &str) -> String {
    format!("{}.db", escape_name(database))
}

impl Warehouse {
    pub fn databases(&self) -> Result<Vec<String>> {
        let folders = disk::names(&self.root.join(layout::META))?;
        Ok(folders.iter().filter_map(|folder| folder.strip_suffix(".db")).map(unescape).collect())
    }

    pub fn database(&self, name: &str) -> Result<Option<Database>> {
        let meta = self.database_meta(name);
        meta.is_dir().then(|| Ok(disk::read_json(&meta.join(DESCRIPTION))?.unwrap_or_default())).transpose()
    }

    pub fn create_database(&self, name: &str, database: &Database) -> Result<()> {
        let _lock = disk::lock(&layout::warehouse_lock(&self.root), || ())?;
        disk::write_json(&self.database_meta(name).join(DESCRIPTION), database)
    }

    /// Forgets a database whose tables have been dropped.
    pub fn drop_database(&self, name: &str) -> Result<()> {
        let meta = self.database_meta(name);
        if !self.tables()?.iter().any(|table| table.database() == name) {
            disk::remove_tree(&meta)?;
        }
        // Fails, as it should, while the files of external tables are there.
        std::fs::remove_dir(self.root.join(folder_name(name))).ok();
        disk::sync_parent(&meta)
    }

    fn database_meta(&self, name: &str) -> PathBuf {
        self.root.join(layout::META).join(folder_name(name))
    }
}
