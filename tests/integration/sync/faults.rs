//! Crashes, a full disk, broken connections and rival runs.

use std::time::Duration;

use daylake::warehouse::failpoint;

use super::{DAILY, FULL, ORDERS};
use crate::harness::{Database, Fault, Lake, Outcome, Relay, Server};

const LARGE: &str = "CREATE TABLE t (id INT PRIMARY KEY, v INT, body TEXT, create_time DATETIME, update_time DATETIME);
    INSERT INTO t SELECT n, 1, LEFT(SHA2(n, 224), 32), '2024-01-01' + INTERVAL IF(n % 7, n DIV 3000, n % 20) DAY, '2024-02-01' FROM nums WHERE n < 60000";

pub fn die_at(lake: &Lake, point: &str, arguments: &str) -> Outcome {
    lake.command(arguments).env("DAYLAKE_FAILPOINT", point).output().unwrap().into()
}

#[test]
fn recovery_from_every_point_of_a_commit() {
    let by_day = format!("{FULL} --partition-by create_time");
    let daily = format!("{DAILY} --updated-at update_time --deletes mirror --date 2024-03-01");
    for (mode, is_one_exchange) in [(FULL, true), (&by_day, true), (&daily, false)] {
        for (step, point) in failpoint::COMMIT.iter().enumerate() {
            let (db, lake) = (Database::new(ORDERS), Lake::new());
            let (sync, source) = (format!("sync --source {} {mode}", db.url), || db.rows("SELECT id, state FROM t"));
            assert_eq!(die_at(&lake, point, &sync).status, None, "{point}");
            assert!([0, 4].contains(&lake.read("t").len()));
            lake.sync(&db.url, mode);

            let old = source();
            db.run("UPDATE t SET state = 'paid', update_time = '2024-03-01'; DELETE FROM t WHERE id = 3; INSERT INTO t VALUES (5, 'new', '2024-03-01', NULL)");
            assert_eq!(die_at(&lake, point, &sync).status, None, "{point}");
            let seen = lake.rows("t", "id,state");
            // Rows 1 and 2 share a partition.
            assert!(
                seen == old || seen == source() || (!is_one_exchange && seen[..2] == source()[..2]),
                "{point}: {seen:?}"
            );

            // Any command finishes a commit that was written.
            let committed = step >= failpoint::COMMIT.iter().position(|point| *point == "committed").unwrap();
            lake.verify(&db.url, "--table t").exits(if committed { 0 } else { 3 });
            assert_eq!(lake.rows("t", "id,state"), if committed { source() } else { old.clone() }, "{point}");
            lake.sync(&db.url, mode);
            assert_eq!(lake.rows("t", "id,state"), source());

            assert_eq!(die_at(&lake, point, "rollback ods.t").status, None, "{point}");
            if !committed {
                lake.run("rollback ods.t").exits(0);
            }
            lake.verify(&db.url, "--table t").exits(3);
            assert_eq!(lake.rows("t", "id,state"), old, "{point}");
        }
    }
}

#[test]
fn rollback_restores_the_watermark_and_old_versions_are_pruned() {
    let (db, lake) = (Database::new(ORDERS), Lake::new());
    lake.sync(&db.url, &format!("{DAILY} --date 2024-01-05"));
    lake.run("rollback ods.t").exits(1).says("no earlier commit");
    lake.sync(&db.url, &format!("{DAILY} --date 2024-03-01"));
    lake.run("rollback ods.t").exits(0);
    assert_eq!(lake.rows("t", "id"), ["1", "2"]);
    lake.sync(&db.url, &format!("{DAILY} --date 2024-03-02"));
    assert_eq!(lake.read("t").len(), 4);

    for version in 0..4 {
        db.run(&format!("UPDATE t SET state = {version}"));
        lake.sync(&db.url, &format!("{FULL} --into ods.whole"));
    }
    assert_eq!(lake.files("_meta/ods.db/whole").len(), 3, "two commits and one replaced file");
}

#[test]
fn an_interrupted_initial_load_resumes_and_misses_no_update() {
    let (db, lake) = (Database::new(LARGE), Lake::new());
    let load = format!("{DAILY} --updated-at update_time --workers 1");
    assert_eq!(
        die_at(
            &lake,
            "checkpointed",
            &format!("sync --source {} {load} --date 2024-02-01 --max-rows-per-second 20000", db.url)
        )
        .status,
        None
    );
    assert!(lake.read("t").is_empty());
    db.run(
        "UPDATE t SET v = 2, create_time = '2024-01-25', update_time = '2024-02-02' WHERE id = 5;
         UPDATE t SET v = 3, update_time = '2024-02-09' WHERE id = 59999; INSERT INTO t VALUES (-1, 4, '', '2024-02-05', NULL)",
    );
    lake.sync(&db.url, &format!("{load} --date 2024-02-09")).says("resumed after");
    assert!(lake.rows("t", "id,v,day_id") == db.rows("SELECT id, v, DATE(create_time) FROM t"));
    assert_eq!(lake.commit("t")["watermark"]["spans_snapshots"], true);
}

#[test]
fn a_full_disk_leaves_the_old_data() {
    let (db, lake) = (Database::new(LARGE), Lake::new());
    lake.sync(&db.url, FULL);
    let before = lake.files("");
    db.run("UPDATE t SET v = 2");
    // A file size limit fails a write part-way, as a full disk does, and needs no privileges.
    let limited = ["sh", "-c", "trap '' XFSZ; ulimit -f 200 && exec \"$0\" \"$@\""];
    Outcome::from(lake.command_after(&limited, &format!("sync --source {} {FULL}", db.url)).output().unwrap())
        .exits(1)
        .says("_tmp");
    assert_eq!(lake.files(""), before);
}

#[test]
fn a_cut_is_retried_and_a_short_read_is_never_published() {
    let db = Database::new(LARGE);
    let expected = db.rows("SELECT id FROM t");
    for (workers, snapshots) in [(1, "2 snapshots"), (3, "one snapshot")] {
        let lake = Lake::new();
        lake.sync(&Relay::new(&db, Fault::CutOnce, 500_000).url, &format!("{FULL} --workers {workers}"))
            .says(snapshots);
        assert!(lake.rows("t", "id") == expected);
    }
    let lake = Lake::new();
    lake.try_sync(&Relay::new(&db, Fault::CutAlways, 500_000).url, &format!("{FULL} --retries 1"))
        .exits(1)
        .says("connection");
    lake.try_sync(&Relay::new(&db, Fault::Silence, 500_000).url, &format!("{FULL} --retries 0 --timeout 2"))
        .exits(1)
        .says("silent for 2 s");
    assert!(lake.files("ods.db").is_empty() && lake.files("_tmp").is_empty());
}

#[test]
fn hostile_server_defaults_a_stall_and_a_restart() {
    let options = [
        "--net-write-timeout=1",
        "--character-set-server=latin1",
        "--collation-server=latin1_swedish_ci",
        "--default-time-zone=+08:00",
    ];
    let server = Server::start(&options.map(str::to_owned));
    let db = Database::on(
        &server.url,
        "CREATE TABLE t (id INT PRIMARY KEY, body TEXT, at TIMESTAMP NULL);
         INSERT INTO t SELECT n, CONCAT('🛒', REPEAT(LEFT(SHA2(n, 224), 32), 32)), '2024-01-01' FROM nums WHERE n < 19000;
         SET GLOBAL sql_select_limit = 5, sql_mode = 'ANSI_QUOTES,NO_BACKSLASH_ESCAPES,PAD_CHAR_TO_FULL_LENGTH'",
    );
    let expected = db.rows("SELECT id, body, '2024-01-01 08:00:00' FROM t");
    let lake = Lake::new();
    lake.sync(&Relay::new(&db, Fault::StallOnce(Duration::from_secs(4)), 100_000).url, &format!("{FULL} --retries 0"));
    assert!(lake.rows("t", "id,body,at") == expected);

    let slow = lake
        .command(&format!("sync --source {} {FULL} --into ods.again --max-rows-per-second 4000", db.url))
        .spawn()
        .unwrap();
    while lake.files("_tmp").is_empty() {
        std::thread::sleep(Duration::from_millis(10));
    }
    server.restart();
    Outcome::from(slow.wait_with_output().unwrap()).exits(0).says("retry 1");
    assert!(lake.rows("again", "id,body,at") == expected);
}

#[test]
fn runs_at_once_neither_lose_nor_double_a_row() {
    let (db, lake) = (Database::new(LARGE), Lake::new());
    let runs: Vec<_> = (0..3)
        .map(|_| lake.command(&format!("sync --source {} {DAILY} --date 2024-01-15", db.url)).spawn().unwrap())
        .collect();
    for run in runs {
        Outcome::from(run.wait_with_output().unwrap()).exits(0);
    }
    assert!(lake.rows("t", "id") == db.rows("SELECT id FROM t WHERE create_time < '2024-01-16'"));
    assert_eq!(lake.commit("t")["version"], 1);
}
