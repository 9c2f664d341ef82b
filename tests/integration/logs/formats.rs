use super::{BY_PATH, Logs, gzip};

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    let plain = "1,订单\n2,b\n";
    let utf16: Vec<u8> = format!("\u{feff}{plain}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let spellings: [Vec<u8>; 10] = [
        "\u{feff}1,订单\r\n2,b".into(),
        "1,订单\r2,b\r".into(),
        "\n1,订单\n  \n,\n2,b\n\x1a".into(),
        "\"1\", \"订单\"\n\"2\",\"b\"\n".into(),
        "id,name\n1,订单\n\u{feff}id,name\n2,b\n".into(),
        "Name ,extra,ID\n订单,x,1\nb,y,2\n".into(),
        format!("\0\0\0{plain}").into(),
        gzip(plain),
        [gzip("1,订单\n"), gzip("2,b\n")].concat(),
        utf16,
    ];
    let logs = Logs::new(BY_PATH);
    for (day, content) in (10..).zip(&spellings) {
        logs.write(&format!("2024-01-{day}/a"), content);
    }
    logs.sync();
    let expected: Vec<String> =
        (10..20).flat_map(|day| ["1|订单", "2|b"].map(|row| format!("2024-01-{day}|{row}"))).collect();
    assert_eq!(logs.rows("dt,id,name"), expected);
    assert!(logs.bad_lines().is_empty());
}

#[test]
fn gbk_text_is_decoded_before_it_is_split() {
    let logs = Logs::new(
        "path = 'logs/{yyyyMMdd}'\nformat = 'delimited'\ndelimiter = '|'\nencoding = 'GBK'\ncolumns = ['a', 'b']",
    );
    // The second byte of 億 is that of a vertical bar. There are enough lines to cross blocks.
    let text = "億|\"北京\n".repeat(3000) + "\\N|\n";
    logs.write("20240101.gz", gzip(encoding_rs::GBK.encode(&text).0));
    logs.sync();
    let mut expected = vec!["億|\"北京"; 3000];
    expected.insert(0, "∅|");
    assert_eq!(logs.rows("a,b"), expected);
}

#[test]
fn a_csv_value_may_span_lines_and_blocks() {
    let logs = Logs::new(BY_PATH);
    let text: String = (0..30_000).map(|id| format!("{id:05},\"a,\"\"b\"\"\nsecond line of {id}\"\n")).collect();
    logs.write("2024-01-01/a", text + "one field\n");
    logs.sync().says("a:60001: 2 fields are expected");
    let expected: Vec<String> = (0..30_000).map(|id| format!("{id:05}|a,\"b\"\nsecond line of {id}")).collect();
    assert!(logs.rows("id,name") == expected);
}

#[test]
fn json_values_are_typed_exactly_or_refused() {
    let logs = Logs::new(
        "path = 'logs/*'\nformat = 'json'\npartition_by = 'at'\nfields = { at = 't' }\n\
         columns = ['at timestamp', 'n tinyint', 'm decimal(5,2)', 'x double', 'ok boolean', 'd date', 'more']",
    );
    let good =
        r#"{"t": 1704124800000, "n": "-128", "m": 11.0e-1, "x": 1e3, "ok": true, "d": "2024/2/29", "more": [1, 2]}"#;
    let bad = [r#""n": 128"#, r#""n": 1.5"#, r#""m": 1.005"#, r#""m": 1e3"#, r#""m": ".""#, r#""d": "01/02/2024""#];
    let bad = bad.map(|entry| format!("{{\"t\": \"2024-01-01\", {entry}}}\n")).concat();
    logs.write("a", format!("{good}\n{{\"t\": \"2024-01-01T15:59:59.5Z\", \"n\": null}}\n{bad}{{\"n\": 1}}\n"));
    logs.lake.run("sync --timezone Asia/Shanghai").exits(0).says("9 lines: 2 rows, 7 bad");
    assert_eq!(
        logs.rows("dt,at,n,m,x,ok,d,more"),
        [
            "2024-01-01|2024-01-01 23:59:59.500|∅|∅|∅|∅|∅|∅",
            "2024-01-02|2024-01-02 00:00:00|-128|1.10|1000.0|true|2024-02-29|[1, 2]"
        ]
    );
}

#[test]
fn an_access_log_goes_to_the_days_of_the_warehouses_zone() {
    let logs = Logs::new("path = 'logs/*'\nformat = 'combined'\npartition_by = 'time_local'");
    logs.write(
        "access.log",
        "192.0.2.1 - - [31/Dec/2024:23:30:00 -0200] \"GET /a?b=1 HTTP/1.1\" 200 - \"-\" \"x \\\"y\\\"\"\n\
         192.0.2.2 - ann [01/Jan/2025:07:59:59 +0800] \"-\" 408 12 \"http://example.com/\" \"-\"\n",
    );
    logs.sync();
    assert_eq!(
        logs.rows("dt,time_local,remote_user,method,request,status,body_bytes_sent,http_user_agent"),
        [
            "2024-12-31|2024-12-31 23:59:59|ann|∅|-|408|12|-",
            "2025-01-01|2025-01-01 01:30:00|-|GET|/a?b=1|200|0|x \"y\""
        ]
    );
}

#[test]
fn scattered_days_beyond_the_memory_end_as_one_file_each_and_can_be_corrected() {
    let logs = Logs::new(super::BY_FIELD);
    let line = |id: u32| format!("{id:0>200},2024-01-{:02}\n", id % 5 + 1);
    logs.write("a", (0..20_000).map(line).collect::<String>());
    logs.write("b", (20_000..40_000).map(line).collect::<String>());
    logs.lake.run("sync --memory 1MB").exits(0);
    logs.write("a", (0..20_000).filter(|id| *id != 7777).map(line).collect::<String>());
    logs.sync().says("1 partition written");
    let expected: Vec<String> =
        (0..40_000).filter(|id| *id != 7777).map(|id| line(id).trim().replace(',', "|")).collect();
    assert!(logs.rows("id,dt") == expected);
    assert_eq!(logs.lake.files("ods.db/log").len(), 5);
}
