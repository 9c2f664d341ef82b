//! Results on stdout; log lines and progress bars on stderr. A closed pipe never causes a panic.

use std::io::{IsTerminal, Write};
use std::sync::LazyLock;

use indicatif::MultiProgress;
use log::{Level, LevelFilter, Log, Metadata, Record};

pub static BARS: LazyLock<MultiProgress> = LazyLock::new(MultiProgress::new);

pub fn is_interactive() -> bool {
    std::io::stderr().is_terminal()
}

pub fn print(text: &str) {
    BARS.suspend(|| writeln!(std::io::stdout(), "{text}").ok());
}

pub fn print_error(text: &str) {
    BARS.suspend(|| writeln!(std::io::stderr(), "{text}").ok());
}

pub fn start_log() {
    log::set_logger(&Lines).ok();
    log::set_max_level(LevelFilter::Info);
}

struct Lines;

impl Log for Lines {
    fn enabled(&self, metadata: &Metadata) -> bool {
        metadata.target().starts_with(env!("CARGO_CRATE_NAME"))
    }

    fn log(&self, record: &Record) {
        if self.enabled(record.metadata()) {
            let time = chrono::Local::now().format("%Y-%m-%d %H:%M:%S ").to_string();
            let level = if record.level() <= Level::Warn { "warning: " } else { "" };
            print_error(&format!("{}{level}{}", if is_interactive() { "" } else { &time }, record.args()));
        }
    }

    fn flush(&self) {}
}
