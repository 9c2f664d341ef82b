//! The shipped log pipelines, against plain loops over the events that their logs were written from.

mod activity;
mod app;
mod weblog;

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use chrono::{Days, NaiveDate};

use crate::harness::{Lake, Outcome};

/// The rows that each table must have, as `daylake sql` prints them.
#[derive(Default)]
struct Expected(BTreeMap<&'static str, Vec<String>>);

impl Expected {
    fn add(&mut self, table: &'static str, cells: &[&dyn ToString]) {
        self.0.entry(table).or_default().push(cells.iter().map(|cell| cell.to_string()).collect::<Vec<_>>().join("\t"));
    }
}

/// Forty days that cross two month ends and a year's end, the latter in the middle of a week.
fn days() -> Vec<NaiveDate> {
    NaiveDate::from_ymd_opt(2024, 11, 28).unwrap().iter_days().take(40).collect()
}

/// These include a month's last day and a Sunday.
fn is_empty_day(day: NaiveDate) -> bool {
    [2, 10, 11, 23].iter().any(|at| days()[0] + Days::new(*at) == day)
}

fn pick<T: Copy>(random: &mut fastrand::Rng, choices: &[T]) -> T {
    choices[random.usize(..choices.len())]
}

struct Pipeline {
    name: &'static str,
    variable: &'static str,
    lake: Lake,
}

impl Pipeline {
    fn new(name: &'static str, variable: &'static str) -> Self {
        Self { name, variable, lake: Lake::new() }
    }

    fn project(&self) -> PathBuf {
        Path::new(env!("CARGO_MANIFEST_DIR")).join("jobs").join(self.name)
    }

    fn write_log(&self, name: &str, content: impl AsRef<[u8]>) {
        let path = self.lake.dir.path().join("logs").join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    fn run(&self, arguments: &str) -> Outcome {
        let mut command = self.lake.command(&format!("run {arguments} --project"));
        command.arg(self.project()).env(self.variable, self.lake.dir.path().join("logs")).output().unwrap().into()
    }

    fn query(&self, sql: &str) -> Vec<String> {
        let output = self.lake.command("sql -S -e").arg(sql).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        let mut rows: Vec<String> = String::from_utf8(output.stdout).unwrap().lines().map(str::to_owned).collect();
        rows.sort();
        rows
    }

    /// Compares every table of the pipeline's database.
    fn assert_holds(&self, expected: Expected) {
        let tables = self.query(&format!("SHOW TABLES IN {}", self.name));
        assert_eq!(tables, expected.0.keys().copied().collect::<Vec<_>>());
        for (table, mut rows) in expected.0 {
            rows.sort();
            let found = self.query(&format!("SELECT * FROM {}.{table}", self.name));
            let (wanted, got): (BTreeSet<_>, BTreeSet<_>) = (rows.iter().collect(), found.iter().collect());
            let missing: Vec<_> = wanted.difference(&got).take(5).collect();
            let extra: Vec<_> = got.difference(&wanted).take(5).collect();
            assert!(
                rows == found,
                "{table}: {} rows for {}\nmissing {missing:#?}\nextra {extra:#?}",
                found.len(),
                rows.len()
            );
        }
    }
}
