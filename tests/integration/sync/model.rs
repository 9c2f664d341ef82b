//! Random changes, missed nights and crashes end equal to a simple model.

use std::collections::BTreeMap;

use chrono::{Days, NaiveDate};
use daylake::warehouse::failpoint;
use fastrand::Rng;

use super::DAILY;
use super::faults::die_at;
use crate::harness::{Database, Lake};

#[derive(Clone, Copy)]
struct Order {
    value: u32,
    day: Option<NaiveDate>,
}

#[test]
fn random_histories() {
    for seed in 0..16 {
        let random = &mut Rng::with_seed(seed);
        let (mirrors, monthly, text_key, indexed) = (seed & 1 > 0, seed & 2 > 0, seed & 4 > 0, seed & 8 > 0);
        let db = Database::new(&format!(
            "CREATE TABLE t (id {} PRIMARY KEY, v INT, create_time DATETIME, update_time DATETIME{})",
            if text_key { "VARCHAR(9)" } else { "INT" },
            if indexed { ", KEY (create_time), KEY (update_time)" } else { "" },
        ));
        let (grain, deletes) = (if monthly { "month" } else { "day" }, if mirrors { "mirror" } else { "keep" });
        let settings = format!(
            "{DAILY} --updated-at update_time --filter v%5>0 --grain {grain} --deletes {deletes} --allow-empty"
        );
        let (lake, start) = (Lake::new(), NaiveDate::from_ymd_opt(2023, 12, 25).unwrap());
        let (mut source, mut model) = (BTreeMap::<u32, Order>::new(), BTreeMap::<u32, Order>::new());

        for night in 0..14 {
            let today = start + Days::new(night);
            for _ in 0..random.u8(..8) {
                let id = random.u32(..25);
                if random.u8(..4) == 0 {
                    db.run(&format!("DELETE FROM t WHERE id = '{id}'"));
                    source.remove(&id);
                    continue;
                }
                let kept = source.get(&id).map_or(Some(today), |order| order.day);
                let day =
                    [kept, kept, kept, None, Some(today - Days::new(random.u64(..40))), Some(today + Days::new(2))]
                        [random.usize(..6)];
                let order = Order { value: random.u32(..100), day };
                // Now and then a transaction commits after the night that its time belongs to.
                let stamp = today - Days::new(u64::from(random.u8(..5) == 0));
                let created = day.map_or("NULL".to_owned(), |day| format!("'{day} 23:59:59'"));
                db.run(&format!("REPLACE INTO t VALUES ('{id}', {}, {created}, '{stamp} 23:00')", order.value));
                source.insert(id, order);
            }
            let arguments = format!("{settings} --date {today} {}", if random.u8(..9) == 0 { "--initial" } else { "" });
            match random.u8(..4) {
                0 if night < 13 => continue,
                1 => drop(die_at(
                    &lake,
                    failpoint::COMMIT[random.usize(..failpoint::COMMIT.len())],
                    &format!("sync --source {} {arguments}", db.url),
                )),
                _ => {}
            }
            lake.sync(&db.url, &arguments);

            model.retain(|id, _| !mirrors && !source.contains_key(id));
            model.extend(
                source.iter().filter(|(_, order)| order.value % 5 > 0 && order.day.is_none_or(|day| day <= today)),
            );
            let partition = |order: &Order| {
                order.day.map_or("∅".to_owned(), |day| day.to_string()[..if monthly { 7 } else { 10 }].to_owned())
            };
            let mut expected: Vec<String> =
                model.iter().map(|(id, order)| format!("{id}|{}|{}", order.value, partition(order))).collect();
            expected.sort();
            assert_eq!(lake.rows("t", &format!("id,v,{grain}_id")), expected, "seed {seed}, night {night}");
        }
        lake.verify(&db.url, "--table t").exits(0);
    }
}
