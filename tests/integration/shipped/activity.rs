use std::collections::{BTreeMap, BTreeSet};

use chrono::{Datelike, Days, NaiveDate, Weekday};

use super::{Expected, Pipeline, days, is_empty_day, pick};

const KEYS: [&str; 16] = ["uid", "vc", "vn", "l", "sr", "os", "ar", "md", "ba", "sv", "g", "hw", "t", "nw", "ln", "la"];

struct Start {
    day: NaiveDate,
    device: String,
    values: [Option<String>; 16],
}

/// Each device's active days.
type Devices<'a> = BTreeMap<&'a str, BTreeSet<NaiveDate>>;

fn starts() -> Vec<Start> {
    let (mut random, mut starts, days) = (fastrand::Rng::with_seed(2), Vec::new(), days());
    for device in 0..90 {
        let (first, percent) = (random.usize(..days.len()), pick(&mut random, &[0, 8, 20, 50, 85]));
        for (at, day) in days.iter().enumerate().skip(first).filter(|(_, day)| !is_empty_day(**day)) {
            let launches = if at == first || random.u8(..100) < percent { random.usize(1..4) } else { 0 };
            for _ in 0..launches {
                let values = KEYS
                    .map(|key| random.bool().then(|| format!("{key}{}", pick(&mut random, &["1", "10", "2", "京"]))));
                starts.push(Start { day: *day, device: format!("m{device}"), values });
            }
        }
    }
    starts
}

fn before(day: NaiveDate, count: u64) -> NaiveDate {
    day - Days::new(count)
}

fn monday(day: NaiveDate) -> NaiveDate {
    day.week(Weekday::Mon).first_day()
}

fn weeks_to(day: NaiveDate, earlier: u64) -> String {
    format!("{}_{}", before(monday(day), 7 * earlier), monday(day) + Days::new(6))
}

/// The joined values of each device in each period.
fn details(starts: &[Start], period: impl Fn(NaiveDate) -> String) -> BTreeMap<(String, &str), String> {
    let mut found: BTreeMap<_, [BTreeSet<&str>; 16]> = BTreeMap::new();
    for start in starts {
        let sets = found.entry((period(start.day), start.device.as_str())).or_default();
        sets.iter_mut().zip(&start.values).for_each(|(set, value)| set.extend(value.as_deref()));
    }
    found.into_iter().map(|(key, sets)| (key, sets.map(|set| Vec::from_iter(set).join("|")).join("\t"))).collect()
}

fn add_details(expected: &mut Expected, starts: &[Start], devices: &Devices) {
    for start in starts {
        let values = start.values.clone().map(|value| value.unwrap_or("NULL".to_owned()));
        expected.add("dwd_start_log", &[&start.device, &values.join("\t"), &start.day]);
    }
    let daily = details(starts, |day| day.to_string());
    let tables = [
        ("dws_uv_detail_day", daily.clone()),
        ("dws_uv_detail_wk", details(starts, |day| weeks_to(day, 0))),
        ("dws_uv_detail_mn", details(starts, |day| day.format("%Y-%m").to_string())),
    ];
    for (table, rows) in tables {
        rows.iter().for_each(|((period, device), values)| expected.add(table, &[device, values, period]));
    }
    for (device, active) in devices {
        let first = *active.first().unwrap();
        for (at, day) in active.iter().enumerate() {
            let (values, age) = (&daily[&(day.to_string(), *device)], (*day - first).num_days());
            match age {
                0 => expected.add("dws_new_mid_day", &[device, values, day, day]),
                1..=3 => expected.add("dws_user_retention_day", &[device, values, &first, &age, day]),
                _ => {}
            }
            if at == 1 {
                expected.add("dws_second_mid_day", &[device, &first, day]);
            }
        }
    }
}

fn add_counts(expected: &mut Expected, devices: &Devices, day: NaiveDate) {
    let so_far = devices.values().map(|active| active.range(..=day).copied().collect::<Vec<_>>());
    let so_far: Vec<Vec<NaiveDate>> = so_far.filter(|active| !active.is_empty()).collect();
    let count = |test: &dyn Fn(&[NaiveDate]) -> bool| so_far.iter().filter(|active| test(active)).count();
    let in_week = |active: &[NaiveDate], ago: u64| active.iter().any(|at| monday(*at) == before(monday(day), 7 * ago));
    let flag = |is: bool| if is { "Y" } else { "N" };

    let (today, week) = (count(&|active| active.contains(&day)), count(&|active| in_week(active, 0)));
    let month = count(&|active| active.iter().any(|at| at.with_day(1) == day.with_day(1)));
    let (is_weekend, is_monthend) = (flag(day.weekday() == Weekday::Sun), flag((day + Days::new(1)).day() == 1));
    expected.add("ads_uv_count", &[&today, &week, &month, &is_weekend, &is_monthend, &day]);
    expected.add("ads_new_mid_count", &[&day, &count(&|active| active[0] == day), &day]);
    for age in 1..=3 {
        let born = before(day, age);
        let cohort = count(&|active| active[0] == born);
        let kept = count(&|active| active[0] == born && active.contains(&day));
        let hundredths = (kept * 20_000 + cohort).checked_div(2 * cohort);
        let ratio = hundredths.map_or("NULL".to_owned(), |ratio| format!("{}.{:02}", ratio / 100, ratio % 100));
        expected.add("ads_user_retention_day_count", &[&born, &age, &kept, &day]);
        expected.add("ads_user_retention_day_rate", &[&day, &born, &age, &kept, &cohort, &ratio, &day]);
    }
    expected.add("ads_silent_count", &[&count(&|active| active.len() == 1 && active[0] < before(day, 7)), &day]);
    expected.add("ads_wastage_count", &[&count(&|active| active[active.len() - 1] <= before(day, 7)), &day]);
    let back = count(&|active| in_week(active, 0) && !in_week(&active[..1], 0) && !in_week(active, 1));
    expected.add("ads_back_count", &[&weeks_to(day, 0), &back, &day]);
    let steady = count(&|active| (0..3).all(|ago| in_week(active, ago)));
    expected.add("ads_continuity_wk_count", &[&weeks_to(day, 2), &steady, &day]);
    let streak = count(&|active| (0..=4).any(|end| (end..end + 3).all(|ago| active.contains(&before(day, ago)))));
    expected.add("ads_continuity_uv_count", &[&format!("{}_{day}", before(day, 6)), &streak, &day]);
}

#[test]
fn every_table_is_right_after_a_late_file_and_a_rerun() {
    let (pipeline, starts, days) = (Pipeline::new("activity", "START_LOG_DIR"), starts(), days());
    let mut files: BTreeMap<String, String> = BTreeMap::new();
    let mut devices = Devices::new();
    for (at, start) in starts.iter().enumerate() {
        let entries = KEYS.iter().zip(&start.values).filter_map(|(key, value)| Some((*key, value.as_ref()?)));
        let object: BTreeMap<&str, &String> = entries.chain([("mid", &start.device)]).collect();
        let file = files.entry(format!("{}/part-{}", start.day, at % 2)).or_default();
        *file += &(serde_json::to_string(&object).unwrap() + "\n");
        devices.entry(&start.device).or_default().insert(start.day);
    }
    let (late_name, late_text) = files.remove_entry(&format!("{}/part-1", days[37])).unwrap();
    files.iter().for_each(|(name, text)| pipeline.write_log(name, text));
    pipeline.run(&format!("--from {} --to {}", days[0], days[38])).exits(0);
    pipeline.write_log(&late_name, late_text);
    pipeline.run(&format!("--date {}", days[39])).exits(0);
    pipeline.run(&format!("--date {}", days[33])).exits(0);

    let mut expected = Expected::default();
    add_details(&mut expected, &starts, &devices);
    days.iter().for_each(|day| add_counts(&mut expected, &devices, *day));
    pipeline.assert_holds(expected);
}
