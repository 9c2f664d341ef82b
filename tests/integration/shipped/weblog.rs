use std::cmp::Reverse;
use std::collections::BTreeMap;

use chrono::{FixedOffset, NaiveDateTime, TimeDelta, Timelike};

use super::{Expected, Pipeline, days, is_empty_day, pick};

/// Each with whether it is a static asset.
const URLS: [(&str, bool); 7] = [
    ("/", false),
    ("/data.json", false),
    ("/find?file=a.css", false),
    ("-", false),
    ("/site.css", true),
    ("/app.js?v=2", true),
    ("/Logo.PNG", true),
];
/// Each with its host, path, query and id.
const REFERRERS: [(&str, [&str; 4]); 7] = [
    ("-", ["NULL"; 4]),
    ("no url", ["NULL"; 4]),
    ("http://a.example/", ["a.example", "/", "NULL", "NULL"]),
    ("https://b.example:8443/x/y?q=1&id=7", ["b.example", "/x/y", "q=1&id=7", "7"]),
    ("http://c.example?uid=3", ["c.example", "", "uid=3", "NULL"]),
    ("http://d.example/p?id=a#top", ["d.example", "/p", "id=a", "a"]),
    ("http://e.example/", ["e.example", "/", "NULL", "NULL"]),
];

struct Hit {
    time: NaiveDateTime,
    address: String,
    url: (&'static str, bool),
    status: u16,
    bytes: u32,
    referrer: (&'static str, [&'static str; 4]),
}

impl Hit {
    fn is_valid(&self) -> bool {
        self.status < 400 && !self.url.1
    }

    /// As a server eight hours east of the warehouse writes it.
    fn line(&self) -> String {
        let Self { address, status, referrer: (referrer, _), .. } = self;
        let time =
            self.time.and_utc().with_timezone(&FixedOffset::east_opt(8 * 3600).unwrap()).format("%d/%b/%Y:%T %z");
        let request = if self.url.0 == "-" { "-".to_owned() } else { format!("GET {} HTTP/1.1", self.url.0) };
        let bytes = if self.bytes == 0 { "-".to_owned() } else { self.bytes.to_string() };
        format!("{address} - ann [{time}] \"{request}\" {status} {bytes} \"{referrer}\" \"Agent (1)\"\n")
    }
}

fn hits() -> Vec<Hit> {
    let (mut random, mut hits) = (fastrand::Rng::with_seed(3), Vec::new());
    for day in days().into_iter().filter(|day| !is_empty_day(*day)) {
        for _ in 0..random.usize(40..70) {
            let seconds = pick(&mut random, &[0, 9, 15, 16, 23]) * 3600 + random.i64(..).rem_euclid(3600);
            hits.push(Hit {
                time: NaiveDateTime::from(day) + TimeDelta::seconds(seconds),
                address: format!("192.0.2.{}", random.u8(..)),
                url: pick(&mut random, &URLS),
                status: pick(&mut random, &[200, 200, 304, 399, 400, 500]),
                bytes: random.u32(..3) * 1000,
                referrer: pick(&mut random, &REFERRERS),
            });
        }
    }
    hits.sort_by_key(|hit| hit.time);
    hits
}

fn expected(hits: &[Hit]) -> Expected {
    let mut expected = Expected::default();
    for hit in hits {
        let Hit { time, address, url: (url, _), status, bytes, referrer: (referrer, parts) } = hit;
        let (day, rest) = (time.date(), format!("{status}\t{bytes}\t{referrer}\tAgent (1)"));
        let request = if *url == "-" { "NULL\t-\tNULL".to_owned() } else { format!("GET\t{url}\tHTTP/1.1") };
        expected.add("access_log", &[address, &"-\tann", time, &request, &rest, &day]);
        let origin = format!("{}\t{address}\tann\t{time}\t{url}\t{rest}", hit.is_valid());
        expected.add("ods_weblog_origin", &[&origin, &day]);
        expected.add("ods_weblog_detail", &[&origin, &time.format("%F\t%T\t%m\t%d\t%H"), &parts.join("\t"), &day]);
    }
    for day in days() {
        let today: Vec<&Hit> = hits.iter().filter(|hit| hit.time.date() == day).collect();
        expected.add("dw_pvs_total", &[&today.len(), &hits.iter().filter(|hit| hit.time.date() <= day).count(), &day]);
        for hour in 0..24 {
            let within: Vec<&&Hit> = today.iter().filter(|hit| hit.time.hour() == hour).collect();
            let (date, hour) = (day.format("%m\t%d"), format!("{hour:02}"));
            let valid = within.iter().filter(|hit| hit.is_valid()).count();
            expected.add("dw_pvs_hour", &[&date, &hour, &within.len(), &valid, &day]);
            let mut hosts: BTreeMap<&str, usize> = BTreeMap::new();
            within.iter().for_each(|hit| *hosts.entry(hit.referrer.1[0]).or_default() += 1);
            hosts.remove("NULL");
            let mut hosts = Vec::from_iter(hosts);
            hosts.sort_by_key(|(host, count)| (Reverse(*count), *host));
            for (place, (host, count)) in (1..).zip(hosts) {
                expected.add("dw_ref_host_visit_cnts_h", &[&host, &date, &hour, &count, &day]);
                if place <= 3 {
                    expected.add("dw_pvs_refhost_topn", &[&hour, &place, &host, &count, &day]);
                }
            }
        }
    }
    expected
}

#[test]
fn every_table_is_right_after_a_rotation() {
    let (pipeline, hits, days) = (Pipeline::new("weblog", "WEBLOG_DIR"), hits(), days());
    let text = |hits: &[Hit]| hits.iter().map(Hit::line).collect::<String>();
    let (seen, rotated) = (hits.len() - 150, hits.len() - 80);
    pipeline.write_log("access.log.1", text(&hits[..700]));
    pipeline.write_log("access.log", text(&hits[700..seen]));
    pipeline.run(&format!("--date {}", days[37])).exits(0);
    pipeline.write_log("access.log.1", text(&hits[700..rotated]));
    pipeline.write_log("access.log", text(&hits[rotated..]));
    pipeline.run(&format!("--date {}", days[39])).exits(0);
    pipeline.assert_holds(expected(&hits));
}

#[test]
fn a_negative_byte_count_stops_the_day() {
    let pipeline = Pipeline::new("weblog", "WEBLOG_DIR");
    pipeline
        .write_log("access.log", "192.0.2.1 - - [01/Jun/2025:10:00:00 +0000] \"GET / HTTP/1.1\" 200 -5 \"-\" \"-\"\n");
    pipeline.run("--date 2025-06-01").exits(3).says("body_bytes_sent");
    assert!(pipeline.lake.files("weblog.db/ods_weblog_origin").is_empty());
}
