//! Takes finished files into the temporary partition as they are.

use std::path::Path;

use super::Stage;
use crate::error::{AtPath, Result};
use crate::warehouse::{DataFile, disk};

impl Stage {
    /// Only a file that will never be written again may be linked instead of copied. Its rows are not counted.
    pub fn import(&self, source: &Path, partition: &str, link: bool) -> Result<DataFile> {
        let (_, mut file) = self.next_file(partition);
        // The ending is what tells a reader that text is compressed.
        let ending = source.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        if matches!(ending.as_str(), "gz" | "deflate") {
            file.path = format!("{}.{ending}", file.path);
        }
        let path = self.layout.stage().join(file.name());
        if link {
            disk::link(source, &path)?
        } else {
            std::fs::copy(source, &path).map(drop).at(source)?
        }
        file.bytes = path.metadata().at(&path)?.len();
        self.sync_later(&file);
        Ok(file)
    }
}
