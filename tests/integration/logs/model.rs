//! A writer, logrotate and crashes, in random order. Every line that a sync could see is there once.

use std::collections::BTreeSet;
use std::fs;

use chrono::{NaiveDate, TimeDelta};

use super::{BY_FIELD, Logs, gzip};

const KEPT: usize = 3;

fn rotate(logs: &Logs, random: &mut fastrand::Rng) {
    for (age, end) in (1..=KEPT).rev().flat_map(|age| [(age, ""), (age, ".gz")]) {
        let (name, next) = (format!("log.{age}{end}"), format!("log.{}", age + 1));
        match fs::read(logs.path(&name)) {
            Err(_) => {}
            Ok(_) if age == KEPT => logs.remove(&name),
            Ok(text) if end.is_empty() && random.bool() => {
                logs.write(&format!("{next}.gz"), gzip(text));
                logs.remove(&name);
            }
            Ok(_) => logs.rename(&name, &format!("{next}{end}")),
        }
    }
    if random.bool() {
        logs.rename("log", "log.1");
    } else {
        fs::copy(logs.path("log"), logs.path("log.1")).unwrap();
    }
    logs.write("log", "");
}

#[test]
fn every_line_is_loaded_once() {
    for seed in 0..8 {
        let (mut random, logs) = (fastrand::Rng::with_seed(seed), Logs::new(BY_FIELD));
        let mut time = NaiveDate::from_ymd_opt(2024, 1, 1).unwrap().and_hms_opt(0, 0, 0).unwrap();
        let (mut written, mut unwritten, mut unseen_rotations) = (BTreeSet::new(), String::new(), 0);
        for step in 0..30 {
            let mut text = std::mem::take(&mut unwritten);
            for _ in 0..random.usize(..25) {
                time += TimeDelta::minutes([0, 0, 1, 200][random.usize(..4)]);
                let line = format!("{},{time}", written.len());
                text += &format!("{line}\n");
                written.insert(line.replace(',', "|"));
            }
            let is_rotated = random.u8(..3) == 0;
            if !is_rotated && step < 29 && random.bool() {
                unwritten = text.split_off(text.len().saturating_sub(random.usize(..22)));
            }
            logs.append("log", &text);
            if is_rotated {
                rotate(&logs, &mut random);
                unseen_rotations += 1;
            }
            if random.u8(..5) == 0 {
                let point = ["staged", "assembled", "committed", "published"][random.usize(..4)];
                logs.lake.command("sync").env("DAYLAKE_FAILPOINT", point).output().unwrap();
            }
            if unseen_rotations == KEPT || step == 29 || random.bool() {
                logs.sync();
                unseen_rotations = 0;
                assert!(!unwritten.is_empty() || logs.rows("id,time").iter().eq(&written), "seed {seed}, step {step}");
            }
        }
        assert!(logs.bad_lines().is_empty(), "seed {seed}");
    }
}
