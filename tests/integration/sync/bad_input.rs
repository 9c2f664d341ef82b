//! Bad input names its cause and the next step, shows no password, and leaves the warehouse alone.

use super::{DAILY, FULL, ORDERS};
use crate::harness::{Database, Lake, Outcome};

const PASSWORD: &str = "hunter2/#@";

#[track_caller]
fn refused(lake: &Lake, outcome: Outcome, status: i32, cause: &str) {
    let outcome = outcome.exits(status).says(cause);
    assert!(outcome.text.contains("hint: ") || outcome.text.contains("--help"), "{}", outcome.text);
    assert!(!outcome.text.contains("hunter2"), "{}", outcome.text);
    assert!(!lake.path("").exists());
}

#[test]
fn flags() {
    let (db, lake) = (Database::new(ORDERS), Lake::new());
    let url = db.account("SELECT", PASSWORD);
    let closed = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    for (url, status, cause) in [
        (url.replace(PASSWORD, "hunter2-wrong"), 1, "error 1045"),
        (format!("mysql://u:{PASSWORD}@{closed}/shop"), 1, "connection to 127.0.0.1"),
        (format!("postgres://u:{PASSWORD}@{closed}/shop"), 2, "mysql://"),
        (format!("mysql://u:{PASSWORD}@127.0.0.1:port/shop"), 2, "port"),
        (format!("{url}?useSSL=false"), 2, "usessl"),
        (format!("{}_gone", db.url), 2, "error 1049"),
    ] {
        refused(&lake, lake.try_sync(&url, FULL), status, cause);
    }
    for (arguments, cause) in [
        ("--table tt --mode full".to_owned(), "did you mean `t`"),
        ("--table t".to_owned(), "no mode"),
        ("--table t --mode sometimes".to_owned(), "sometimes"),
        ("--table t --mode incremental".to_owned(), "partition_by"),
        (format!("{FULL} --partition-by creat_time"), "did you mean `create_time`"),
        (format!("{FULL} --partition-by nothing --exclude stat"), "did you mean `state`"),
        (format!("{FULL} --date 2025-02-30"), "2025-02-30"),
        (format!("{FULL} --timezone CST"), "ambiguous"),
        (format!("{FULL} --into orders"), "database.table"),
        (format!("{FULL} --filter nope=1"), "nope"),
        (format!("{FULL} --filter 1)~OR~(1"), "filter"),
        (format!("{FULL} --filter 1;~DROP~TABLE~t"), "filter"),
        (format!("{FULL} --compute n=COUNT(*)"), "compute.n"),
        (format!("{FULL} --rename state=etl_time"), "etl_time"),
        (format!("{FULL} --types state=text"), "not a Hive type"),
        (format!("{FULL} --workers 0"), "--workers"),
        (format!("{DAILY} --exclude id"), "key column"),
    ] {
        refused(&lake, lake.try_sync(&url, &arguments), 2, cause);
    }
    refused(&lake, lake.run(&url), 2, "mysql://");
    refused(&lake, lake.run("sync"), 2, "daylake.toml");
    refused(&lake, lake.run("rollback ods.t"), 2, "no table ods.t");
}

#[test]
fn project_files() {
    let source = format!("[sources.shop]\nurl = \"mysql://u:{PASSWORD}@127.0.0.1:1/shop\"");
    let table = "[tables.\"ods.t\"]\nmode = \"full\"";
    for (project, cause) in [
        (format!("{source}\n{table}\npartiton_by = \"x\""), "daylake.toml:5:1: unknown field `partiton_by`"),
        (format!("{source}\n{table}\ngrain = \"week\""), "day, month"),
        (format!("{source}\n{table}\nsource = \"shp\""), "did you mean `shop`"),
        (format!("{source} oops\n{table}"), "daylake.toml:2"),
        (format!("{source}\npassword = hunter2\n{table}"), "daylake.toml:3"),
        (format!("[sources]\nshop = \"mysql://u:{PASSWORD}@h/d\"\n{table}"), "daylake.toml:2"),
        (format!("[sources.shop]\nurl = \"${{NOT_SET}}\"\n{table}"), "NOT_SET is not set"),
        (format!("{source}\n[tables.ods.t]\nmode = \"full\""), "[tables.\"ods.t\"]"),
    ] {
        let lake = Lake::with_project(&project);
        refused(&lake, lake.run("sync"), 2, cause);
    }
    let lake = Lake::with_project(&format!("{source}\n{table}"));
    refused(&lake, lake.run("sync ods.u"), 2, "no table `ods.u`");
    refused(&lake, lake.run(&format!("sync mysql://u:{PASSWORD}@h/d")), 2, "no table");
}

#[test]
fn files_of_others_and_rows_of_another_table_are_left_alone() {
    let (db, lake) = (Database::new(&format!("{ORDERS}; CREATE TABLE other LIKE t")), Lake::new());
    std::fs::create_dir_all(lake.path("ods.db/mine")).unwrap();
    lake.write("warehouse/ods.db/mine/000000_0", "precious");
    lake.try_sync(&db.url, &format!("{FULL} --into ods.mine")).exits(1).says("did not write");
    assert_eq!(lake.files("ods.db/mine").len(), 1);

    lake.sync(&db.url, DAILY);
    lake.try_sync(&db.url, "--table other --into ods.t --mode incremental --partition-by create_time")
        .exits(2)
        .says("mixed");
    lake.try_sync(&db.url, &format!("{DAILY} --grain month")).exits(2).says("partitioned by day_id");
}
