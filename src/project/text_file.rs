use std::path::Path;

use crate::error::{AtPath, Error, Result};

/// Reads a file that a person wrote: UTF-8, or whatever its byte order mark says.
pub fn read_text(path: &Path) -> Result<String> {
    let bytes = std::fs::read(path)
        .at(path)
        .map_err(|error| Error::usage(error.message()).hint("check the path and its permissions"))?;
    let (text, _, malformed) = encoding_rs::UTF_8.decode(&bytes);
    if malformed {
        let line = text.split('\u{fffd}').next().unwrap_or("").matches('\n').count() + 1;
        return Err(
            Error::usage(format!("{}:{line}: the text is not UTF-8", path.display())).hint("save the file as UTF-8")
        );
    }
    Ok(text.into_owned())
}
