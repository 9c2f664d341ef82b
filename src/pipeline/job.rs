//! Finds a project's jobs, and reads from their text which tables they use.

use std::path::{Path, PathBuf};

use chrono::NaiveDate;
use twox_hash::XxHash3_64;

use super::Workspace;
use crate::error::{AtPath, Error, Result};
use crate::hive::{Lineage, Script};
use crate::project::{JobSettings, PROJECT_FILE, Project, read_text};

pub struct Job {
    pub name: String,
    pub script: Script,
    pub settings: JobSettings,
    pub tables: Lineage,
    /// Changes with the statements and with the variables that they use, but not with comments or line endings.
    pub fingerprint: u64,
}

/// Names that start with a dot or an underscore are left out, and so are warehouses.
fn scripts(dir: &Path, found: &mut Vec<PathBuf>) -> Result<()> {
    for entry in dir.read_dir().at(dir)? {
        let entry = entry.at(dir)?;
        let path = entry.path();
        let is_script =
            path.extension().is_some_and(|end| ["sql", "hql"].iter().any(|known| end.eq_ignore_ascii_case(known)));
        if entry.file_name().to_string_lossy().starts_with(['.', '_']) {
            continue;
        } else if !entry.file_type().at(&path)?.is_dir() {
            found.extend(is_script.then_some(path));
        } else if !path.join("_meta").exists() {
            scripts(&path, found)?;
        }
    }
    Ok(())
}

/// The jobs in name order.
pub fn load(project: &Project, workspace: &Workspace, date: NaiveDate) -> Result<Vec<Job>> {
    let mut paths = Vec::new();
    scripts(&project.dir, &mut paths)?;
    let session = workspace.session("", date)?;
    let read = |path: &PathBuf| {
        let name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        let script = Script::new(path.strip_prefix(".").unwrap_or(path).display().to_string(), read_text(path)?);
        let tables = session
            .lineage(&script)
            .map_err(|error| error.next_step().into_iter().fold(Error::usage(error.message()), Error::hint))?;
        let mut essence = script.essence();
        let is_used =
            |name: &str| essence.contains(name) || workspace.variables.values().any(|value| value.contains(name));
        let used: Vec<_> = workspace.variables.iter().filter(|(name, _)| is_used(&format!("{name}}}"))).collect();
        essence += &format!("{used:?}");
        let settings = project.jobs.get(&name).cloned().unwrap_or_default();
        Ok(Job { name, script, settings, tables, fingerprint: XxHash3_64::oneshot(essence.as_bytes()) })
    };
    paths.sort();
    let mut jobs = paths.iter().map(read).collect::<Result<Vec<Job>>>()?;
    jobs.sort_by(|a, b| a.name.cmp(&b.name));
    if let Some([first, second]) = jobs.array_windows().find(|[first, second]| first.name == second.name) {
        return Err(Error::usage(format!(
            "{} and {} are both the job {}",
            first.script.name, second.script.name, first.name
        ))
        .hint("rename one; a file or folder whose name starts with _ is left out"));
    }
    if let Some(unknown) = project.jobs.keys().find(|name| !jobs.iter().any(|job| job.name == **name)) {
        return Err(Error::usage(format!("{PROJECT_FILE}: [jobs.{unknown}] names no job"))
            .suggest(unknown, jobs.iter().map(|job| job.name.as_str())));
    }
    Ok(jobs)
}
