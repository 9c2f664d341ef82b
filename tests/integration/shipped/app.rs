use std::collections::{BTreeMap, BTreeSet};

use chrono::NaiveDate;

use super::{Expected, Pipeline, days, is_empty_day, pick};

struct Event {
    day: NaiveDate,
    uid: String,
    time: u64,
    id: String,
    model: &'static str,
    /// City, channel and version.
    dimensions: [&'static str; 3],
}

impl Event {
    fn fields(&self) -> Vec<String> {
        let mut fields: Vec<String> = (0..32).map(|at| format!("f{at}")).collect();
        let [city, channel, version] = self.dimensions;
        let time = self.time.to_string();
        let known =
            [(5, &*time), (8, city), (10, self.model), (13, version), (20, channel), (25, &self.id), (31, &self.uid)];
        known.into_iter().for_each(|(at, value)| fields[at] = value.to_owned());
        fields
    }
}

fn events() -> Vec<Event> {
    let (mut random, mut events) = (fastrand::Rng::with_seed(1), Vec::new());
    for (at, day) in days().into_iter().enumerate().filter(|(_, day)| !is_empty_day(*day)) {
        for _ in 0..random.usize(5..40) {
            events.push(Event {
                day,
                uid: if random.u8(..10) == 0 { String::new() } else { format!("u{}", random.usize(..8 + at)) },
                // They tie, and their order as text is another.
                time: pick(&mut random, &[999_999_999_999, 1_700_000_000_000, 1_700_000_000_001]),
                id: format!("{:08x}", random.u32(..)),
                model: pick(&mut random, &["Pixel 8", "MacBookPro11,1", "iPhone10,3"]),
                dimensions: [&["北京", "上海", ""][..], &["store", "web"], &["1.0", "1.1"]]
                    .map(|all| pick(&mut random, all)),
            });
        }
    }
    events
}

fn add_dimensions(expected: &mut Expected, table: &'static str, day: NaiveDate, users: &[&Event]) {
    let mut counts = BTreeMap::from([((["all"; 3], 0), 0)]);
    for (user, flag) in users.iter().flat_map(|user| (0..8).map(move |flag| (user, flag))) {
        let values = [0, 1, 2].map(|at| if flag & (4 >> at) == 0 { "all" } else { user.dimensions[at] });
        *counts.entry((values, flag)).or_default() += 1;
    }
    for ((values, flag), count) in counts {
        expected.add(table, &[&values.join("\t"), &count, &day, &format!("{flag:03b}")]);
    }
}

fn expected(events: &[Event]) -> Expected {
    let (mut expected, mut known) = (Expected::default(), BTreeSet::new());
    for day in days() {
        let mut today: Vec<&Event> = events.iter().filter(|event| event.day == day).collect();
        today.iter().for_each(|event| expected.add("ori_data", &[&event.fields().join("\t"), &day]));
        let nameless = today.iter().filter(|event| event.uid.is_empty()).count();
        expected.add("ori_data_count", &[&today.len(), &nameless, &day]);

        today.sort_by_key(|event| (event.time, &event.id));
        let latest: BTreeMap<&str, &Event> = today.iter().map(|event| (event.uid.as_str(), *event)).collect();
        let active: Vec<&Event> = latest.into_values().filter(|event| !event.uid.is_empty()).collect();
        let new: Vec<&Event> = active.iter().copied().filter(|event| known.insert(&event.uid)).collect();
        for (table, users) in [("act_user", &active), ("new_user", &new)] {
            users
                .iter()
                .for_each(|user| expected.add(table, &[&user.uid, &user.time, &user.dimensions.join("\t"), &day]));
        }
        new.iter().for_each(|user| expected.add("his_user", &[&user.uid, &day]));
        add_dimensions(&mut expected, "act_user_dim", day, &active);
        add_dimensions(&mut expected, "new_user_dim", day, &new);
    }
    expected
}

#[test]
fn every_table_is_right_after_a_late_file_and_a_rerun() {
    let (pipeline, events, days) = (Pipeline::new("app", "APP_LOG_DIR"), events(), days());
    let write = |day: &NaiveDate| {
        let lines = events.iter().filter(|event| event.day == *day).map(|event| event.fields().join(",") + "\n");
        pipeline.write_log(&day.format("%Y%m%d").to_string(), lines.collect::<String>());
    };
    let late = days[36];
    days.iter().filter(|day| !is_empty_day(**day) && **day != late).for_each(write);
    pipeline.run(&format!("--date {}", days[38])).exits(0);
    write(&late);
    pipeline.run(&format!("--date {}", days[39])).exits(0);
    pipeline.run(&format!("--date {}", days[35])).exits(0);
    pipeline.assert_holds(expected(&events));
}
