//! Explains the characters that web pages, word processors and input methods slip into SQL.

use crate::hive::refusal::{Offset, Refusal};
use crate::hive::settings::unset;

/// What was meant by a character that only looks like SQL.
fn meant(character: char) -> Option<(&'static str, String)> {
    let (kind, plain) = match character {
        '‘' | '’' | '‚' | '′' => ("the curly quote", "'"),
        '“' | '”' | '„' | '″' => ("the curly quote", "\""),
        '–' | '—' | '―' => ("the long dash", "-- for a comment, or - for a minus"),
        '−' | '‐' | '‑' => ("the dash", "-"),
        '。' => ("the full-width", "."),
        '、' => ("the full-width", ","),
        '【' => ("the full-width", "["),
        '】' => ("the full-width", "]"),
        '《' => ("the full-width", "<"),
        '》' => ("the full-width", ">"),
        '≤' => ("the symbol", "<="),
        '≥' => ("the symbol", ">="),
        '≠' => ("the symbol", "!="),
        '×' => ("the symbol", "*"),
        '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}' => ("the invisible character", "nothing"),
        '！'..='～' => return Some(("the full-width", char::from_u32(u32::from(character) - 0xfee0)?.to_string())),
        _ if character.is_whitespace() => ("the special space", "a plain space"),
        _ => return None,
    };
    Some((kind, plain.to_owned()))
}

fn lookalike(at: Offset, character: char) -> Option<Refusal> {
    let (kind, plain) = meant(character)?;
    let message = format!("{kind} {character} (U+{:04X}) is not SQL", u32::from(character));
    Some(Refusal::at(at, message).hint(format!("replace it with {plain}")))
}

/// The error for a character that starts no token.
pub fn stray(text: &str, at: Offset, character: char) -> Refusal {
    if let Some(variable) = text[at..].strip_prefix("${").and_then(|rest| rest.split_once('}')) {
        return Refusal { at: Some(at), ..unset(variable.0) };
    }
    lookalike(at, character).unwrap_or_else(|| {
        let refusal = Refusal::at(at, format!("unexpected character {character:?}"));
        match character {
            '$' => refusal.hint("a variable is written ${name}"),
            '#' => refusal.hint("a comment starts with --"),
            _ if character.is_alphabetic() => refusal.hint("put a name in `backticks`, and text in 'quotes'"),
            _ => refusal,
        }
    })
}

/// The error for a quote left open. A curly closing quote shifts every string after it, so it takes the blame.
pub fn unclosed(text: &str, at: Offset) -> Refusal {
    let curly = if text[at..].starts_with('"') { ['“', '”'] } else { ['‘', '’'] };
    text.char_indices()
        .find(|(_, character)| curly.contains(character))
        .and_then(|(at, character)| lookalike(at, character))
        .unwrap_or_else(|| Refusal::at(at, "this quote is never closed"))
}

/// SET takes any text, so one that lacks a proper `;` would silently swallow the statement after it.
pub fn refuse_swallowed(set: &str) -> Result<(), Refusal> {
    let key_end = set.find('=').unwrap_or(set.len());
    let misplaced = set.char_indices().filter(|(at, character)| *at < key_end || *character == '；');
    if let Some(refusal) = misplaced.into_iter().find_map(|(at, c)| lookalike(at, c).filter(|_| !c.is_ascii())) {
        return Err(refusal);
    }
    let starts = ["set ", "select ", "insert ", "create ", "drop ", "alter ", "use ", "load ", "with ", "truncate "];
    let has_value = |end: usize| set.get(key_end + 1..end).is_some_and(|value| !value.trim().is_empty());
    let swallowed = set.match_indices('\n').map(|(at, _)| at).next().filter(|at| {
        let next = set[*at..].trim_start().to_lowercase().replace('\n', " ");
        has_value(*at) && starts.iter().any(|start| next.starts_with(start))
    });
    swallowed.map_or(Ok(()), |at| {
        Err(Refusal::at(set[..at].trim_end().len(), "this SET runs on into the next statement").hint("end it with ;"))
    })
}
