use super::{DAILY, FULL, ORDERS};
use crate::harness::{Database, Fault, Lake, Relay};

#[test]
fn differences_are_found_without_the_rows_and_only_their_partitions_are_fetched() {
    for mode in [DAILY.to_owned(), format!("{FULL} --partition-by create_time")] {
        let db = Database::new(
            "CREATE TABLE t (id INT PRIMARY KEY, v INT, body TEXT, create_time DATETIME, KEY (create_time));
             INSERT INTO t SELECT n, n, REPEAT(LEFT(SHA2(n, 224), 32), 30), '2024-01-01' + INTERVAL n DIV 100 DAY FROM nums WHERE n < 3000",
        );
        let lake = Lake::new();
        lake.sync(&db.url, &mode);
        // Two rows swap a value, which leaves every count and plain sum as it was.
        db.run("UPDATE t SET v = 21 - v WHERE id IN (10, 11); INSERT INTO t VALUES (5000, 0, '', '2023-01-01')");
        let (relay, before) = (Relay::new(&db, Fault::None, 0), lake.files(""));
        lake.verify(&relay.url, "--table t")
            .exits(3)
            .says("day_id=2024-01-01: 100 rows in the source, 100 in the warehouse: 2 changed")
            .says("1 missing");
        assert!(relay.bytes() < 50_000, "{}", relay.bytes());
        assert_eq!(lake.files(""), before);

        lake.verify(&db.url, "--table t --repair").exits(0).says("101 rows read, 2 partitions written");
        assert_eq!(lake.rows("t", "id,v"), db.rows("SELECT id, v FROM t"));
        lake.verify(&db.url, "--table t").exits(0).says("3001 rows match");
    }
}

#[test]
fn extra_rows_fail_a_full_table() {
    let (db, lake) = (Database::new(ORDERS), Lake::new());
    lake.verify(&db.url, "--table t").exits(3).says("never been synced");
    lake.sync(&db.url, FULL);
    db.run("DELETE FROM t WHERE id = 2");
    lake.verify(&db.url, "--table t").exits(3).says("(keys 2)");
    lake.verify(&db.url, "--table t --repair").exits(0);
    assert_eq!(lake.rows("t", "id"), ["1", "3", "4"]);
}

#[test]
fn damage_on_disk_is_found_and_mended() {
    let (db, lake) = (Database::new(ORDERS), Lake::new());
    lake.sync(&db.url, DAILY);
    db.run("DELETE FROM t WHERE id = 2");
    let files = lake.files("ods.db");
    std::fs::copy(&files[0], files[0].with_file_name("copy.parquet")).unwrap();
    std::fs::write(&files[1], "not Parquet").unwrap();
    std::fs::remove_dir_all(files[2].parent().unwrap()).unwrap();
    lake.verify(&db.url, "--table t")
        .exits(3)
        .says("3 of 3 partitions")
        .says("copy.parquet is in no commit")
        .says("is missing");
    lake.verify(&db.url, "--table t --repair").exits(0);
    assert_eq!(lake.rows("t", "id"), ["1", "2", "3", "4"]);
    lake.verify(&db.url, "--table t").exits(0);
}
