//! Runs the statements of one case file, in as few processes as their failures allow.

use std::path::Path;
use std::process::Command;

use super::case_file::Case;

const END_OF_ANSWER: &str = "--end-of-answer--";
/// Bounds the text that is read again after each failure.
const STATEMENTS_PER_PROCESS: usize = 400;

pub enum Outcome {
    Rows(Vec<String>),
    Failed(String),
    Crashed(String),
}

pub fn run(cases: &[Case]) -> Vec<Outcome> {
    let scratch = tempfile::tempdir().unwrap();
    let copied = Command::new("cp").arg("-R").args([&super::folder().join("data"), scratch.path()]).status();
    assert!(copied.unwrap().success());
    let mut outcomes = Vec::new();
    while outcomes.len() < cases.len() {
        let (done, left) = cases.split_at(outcomes.len());
        let mut script = String::new();
        for (case, outcome) in done.iter().zip(&outcomes) {
            if case.starts_with_any(&["set", "use"]) && matches!(outcome, Outcome::Rows(rows) if rows.is_empty()) {
                script += &format!("{}\n", case.sql);
            }
        }
        for case in left.iter().take(STATEMENTS_PER_PROCESS) {
            script += &format!("{}\nselect '{END_OF_ANSWER}';\n", case.sql);
        }
        outcomes.extend(run_script(&script, scratch.path()));
    }
    outcomes
}

/// The outcomes up to and including the first failure.
fn run_script(script: &str, scratch: &Path) -> Vec<Outcome> {
    std::fs::write(scratch.join("cases.sql"), script).unwrap();
    let output = Command::new(env!("CARGO_BIN_EXE_daylake"))
        .current_dir(scratch)
        .args(["sql", "-S", "-f", "cases.sql", "--warehouse", "warehouse"])
        .arg("--hivevar")
        .arg(format!("data={}", scratch.join("data").display()))
        .output()
        .unwrap();
    let printed = String::from_utf8_lossy(&output.stdout);
    let separator = format!("{END_OF_ANSWER}\n");
    let mut answers: Vec<_> = printed.split(&separator).collect();
    answers.pop();
    let rows = |answer: &&str| Outcome::Rows(answer.lines().map(str::to_owned).collect());
    let mut outcomes: Vec<_> = answers.iter().map(rows).collect();
    let log = String::from_utf8_lossy(&output.stderr).trim().to_owned();
    match output.status.code() {
        Some(0) => assert!(!outcomes.is_empty(), "nothing was printed: {log}"),
        Some(1..=3) if !log.contains("panicked") => outcomes.push(Outcome::Failed(log)),
        _ => outcomes.push(Outcome::Crashed(log)),
    }
    outcomes
}
