//! Reads a case file.

use std::path::Path;

pub struct Case {
    pub line: usize,
    pub sql: String,
    pub expected: Expected,
    pub generated: bool,
}

pub enum Expected {
    Rows(Vec<String>),
    Success,
    Failure,
    Refusal(String),
}

pub fn read(file: &Path) -> Vec<Case> {
    let text = std::fs::read_to_string(file).unwrap();
    let mut lines = text.lines().zip(1..).peekable();
    let mut cases = Vec::new();
    let mut note = "";
    let mut generated = false;
    while let Some((first, line)) = lines.next() {
        let notes = ["-- refused: ", "-- differs: ", "-- unchecked: "];
        if notes.iter().any(|start| first.starts_with(start)) {
            note = first;
        }
        generated |= first == "-- generated";
        if first.is_empty() || first.starts_with("--") {
            continue;
        }
        let mut sql = first.to_owned();
        while !sql.ends_with(';') {
            sql = format!("{sql}\n{}", lines.next().expect("a semicolon").0);
        }
        let mut answer = Vec::new();
        while let Some((row, _)) = lines.next_if(|(row, _)| row.starts_with(['|', '!', '~'])) {
            answer.push(row);
        }
        cases.push(Case { line, sql, expected: expected(std::mem::take(&mut note), &answer), generated });
    }
    cases
}

fn expected(note: &str, answer: &[&str]) -> Expected {
    let rows = |mark| {
        let rows = answer.iter().filter_map(|row| row.strip_prefix(mark));
        Expected::Rows(rows.map(str::to_owned).collect())
    };
    match note.split_once(": ") {
        Some(("-- refused", text)) => Expected::Refusal(text.to_owned()),
        Some(("-- differs", _)) => rows('~'),
        _ if answer.iter().any(|row| row.starts_with('!')) => Expected::Failure,
        Some(_) => Expected::Success,
        None => rows('|'),
    }
}

impl Case {
    pub fn starts_with_any(&self, keywords: &[&str]) -> bool {
        let first = self.sql.split_whitespace().next().unwrap_or_default();
        keywords.iter().any(|word| first.eq_ignore_ascii_case(word))
    }

    /// Whether the statement fixes the order of its output.
    pub fn is_ordered(&self) -> bool {
        let mut depth = 0;
        let mut outermost = String::new();
        for letter in self.sql.to_lowercase().chars() {
            match letter {
                '(' => depth += 1,
                ')' => depth -= 1,
                _ if depth == 0 => outermost.push(letter),
                _ => {}
            }
        }
        outermost.contains("order by") || self.starts_with_any(&["show", "describe", "desc"])
    }
}
