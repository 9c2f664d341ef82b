//! What is due, and what is not.

use super::{daily, day, total};
use crate::harness::{Database, Lake};

fn window() -> String {
    daily("last3", "SELECT sum(n) FROM total WHERE dt > date_sub('${dt}', 3) AND dt <= '${dt}'")
}

fn lake(settings: &str) -> Lake {
    let lake = Lake::with_jobs(settings, &[("total", &total()), ("last3", &window())]);
    lake.events(1, "a,1");
    lake
}

#[test]
fn a_first_run_builds_its_date_alone_and_later_ones_catch_up() {
    let lake = lake("");
    assert_eq!(lake.builds("--date 2025-01-10 --dry-run", 0), "total:10 last3:10");
    assert!(!lake.path("").exists());
    assert_eq!(lake.night(10), "total:10 last3:10");
    assert_eq!(lake.night(10), "");
    assert_eq!(lake.range(1, 1), "total:1 last3:1");
    assert_eq!(lake.night(12), "total:11 last3:11 total:12 last3:12");
    lake.run("history last3").exits(0).says("last3  2025-01-12  built");
    std::fs::write(lake.path("_meta/history.sqlite"), "not a database, and long enough to be seen as none").unwrap();
    lake.run("run --date 2025-01-13").exits(0).says("this run is not recorded");
    std::fs::remove_file(lake.path("_meta/history.sqlite")).unwrap();
    assert_eq!(lake.night(13), "");
}

#[test]
fn a_project_may_start_with_its_logs() {
    let lake = lake("start = 'logs'");
    lake.write("logs/2020-01-01.csv", "clock,0\n");
    assert_eq!(lake.night(2), "total:1 last3:1 total:2 last3:2");
}

#[test]
fn a_late_day_reruns_only_what_read_it() {
    let lake = lake("");
    lake.range(2, 12);
    lake.events(7, "a,5");
    lake.run("sync --date 2025-01-12").exits(0);
    let expected = "total:7 last3:7 last3:8 last3:9";
    assert_eq!(lake.builds("--date 2025-01-12 --dry-run", 0), expected);
    assert_eq!(lake.night(12), expected);
    assert_eq!(lake.select("SELECT substr(dt, 10) FROM last3 WHERE n = 5"), "7 8 9");

    lake.events(3, "a,2");
    let command = "run total --downstream --from 2025-01-03 --to 2025-01-12";
    lake.run("run --date 2025-01-12").exits(0).says("no job is due").says("total: stale for 2025-01-03").says(command);
    assert_eq!(lake.builds(&command[4..], 0), "total:3 last3:3 last3:4 last3:5");
}

#[test]
fn edited_sql_is_listed_and_comments_are_no_edit() {
    let lake = lake("");
    lake.range(1, 3);
    lake.write("last3.sql", format!("\u{feff}-- 三天\n{}\n", window()).replace('\n', "\r\n"));
    assert_eq!(lake.night(3), "");
    lake.write("last3.sql", window().replace("sum", "max"));
    lake.run("run --date 2025-01-03")
        .exits(0)
        .says("last3: built 2025-01-03")
        .says("stale for 2 dates")
        .says("its SQL");
    assert_eq!(lake.range(1, 3), "last3:1 last3:2");
}

#[test]
fn a_failure_stops_only_what_reads_its_rows() {
    let lake = lake("[[checks]]\ntable = 'default.total'\nrange = { n = { min = 0 } }");
    lake.write("other.sql", daily("other", "SELECT 1"));
    lake.night(1);
    lake.events(2, "a,-1");
    assert_eq!(
        lake.builds("--date 2025-01-05", 3).replace("other", "o").replace("total", "t").replace("last3", "l"),
        "o:2 t:2:failed l:2:held_back o:3 t:3 l:3:held_back o:4 t:4 l:4:held_back o:5 t:5 l:5"
    );
    lake.events(2, "a,4");
    assert_eq!(lake.night(5), "total:2 last3:2 last3:3 last3:4");
}

#[test]
fn jobs_are_selected_with_their_upstream_or_downstream() {
    let lake = lake("");
    lake.run("run last3 --date 2025-01-01").exits(1).says("total for 2025-01-01, which has not been built");
    assert_eq!(lake.builds("last3.sql --upstream --date 2025-01-01", 0), "total:1 last3:1");
    assert_eq!(lake.builds("total --date 2025-01-02", 0), "total:2");
    assert_eq!(lake.builds("total --downstream --force --date 2025-01-02", 0), "total:2 last3:2");
}

#[test]
fn only_late_rows_of_mysql_restate_the_past() {
    let database = Database::new(
        "CREATE TABLE orders (id INT PRIMARY KEY, amount INT, made DATETIME, changed DATETIME);
         CREATE TABLE rate (id INT PRIMARY KEY, factor INT);
         INSERT INTO orders VALUES (1, 10, '2025-01-01', '2025-01-01'), (2, 20, '2025-01-02', '2025-01-02');
         INSERT INTO rate VALUES (1, 1)",
    );
    let lake = Lake::with_project(&format!(
        "timezone = 'UTC'\n[sources.db]\nurl = '{}'\n[tables.'ods.rate']\nmode = 'full'\n\
         [tables.'ods.orders']\nmode = 'incremental'\npartition_by = 'made'\nupdated_at = 'changed'",
        database.url
    ));
    let sales = "SELECT sum(amount * factor) FROM ods.orders JOIN ods.rate WHERE day_id = '${dt}'";
    lake.write("sales.sql", daily("sales", sales));
    lake.range(1, 2);
    database.run("UPDATE rate SET factor = 2; UPDATE orders SET amount = 11, changed = '2025-01-03' WHERE id = 1");
    let ending = lake.json(&format!("run --date {}", day(3)), 0);
    assert_eq!((ending["jobs"].as_array().unwrap().len(), ending["stale"].as_array().unwrap().len()), (1, 0));
    database.run("INSERT INTO orders VALUES (3, 5, '2025-01-03', '2025-01-03')");
    assert_eq!(lake.night(4), "sales:3 sales:4");
    assert_eq!(lake.select("SELECT n FROM sales"), "10 20 10 NULL");
    assert_eq!(lake.range(1, 4), "sales:1 sales:2");
    assert_eq!(lake.select("SELECT n FROM sales"), "22 40 10 NULL");
}

#[test]
fn a_night_without_a_snapshot_is_not_built_from_nothing() {
    let database = Database::new("CREATE TABLE t (id INT PRIMARY KEY); INSERT INTO t VALUES (1)");
    let source =
        format!("timezone = 'UTC'\n[sources.db]\nurl = '{}'\n[tables.'ods.t']\nmode = 'snapshot'", database.url);
    let lake = Lake::with_project(&source);
    lake.write("size.sql", daily("size", "SELECT count(*) FROM ods.t WHERE dt = '${dt}'"));
    lake.night(1);
    assert_eq!(lake.builds("--date 2025-01-03", 1), "size:2:failed size:3");
    assert_eq!(lake.night(4), "size:4");

    database.run("DROP TABLE t");
    lake.write("other.sql", daily("other", "SELECT 1"));
    assert_eq!(lake.builds("--date 2025-01-05", 2), "other:5 size:5:held_back");
}
