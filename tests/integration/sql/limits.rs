use std::collections::BTreeMap;
use std::fmt::Write;

use crate::harness::Lake;

const MEMORY: usize = 4 << 20;
const ROWS: usize = 120_000;

/// Two tables of wide rows with unique keys, each over ten times `MEMORY`, that have half their keys in common.
fn large_lake() -> Lake {
    let lake = Lake::new();
    let padding = "x".repeat(350);
    for (table, first) in [("a", 0), ("b", ROWS / 2)] {
        let mut keys: Vec<usize> = (first..first + ROWS).collect();
        fastrand::Rng::with_seed(5).shuffle(&mut keys);
        let text = keys.iter().fold(String::new(), |text, key| text + &format!("{key}\u{1}{key}{padding}\n"));
        assert!(text.len() >= 10 * MEMORY);
        std::fs::create_dir_all(lake.path(table)).unwrap();
        lake.write(&format!("warehouse/{table}/rows"), text);
        lake.sql(&format!("create external table {table} (id bigint, wide string) location '/{table}'"));
    }
    lake
}

#[test]
fn joins_aggregates_and_sorts_ten_times_the_memory_finish() {
    let lake = large_lake();
    let run = |text: &str| lake.try_sql(&format!("--memory {MEMORY}"), text).exits(0).text;
    let sum = |keys: std::ops::Range<usize>| keys.sum::<usize>();
    let join = "select count(*), count(b.id), sum(b.id) from a left join b on a.wide = b.wide";
    assert_eq!(run(join), format!("{ROWS}\t{}\t{}\n", ROWS / 2, sum(ROWS / 2..ROWS)));
    assert_eq!(run("select sum(id) from a where wide not in (select wide from b)"), format!("{}\n", sum(0..ROWS / 2)));
    let groups = "select count(*), sum(n * n), sum(id) from \
        (select max(id) as id, count(*) as n from (select * from a union all select * from b) u group by wide) g";
    assert_eq!(run(groups), format!("{}\t{}\t{}\n", ROWS * 3 / 2, ROWS * 3, sum(0..ROWS * 3 / 2)));
    let mut keys: Vec<String> = (0..ROWS).map(|key| format!("{key}x")).collect();
    keys.sort();
    assert!(run("select id from a order by wide").lines().eq(keys.iter().map(|key| key.trim_end_matches('x'))));
}

#[test]
fn a_list_gathered_after_a_sort_is_in_order_or_refused() {
    let lake = Lake::new();
    lake.write("rows", (0..30_000).map(|id| format!("{id}\u{1}{}\n", id % 10_000)).collect::<String>());
    lake.sql("create table t (id int, k int); load data local inpath 'rows' into table t");
    let ordered = "select count(*) from (select collect_list(id) as ids from \
        (select * from t distribute by k sort by id desc) s group by k) g where ids[0] > ids[1] and ids[1] > ids[2]";
    assert_eq!(lake.sql(ordered), "10000\n");
    lake.try_sql("--memory 200KB", ordered).exits(1).says("raise --memory");
}

#[test]
fn ranks_run_on_across_batches_and_threads() {
    let (lake, mut random) = (Lake::new(), fastrand::Rng::with_seed(6));
    let (mut groups, mut text) = (BTreeMap::<u32, Vec<u32>>::new(), String::new());
    for _ in 0..30_000 {
        let (group, value) = (random.u32(..4096) >> random.u32(..13), random.u32(..50));
        groups.entry(group).or_default().push(value);
        writeln!(text, "{group}\u{1}{value}\u{1}{:40}", "").unwrap();
    }
    let mut expected = String::new();
    for (group, mut values) in groups {
        values.sort();
        let mut number = 0;
        for (dense, peers) in (1..).zip(values.chunk_by(u32::eq)) {
            (1..=peers.len())
                .for_each(|peer| writeln!(expected, "{group}\t{}\t{}\t{dense}", number + peer, number + 1).unwrap());
            number += peers.len();
        }
    }
    lake.write("rows", text);
    lake.sql("create table t (g int, v int) stored as textfile; load data local inpath 'rows' into table t");
    let ranks = "select g, row_number() over w as n, rank() over w, dense_rank() over w from t \
        window w as (partition by g order by v) order by g, n";
    assert!(lake.sql(&format!("explain {ranks}")).contains("Ranking: row_number, rank, dense_rank"));
    assert!(lake.sql(ranks) == expected);
}

#[test]
fn nesting_past_the_limit_is_refused_and_below_it_answered() {
    let lake = Lake::new();
    let wrapped = |open: &str, core: &str, close: &str, depth: usize| open.repeat(depth) + core + &close.repeat(depth);
    let chained = |depth: usize| {
        let steps: String = (1..depth).map(|step| format!(", c{step} as (select * from c{})", step - 1)).collect();
        format!("with c0 as (select 1 as a){steps} select * from c{}", depth - 1)
    };
    let forms: [&dyn Fn(usize) -> String; 7] = [
        &|depth| format!("select {}", wrapped("(", "1", ")", depth)),
        &|depth| format!("select {}", wrapped("abs(", "1", ")", depth)),
        &|depth| format!("select a{} from (select 1 as a) t", " * 1".repeat(depth)),
        &|depth| format!("select {}", wrapped("- ", "1", "", depth / 2 * 2)),
        &|depth| format!("select {}", wrapped("case when true then ", "1", " end", depth)),
        &|depth| wrapped("select * from (", "select 1 as a", ") t", depth / 2),
        &chained,
    ];
    // Deep calls plan slowly in a debug build.
    for (form, depth) in forms.into_iter().zip([195, 100, 50, 50, 50, 195, 195]) {
        assert_eq!(lake.sql(&form(depth)), "1\n");
        lake.refuses(&form(20_000), "nested more than 200 levels");
    }
    let doubling: String = (1..40)
        .map(|step| format!(", c{step} as (select * from c{0} union all select * from c{0})", step - 1))
        .collect();
    lake.refuses(&format!("with c0 as (select 1){doubling} select * from c39"), "over 10000 SELECTs");
    lake.refuses(
        "set hive.variable.substitute=false; set hivevar:b=${b}; set hive.variable.substitute=true; select '${b}'",
        "refer to each other",
    );
}

#[test]
fn long_flat_lists_are_no_nesting() {
    let terms = |count: usize, term: &dyn Fn(usize) -> String, between: &str| {
        (0..count).map(term).collect::<Vec<_>>().join(between)
    };
    let text = format!(
        "create table t (n int); insert into t values {}; select count(*) from t where {}; select count(*) from ({}) u",
        terms(2000, &|n| format!("({n})"), ","),
        terms(600, &|n| format!("n = {n}"), " or "),
        terms(600, &|n| format!("select {n}"), " union all "),
    );
    assert_eq!(Lake::new().sql(&text), "600\n600\n");
}
