//! Whole databases, and many tables merged into one.

use crate::harness::{Database, Lake, Server};

fn shards(numbers: std::ops::Range<u32>) -> String {
    let shard = |number| {
        format!(
            "CREATE TABLE orders_{number:03} (id INT PRIMARY KEY, v INT, create_time DATETIME, update_time DATETIME);
             INSERT INTO orders_{number:03} VALUES (1, {number}, '2024-03-01', NULL);"
        )
    };
    numbers.map(shard).collect()
}

#[test]
fn one_failing_table_does_not_stop_the_others() {
    let db = Database::new(&format!(
        "{} CREATE TABLE undated (id INT); CREATE TABLE scratch (id INT); CREATE VIEW v AS SELECT 1",
        shards(0..3)
    ));
    let lake = Lake::new();
    lake.try_sync(&db.url, "--table * --skip-tables scr* --mode incremental --partition-by create_time")
        .exits(2)
        .says("ods.undated: FAILED");
    assert_eq!(lake.files("ods.db").len(), 3);
    assert_eq!(lake.rows("orders_002", "v"), ["2"]);
}

#[test]
fn shards_on_two_servers_merge_with_their_source_in_the_key() {
    let second = Server::start(&[]);
    let (east, west) = (Database::new(&shards(0..64)), Database::on(&second.url, &shards(64..128)));
    let lake = Lake::with_project(&format!(
        r#"sources.east.url = "{}"
           sources.west.url = "{}"
           [tables."ods.orders"]
           source = ["east", "west"]
           table = "orders_000..orders_127"
           mode = "incremental"
           partition_by = "create_time"
           updated_at = "update_time""#,
        east.url, west.url
    ));
    lake.run("sync --date 2024-03-01").exits(0).says("merged from 128 tables");
    assert_eq!((lake.read("orders").len(), lake.files("ods.db").len()), (128, 1));

    west.run("UPDATE orders_100 SET v = -1, update_time = '2024-04-01'");
    lake.run("sync --date 2024-04-01").exits(0);
    let rows = lake.rows("orders", "v,source_table");
    assert_eq!((rows.len(), &rows[0]), (128, &format!("-1|west/{}.orders_100", west.name)));
    lake.run("verify").exits(0);

    let before = lake.files("");
    east.run("ALTER TABLE orders_007 MODIFY v VARCHAR(9)");
    lake.run("sync").exits(1).says("orders_007 differs").says("it has v string");
    east.run("DROP TABLE orders_007");
    lake.run("sync").exits(2).says("no source has the table `orders_007`");
    assert_eq!(lake.files(""), before);
}

#[test]
fn a_shard_under_a_new_name_is_refused() {
    let (db, lake) = (Database::new(&shards(0..2)), Lake::new());
    let merged = "--table orders_* --into ods.orders --mode incremental --partition-by create_time --initial";
    lake.sync(&db.url, merged);
    lake.try_sync(&db.url.replace("127.0.0.1", "localhost"), merged).exits(2).says("would be doubled");
}
