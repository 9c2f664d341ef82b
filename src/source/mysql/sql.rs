//! Pieces of SQL text. Every session has the same `sql_mode`, so quoting is the same everywhere.

pub const TRUE: &str = "TRUE";

pub fn identifier(name: &str) -> String {
    format!("`{}`", name.replace('`', "``"))
}

pub fn string(text: &str) -> String {
    format!("'{}'", text.replace('\\', "\\\\").replace('\'', "''"))
}

/// SQL that the user wrote. The line break ends any comment in it.
pub fn enclosed(expression: &str) -> String {
    format!("({expression}\n)")
}

pub fn all<T: AsRef<str>>(conditions: impl IntoIterator<Item = T>) -> String {
    join(conditions.into_iter().filter(|condition| condition.as_ref() != TRUE), " AND ", TRUE)
}

pub fn any<T: AsRef<str>>(conditions: impl IntoIterator<Item = T>) -> String {
    join(conditions, " OR ", "FALSE")
}

/// Holds wherever the condition does not, NULL included.
pub fn not(condition: &str) -> String {
    format!("({condition}) IS NOT TRUE")
}

fn join<T: AsRef<str>>(conditions: impl IntoIterator<Item = T>, operator: &str, if_none: &str) -> String {
    let conditions: Vec<String> = conditions.into_iter().map(|condition| format!("({})", condition.as_ref())).collect();
    if conditions.is_empty() { if_none.to_owned() } else { conditions.join(operator) }
}

/// Whether a date is on the calendar. MySQL also stores 0000-00-00, 2023-06-00 and 2023-02-31.
pub fn is_real_date(date: &str) -> String {
    format!("YEAR({date}) > 0 AND DAY({date}) BETWEEN 1 AND DAY(LAST_DAY({date}))")
}

/// The exponent `e` for which 2^e <= |x| < 2^(e+1), exact however the server rounds logarithms.
pub fn binary_exponent(x: &str) -> String {
    let near = format!("LEAST(ROUND(LOG2(ABS({x}))), 1023)");
    format!("({near} - (POW(2, {near}) > ABS({x})))")
}
