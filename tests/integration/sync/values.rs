//! Every kind of value arrives exactly, and the server's checksum agrees.

use super::{DAILY, FULL};
use crate::harness::{Database, Lake};

/// Syncs `t (id, <columns>)`, which gets one id per row of values.
#[track_caller]
fn check(columns: &str, values: &[&str], types: &str, expected: &[&str]) {
    let rows: Vec<String> = values.iter().enumerate().map(|(id, row)| format!("({id}, {row})")).collect();
    let db = Database::new(&format!(
        "CREATE TABLE t (id INT PRIMARY KEY, {columns}); INSERT INTO t VALUES {}",
        rows.join(", ")
    ));
    let lake = Lake::new();
    lake.sync(&db.url, FULL);
    assert_eq!(lake.types("t"), format!("id int, {types}"));
    let names: Vec<&str> = types.split(", ").map(|column| column.split(' ').next().unwrap()).collect();
    let expected: Vec<String> = expected.iter().enumerate().map(|(id, row)| format!("{id}|{row}")).collect();
    assert_eq!(lake.rows("t", &format!("id,{}", names.join(","))), expected);
    lake.verify(&db.url, "--table t").exits(0);
}

#[test]
fn impossible_dates_become_null_and_are_counted() {
    let db = Database::new(
        "CREATE TABLE t (id INT PRIMARY KEY, d DATE NOT NULL, create_time DATETIME NOT NULL, KEY (create_time));
         INSERT INTO t VALUES (1, '0000-00-00', '0000-00-00 00:00:00'), (2, '2023-00-09', '2023-06-00 08:00:00'),
            (3, '0009-02-03', '2023-06-01 08:00:00')",
    );
    let lake = Lake::new();
    lake.sync(&db.url, DAILY).says("2 impossible dates in d").says("2 impossible dates in create_time");
    assert_eq!(lake.rows("t", "id,d,day_id"), ["1|∅|∅", "2|∅|∅", "3|0009-02-03|2023-06-01"]);
    db.run("INSERT INTO t VALUES (4, '2023-02-31', '2023-02-31 01:00'), (5, '2020-01-01', '2021-00-00'), (6, '2020-01-01', '2023-03-00')");
    lake.sync(&db.url, DAILY);
    assert_eq!(lake.rows("t", "id,day_id")[3..], ["4|∅", "5|∅", "6|∅"]);
    lake.verify(&db.url, "--table t").exits(0);
}

#[test]
fn integers() {
    check("a TINYINT(1)", &["0", "1", "5", "-128", "NULL"], "a tinyint", &["0", "1", "5", "-128", "∅"]);
    check(
        "b BIGINT UNSIGNED, i INT UNSIGNED, t TINYINT UNSIGNED, m MEDIUMINT, z INT(6) ZEROFILL",
        &["9223372036854775808, 2147483648, 128, -8388608, 7", "18446744073709551615, 4294967295, 255, -1, 0"],
        "b decimal(20,0), i bigint, t smallint, m int, z bigint",
        &["9223372036854775808|2147483648|128|-8388608|7", "18446744073709551615|4294967295|255|-1|0"],
    );
    check("y YEAR", &["1901", "2155", "0", "NULL"], "y smallint", &["1901", "2155", "0", "∅"]);
    check(
        "a BIT(1), b BIT(10), c BIT(64)",
        &["b'1', b'1000000010', 0xFFFFFFFFFFFFFFFF", "b'0', b'0', b'0'"],
        "a tinyint, b smallint, c decimal(20,0)",
        &["1|514|18446744073709551615", "0|0|0"],
    );
}

#[test]
fn decimals_and_floats() {
    let (wide, widest) = (
        "1234567890123456789012345678.0123456789",
        "12345678901234567890123456789012345.000000000000000000000000000001",
    );
    check(
        "a DECIMAL(11,2), b DECIMAL(38,10), c DECIMAL(65,30)",
        &[&format!("987654321.01, {wide}, {widest}"), "-0.01, -0.0000000001, 0"],
        "a decimal(11,2), b decimal(38,10), c string",
        &[&format!("987654321.01|{wide}|{widest}"), &format!("-0.01|-0.0000000001|0.{}", "0".repeat(30))],
    );
    check(
        "f FLOAT, d DOUBLE, g FLOAT(7,2)",
        &["1.2345678, 1.7976931348623157e308, 1.1", "16777216, -4.9e-324, 0", "0.5, 536870912, -3"],
        "f float, d double, g float",
        &["1.2345678|1.7976931348623157e308|1.1", "16777216.0|-5e-324|0.0", "0.5|536870912.0|-3.0"],
    );
}

#[test]
fn a_declared_type_must_hold_the_values() {
    let db = Database::new(
        "CREATE TABLE t (id INT PRIMARY KEY, a DECIMAL(12,5), b DECIMAL(4,0)); INSERT INTO t VALUES (1, 810.5, 1999), (2, -0.00001, -7)",
    );
    let lake = Lake::new();
    lake.try_sync(&db.url, &format!("{FULL} --types a=decimal(13,4)")).exits(1).says("cannot hold");
    lake.try_sync(&db.url, &format!("{FULL} --types b=tinyint")).exits(1).says("1999");
    assert!(lake.files("ods.db").is_empty());
    lake.sync(&db.url, &format!("{FULL} --types a=decimal(13,6)"));
    assert_eq!(lake.rows("t", "a,b"), ["-0.000010|-7", "810.500000|1999"]);
}

#[test]
fn microseconds_decide_the_day() {
    let db = Database::new(
        "CREATE TABLE t (id INT PRIMARY KEY, create_time DATETIME(6), KEY (create_time)); INSERT INTO t VALUES (4, '1000-01-01')",
    );
    let lake = Lake::new();
    lake.sync(&db.url, &format!("{DAILY} --date 2024-02-28"));
    db.run("INSERT INTO t VALUES (1, '2024-02-29 23:59:59.999999'), (2, '2024-03-01 00:00:00.000001'), (3, '9999-12-31 23:59:59.999999')");
    lake.sync(&db.url, &format!("{DAILY} --date 2024-02-29"));
    assert_eq!(lake.rows("t", "id,create_time"), ["1|2024-02-29 23:59:59.999999", "4|1000-01-01 00:00:00"]);
    lake.sync(&db.url, &format!("{FULL} --partition-by create_time --into ods.all"));
    assert_eq!(
        lake.rows("all", "create_time,day_id")[2..],
        ["2024-03-01 00:00:00.000001|2024-03-01", "9999-12-31 23:59:59.999999|9999-12-31"]
    );
}

#[test]
fn timestamps_show_the_warehouse_zone_and_datetimes_never_shift() {
    let db = Database::new(
        "SET time_zone = '+08:00'; CREATE TABLE t (id INT PRIMARY KEY, wall DATETIME, create_time TIMESTAMP(3) NULL, KEY (create_time));
         INSERT INTO t VALUES (1, '2024-03-01 00:30', '2024-03-01 00:30'), (2, NULL, '2024-07-01 12:30:00.25'), (3, NULL, '0000-00-00')",
    );
    for (zone, winter, summer) in [
        ("+08:00", "2024-03-01 00:30:00|2024-03-01", "2024-07-01 12:30:00.250|2024-07-01"),
        ("Asia/Shanghai", "2024-03-01 00:30:00|2024-03-01", "2024-07-01 12:30:00.250|2024-07-01"),
        ("America/New_York", "2024-02-29 11:30:00|2024-02-29", "2024-07-01 00:30:00.250|2024-07-01"),
    ] {
        let lake = Lake::new();
        lake.sync(&db.url, &format!("{DAILY} --timezone {zone} --date 2024-06-30"));
        assert_eq!(lake.read("t").len(), 2);
        lake.sync(&db.url, &format!("{DAILY} --date 2024-07-01"));
        assert_eq!(
            lake.rows("t", "wall,create_time,day_id"),
            [format!("2024-03-01 00:30:00|{winter}"), format!("∅|{summer}"), "∅|∅|∅".to_owned()]
        );
        lake.verify(&db.url, "--table t").exits(0);
        lake.try_sync(&db.url, &format!("{DAILY} --timezone UTC")).exits(2).says(zone);
    }
}

#[test]
fn labels() {
    check(
        "t TIME(6)",
        &["'838:59:59'", "'-00:00:00.5'", "'24:00:00'"],
        "t string",
        &["838:59:59.000000", "-00:00:00.500000", "24:00:00.000000"],
    );
    check(
        "e ENUM('2','1','paid'), s SET('gift','rush')",
        &["'1', 'rush,gift'", "'paid', ''", "'bogus', NULL"],
        "e string, s string",
        &["1|gift,rush", "paid|", "|∅"],
    );
    let json = r#"{"n": 12345678901234567890, "city": "杭州"}"#;
    check("j JSON", &[&format!("'{json}'"), "'null'", "NULL"], "j string", &[json, "null", "∅"]);
}

#[test]
fn geometry_is_wkb_beside_its_srid() {
    let (zero, two) = ("0000000000000000", "0000000000000040");
    check(
        "g GEOMETRY",
        &["ST_GeomFromText('POINT(3 4)')", "ST_GeomFromText('LINESTRING(0 0,2 2)', 3857)", "NULL"],
        "g binary, g_srid bigint",
        &[
            "010100000000000000000008400000000000001040|0",
            &format!("010200000002000000{zero}{zero}{two}{two}|3857"),
            "∅|∅",
        ],
    );
}

#[test]
fn text_in_any_character_set() {
    check(
        "a VARCHAR(9) CHARSET utf8mb4, b VARCHAR(9) CHARSET gbk, c TEXT CHARSET utf16, d CHAR(4) CHARSET latin1, e VARBINARY(4)",
        &["'🛒𠮷', '成都', '𠮷', _latin1 X'E980', X'00FF'"],
        "a string, b string, c string, d string, e binary",
        &["🛒𠮷|成都|𠮷|é€|00ff"],
    );
    check(
        "s TEXT",
        &[r"'a\nb\r\nc'", r"CONCAT('a', CHAR(1), 'b\tc')", r"'a\0b'", "' x '", "NULL", "''", "'NULL'", r"'\\N'"],
        "s string",
        &["a\nb\r\nc", "a\u{1}b\tc", "a\0b", " x ", "∅", "", "NULL", r"\N"],
    );
    check(
        "t DATETIME, u DATETIME",
        &["NULL, NULL", "'1970-01-01', NULL"],
        "t timestamp, u timestamp",
        &["∅|∅", "1970-01-01 00:00:00|∅"],
    );
}

#[test]
fn an_expression_repairs_mislabelled_text() {
    let db = Database::new(
        "CREATE TABLE t (id INT PRIMARY KEY, u VARCHAR(20), g VARCHAR(20)) CHARSET latin1;
         INSERT INTO t VALUES (1, _latin1 X'E8AEA2E58D95', _latin1 X'B6A9B5A5')",
    );
    let lake = Lake::new();
    lake.sync(&db.url, &format!("{FULL} --compute u=CONVERT(CAST(u~AS~BINARY)~USING~utf8mb4) --compute g=CONVERT(CAST(g~AS~BINARY)~USING~gbk)"));
    assert_eq!(lake.rows("t", "u,g"), ["订单|订单"]);
    lake.verify(&db.url, "--table t").exits(0);
}

#[test]
fn types_that_only_some_servers_have() {
    let db = Database::new("");
    if db.is_mariadb() {
        let id = "123e4567-e89b-12d3-a456-426655440000";
        check(
            "u UUID, i INET6, j INET4",
            &[&format!("'{id}', '::1', '10.0.0.1'")],
            "u string, i string, j string",
            &[&format!("{id}|::1|10.0.0.1")],
        );
    } else if db.value("SELECT VERSION()").starts_with("9.") {
        check("v VECTOR(2)", &["STRING_TO_VECTOR('[1,2]')"], "v binary", &["0000803f00000040"]);
    } else {
        check("n NATIONAL CHAR(2), s SERIAL", &["'é', 7"], "n string, s decimal(20,0)", &["é|7"]);
    }
}

#[test]
fn generated_and_invisible_columns_views_and_odd_names() {
    let db = Database::new("");
    let invisible = if db.is_mysql_5() { "" } else { "INVISIBLE" };
    db.run(&format!(
        "CREATE TABLE `订单 a/b``.x` (`select` INT PRIMARY KEY COMMENT '编号', `a:b ?``'` INT, twice INT AS (`select` * 2), hidden INT {invisible} DEFAULT 9) COMMENT '订单表';
         INSERT INTO `订单 a/b``.x` (`select`, `a:b ?``'`) VALUES (1, 5);
         CREATE VIEW v AS SELECT twice, SUM(hidden) AS total FROM `订单 a/b``.x` GROUP BY twice"
    ));
    let (lake, folder) = (Lake::new(), "订单 a%2Fb`%2Ex");
    lake.sync(&db.account("SELECT", "pw"), "--table 订单~a/b`.x,v --mode full");
    assert_eq!(lake.rows(folder, "select,a:b ?`',twice,hidden"), ["1|5|2|9"]);
    let definition = &lake.commit(folder)["definition"];
    assert_eq!((&definition["comment"], &definition["columns"][0]["comment"]), (&"订单表".into(), &"编号".into()));
    assert_eq!(lake.rows("v", "twice,total"), ["2|9"]);
}

#[test]
fn cells_above_sixteen_megabytes() {
    let db = Database::new(
        "CREATE TABLE t (id INT PRIMARY KEY, s LONGTEXT); INSERT INTO t VALUES (1, REPEAT('订单', 3000000)), (2, 'x')",
    );
    let lake = Lake::new();
    lake.sync(&db.url, FULL);
    assert!(lake.rows("t", "s") == ["x".to_owned(), "订单".repeat(3_000_000)]);
    lake.verify(&db.url, "--table t").exits(0);
}

#[test]
fn all_strings_and_delimited_text() {
    let db = Database::new(
        r"CREATE TABLE t (id INT PRIMARY KEY, s TEXT, p DECIMAL(5,2), f FLOAT, b BLOB, create_time DATETIME);
          INSERT INTO t VALUES (1, CONCAT('a', CHAR(1), 'b\r\n\\N'), 1.5, 1.1, X'00FF', '2024-03-01 10:00'), (2, NULL, NULL, 1.2345678, NULL, '2024-03-01')",
    );
    let lake = Lake::new();
    lake.sync(&db.url, &format!("{DAILY} --all-strings"));
    assert_eq!(lake.types("t"), "id string, s string, p string, f string, b string, create_time string");
    assert_eq!(
        lake.rows("t", "id,p,f,b,create_time"),
        ["1|1.50|1.1|00FF|2024-03-01 10:00:00", "2|∅|1.2345677614212036|∅|2024-03-01 00:00:00"]
    );

    let text = format!("{DAILY} --format text --into ods.text --date 2024-03-01");
    lake.sync(&db.url, &text);
    let lines = std::fs::read_to_string(&lake.files("ods.db/text")[0]).unwrap().replace('\u{1}', "|");
    assert_eq!(lines.lines().count(), 2);
    assert!(lines.starts_with(r"1|a\|b\r\n\\N|1.50|1.1|AP8=|2024-03-01 10:00:00|"), "{lines}");
    assert!(lines.contains(r"2|\N|\N|1.2345678|\N|2024-03-01 00:00:00|"), "{lines}");
    lake.sync(&db.url, &text).says("nothing changed");
    lake.verify(&db.url, "--table t --into ods.text").exits(0);
}

#[test]
fn a_character_that_unicode_lacks_is_refused_rather_than_bent() {
    let db =
        Database::new("CREATE TABLE t (id INT PRIMARY KEY, g VARCHAR(9) CHARSET gbk); INSERT INTO t VALUES (1, '成?')");
    let lake = Lake::new();
    lake.sync(&db.url, FULL);
    assert_eq!(lake.rows("t", "g"), ["成?"]);
    db.run("UPDATE t SET g = _gbk X'AAA1'");
    lake.try_sync(&db.url, FULL).exits(1).says("column g");
    lake.sync(&db.url, &format!("{FULL} --types g=binary"));
    assert_eq!(lake.rows("t", "g"), ["aaa1"]);
}
