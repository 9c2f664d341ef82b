//! The combined access log of Apache and nginx.

use std::borrow::Cow;

use super::{Cell, Reason};

/// Each field, with the type that it has by default.
pub const FIELDS: [(&str, &str); 11] = [
    ("remote_addr", "string"),
    ("remote_ident", "string"),
    ("remote_user", "string"),
    ("time_local", "timestamp"),
    ("method", "string"),
    ("request", "string"),
    ("protocol", "string"),
    ("status", "int"),
    ("body_bytes_sent", "bigint"),
    ("http_referer", "string"),
    ("http_user_agent", "string"),
];

/// Leaves the cells of the fields at these positions.
pub fn parse<'a>(line: &'a str, positions: &[usize], cells: &mut Vec<Cell<'a>>) -> Result<(), Reason> {
    let mut fields = fields(line).map_err(|part| format!("not a combined log line: {part} is missing or cut off"))?;
    cells.extend(positions.iter().map(|at| fields[*at].take()));
    Ok(())
}

/// Fails with the part that is not as it should be.
fn fields(line: &str) -> Result<[Cell<'_>; FIELDS.len()], &'static str> {
    let (address, rest) = word(line).ok_or("the client's address")?;
    let (ident, rest) = word(rest).ok_or("the user")?;
    // A user's name may hold spaces.
    let (user, rest) = rest.split_once('[').ok_or("the [time]")?;
    let user = user.trim_ascii();
    // Virtual hosts are logged in front of the address, and would shift it.
    if user.is_empty() || user.starts_with("- ") {
        return Err("`address ident user` before the time");
    }
    let (time, rest) = rest.split_once(']').ok_or("the [time]")?;
    let (request, rest) = quoted(rest).ok_or("the quoted request")?;
    let (status, rest) = word(rest).ok_or("the status")?;
    let (bytes, rest) = word(rest).ok_or("the quoted referrer")?;
    let (referrer, rest) = quoted(rest).ok_or("the quoted referrer")?;
    // More fields may follow, such as nginx's X-Forwarded-For.
    let (agent, _) = quoted(rest).ok_or("the quoted user agent")?;
    let (method, url, protocol) = request_parts(request);
    Ok([
        Some(address.into()),
        Some(ident.into()),
        Some(user.into()),
        Some(time.into()),
        method.map(Cow::Borrowed),
        Some(unescape(url)),
        protocol.map(Cow::Borrowed),
        Some(status.into()),
        // Apache writes `-` for no bytes.
        Some(if bytes == "-" { "0" } else { bytes }.into()),
        Some(unescape(referrer)),
        Some(unescape(agent)),
    ])
}

/// A request that is not `METHOD URL PROTOCOL`, such as `-` or a TLS greeting, is kept whole.
fn request_parts(request: &str) -> (Option<&str>, &str, Option<&str>) {
    let is_method = |word: &str| word.bytes().all(|byte| byte.is_ascii_alphabetic() || b"-_".contains(&byte));
    let Some((method, rest)) = word(request).filter(|(method, _)| is_method(method)) else {
        return (None, request, None);
    };
    match rest.rsplit_once(' ').filter(|(_, protocol)| protocol.starts_with("HTTP/")) {
        Some((url, protocol)) => (Some(method), url.trim_ascii(), Some(protocol)),
        None => (Some(method), rest.trim_ascii(), None),
    }
}

fn word(text: &str) -> Option<(&str, &str)> {
    let text = text.trim_ascii_start();
    Some(text.split_at(text.bytes().position(|byte| byte.is_ascii_whitespace())?))
}

fn quoted(text: &str) -> Option<(&str, &str)> {
    let (inside, mut end) = (text.trim_ascii_start().strip_prefix('"')?, 0);
    loop {
        end += memchr::memchr2(b'"', b'\\', inside.as_bytes().get(end..)?)?;
        if inside.as_bytes()[end] == b'"' {
            let rest = &inside[end + 1..];
            return rest.bytes().next().is_none_or(|next| next.is_ascii_whitespace()).then(|| (&inside[..end], rest));
        }
        end += 2;
    }
}

/// Escapes of bytes, such as `\xe4`, stay: they are in no known encoding.
fn unescape(text: &str) -> Cow<'_, str> {
    if !text.contains('\\') {
        return text.into();
    }
    text.split(r"\\").map(|part| part.replace("\\\"", "\"")).collect::<Vec<_>>().join("\\").into()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn joined(line: &str) -> Result<String, &str> {
        fields(line).map(|cells| cells.map(|cell| cell.unwrap_or("∅".into())).join("|"))
    }

    #[test]
    fn odd_lines_are_never_shifted() {
        let line = r#"::1 - jo ann [t] "GET /a b?q=\"x\" HTTP/1.1" 304 - "-" "c:\\ \xe4" "10.0.0.1""#;
        assert_eq!(joined(line).unwrap(), r#"::1|-|jo ann|t|GET|/a b?q="x"|HTTP/1.1|304|0|-|c:\ \xe4"#);
        assert_eq!(joined(r#"h - - [t] "-" 408 0 "-" "-""#).unwrap(), "h|-|-|t|∅|-|∅|408|0|-|-");
        assert!(joined(r#"site:80 h - - [t] "-" 408 0 "-" "-""#).is_err());
        assert!(joined(r#"h - - [t] "-" 200 1 "-" "cut h - - [t] "GET / HTTP/1.1" 200 1 "-" "-""#).is_err());
        let whole = r#"h - - [t] "GET /订 HTTP/1.1" 200 12 "r" "a\"b""#;
        assert!(whole.char_indices().all(|(cut, _)| joined(&whole[..cut]).is_err()));
    }
}
