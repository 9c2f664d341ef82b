//! Columns that come, go and change.

use super::{DAILY, FULL};
use crate::harness::{Database, Lake};

const DAY_ONE: &str =
    "CREATE TABLE t (id INT PRIMARY KEY, qty INT, price DECIMAL(5,2), memo VARCHAR(9), create_time DATETIME);
    INSERT INTO t VALUES (1, 2, 1.25, 'x', '2024-03-01 10:00:00')";

#[test]
fn columns_are_matched_by_name_and_widened_in_old_files_too() {
    let (db, lake) = (Database::new(DAY_ONE), Lake::new());
    lake.sync(&db.url, &format!("{DAILY} --date 2024-03-01"));
    db.run(
        "ALTER TABLE t ADD coupon VARCHAR(9) AFTER id, CHANGE qty QTY BIGINT, MODIFY price DECIMAL(9,3) FIRST, DROP memo;
         INSERT INTO t VALUES (0.001, 2, 'SAVE', 5000000000, '2024-03-02 10:00:00')",
    );
    lake.sync(&db.url, &format!("{DAILY} --date 2024-03-02")).says("widened from int to bigint").says("coupon is new");
    assert_eq!(
        lake.types("t"),
        "id int, qty bigint, price decimal(9,3), memo string, create_time timestamp, coupon string"
    );
    assert_eq!(lake.rows("t", "id,coupon,qty,price,memo"), ["1|∅|2|1.250|x", "2|SAVE|5000000000|0.001|∅"]);
    lake.verify(&db.url, "--table t").exits(0);
}

#[test]
fn a_new_column_with_a_default_is_backfilled_by_repair() {
    let (db, lake) = (Database::new(DAY_ONE), Lake::new());
    lake.sync(&db.url, DAILY);
    db.run("ALTER TABLE t ADD flag INT DEFAULT 7");
    lake.sync(&db.url, DAILY);
    lake.verify(&db.url, "--table t").exits(3).says("1 changed");
    lake.verify(&db.url, "--table t --repair").exits(0);
    assert_eq!(lake.rows("t", "flag"), ["7"]);
}

#[test]
fn an_incompatible_change_stops_and_says_what_to_do() {
    let (db, lake) = (Database::new(DAY_ONE), Lake::new());
    lake.sync(&db.url, &format!("{DAILY} --date 2024-03-01"));
    lake.sync(&db.url, &format!("{FULL} --into ods.whole"));
    let before = lake.files("");
    db.run("ALTER TABLE t MODIFY qty VARCHAR(9); INSERT INTO t VALUES (2, 'many', 1, NULL, '2024-03-02')");
    lake.try_sync(&db.url, &format!("{DAILY} --date 2024-03-02"))
        .exits(1)
        .says("qty was int and is now string")
        .says("types");
    assert_eq!(lake.files(""), before);

    lake.sync(&db.url, &format!("{DAILY} --date 2024-03-02 --types qty=string"));
    lake.sync(&db.url, &format!("{FULL} --into ods.whole"));
    assert_eq!([lake.rows("t", "qty"), lake.rows("whole", "qty")], [["2", "many"], ["2", "many"]]);
}

#[test]
fn a_key_that_stored_rows_lack_is_refused() {
    let (db, lake) = (Database::new(DAY_ONE), Lake::new());
    let daily = format!("{DAILY} --date 2024-03-01");
    lake.sync(&db.url, &daily);
    lake.try_sync(&db.url, &format!("{daily} --rename id=order_id")).exits(1).says("key now includes order_id");
    db.run("ALTER TABLE t ADD tenant INT NOT NULL DEFAULT 7, DROP PRIMARY KEY, ADD PRIMARY KEY (tenant, id)");
    lake.try_sync(&db.url, &daily).exits(1).says("key now includes tenant");
    lake.sync(&db.url, &format!("{daily} --key id"));
    lake.try_sync(&db.url, &daily).exits(1).says("key now includes tenant");
    assert_eq!(lake.rows("t", "id,tenant"), ["1|7"]);
}
