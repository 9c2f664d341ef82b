use std::io::Write;
use std::process::Stdio;

use crate::harness::{Lake, Outcome};

fn fed(mut command: std::process::Command, input: &str) -> Outcome {
    let mut child = command.stdin(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
    child.wait_with_output().unwrap().into()
}

#[test]
fn hives_flags_and_variables_work() {
    let lake = Lake::new();
    lake.sql("create database shop; create table shop.t as select 7 as n");
    let text = "select n, '${day}', ${hivevar:k}, '${hiveconf:c}', '${env:TZ}', '${dt}' from t";
    let flags = "--database SHOP --hivevar day=a=b -d k=2 --hiveconf c=x --date 2025-06-01";
    assert_eq!(lake.try_sql(flags, text).exits(0).text, "7\ta=b\t2\tx\tPacific/Honolulu\t2025-06-01\n");
    assert_eq!(
        lake.run("sql -S -hiveconf c=1 -hivevar k=2 -e select~${hiveconf:c}+${k};select~null").exits(0).text,
        "3\nNULL\n"
    );
    lake.run("sql --database shoq -e select~1").exits(2).says("did you mean shop?");
    lake.run("sql --hivevar k -e select~1").exits(2).says("NAME=VALUE");
    lake.run("sql –hivevar k=1 -e select~1").exits(2).says("long dash");
    lake.run("sql -f missing.sql").exits(2).says("missing.sql");
}

#[test]
fn results_go_to_stdout_and_progress_to_stderr() {
    let output = Lake::new().command("sql -e create~table~t~as~select~1~as~n;select~*~from~t").output().unwrap();
    assert_eq!(output.stdout, b"1\n");
    assert!(String::from_utf8_lossy(&output.stderr).contains("default.t: wrote 1 row"));
}

#[test]
fn a_script_stops_at_its_first_failure_or_at_exit() {
    let lake = Lake::new();
    let outcome = lake.refuses("select 'one';\nselect nope;\nselect 'two';", "job.sql:2:8");
    assert!(outcome.text.starts_with("one\n") && !outcome.text.contains("two"));
    assert_eq!(lake.sql("select 1; exit; select 2"), "1\n");
    assert_eq!(fed(lake.command("sql -S"), "select 1;\nselect 2").exits(0).text, "1\n2\n");
}

#[test]
fn a_script_saved_on_windows_runs() {
    let lake = Lake::new();
    assert_eq!(lake.sql("\u{feff}-- 注释; it's\r\nset hivevar:a=1;\r\n\r\nselect ${a},\r\n '${a}';\r\n"), "1\t1\n");
}

#[test]
fn headers_are_named_as_in_hive() {
    let text = "create table t as select 1 as a; set hive.cli.print.header=true; select * from t; \
        select a, a + 1, s.a, a as b from t s; set hive.resultset.use.unique.column.names=false; select * from t limit 0";
    assert_eq!(Lake::new().sql(text), "t.a\n1\na\t_c1\ts.a\tb\n1\t2\t1\t1\na\n");
}

#[test]
fn json_keeps_types_and_digits() {
    let text =
        "create table t as select 1.50 + 0.01 as d, '7' as s, array(1) as a, cast(null as int) as n; select * from t";
    assert_eq!(Lake::new().try_sql("--json", text).exits(0).text, "{\"d\":1.51,\"s\":\"7\",\"a\":[1],\"n\":null}\n");
}

#[test]
fn a_check_lists_every_problem_and_touches_nothing() {
    let lake = Lake::new();
    let sound = "create database d;\nuse d;\ncreate table t (a int) partitioned by (dt string);\n\
        load data local inpath 'tonight.txt' into table t partition (dt='x');\ncreate view v as select a from t;\n\
        alter table t add columns (b int);\ninsert into t partition (dt) select a, 1, 'y' from v;\n";
    lake.try_sql("--check", sound).exits(0);
    let broken = format!(
        "{sound}select mine(a), yours(a) from t;\nselect c from v;\ndrop view v;\nselect * from v;\ndelete from t;"
    );
    let mut outcome = lake.try_sql("--check", &broken).exits(1).says("found 5 problems");
    for place in ["8:8: the function mine", "8:17: the function yours", "9:8", "11:15", "12:1: DELETE"] {
        outcome = outcome.says(&format!("job.sql:{place}"));
    }
    assert!(!lake.path("").exists());
}

/// `script`, of util-linux, provides the terminal.
#[test]
fn the_prompt_aligns_chinese_survives_errors_and_keeps_history() {
    let lake = Lake::new();
    let mut command = std::process::Command::new("script");
    let line = format!("'{}' sql --warehouse warehouse", env!("CARGO_BIN_EXE_daylake"));
    command.args(["-qec", &line, "/dev/null"]).current_dir(lake.dir.path()).stdout(Stdio::piped());
    command.env("XDG_STATE_HOME", lake.dir.path()).env("TERM", "dumb");
    let input = "seletc 1;\nselect '北京市' as city, 5 as n\nunion all select 'x', 100 order by n;\nquit;\n";
    fed(command, input)
        .exits(0)
        .says("did you mean SELECT?")
        .says("city   |   n\r\n-------+----\r\n北京市 |   5\r\nx      | 100\r\n");
    assert!(std::fs::read_to_string(lake.dir.path().join("daylake/history")).unwrap().contains("北京市"));
}
