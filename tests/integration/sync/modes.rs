//! The three uses: full sync, initial load and daily sync.

use chrono::{Days, Utc};

use super::{DAILY, FULL, ORDERS};
use crate::harness::{Database, Lake};

#[test]
fn full_mirrors_the_source_and_a_rerun_changes_nothing() {
    let (db, lake) = (Database::new(ORDERS), Lake::new());
    let by_day = format!("{FULL} --partition-by create_time");
    lake.sync(&db.url, &by_day).says("3 partitions written");
    let before = lake.files("");
    lake.sync(&db.url, &by_day).says("nothing changed");
    assert_eq!(lake.files(""), before);

    db.run("DELETE FROM t WHERE id = 3; UPDATE t SET state = 'paid' WHERE id = 1");
    lake.sync(&db.url, &by_day).says("1 dropped");
    assert_eq!(lake.rows("t", "id,state,day_id"), ["1|paid|2024-01-05", "2|new|2024-01-05", "4|new|2024-02-28"]);
    assert!(!lake.path("ods.db/t/day_id=2024-01-06").exists());

    std::fs::remove_file(&lake.files("ods.db")[0]).unwrap();
    lake.sync(&db.url, &by_day);
    assert_eq!(lake.read("t").len(), 3);
}

#[test]
fn full_notices_when_only_a_row_s_partition_changes() {
    let (db, lake) = (Database::new(ORDERS), Lake::new());
    lake.sync(&db.url, &format!("{FULL} --partition-by create_time"));
    lake.sync(&db.url, &format!("{FULL} --partition-by update_time"));
    assert_eq!(lake.rows("t", "day_id"), ["2024-02-28", "∅", "∅", "∅"]);

    let unstored = format!("{FULL} --partition-by create_time --columns id");
    lake.sync(&db.url, &unstored);
    db.run("UPDATE t SET create_time = '2024-05-05'");
    lake.sync(&db.url, &unstored);
    assert_eq!(lake.rows("t", "day_id"), ["2024-05-05"; 4]);
}

#[test]
fn an_empty_source_is_refused_but_an_empty_day_is_not() {
    let (db, lake) = (Database::new(ORDERS), Lake::new());
    lake.sync(&db.url, &format!("{DAILY} --date 2024-03-01"));
    let before = lake.files("ods.db");
    lake.sync(&db.url, &format!("{DAILY} --date 2024-03-02"));
    assert_eq!(lake.commit("t")["watermark"]["through"], "2024-03-02");

    db.run("DELETE FROM t");
    let by_day = format!("{FULL} --partition-by create_time");
    lake.try_sync(&db.url, &by_day).exits(3).says("--allow-empty");
    assert_eq!(lake.files("ods.db"), before);
    lake.sync(&db.url, &format!("{by_day} --allow-empty"));
    assert_eq!((lake.files("ods.db").len(), lake.read("t").len()), (1, 0));
}

#[test]
fn missed_days_are_caught_up_and_a_month_keeps_its_other_days() {
    for (grain, column, expected) in [("day", "day_id", "2024-03-04"), ("month", "month_id", "2024-03")] {
        let (db, lake) = (Database::new(ORDERS), Lake::new());
        let sync = |date: &str| lake.sync(&db.url, &format!("{DAILY} --grain {grain} --date {date}"));
        sync("2024-01-05").says("initial load");
        assert_eq!(lake.rows("t", "id"), ["1", "2"]);
        db.run("INSERT INTO t VALUES (5, 'new', '2024-03-01', NULL), (6, 'new', '2024-03-04 23:59:59', NULL), (7, 'new', '2024-03-05', NULL)");
        sync("2024-03-02");
        db.run("DELETE FROM t WHERE id = 5; INSERT INTO t VALUES (8, 'late', '2024-03-02 23:59:59', NULL)");
        sync("2024-03-04");
        assert_eq!(lake.rows("t", "id"), ["1", "2", "3", "4", "5", "6", "8"]);
        assert!(lake.rows("t", &format!("id,{column}")).contains(&format!("6|{expected}")));

        let before = lake.files("");
        sync("2024-03-04").says("nothing changed");
        sync("2024-01-06").says("nothing changed");
        assert_eq!(lake.files(""), before);
    }
}

#[test]
fn an_unfinished_day_is_read_again() {
    let (db, lake) = (Database::new(ORDERS), Lake::new());
    let today = Utc::now().date_naive();
    lake.sync(&db.url, &format!("{DAILY} --timezone UTC --date {}", today + Days::new(3)));
    db.run(&format!("INSERT INTO t VALUES (5, 'new', '{today}', NULL)"));
    lake.sync(&db.url, &format!("{DAILY} --date {}", today + Days::new(5)));
    assert_eq!(lake.read("t").len(), 5);
}

#[test]
fn snapshots_keep_each_night_and_the_past_is_never_replaced() {
    let (db, lake) = (Database::new(ORDERS), Lake::new());
    let night =
        |date: &str| lake.sync(&db.url, &format!("--table t --mode snapshot --retain 2 --timezone UTC --date {date}"));
    night("2024-03-01");
    db.run("DELETE FROM t WHERE id > 1");
    night("2024-03-01").says("skipped");
    night("2024-03-05");
    assert_eq!(lake.rows("t", "dt"), ["2024-03-01", "2024-03-01", "2024-03-01", "2024-03-01", "2024-03-05"]);

    let today = Utc::now().date_naive().to_string();
    night(&today);
    night(&today).says("nothing changed");
    db.run("UPDATE t SET state = 'paid'");
    night(&today);
    assert_eq!(lake.rows("t", "dt,state"), ["2024-03-05|new".to_owned(), format!("{today}|paid")]);
    lake.verify(&db.url, "--table t").exits(0);
    lake.try_sync(&db.url, FULL).exits(2).says("partitioned by dt");
}

#[test]
fn the_date_may_be_spelt_or_stored_in_many_ways() {
    // 1709251200 is 2024-03-01 00:00 UTC, or 08:00 in the warehouse's zone.
    let texts = [
        "'2024-03-01 10:00:00'",
        "'2024/03/01 10:00:00'",
        "'2024.3.1'",
        "' 2024-03-01T23:00:00'",
        "'20240301'",
        "'20240301235959'",
        "'2024年3月1日'",
        "'1709251200'",
        "'1709222400000'",
    ];
    let undated_texts = ["NULL", "''", "'01/03/2024'", "'2024-02-30'", "'soon'", "'0000-00-00'", "'20241301'"];
    for (kind, dated, undated, next_day) in [
        ("VARCHAR(30)", &texts[..], &undated_texts[..], "'2024/03/02'"),
        ("DATE", &["'2024-03-01'"], &["NULL", "'2024-02-00'"], "'2024-03-02'"),
        ("INT UNSIGNED", &["1709222400", "1709308799", "20240301"], &["NULL", "20240231"], "1709308800"),
        (
            "BIGINT",
            &["1709222400000", "1709308799999", "1709308799999999", "20240301235959", "202403012359"],
            &["NULL", "-1", "0"],
            "1709308800000",
        ),
    ] {
        let db = Database::new(&format!(
            "CREATE TABLE t (id INT AUTO_INCREMENT PRIMARY KEY, create_time {kind}, KEY (create_time))"
        ));
        let insert = |values: &[&str]| db.run(&format!("INSERT INTO t (create_time) VALUES ({})", values.join("), (")));
        let (daily, initial) = (Lake::new(), Lake::new());
        insert(&["NULL"]);
        daily.sync(&db.url, &format!("{DAILY} --timezone +08:00 --date 2024-02-29"));
        insert(&[dated, undated, &[next_day]].concat());
        for lake in [&daily, &initial] {
            lake.sync(&db.url, &format!("{DAILY} --timezone +08:00 --date 2024-03-01"));
            assert_eq!(
                lake.rows("t", "day_id"),
                [vec!["2024-03-01"; dated.len()], vec!["∅"; undated.len() + 1]].concat(),
                "{kind}"
            );
            lake.verify(&db.url, "--table t").exits(0);
        }
        if kind.starts_with("VARCHAR") {
            assert!(daily.rows("t", "create_time").contains(&"2024/03/01 10:00:00".to_owned()));
        }
    }
}

#[test]
fn a_project_selects_renames_computes_and_filters() {
    let db = Database::new(ORDERS);
    let project = r#"
        [sources.shop]
        url = "${SHOP_URL}"
        [tables."ods.orders"]
        source = "shop"
        table = "t"
        mode = "Incremental"
        partition_by = "create_time"
        exclude = ["create_time", "update_time"]
        rename = { id = "order_id" }
        compute = { price = "id * 1.25", loud = "UPPER(state) -- shouted" }
        filter = "id <> 2 OR state = 'a;b?'"
        [tables."ods.t"]
        mode = "full"
        columns = ["state"]
        every = "month"
    "#;
    let lake = Lake::with_project(&format!("\u{feff}{}", project.replace('\n', "\r\n")));
    let run = |arguments: &str| {
        crate::harness::Outcome::from(lake.command(arguments).env("SHOP_URL", &db.url).output().unwrap()).exits(0)
    };
    run("sync --dry-run").says("initial load");
    assert!(!lake.path("").exists());
    run("sync --date 2024-03-01");
    assert_eq!(lake.types("orders"), "order_id int, state string, price decimal(13,2), loud string");
    assert_eq!(
        lake.rows("orders", "order_id,price,loud,day_id"),
        ["1|1.25|NEW|2024-01-05", "3|3.75|NEW|2024-01-06", "4|5.00|NEW|2024-02-28"]
    );
    run("verify");

    db.run("DELETE FROM t WHERE id = 1");
    run("sync t --date 2024-03-31").says("not due");
    assert_eq!(lake.read("t").len(), 4);
    let summary: serde_json::Value = serde_json::from_str(&run("sync t --date 2024-04-01 --json").text).unwrap();
    assert_eq!((&summary["tables"][0]["rows"], lake.types("t").as_str()), (&3.into(), "state string"));
}

#[test]
fn retain_bounds_an_incremental_table() {
    let (db, lake) = (Database::new(ORDERS), Lake::new());
    let arguments = format!("{DAILY} --retain 2 --updated-at update_time --date 2024-03-01");
    lake.sync(&db.url, &arguments);
    db.run("UPDATE t SET update_time = '2024-03-01' WHERE id = 1");
    lake.sync(&db.url, &arguments);
    assert_eq!(lake.rows("t", "id"), ["3", "4"]);
    lake.verify(&db.url, "--table t").exits(0);

    db.run("UPDATE t SET create_time = '9999-12-31' WHERE id = 1");
    lake.sync(&db.url, &format!("{FULL} --into ods.whole --partition-by create_time --retain 1"));
    assert_eq!(lake.rows("whole", "id"), ["1", "4"]);
}

#[test]
fn a_copied_folder_is_a_working_warehouse() {
    let (db, lake, copy) = (Database::new(ORDERS), Lake::new(), Lake::new());
    lake.sync(&db.url, &format!("{DAILY} --date 2024-01-05"));
    assert!(
        std::process::Command::new("cp").arg("-r").arg(lake.path("")).arg(copy.dir.path()).status().unwrap().success()
    );
    drop(lake);
    copy.sync(&db.url, DAILY).says("daily sync");
    assert_eq!(copy.read("t").len(), 4);
}
