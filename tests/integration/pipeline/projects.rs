//! What a project's files mean, and what is wrong with them before anything runs.

use super::{daily, total};
use crate::harness::Lake;

#[test]
fn a_broken_project_is_reported_before_anything_runs() {
    let (a, b) = (daily("a", "SELECT n FROM b"), daily("b", "SELECT n FROM a"));
    for (jobs, arguments, words) in [
        (&[("a", &*a), ("b", &*b)][..], "", "cycle: b needs default.a from a, a needs default.b from b"),
        (&[("a", "SELECT * FROM ods.event")], "", "did you mean `ods.events`?"),
        (&[("a", "SELECT 1;\nSELECT '${day}'")], "", "a.sql:2:9: the variable ${day} is not set"),
        (&[("a", "seletc 1")], "", "a.sql:1:1"),
        (&[("total", "")], "totl", "did you mean `total`?"),
        (&[], "--from 2025-01-02 --to 2025-01-01", "after its end"),
        (&[], "--date 2999-01-01", "in the future"),
        (&[], "--from 2025-02-30", "--from: `2025-02-30` is not a calendar date"),
    ] {
        let lake = Lake::with_jobs("", jobs);
        lake.events(1, "a,1");
        lake.run(&format!("run {arguments}")).exits(2).says(words);
        assert!(!lake.path("").exists());
    }
}

#[test]
fn the_clock_and_the_variables_follow_the_business_date() {
    let job = "CREATE TABLE t AS SELECT current_date a, current_timestamp b, '${now}' c, '${dt_compact-1}' d,
        '${hiveconf:dt}' e, '${greeting}' f";
    let lake = Lake::with_project("[variables]\ngreeting = '${NO_SUCH_VARIABLE:-hello}'");
    lake.write("job.HQL", job);
    lake.night(1);
    assert_eq!(
        lake.select("SELECT * FROM t"),
        "2025-01-02|2025-01-02 00:00:00|2025-01-02 00:00:00|20241231|2025-01-01|hello"
    );
}

#[test]
fn tables_may_be_declared_in_one_file_and_read_through_views() {
    let lake = Lake::with_jobs(
        "",
        &[
            ("z_databases", "CREATE DATABASE IF NOT EXISTS dw"),
            ("y_tables", "USE dw; CREATE TABLE IF NOT EXISTS twice (n BIGINT) PARTITIONED BY (dt STRING)"),
            ("view", "CREATE OR REPLACE VIEW doubled AS SELECT n * 2 n, dt FROM total"),
            ("a", "INSERT OVERWRITE TABLE dw.twice PARTITION (dt) SELECT * FROM doubled WHERE dt = '${dt}'"),
            ("_draft", "not yet"),
        ],
    );
    std::fs::create_dir(lake.dir.path().join("dws")).unwrap();
    lake.write("dws/total.sql", total());
    lake.events(1, "a,1");
    lake.range(1, 2);
    lake.events(1, "a,4");
    assert_eq!(lake.night(2), "total:1 a:1");
    assert_eq!(lake.select("SELECT n FROM dw.twice"), "8 0");
}

#[test]
fn projects_that_share_a_warehouse_may_name_their_jobs_alike() {
    let lake = Lake::with_project("");
    std::fs::create_dir(lake.dir.path().join("_other")).unwrap();
    lake.write("_other/daylake.toml", "");
    lake.write("_other/job.sql", daily("b", "SELECT 2"));
    lake.write("job.sql", daily("a", "SELECT 1"));
    lake.night(1);
    assert_eq!(lake.builds("--project _other --date 2025-01-02", 0), "job:2");
    assert_eq!(lake.night(3), "job:2 job:3");
}
