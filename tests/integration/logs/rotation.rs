use super::{BY_FIELD, BY_PATH, Logs, gzip};

#[test]
fn only_the_days_whose_rows_change_are_written() {
    let logs = Logs::new(BY_FIELD);
    logs.write("app.log", "1,2024-01-01 10:00\n2,2024-01-02 10:00\n");
    logs.sync();
    let first_day = logs.data_files("2024-01-01");
    logs.sync().says("no new log files");
    logs.append("app.log", "3,2024-01-02 11:00\n");
    logs.sync().says("1 row read, 1 partition written");
    logs.write("app.log", "1,2024-01-01 10:00\r\n2,2024-01-02 10:00\r\n3,2024-01-02 11:00");
    logs.sync().says("nothing changed");
    logs.write("app.log", "1,2024-01-01 10:00\n4,2024-01-03 10:00\n");
    logs.sync().says("1 partition written, 1 dropped");
    logs.lake.run("sync --initial").exits(0).says("2 rows read, nothing changed");
    assert_eq!(logs.rows("id"), ["1", "4"]);
    assert_eq!(logs.data_files("2024-01-01"), first_day);
}

#[test]
fn other_lines_under_a_known_name_are_a_correction_only_if_they_cover_the_same_time() {
    let cases = [
        (["10:00", "10:01"], vec!["new", "new"]),
        (["09:00", "09:30"], vec!["new", "new", "old", "old"]),
        (["10:00", "12:00"], vec!["new", "new", "old", "old"]),
    ];
    for (times, expected) in cases {
        let logs = Logs::new(BY_FIELD);
        logs.write("app.log", "old,2024-01-01 10:00\nold,2024-01-01 10:01\n");
        logs.sync();
        logs.write("app.log", times.map(|time| format!("new,2024-01-01 {time}\n")).concat());
        logs.sync();
        assert_eq!(logs.rows("id"), expected);
    }
}

#[test]
fn copies_are_loaded_once_in_whatever_order_they_come() {
    let lines = |count: u32| (0..count).map(|id| format!("{id},2024-01-01 10:00\n")).collect::<String>();
    let logs = Logs::new(BY_FIELD);
    logs.write("a", lines(30));
    logs.write("b.gz", gzip(lines(40)));
    logs.write("c", lines(20));
    logs.sync();
    logs.write("d", lines(35));
    logs.write("e", lines(40));
    logs.sync().says("d holds only lines that are loaded already");
    logs.write("f", lines(40).replace("37,", "99,"));
    logs.try_sync().exits(3).says("share most of their lines");
    assert_eq!(logs.rows("id").len(), 40);
}

#[test]
fn a_days_file_that_is_delivered_again_replaces_its_rows() {
    let logs = Logs::new(BY_PATH);
    logs.write("2024-01-01/a", "1,a\n2,a\n");
    logs.write("2024-01-01/b", "3,a\n");
    logs.write("2024-01-02/a", "1,a\n2,a\n");
    logs.sync();
    logs.remove("2024-01-01/a");
    logs.write("2024-01-01/b", "");
    logs.sync();
    assert_eq!(logs.rows("id").len(), 5, "the rows of emptied and deleted files stay");
    logs.write("2024-01-01/a", "4,a\n");
    logs.sync().says("replaces the rows");
    assert_eq!(logs.rows("dt,id"), ["2024-01-01|3", "2024-01-01|4", "2024-01-02|1", "2024-01-02|2"]);

    logs.lake.run("rollback ods.log").exits(0);
    assert_eq!(logs.rows("id"), ["1", "1", "2", "2", "3"]);
    logs.sync();
    assert_eq!(logs.rows("id"), ["1", "2", "3", "4"]);
}

#[test]
fn short_files_of_one_day_may_start_alike_and_may_rotate() {
    let logs = Logs::new(BY_PATH);
    logs.write("2024-01-01/host1", "1,a\n");
    logs.write("2024-01-01/host2", "1,a\n");
    logs.write("2024-01-01/host3", "1,a\n2,a\n");
    std::os::unix::fs::symlink("host2", logs.path("2024-01-01/latest")).unwrap();
    logs.sync();
    assert_eq!(logs.rows("id"), ["1", "1", "1", "2"]);
    logs.remove("2024-01-01/host1");
    logs.write("2024-01-01/host1.gz", gzip("1,a\n"));
    logs.append("2024-01-01/host2", "2,a\n3,a\n");
    logs.append("2024-01-01/host3", "4,a\n");
    logs.rename("2024-01-01/host3", "2024-01-01/old3");
    logs.write("2024-01-01/host3", "5,a\n");
    logs.sync();
    assert_eq!(logs.rows("id"), ["1", "1", "1", "2", "2", "3", "4", "5"]);
}

#[test]
fn days_after_the_business_date_wait() {
    let logs = Logs::new(BY_PATH);
    logs.write("2024-01-01/a", "1,a\n");
    logs.write("2024-01-02/a", "2,a\n");
    logs.write("2024-01-02/a.tmp", "3,a\n");
    logs.write("2024-1-3/a", "4,a\n");
    logs.lake.run("sync --dry-run").exits(0).says("2 new or changed log files");
    assert!(!logs.lake.path("").exists());
    logs.lake.run("sync --date 2024-01-01").exits(0).says("does not match: 2024-1-3");
    assert_eq!(logs.rows("id"), ["1"]);
    logs.sync();
    logs.lake.run("sync --date 2024-01-01").exits(0).says("no new log files");
    assert_eq!(logs.rows("id"), ["1", "2"]);
}

#[test]
fn one_late_row_does_not_make_the_next_file_a_correction() {
    let logs = Logs::new(BY_FIELD);
    logs.write("export.csv", "1,2024-01-01 10:00\n2,2024-01-01 23:00\n");
    logs.sync();
    logs.write("export.csv", "3,2024-01-01 22:30\n4,2024-01-02 10:00\n5,2024-01-02 23:00\n");
    logs.sync();
    assert_eq!(logs.rows("id"), ["1", "2", "3", "4", "5"]);
}

#[test]
fn a_file_that_was_seen_empty_starts_a_new_log() {
    let logs = Logs::new(BY_PATH);
    for content in ["1,a\n2,a\n", "", "3,a\n"] {
        logs.write("2024-01-01/a", content);
        logs.sync();
    }
    assert_eq!(logs.rows("id"), ["1", "2", "3"]);
}
