use std::fs;

use parquet::file::metadata::ParquetMetaDataReader;

use crate::harness::Lake;

const CSV: &str = "row format delimited fields terminated by ','";

#[test]
fn a_failed_statement_changes_no_table() {
    let lake = Lake::new();
    lake.sql(&format!("create table a as select 'old' as s; create table b (s string) {CSV}"));
    let before = lake.files("default.db");
    lake.refuses("from a insert overwrite table a select 'new' insert into b select 'x,y'", "would shift its row");
    lake.refuses(&format!("create table c {CSV} as select 'x,y' as s"), "would shift its row");
    assert_eq!((lake.files("default.db"), lake.files("_tmp")), (before, Vec::new()));
    assert_eq!(lake.sql("select * from a; show tables"), "old\na\nb\n");
}

#[test]
fn a_write_records_the_partitions_it_read_and_keeps_what_is_retained() {
    let lake = Lake::new();
    lake.sql(
        "create database ods; use ods;
         create table a (n int) partitioned by (dt string);
         insert into a partition (dt) values (1, '1'), (2, '2'), (3, '3'), (4, '4');
         create table b (n int) partitioned by (dt string) tblproperties ('daylake.retain'='2');
         insert into b partition (dt='0') values (0);
         from a insert into b partition (dt) select * where dt = '2' insert into b partition (dt) select * where dt > '3'",
    );
    assert_eq!(lake.rows("b", "dt,n"), ["2|2", "4|4"]);
    assert_eq!(lake.commit("b")["origin"]["inputs"][0]["partitions"], serde_json::json!(["dt=2", "dt=4"]));
    lake.run("rollback ods.b").exits(0);
    assert_eq!(lake.sql("select * from ods.b"), "0\t0\n");
}

#[test]
fn concurrent_rewrites_of_a_table_from_itself_lose_nothing() {
    let lake = Lake::new();
    lake.sql("create table t as select 0 as n");
    let runs: Vec<_> =
        (0..4).map(|_| lake.command("sql -S -e insert~overwrite~table~t~select~n+1~from~t").spawn().unwrap()).collect();
    runs.into_iter().for_each(|mut run| assert!(run.wait().unwrap().success()));
    assert_eq!(lake.sql("select * from t"), "4\n");
}

#[test]
fn an_external_table_sees_new_files_and_never_removes_them() {
    let lake = Lake::new();
    fs::create_dir_all(lake.path("in/dt=1")).unwrap();
    lake.write("warehouse/in/dt=1/a.txt", "1\n");
    lake.sql("create external table t (n int) partitioned by (dt string) location '/in'; msck repair table t");
    lake.write("warehouse/in/dt=1/b.txt", "2\n");
    assert_eq!(lake.sql("insert into t partition (dt='1') values (4); select sum(n) from t"), "7\n");
    lake.run("rollback default.t").exits(1).says("cannot be rolled back");
    lake.sql("alter table t drop partition (dt='1'); drop table t");
    assert_eq!(lake.files("in").len(), 3);
}

#[test]
fn dropping_removes_a_managed_tables_files_and_temporary_tables_leave_nothing() {
    let lake = Lake::new();
    lake.sql(
        "create table t location '/t' as select 1 as n; create temporary table u as select * from t; drop table t",
    );
    assert!(!lake.path("t").exists());
    assert_eq!(lake.sql("show tables"), "");
}

#[test]
fn a_location_cannot_reach_what_is_not_the_tables_own() {
    let lake = Lake::new();
    lake.sql("create table t as select 1 as n");
    let holder = format!("file://{}", lake.dir.path().display());
    for (location, why) in [
        ("/", "whole warehouse"),
        (&holder, "whole warehouse"),
        ("/a/../..", "no .."),
        ("/_meta/x", "its own files"),
        ("hdfs:///x", "hdfs://"),
    ] {
        lake.refuses(&format!("create table u (n int) location '{location}'"), why);
    }
    assert_eq!(lake.sql("create table u (n int) stored as parquet location '/default.db/t'; select * from u"), "1\n");
    lake.refuses("insert overwrite table u select 2", "overlaps the folder of default.t");
    lake.refuses("load data inpath '/default.db/t' into table u", "overlaps the folder of default.t");
    assert_eq!(lake.sql("drop table u; select * from t"), "1\n");
}

#[test]
fn unreadable_files_are_named_with_their_line() {
    let lake = Lake::new();
    lake.sql(&format!("create table t (a int, b string) {CSV}; create table p (a int) stored as parquet; create table j (a int) stored as jsonfile"));
    let files: [(&str, &[u8], &str, &str); 8] = [
        ("a.parquet", b"PAR1", "t", "a.parquet is a Parquet file"),
        ("gbk.csv", b"1,a\n2,\xb1\xb1\xbe\xa9\n", "t", "gbk.csv:2: the text is not UTF-8"),
        ("shift.csv", b"1,a\n2,b,c\n\n3,d,e\n4,f\n5,g\n", "t", "shift.csv:2: this row has 3 fields"),
        ("cut.gz", b"\x1f\x8b\x08\0\0\0\0\0\0\x03\x33", "t", "cut.gz"),
        ("a.lzo", b"x", "t", "the LZO codec"),
        ("text.csv", b"1,2,3,4,5,6,7,8\n", "p", "text.csv: Parquet error"),
        ("cut.json", b"{\"a\":1}\n{\"a\":\n", "j", "cut.json:2: bad JSON"),
        ("list.json", b"[1]\n", "j", "list.json:1: [1] is no object"),
    ];
    for (name, content, table, why) in files {
        lake.write(name, content);
        lake.refuses(&format!("load data local inpath '{name}' into table {table}"), why);
    }
    assert_eq!(lake.sql("select * from t; select * from p; select * from j"), "");
}

#[test]
fn a_property_of_text_is_refused_where_it_could_not_reach_the_rows() {
    let lake = Lake::new();
    let alter = "alter table t set tblproperties ('serialization.null.format'='')";
    lake.refuses(&format!("create table t as select '' as s; {alter}"), "cannot change the rows");
    let emptied = format!("truncate table t; {alter}; insert into t values (''); {alter}; select s is null from t");
    assert_eq!(lake.sql(&emptied), "true\n");
}

#[test]
fn a_partition_is_not_written_beside_another_spelling_of_it() {
    let lake = Lake::new();
    fs::create_dir_all(lake.path("in/DT=1")).unwrap();
    lake.write("warehouse/in/DT=1/a.txt", "1\n");
    lake.sql("create external table t (n int) partitioned by (dt string) location '/in'; msck repair table t");
    let overwrite = "insert overwrite table t partition (dt='1') values (2)";
    lake.refuses(overwrite, "already there as the folder DT=1");
    fs::rename(lake.path("in/DT=1"), lake.path("in/dt=1")).unwrap();
    assert_eq!(lake.sql(&format!("msck repair table t sync partitions; {overwrite}; select * from t")), "2\t1\n");
}

#[test]
fn the_null_marker_is_null_in_a_table_with_no_format_even_if_columns_are_passed_on() {
    let lake = Lake::new();
    let counts = lake.sql(
        r"create table p stored as parquet as
          select n, if(n % 4 = 0, '\\N', 'x') as s from (select posexplode(split(space(39999), ' ')) as (n, e)) numbers;
          create table t as select n, s, '\\N' as constant from p;
          select count(s) from p; select count(s), count(constant), sum(n) from t",
    );
    assert_eq!(counts, "40000\n30000\t0\t799980000\n");
}

#[test]
fn show_create_table_makes_the_same_table() {
    let lake = Lake::new();
    let create = "create external table `t` (`a b` int comment 'it\\'s;', m map<string,int>) comment '表' partitioned by (dt date) \
        row format delimited fields terminated by '\\t' escaped by '\\\\' null defined as '' location '/x' tblproperties ('k'='v')";
    let shown = lake.sql(&format!("{create}; show create table t"));
    assert_eq!(lake.sql(&format!("drop table t; {shown}; show create table t")), shown);
    assert!(shown.contains("'field.delim'='\\011'") && shown.contains("LOCATION '/x'"), "{shown}");
}

#[test]
fn columns_that_are_passed_on_stay_with_their_rows() {
    let lake = Lake::new();
    let cell = |n: u64| {
        if n.is_multiple_of(7) {
            "\\N".to_owned()
        } else {
            format!("{:032x}", u128::from(n) * 0x9e37_79b9_7f4a_7c15_f39c_c060)
        }
    };
    lake.write("rows", (0..40_000).map(|n| format!("{n}\u{1}{}\u{1}{n}.25\n", cell(n))).collect::<String>());
    lake.sql(
        "create database ods; use ods;
         create temporary table raw (n bigint, s string, d decimal(9,2)); load data local inpath 'rows' into table raw;
         create table a (n bigint, s string, d decimal(9,2)) partitioned by (k int);
         insert into a partition (k) select *, n div 5000 from raw;
         create table b as select d as price, n * 2 as twice, s, k, n from a where k > 0;
         create table whole as select n, s, n / 2 as half from b;
         alter table a add columns (late int); create table c as select n, late from a",
    );
    let row = |n: u64| format!("{n}.25|{}|{}|{}|{n}", n * 2, cell(n).replace("\\N", "∅"), n / 5000);
    let mut expected: Vec<String> = (5000..40_000).map(row).collect();
    expected.sort();
    assert!(lake.rows("b", "price,twice,s,k,n") == expected);
    assert!(lake.rows("whole", "n,s") == lake.rows("b", "n,s"));
    assert_eq!(lake.sql("select count(late), sum(n) from ods.c"), "0\t799980000\n");
    // Only copying keeps the source's row groups.
    let groups =
        |path| ParquetMetaDataReader::new().parse_and_finish(&fs::File::open(path).unwrap()).unwrap().num_row_groups();
    assert_eq!(lake.files("ods.db/whole").into_iter().map(groups).sum::<usize>(), 7);
    // The last column is a double, and Hive 3 reads only the classic sort order, which ends the footer.
    for path in lake.files("ods.db/whole") {
        assert_eq!(fs::read(path).unwrap().into_iter().rev().nth(11), Some(0x1c));
    }
}
