use std::cell::RefCell;
use std::process::Command;

use mysql_async::prelude::Queryable;
use mysql_async::{Conn, Opts, OptsBuilder, Value};
use tempfile::TempDir;
use tokio::runtime::Runtime;

fn setting(name: &str) -> String {
    std::env::var(name).unwrap_or_else(|_| panic!("{name} is not set; run the tests with scripts/test"))
}

/// A server for one test, which may stop it or change its global settings.
pub struct Server {
    dir: TempDir,
    pub url: String,
}

impl Server {
    pub fn start(options: &[String]) -> Self {
        let mut server = Self { dir: TempDir::new().unwrap(), url: String::new() };
        server.url = server.script(&["start", &setting("DAYLAKE_TEST_SERVER")], options);
        server
    }

    pub fn restart(&self) {
        self.script(&["restart"], &[]);
    }

    pub fn socket(&self) -> String {
        self.dir.path().join("socket").display().to_string()
    }

    fn script(&self, command: &[&str], options: &[String]) -> String {
        let script = concat!(env!("CARGO_MANIFEST_DIR"), "/scripts/server");
        let output = Command::new(script).args(command).arg(self.dir.path()).args(options).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap().trim().to_owned()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.script(&["stop"], &[]);
    }
}

/// A new database, and a connection to it.
pub struct Database {
    pub name: String,
    pub url: String,
    conn: RefCell<Conn>,
    runtime: Runtime,
}

impl Database {
    pub fn new(setup: &str) -> Self {
        Self::on(&setting("DAYLAKE_TEST_URL"), setup)
    }

    /// `setup` may use `nums`, a view of the numbers from 0 to 99,999.
    pub fn on(server: &str, setup: &str) -> Self {
        let name = format!("test_{:x}", fastrand::u64(..));
        let mut database = Self::connect(server);
        database.run(&format!("CREATE DATABASE {name} CHARACTER SET utf8mb4; USE {name}"));
        if setup.contains("nums") {
            let digits = (0..10).map(|digit| format!("SELECT {digit} d")).collect::<Vec<_>>().join(" UNION ALL ");
            let from = ["a", "b", "c", "e", "f"].map(|alias| format!("({digits}) {alias}")).join(", ");
            database.run(&format!(
                "CREATE VIEW nums AS SELECT a.d + 10*b.d + 100*c.d + 1000*e.d + 10000*f.d AS n FROM {from}"
            ));
        }
        database.run(setup);
        (database.url, database.name) = (format!("{server}/{name}"), name);
        database
    }

    /// Another connection, to whatever the URL names.
    pub fn connect(url: &str) -> Self {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
        let options = OptsBuilder::from_opts(Opts::from_url(url).unwrap()).prefer_socket(false);
        let conn = RefCell::new(runtime.block_on(Conn::new(options)).unwrap());
        let database = Self { name: String::new(), url: url.to_owned(), conn, runtime };
        database.run("SET NAMES utf8mb4, sql_mode = 'ALLOW_INVALID_DATES', time_zone = '+00:00'");
        database
    }

    pub fn run(&self, sql: &str) {
        self.try_run(sql).unwrap_or_else(|error| panic!("{error}\n{sql:.2000}"));
    }

    pub fn try_run(&self, sql: &str) -> mysql_async::Result<()> {
        // The closing statement brings out an error in any before it.
        let sql = format!("{}; DO 0", sql.trim().trim_end_matches(';'));
        self.runtime.block_on(self.conn.borrow_mut().query_drop(sql.trim_start_matches("; ")))
    }

    /// Each row as its cells joined by `|`, sorted.
    pub fn rows(&self, sql: &str) -> Vec<String> {
        let rows: Vec<mysql_async::Row> = self.runtime.block_on(self.conn.borrow_mut().query(sql)).unwrap();
        let cell = |value: Value| match value {
            Value::Bytes(bytes) => String::from_utf8(bytes).unwrap(),
            _ => "∅".to_owned(),
        };
        let mut rows: Vec<String> =
            rows.into_iter().map(|row| row.unwrap().into_iter().map(cell).collect::<Vec<_>>().join("|")).collect();
        rows.sort();
        rows
    }

    pub fn value(&self, sql: &str) -> String {
        self.rows(sql).remove(0)
    }

    pub fn is_mariadb(&self) -> bool {
        self.value("SELECT VERSION()").contains("MariaDB")
    }

    pub fn is_mysql_5(&self) -> bool {
        self.value("SELECT VERSION()").starts_with("5.")
    }

    /// The URL of a new account with only these privileges on this database. Its name is the database's.
    pub fn account(&self, privileges: &str, password: &str) -> String {
        let name = &self.name;
        self.run(&format!(
            "CREATE USER {name}@'%' IDENTIFIED BY '{password}'; GRANT {privileges} ON {name}.* TO {name}@'%'"
        ));
        format!("mysql://{name}:{password}@{}", self.place())
    }

    /// `host:port/database`
    pub fn place(&self) -> &str {
        self.url.rsplit_once('@').unwrap().1
    }
}

impl Drop for Database {
    fn drop(&mut self) {
        if !self.name.is_empty() {
            self.try_run(&format!("UNLOCK TABLES; DROP DATABASE {}", self.name)).ok();
        }
    }
}
