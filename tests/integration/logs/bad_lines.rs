use super::{BY_PATH, Logs, gzip};

fn good(ids: std::ops::Range<u32>) -> String {
    ids.map(|id| format!("{id},a\n")).collect()
}

#[test]
fn each_is_kept_with_its_place_and_takes_no_other_line_with_it() {
    let logs = Logs::new(BY_PATH);
    logs.write("2024-01-01/a", b"1,a\n\n2,a,b\n3\n4,\"open\n5,a\n6,\"b\"\n7,\xff\n8,\"never closed\n9,5\" screen\n");
    logs.sync().says("10 lines: 4 rows, 5 bad, 1 blank");
    assert_eq!(logs.rows("id,name"), ["1|a", "5|a", "6|b", "9|5\" screen"]);
    let kept = logs.bad_lines();
    assert_eq!(kept.iter().map(|bad| bad["line"].as_u64().unwrap()).collect::<Vec<_>>(), [3, 4, 5, 8, 9]);
    assert_eq!(kept[0]["text"], "2,a,b");
    assert!(kept[0]["file"].as_str().unwrap().ends_with("logs/2024-01-01/a"));
    assert!(kept[3]["reason"].as_str().unwrap().contains("not UTF-8"));

    logs.append("2024-01-01/a", "10\n11,a\n");
    logs.sync().says("2 lines: 1 row, 1 bad, 0 blank");
    assert_eq!(logs.bad_lines().len(), 6);
    logs.write("2024-01-01/a", "1,a\n");
    logs.sync();
    assert!(logs.bad_lines().is_empty());
}

#[test]
fn past_the_allowance_nothing_is_loaded() {
    let logs = Logs::new(BY_PATH);
    logs.write("2024-01-01/a", good(0..5) + &"x\n".repeat(10));
    logs.write("2024-01-02/a", good(0..1980) + &"x\n".repeat(20));
    logs.sync();
    logs.write("2024-01-03/a", good(0..5));
    logs.write("2024-01-04/a", good(0..50) + &"x\n".repeat(11));
    logs.try_sync().exits(3).says("too many bad lines").says("2024-01-04/a:51: ");
    assert_eq!((logs.rows("id").len(), logs.bad_lines().len()), (1985, 41));
    logs.configure(&format!("{BY_PATH}\nmax_bad_percent = 20"));
    logs.sync();
    assert_eq!((logs.rows("id").len(), logs.bad_lines().len()), (2040, 41));
}

#[test]
fn a_file_that_cannot_be_read_is_named() {
    let cut_short = gzip(good(0..5000))[..3000].to_vec();
    let cases: [(&str, Vec<u8>, i32, &str); 5] = [
        ("a", "1;a\n2;b\n".into(), 3, "the delimiter `,` is not in the line"),
        ("a", "id,name,ID\n1,a,2\n".into(), 1, "a:1: the header has `id` twice"),
        ("a.gz", cut_short, 1, "a.gz: "),
        ("a.bz2", "BZh9".into(), 1, "a .bz2 file is not read"),
        ("a", "x".repeat(17 << 20).into(), 1, "a:1: the line is longer than 16 MB"),
    ];
    for (name, content, status, words) in cases {
        let logs = Logs::new(BY_PATH);
        logs.write(&format!("2024-01-01/{name}"), content);
        logs.try_sync().exits(status).says(words);
        assert!(logs.rows("id").is_empty());
    }
}

#[test]
fn a_known_unquoted_value_is_put_together_and_never_shifts_a_row() {
    let logs = Logs::new(
        "path = 'logs/{yyyyMMdd}'\nformat = 'csv'\ncolumns = ['city', 'model', 'uid']\nunquoted = { model = 'Mac\\d+,\\d' }",
    );
    logs.write("20240101", "a,Mac11,1,u1\nb,\"Mac11,1\",u2\nc,Mac11,1\nd,e,Mac11,u4\nf,Other,1,u5\n");
    logs.sync().says("2 rows, 3 bad");
    assert_eq!(logs.rows("city,model,uid"), ["a|Mac11,1|u1", "b|Mac11,1|u2"]);
}
