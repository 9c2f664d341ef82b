use crate::harness::Lake;

#[test]
fn mistakes_are_pointed_at_with_their_fix() {
    let lake = Lake::new();
    lake.sql("create table orders (id int, name string)");
    let mistakes = [
        ("select ‘a’", "1:8: the curly quote", "replace it with '"),
        ("select 'a’ from orders where name = 'b'", "1:10: the curly quote", "replace it with '"),
        ("select “a”", "1:8: the curly quote", "replace it with \""),
        ("select 1;\n– total\nselect 2", "2:1: the long dash", "-- for a comment"),
        ("select '中'， 2", "1:11: the full-width ，", "replace it with ,"),
        ("select count（*） from orders", "1:13: the full-width （", "replace it with ("),
        ("select\u{a0}1", "1:7: the special space", "a plain space"),
        ("set a=b；\nselect 1;", "1:8: the full-width ；", "replace it with ;"),
        ("set a=b\nselect 1;", "1:8: this SET runs on", "end it with ;"),
        ("seletc 1", "1:1: seletc", "did you mean SELECT?"),
        ("select id form orders", "1:11: form", "did you mean FROM?"),
        ("select * from orders wehre id = 1", "1:22: wehre", "did you mean WHERE?"),
        ("select id from orders gruop by id", "1:23: gruop", "did you mean GROUP?"),
        ("insert overwrite tabel orders select 1, 2", "1:18: tabel", "did you mean TABLE?"),
        ("select nmae from orders", "1:8: there is no column", "did you mean name?"),
        ("select 1 from oders", "1:15: there is no table", "did you mean default.orders?"),
        ("select cuont(*) from orders", "1:8: the function cuont", "did you mean count?"),
        ("create table t (a stirng)", "1:19: stirng", "did you mean string?"),
        ("insert into orders values ((select 1), 'a')", "1:28: a subquery in VALUES", "SELECT"),
        ("select 1 as 名字", "1:13: unexpected character", "backticks"),
        ("select 1\nselect 2", "2:1: expected the end", "is a ; missing"),
        ("select ${day}", "1:8: the variable ${day} is not set", "--hivevar day=VALUE"),
        ("set hivevar:v=a_long_value;\nselect '${v}', nope", "2:16: there is no column", "nope"),
        ("set hivevar:v=${hivevar:w}x;select 1 /* open", "1:38: this comment is never closed", "*/"),
    ];
    for (text, place, fix) in mistakes {
        lake.refuses(text, &format!("job.sql:{place}")).says(fix);
    }
}

#[test]
fn the_mark_stands_under_the_cause_after_wide_characters() {
    Lake::new().refuses("select '北京', nope", "  | select '北京', nope\n  |                ^");
}

#[test]
fn pasted_characters_are_fine_inside_strings_and_comments() {
    assert_eq!(Lake::new().sql("select '‘，–’' as `名（字）` -- it’s；"), "‘，–’\n");
}
