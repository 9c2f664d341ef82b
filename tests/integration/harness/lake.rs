use std::collections::BTreeMap;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use arrow::util::display::{ArrayFormatter, FormatOptions};
use parquet::arrow::arrow_reader::ParquetRecordBatchReaderBuilder;
use tempfile::TempDir;

pub type Row = BTreeMap<String, String>;

/// A scratch folder that holds a warehouse, and perhaps a project.
pub struct Lake {
    pub dir: TempDir,
}

pub struct Outcome {
    /// `None` if it was killed.
    pub status: Option<i32>,
    /// Stdout, then stderr.
    pub text: String,
}

impl From<Output> for Outcome {
    fn from(output: Output) -> Self {
        Self { status: output.status.code(), text: String::from_utf8([output.stdout, output.stderr].concat()).unwrap() }
    }
}

impl Outcome {
    #[track_caller]
    pub fn exits(self, status: i32) -> Self {
        assert_eq!(self.status, Some(status), "{}", self.text);
        self
    }

    #[track_caller]
    pub fn says(self, words: &str) -> Self {
        assert!(self.text.contains(words), "expected `{words}` in:\n{}", self.text);
        self
    }
}

impl Lake {
    pub fn new() -> Self {
        Self { dir: TempDir::new().unwrap() }
    }

    pub fn with_project(text: &str) -> Self {
        let lake = Self::new();
        lake.write("daylake.toml", text);
        lake
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::write(self.dir.path().join(name), content).unwrap();
    }

    pub fn path(&self, within_warehouse: &str) -> PathBuf {
        self.dir.path().join("warehouse").join(within_warehouse)
    }

    /// Arguments are split at spaces; a `~` stands for a space inside one.
    pub fn command(&self, arguments: &str) -> Command {
        self.command_after(&[], arguments)
    }

    /// The same, started through another program.
    pub fn command_after(&self, launcher: &[&str], arguments: &str) -> Command {
        let program = [launcher, &[env!("CARGO_BIN_EXE_daylake")]].concat();
        let mut command = Command::new(program[0]);
        command.args(&program[1..]).args(arguments.split_whitespace().map(|word| word.replace('~', " ")));
        command.current_dir(self.dir.path()).env("DAYLAKE_WAREHOUSE", "warehouse").env("HOME", self.dir.path());
        // The machine's own zone must never matter.
        command.env("TZ", "Pacific/Honolulu").env_remove("MYSQL_PWD").stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub fn run(&self, arguments: &str) -> Outcome {
        self.command(arguments).output().unwrap().into()
    }

    pub fn try_sync(&self, url: &str, arguments: &str) -> Outcome {
        self.run(&format!("sync --source {url} {arguments}"))
    }

    /// Syncs, and checks that the temporary partition is gone.
    #[track_caller]
    pub fn sync(&self, url: &str, arguments: &str) -> Outcome {
        let outcome = self.try_sync(url, arguments).exits(0);
        assert_eq!(fs::read_dir(self.path("_tmp")).into_iter().flatten().count(), 0, "_tmp is not empty");
        outcome
    }

    pub fn verify(&self, url: &str, arguments: &str) -> Outcome {
        self.run(&format!("verify --source {url} {arguments}"))
    }

    /// Every file under a folder of the warehouse, sorted.
    pub fn files(&self, folder: &str) -> Vec<PathBuf> {
        fn walk(dir: &Path) -> Vec<PathBuf> {
            let paths = fs::read_dir(dir).into_iter().flatten().map(|entry| entry.unwrap().path());
            paths.flat_map(|path| if path.is_dir() { walk(&path) } else { vec![path] }).collect()
        }
        let mut files = walk(&self.path(folder));
        files.sort();
        files
    }

    /// A table of `ods` as an outside reader sees it: whatever is in its folder. NULL is `∅`.
    pub fn read(&self, table: &str) -> Vec<Row> {
        let options = FormatOptions::new().with_null("∅").with_timestamp_format(Some("%Y-%m-%d %H:%M:%S%.f"));
        let mut rows = Vec::new();
        for path in self.files(&format!("ods.db/{table}")) {
            let folder = path.parent().unwrap().file_name().unwrap().to_str().unwrap();
            let partition = folder
                .split_once('=')
                .map(|(name, value)| (name.to_owned(), value.replace("__HIVE_DEFAULT_PARTITION__", "∅")));
            for batch in ParquetRecordBatchReaderBuilder::try_new(File::open(&path).unwrap()).unwrap().build().unwrap()
            {
                let batch = batch.unwrap();
                let columns: Vec<_> =
                    batch.columns().iter().map(|column| ArrayFormatter::try_new(column, &options).unwrap()).collect();
                let names = || batch.schema_ref().fields().iter().map(|field| field.name().clone());
                let cells = |row| names().zip(columns.iter().map(move |column| column.value(row).to_string()));
                rows.extend((0..batch.num_rows()).map(|row| cells(row).chain(partition.clone()).collect::<Row>()));
            }
        }
        rows
    }

    /// These columns of each row, joined by `|`, sorted.
    pub fn rows(&self, table: &str, columns: &str) -> Vec<String> {
        let cells = |row: Row| {
            columns.split(',').map(|name| row.get(name).map_or("∅", String::as_str)).collect::<Vec<_>>().join("|")
        };
        let mut rows: Vec<String> = self.read(table).into_iter().map(cells).collect();
        rows.sort();
        rows
    }

    pub fn commit(&self, table: &str) -> serde_json::Value {
        let commits = self.files(&format!("_meta/ods.db/{table}/commits"));
        serde_json::from_slice(&fs::read(commits.last().unwrap()).unwrap()).unwrap()
    }

    /// `name type` for each column but `etl_time`.
    pub fn types(&self, table: &str) -> String {
        let commit = self.commit(table);
        let columns =
            commit["definition"]["columns"].as_array().unwrap().iter().filter(|column| column["name"] != "etl_time");
        let columns =
            columns.map(|column| format!("{} {}", column["name"].as_str().unwrap(), column["type"].as_str().unwrap()));
        columns.collect::<Vec<_>>().join(", ")
    }
}
