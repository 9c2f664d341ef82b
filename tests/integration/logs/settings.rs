use super::{BY_PATH, Logs};

#[test]
fn wrong_settings_are_named_and_touch_nothing() {
    let cases = [
        (format!("{BY_PATH}\nencoding = 'GKB'"), "`GKB` is not a known encoding"),
        (format!("{BY_PATH}\nrequired = ['nmae']"), "did you mean `name`?"),
        (format!("{BY_PATH}\npartition_by = 'id'"), "dated in exactly one way"),
        (format!("{BY_PATH}\npartition_column = 'ID'"), "cannot be named `ID`"),
        (format!("{BY_PATH}\nmax_bad_percent = 200"), "not between 0 and 100"),
        (format!("{BY_PATH}\ndelimeter = ';'"), "daylake.toml:5:1: unknown field `delimeter`"),
        (BY_PATH.replace("'name'", "'name text'"), "`name text` is not a column's name and type"),
        (BY_PATH.replace("'name'", "'ID'"), "`ID` twice"),
        (BY_PATH.replace("-dd", ""), "is incomplete"),
        (BY_PATH.replace("logs", "${NO_SUCH_LOG_DIR}"), "NO_SUCH_LOG_DIR is not set"),
        (BY_PATH.replace("csv", "combined"), "a combined log has no field `id`"),
    ];
    for (settings, words) in cases {
        let logs = Logs::new(&settings);
        logs.try_sync().exits(2).says(words);
        assert!(!logs.lake.path("").exists());
    }
    Logs::new(&BY_PATH.replace("logs", "unmounted")).try_sync().exits(1).says("there is no folder");
}

#[test]
fn a_variables_value_is_never_a_pattern() {
    let logs = Logs::new(&BY_PATH.replace("logs", "${DIR}"));
    logs.write("a*{dd}/2024-01-01/a", "1,a\n");
    logs.write("ab01/2024-01-01/a", "2,a\n");
    assert!(logs.lake.command("sync").env("DIR", logs.path("a*{dd}")).output().unwrap().status.success());
    assert_eq!(logs.rows("id"), ["1"]);
}

#[test]
fn new_settings_read_the_files_again_and_keep_the_rows_of_deleted_ones() {
    let settings = |columns: &str| format!("path = 'logs/{{yyyyMMdd}}-*'\nformat = 'json'\ncolumns = [{columns}]");
    let logs = Logs::new(&settings("'id int'"));
    logs.write("20240101-a", r#"{"id": 1, "name": "a"}"#);
    logs.write("20240101-b", r#"{"id": 2, "name": "b"}"#);
    logs.sync();
    logs.remove("20240101-a");
    logs.configure(&settings("'id bigint', 'name', 'nmae'"));
    logs.sync().says("no line has a value for: nmae");
    assert_eq!(logs.rows("id,name"), ["1|∅", "2|b"]);
    assert_eq!(logs.lake.types("log"), "id bigint, name string, nmae string");
}
