//! Any key splits evenly and completely.

use daylake::project::{Secret, SourceSettings, Zone};
use daylake::source::mysql::chunks::Splitter;
use daylake::source::mysql::{Clock, Listed, Server, SourceTable};

use super::{DAILY, FULL};
use crate::harness::{Database, Lake, Outcome};

const ROWS: usize = 50_000;

/// Returns each chunk's row count, after checking that a parallel sync has each row once.
fn split(columns: &str, values: &str) -> Vec<usize> {
    let db = Database::new(&format!(
        "CREATE TABLE t ({columns}, v INT); INSERT INTO t SELECT {values}, n FROM nums WHERE n < {ROWS}"
    ));
    let lake = Lake::new();
    lake.sync(&db.url, &format!("{FULL} --workers 3"));
    assert!(lake.rows("t", "v") == db.rows("SELECT v FROM t"), "{columns}");
    assert_eq!(lake.files("ods.db").len(), 1);

    let mut session = Server::new(None, SourceSettings { url: Secret(db.url.clone()), ..SourceSettings::default() })
        .unwrap()
        .connect()
        .unwrap();
    let clock = Clock::adopt(&mut session, Zone::UTC).unwrap();
    let table = SourceTable::describe(&mut session, &db.name, &Listed { name: "t".into(), is_view: false }).unwrap();
    let split = Splitter { session: &mut session, table: &table, clock: &clock, workers: 3 }.scan("TRUE").unwrap();
    split
        .conditions
        .iter()
        .map(|condition| db.value(&format!("SELECT COUNT(*) FROM t WHERE {condition}")).parse().unwrap())
        .collect()
}

#[test]
fn keys_of_every_shape() {
    let uuid = if Database::new("").is_mariadb() { "UUID" } else { "CHAR(36)" };
    for (columns, values) in [
        ("k INT PRIMARY KEY", "n - 1000"),
        ("k BIGINT PRIMARY KEY", "IF(n < 49000, n, 1800000000000000000 + n)"),
        ("k BIGINT UNSIGNED PRIMARY KEY", "IF(n % 2, n, 18446744073709551615 - n)"),
        (
            "k VARCHAR(32) COLLATE utf8mb4_general_ci PRIMARY KEY",
            "IF(n % 2, UPPER(LEFT(SHA2(n, 224), 32)), LEFT(SHA2(n, 224), 32))",
        ),
        ("k VARCHAR(32) CHARSET gbk PRIMARY KEY", r"CONCAT(ELT(1 + n % 4, '成', '都', '''', '\\'), n)"),
        ("k BINARY(16) PRIMARY KEY", "UNHEX(LEFT(SHA2(n, 224), 32))"),
        (&format!("k {uuid} PRIMARY KEY"), "UUID()"),
        (
            "a INT, b DATETIME(3), c DECIMAL(9,2), PRIMARY KEY (a, b, c)",
            "n > 45000, '2024-01-01 00:00:00.5' + INTERVAL n % 3 DAY, n / 100",
        ),
    ] {
        let sizes = split(columns, values);
        assert_eq!(sizes.iter().sum::<usize>(), ROWS, "{columns}");
        assert!(sizes.len() == 3 && sizes.iter().all(|size| (10_000..=20_000).contains(size)), "{columns}: {sizes:?}");
    }
}

#[test]
fn a_nullable_key_and_none() {
    assert_eq!(split("k INT NULL, KEY (k)", "IF(n % 2, n, NULL)"), [25_000, 20_000, 5000]);
    assert_eq!(split("k INT", "n % 5"), [ROWS]);
    assert_eq!(split("k ENUM('b', 'a'), j INT, PRIMARY KEY (k, j)", "1 + n % 2, n"), [ROWS]);
}

#[test]
fn three_thousand_interleaved_partitions_with_few_file_descriptors() {
    let db = Database::new(
        "CREATE TABLE t (id INT PRIMARY KEY, create_time DATETIME);
         INSERT INTO t SELECT n, TIMESTAMP('2015-01-01 12:00:00') + INTERVAL (n * 7919 % 3000) DAY FROM nums",
    );
    let lake = Lake::new();
    let limited = ["sh", "-c", "ulimit -n 256 && exec \"$0\" \"$@\""];
    Outcome::from(lake.command_after(&limited, &format!("sync --source {} {DAILY}", db.url)).output().unwrap())
        .exits(0);
    assert_eq!(lake.files("ods.db").len(), 3000);
    assert!(lake.rows("t", "id,day_id") == db.rows("SELECT id, DATE(create_time) FROM t"));
}

#[test]
fn a_long_catch_up_is_split_along_the_date_index() {
    let db = Database::new(
        "CREATE TABLE t (id INT PRIMARY KEY, create_time DATETIME, KEY (create_time));
         INSERT INTO t SELECT n, IF(n % 999, '2024-01-01' + INTERVAL n MINUTE, NULL) FROM nums",
    );
    let lake = Lake::new();
    lake.sync(&db.url, &format!("{DAILY} --date 2024-01-20"));
    lake.sync(&db.url, &format!("{DAILY} --date 2024-04-01"));
    assert!(lake.rows("t", "id,day_id") == db.rows("SELECT id, DATE(create_time) FROM t"));
}
