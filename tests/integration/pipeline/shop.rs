//! Every table of jobs/shop equals what MySQL computes from the source.

use chrono::NaiveDate;

use crate::harness::{Database, Lake, Outcome};

const PROJECT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/jobs/shop");
const ORDER: &str = "order_id, order_status, pay_type, user_id, user_address_id, pay_time, total_money, create_time";

/// The sample, with orders on both sides of every window's edge, empty days, midnights and a lost address.
fn source() -> Database {
    let sample = std::fs::read_to_string(format!("{PROJECT}/sample/shop.mysql")).unwrap();
    let tables = sample.split_once("USE shop;").unwrap().1;
    Database::new(&format!(
        "SET @orders = 1500, @users = 40; {tables}
         DELETE FROM orders WHERE create_time < '2024-05-15';
         UPDATE orders SET create_time = DATE(create_time) + INTERVAL IF(order_id % 9 = 0, 86399, order_id % 24 * 3600) SECOND;
         DELETE FROM orders WHERE DATE(create_time) IN ('2024-11-30', '2024-12-09', '2024-12-10', '2025-01-01');
         DELETE FROM user_address WHERE address_id = 7"
    ))
}

fn tagged(date: NaiveDate) -> String {
    let flags = [30, 60, 90, 180].map(|days| format!("create_time >= '{date}' - INTERVAL {days} - 1 DAY f{days}"));
    format!(
        "SELECT {ORDER}, {}, ELT(INTERVAL(HOUR(create_time), 0, 6, 12, 14, 18), '凌晨', '上午', '中午', '下午', '晚上') bucket
         FROM orders WHERE create_time < '{date}' + INTERVAL 1 DAY",
        flags.join(", ")
    )
}

fn fact(date: NaiveDate) -> String {
    format!(
        "SELECT t.*, (SELECT other_name FROM user_address WHERE address_id = user_address_id) place FROM ({}) t",
        tagged(date)
    )
}

fn stats(date: NaiveDate) -> String {
    let windows = [30, 60, 90, 180].map(|days| {
        let net = format!("(f{days} AND order_status <> -3)");
        format!("SUM(f{days}), SUM(f{days} * total_money), SUM({net}), SUM({net} * total_money)")
    });
    let buckets = ["凌晨", "上午", "中午", "下午", "晚上"].map(|bucket| format!("SUM(bucket = '{bucket}')"));
    let places = ["家里", "单位", "学校"].map(|place| format!("SUM(place <=> '{place}')"));
    let favourites = ["user_address_id", "pay_type"].map(|column| {
        format!(
            "(SELECT {column} FROM orders o WHERE o.user_id = f.user_id AND DATE(o.create_time) <= '{date}' AND {column} IS NOT NULL
              GROUP BY 1 ORDER BY COUNT(*) DESC, 1 LIMIT 1)"
        )
    });
    format!(
        "SELECT user_id, MIN(create_time), MAX(create_time), DATEDIFF('{date}', MIN(create_time)), DATEDIFF('{date}', MAX(create_time)),
                COUNT(*), SUM(total_money), MIN(total_money), MAX(total_money), ROUND(AVG(total_money), 2), {}
         FROM ({}) f GROUP BY user_id",
        [&windows[..], &buckets, &places, &favourites].concat().join(", "),
        fact(date)
    )
}

#[test]
fn every_table_equals_mysqls_answer_for_41_days() {
    let (database, lake) = (source(), Lake::new());
    let run = |arguments: &str| {
        let mut command = lake.command(&format!("run --timezone UTC {arguments}"));
        Outcome::from(command.args(["--project", PROJECT]).env("SHOP_URL", &database.url).output().unwrap()).exits(0)
    };
    let dates: Vec<NaiveDate> = NaiveDate::from_ymd_opt(2024, 11, 25).unwrap().iter_days().take(41).collect();
    let compare = |table: &str, dates: &[NaiveDate], query: &dyn Fn(NaiveDate) -> String| {
        let dated = |date: &NaiveDate| {
            database
                .rows(&query(*date))
                .iter()
                .map(|row| format!("{}|{date}", row.replace('∅', "NULL")))
                .collect::<Vec<_>>()
        };
        let mut expected: Vec<String> = dates.iter().flat_map(dated).collect();
        let printed =
            Outcome::from(lake.command("sql -S -e").arg(format!("SELECT * FROM {table}")).output().unwrap()).exits(0);
        let mut found: Vec<String> = printed.text.lines().map(|line| line.replace('\t', "|")).collect();
        expected.sort();
        found.sort();
        assert!(expected.len() >= 10 * dates.len(), "{table}");
        assert_eq!(found.iter().zip(&expected).find(|(found, expected)| found != expected), None, "{table}");
        assert_eq!(found.len(), expected.len(), "{table}");
    };
    // The first night, nights that were missed, and a range.
    for (arguments, through) in
        [("--date 2024-11-25", 1), ("--date 2024-12-10", 16), ("--from 2024-12-01 --to 2025-01-04", 41)]
    {
        run(arguments);
        let (built, latest) = (&dates[..through], &dates[through - 1..through]);
        let retained = &built[through.saturating_sub(30)..];
        let orders = |date| format!("SELECT {ORDER} FROM orders WHERE DATE(create_time) <= '{date}'");
        compare("dw.tmp_order_wide", latest, &orders);
        compare("dw.tmp_order_datetag_wide", latest, &tagged);
        compare("dw.fact_order_wide", retained, &fact);
        compare("dw.dim_user_address", retained, &|_| "SELECT * FROM user_address".to_owned());
        let users =
            |date| format!("SELECT user_id, login_name, user_sex FROM users WHERE DATE(create_time) <= '{date}'");
        compare("dw.dim_user", retained, &users);
        compare("ads.user_order_stats", built, &stats);
    }
    let mut verify = lake.command("verify --date 2025-01-04");
    Outcome::from(verify.args(["--project", PROJECT]).env("SHOP_URL", &database.url).output().unwrap()).exits(0);
    run("--date 2025-01-04").says("no job is due");
}
