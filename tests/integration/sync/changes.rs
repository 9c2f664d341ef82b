//! Updates, moves and deletes in old rows.

use super::{DAILY, ORDERS};
use crate::harness::{Database, Fault, Lake, Relay};

fn following(date: &str) -> String {
    format!("{DAILY} --updated-at update_time --date {date}")
}

#[test]
fn updates_are_merged_moves_followed_and_purged_rows_kept() {
    for indexes in ["", "ALTER TABLE t DROP KEY create_time", "ALTER TABLE t DROP KEY update_time"] {
        let (db, lake) = (Database::new(&format!("{ORDERS}; {indexes}")), Lake::new());
        let arguments = |date| format!("{} --filter state<>'hidden'", following(date));
        lake.sync(&db.url, &arguments("2024-02-29"));
        db.run(
            "UPDATE t SET state = 'refunded', update_time = '2024-03-01 09:00' WHERE id = 1; DELETE FROM t WHERE id = 2;
             UPDATE t SET create_time = '2024-01-09', update_time = '2024-03-01 09:00' WHERE id = 3;
             UPDATE t SET state = 'hidden', update_time = '2024-03-01 09:00' WHERE id = 4;
             INSERT INTO t VALUES (5, 'new', '2024-03-01 11:00', NULL), (6, 'new', '2024-03-02 01:00', '2024-03-02 01:00')",
        );
        lake.sync(&db.url, &arguments("2024-03-01"));
        assert_eq!(
            lake.rows("t", "id,state,day_id"),
            ["1|refunded|2024-01-05", "2|new|2024-01-05", "3|new|2024-01-09", "5|new|2024-03-01"]
        );
        lake.verify(&db.url, "--table t").exits(0).says("1 only in the warehouse (keys 2)");

        lake.sync(&db.url, &format!("{} --initial", arguments("2024-03-01"))).says("nothing changed");
        lake.sync(&db.url, &format!("{} --deletes mirror", arguments("2024-03-02")));
        assert_eq!(lake.rows("t", "id"), ["1", "3", "5", "6"]);
    }
}

#[test]
fn a_row_from_the_future_does_not_stop_updates_being_followed() {
    let (db, lake) =
        (Database::new(&format!("{ORDERS}; UPDATE t SET update_time = '2099-01-01' WHERE id = 2")), Lake::new());
    lake.sync(&db.url, &following("2024-02-29"));
    db.run("UPDATE t SET state = 'paid', update_time = '2024-02-29 23:59:59' WHERE id = 1");
    lake.sync(&db.url, &following("2024-03-01"));
    assert_eq!(lake.rows("t", "id,state")[0], "1|paid");
}

#[test]
fn a_changed_filter_reloads_the_table() {
    let (db, lake) = (Database::new(ORDERS), Lake::new());
    lake.sync(&db.url, &format!("{DAILY} --filter id<3"));
    lake.sync(&db.url, &format!("{DAILY} --filter id>1")).says("initial load");
    assert_eq!(lake.rows("t", "id"), ["2", "3", "4"]);
}

#[test]
fn mirroring_deletes_transfers_no_unchanged_rows() {
    let db = Database::new(
        "CREATE TABLE t (id INT PRIMARY KEY, body TEXT, create_time DATETIME, KEY (create_time));
         INSERT INTO t SELECT n, REPEAT(LEFT(SHA2(n, 224), 32), 30), '2024-01-01' + INTERVAL n DIV 500 DAY FROM nums WHERE n < 5000",
    );
    let (lake, mirror) = (Lake::new(), format!("{DAILY} --deletes mirror --date 2024-03-01"));
    lake.sync(&db.url, &mirror);
    db.run("DELETE FROM t WHERE id IN (7, 1007) OR id >= 4500");
    let relay = Relay::new(&db, Fault::None, 0);
    lake.sync(&relay.url, &mirror).says("2 partitions written, 1 dropped");
    assert!(relay.bytes() < 200_000, "{}", relay.bytes());
    assert_eq!(lake.rows("t", "id"), db.rows("SELECT id FROM t"));

    db.run("DELETE FROM t");
    lake.try_sync(&db.url, &mirror).exits(3).says("--allow-empty");
}

#[test]
fn a_keyless_partition_is_fetched_whole_and_may_not_shrink() {
    let db = Database::new(
        "CREATE TABLE t (v INT, create_time DATETIME); INSERT INTO t VALUES (1, '2024-03-01'), (1, '2024-03-01'), (2, NULL)",
    );
    let lake = Lake::new();
    let monthly = |date: &str| format!("{DAILY} --grain month --date {date}");
    lake.sync(&db.url, &monthly("2024-03-10"));
    db.run("INSERT INTO t VALUES (3, '2024-03-11')");
    lake.sync(&db.url, &monthly("2024-03-11"));
    lake.sync(&db.url, &monthly("2024-03-11")).says("nothing changed");
    assert_eq!(lake.rows("t", "v"), ["1", "1", "2", "3"]);

    db.run("DELETE FROM t WHERE v = 1 LIMIT 1");
    lake.try_sync(&db.url, &monthly("2024-03-12")).exits(3).says("would shrink");
    lake.verify(&db.url, "--table t").exits(0).says("1 only in the warehouse");
    lake.sync(&db.url, &format!("{} --deletes mirror", monthly("2024-06-01")));
    assert_eq!(lake.rows("t", "v"), ["1", "2", "3"]);
    lake.try_sync(&db.url, &format!("{} --updated-at create_time", monthly("2024-06-01"))).exits(2).says("primary key");
}

#[test]
fn a_view_merges_by_a_named_key_if_that_is_unique() {
    let (db, lake) = (Database::new(&format!("{ORDERS}; CREATE VIEW v AS SELECT * FROM t")), Lake::new());
    let view = following("2024-03-01").replace("--table t", "--table v");
    lake.try_sync(&db.url, &format!("{view} --key state")).exits(3).says("have the key new");
    lake.sync(&db.url, &format!("{view} --key id"));
    db.run("UPDATE t SET state = 'paid', update_time = '2024-03-01' WHERE id = 1");
    lake.sync(&db.url, &format!("{view} --key id"));
    assert_eq!(lake.rows("v", "id,state"), db.rows("SELECT id, state FROM t"));
}

#[test]
fn a_filtered_out_twin_does_not_take_the_live_row_with_it() {
    let (db, lake) = (Database::new(&format!("{ORDERS}; UPDATE t SET state = id DIV 2")), Lake::new());
    let arguments = |date| format!("{} --key state --filter id<>2", following(date));
    lake.sync(&db.url, &arguments("2024-02-29"));
    db.run("UPDATE t SET update_time = '2024-03-01' WHERE id = 2");
    lake.sync(&db.url, &arguments("2024-03-01"));
    assert_eq!(lake.rows("t", "id"), ["1", "3", "4"]);
}

#[test]
fn a_keyless_row_that_gains_a_date_is_not_doubled() {
    let db =
        Database::new("CREATE TABLE t (v INT, create_time DATE); INSERT INTO t VALUES (1, NULL), (2, '2024-01-01')");
    let lake = Lake::new();
    lake.sync(&db.url, &format!("{DAILY} --date 2024-01-01"));
    db.run("UPDATE t SET create_time = '2024-01-02' WHERE v = 1");
    lake.try_sync(&db.url, &format!("{DAILY} --date 2024-01-02")).exits(3).says("would shrink");
}
