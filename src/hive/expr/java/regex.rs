//! Matching, splitting and replacing as `java.util.regex` does.

use std::ops::Range;

use fancy_regex::{Captures, Regex};

use super::{Cursor, regex_syntax};

pub struct JavaRegex {
    usual: Regex,
    /// For text that ends in a line break, if the pattern has a `$`.
    before_line_break: Option<Regex>,
    /// Whether the pattern is empty.
    pub is_empty: bool,
}

type Matched<T> = Result<T, String>;

fn gave_up(error: fancy_regex::Error) -> String {
    format!("a regular expression needs too much backtracking; simplify it ({error})")
}

impl JavaRegex {
    pub fn compile(pattern: &str) -> Matched<Self> {
        let compile = || {
            let build = |source: &str| {
                Regex::new(source).map_err(|error| error.to_string().lines().last().unwrap_or_default().to_owned())
            };
            let usual = regex_syntax::translate(pattern, false)?;
            let special = regex_syntax::translate(pattern, true)?;
            Ok(Self {
                usual: build(&usual)?,
                before_line_break: (special != usual).then(|| build(&special)).transpose()?,
                is_empty: pattern.is_empty(),
            })
        };
        compile().map_err(|reason: String| format!("cannot use the regular expression {pattern:?}: {reason}"))
    }

    fn regex_for(&self, text: &str) -> &Regex {
        let special = self.before_line_break.as_ref();
        let ends_line = |_: &&Regex| text.ends_with(['\n', '\r', '\u{85}', '\u{2028}', '\u{2029}']);
        special.filter(ends_line).unwrap_or(&self.usual)
    }

    pub fn is_found_in(&self, text: &str) -> Matched<bool> {
        self.regex_for(text).is_match(text).map_err(gave_up)
    }

    /// A group of the first match: empty if nothing matches, `None` if the group took no part.
    pub fn extract<'t>(&self, text: &'t str, group: i32) -> Matched<Option<&'t str>> {
        let Some(found) = self.regex_for(text).captures(text).map_err(gave_up)? else {
            return Ok(Some(""));
        };
        Ok(numbered(&found, group.into())?.map(|found| found.as_str()))
    }

    /// Visits each match until `visit` says no. Unlike Rust's, Java's next match may be an empty
    /// one right where the last ended.
    fn each_match(&self, text: &str, mut visit: impl FnMut(Range<usize>) -> Matched<bool>) -> Matched<()> {
        let (regex, mut from) = (self.regex_for(text), 0);
        while let Some(found) = regex.find_from_pos(text, from).map_err(gave_up)? {
            let next = text.get(found.end()..).and_then(|rest| rest.chars().next());
            from = match (found.range().is_empty(), next) {
                (false, _) => found.end(),
                (true, Some(letter)) => found.end() + letter.len_utf8(),
                (true, None) => return visit(found.range()).map(drop),
            };
            if !visit(found.range())? {
                break;
            }
        }
        Ok(())
    }

    /// Java also finds an empty match between the two halves of an emoji, and so destroys it.
    fn keeps_letters_whole(&self, text: &str) -> Matched<()> {
        if text.is_ascii() || text.chars().all(|letter| letter.len_utf16() == 1) {
            return Ok(());
        }
        match self.usual.find_from_pos("\u{fffd}\u{fffd}", 3).map_err(gave_up)? {
            Some(found) if found.range() == (3..3) => {
                Err("this regular expression matches the empty string, where Hive cuts an emoji in two; \
                     use + rather than *"
                    .into())
            }
            _ => Ok(()),
        }
    }

    /// At most `limit` pieces, empty ones included.
    pub fn split<'t>(&self, text: &'t str, limit: usize) -> Matched<Vec<&'t str>> {
        self.keeps_letters_whole(text)?;
        let (mut pieces, mut start) = (Vec::new(), 0);
        self.each_match(text, |found| {
            if found.end > 0 {
                pieces.extend(text.get(start..found.start));
                start = found.end;
            }
            Ok(pieces.len() + 1 < limit)
        })?;
        pieces.extend(text.get(start..));
        Ok(pieces)
    }

    /// In `replacement`, `$1` and `${name}` are groups, and a backslash takes the next letter as it is.
    pub fn replace_all(&self, text: &str, replacement: &str, out: &mut String) -> Matched<()> {
        if !replacement.is_empty() {
            self.keeps_letters_whole(text)?;
        }
        let is_plain = !replacement.contains(['$', '\\']);
        let mut start = 0;
        self.each_match(text, |found| {
            out.extend(text.get(start..found.start));
            start = found.end;
            if is_plain {
                out.push_str(replacement);
            } else if let Some(groups) = self.regex_for(text).captures_from_pos(text, found.start).map_err(gave_up)? {
                expand(replacement, &groups, out)?;
            }
            Ok(true)
        })?;
        out.extend(text.get(start..));
        Ok(())
    }
}

fn numbered<'t>(groups: &Captures<'t>, n: i64) -> Matched<Option<fancy_regex::Match<'t>>> {
    match usize::try_from(n) {
        Ok(n) if n < groups.len() => Ok(groups.get(n)),
        _ => Err(format!("the regular expression has no group {n}; group 0 is the whole match")),
    }
}

fn expand(replacement: &str, groups: &Captures, out: &mut String) -> Matched<()> {
    let malformed = || format!("the replacement {replacement:?} has a lone $ or \\; put \\\\ before it");
    let mut cursor = Cursor::new(replacement);
    while let Some(letter) = cursor.letter() {
        let group = match letter {
            '$' if cursor.eat("{") => {
                let name = cursor.take_while(|c| c != '}');
                cursor.expect("}").ok_or_else(malformed)?;
                Some(groups.name(name).ok_or_else(malformed)?)
            }
            '$' => {
                let mut n = cursor.digits(1, 1).ok_or_else(malformed)?;
                // More digits belong to the number as long as there is such a group.
                while let Some(longer) = { cursor }.digits(1, 1).map(|digit| n * 10 + digit)
                    && longer < groups.len() as i64
                {
                    n = longer;
                    cursor.letter();
                }
                numbered(groups, n)?
            }
            _ => {
                out.push(if letter == '\\' { cursor.letter().ok_or_else(malformed)? } else { letter });
                None
            }
        };
        out.extend(group.map(|group| group.as_str()));
    }
    Ok(())
}
