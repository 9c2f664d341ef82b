//! Long work shows as a bar on a terminal, and as a line now and then in a log.

use std::collections::HashMap;
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::{Duration, Instant};

use indicatif::{HumanCount, HumanDuration, ProgressBar, ProgressStyle};

use super::terminal;
use crate::sync::{Meter, Meters};

const TICK: Duration = Duration::from_millis(200);
const FIRST_LINE: Duration = Duration::from_secs(2);
const BETWEEN_LINES: Duration = Duration::from_secs(30);

struct Shown {
    /// Also measures the rate, when it is hidden.
    bar: ProgressBar,
    next_line: Instant,
}

pub fn showing<T>(work: impl FnOnce(&Meters) -> T) -> T {
    let meters = &Meters::default();
    let (working, over) = channel::<()>();
    std::thread::scope(|scope| {
        scope.spawn(move || {
            let mut shown: HashMap<String, Shown> = HashMap::new();
            while over.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout) {
                let running = meters.running();
                shown.retain(|label, _| running.iter().any(|meter| meter.label == *label));
                for meter in running {
                    shown.entry(meter.label.clone()).or_insert_with(|| Shown::new(&meter)).update(&meter);
                }
            }
        });
        let result = work(meters);
        drop(working);
        result
    })
}

impl Shown {
    fn new(meter: &Meter) -> Self {
        let style = ProgressStyle::with_template("{prefix} [{wide_bar}] {msg}")
            .unwrap_or_else(|_| ProgressStyle::default_bar());
        let bar = ProgressBar::new(0)
            .with_style(style.progress_chars("=> "))
            .with_prefix(meter.label.clone())
            .with_position(meter.rows());
        Self { bar: terminal::BARS.add(bar), next_line: Instant::now() + FIRST_LINE }
    }

    fn update(&mut self, meter: &Meter) {
        let rows = meter.rows();
        self.bar.set_length(meter.expected_rows.max(rows));
        self.bar.set_position(rows);
        let mut text = format!("{} rows, {}/s", HumanCount(rows), HumanCount(self.bar.per_sec() as u64));
        if rows > 0 && rows < meter.expected_rows {
            text += &format!(", {} left", HumanDuration(self.bar.eta()));
        }
        if !terminal::is_interactive() && Instant::now() >= self.next_line {
            log::info!("{}: {text}", meter.label);
            self.next_line = Instant::now() + BETWEEN_LINES;
        }
        self.bar.set_message(text);
    }
}

impl Drop for Shown {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
        terminal::BARS.remove(&self.bar);
    }
}
