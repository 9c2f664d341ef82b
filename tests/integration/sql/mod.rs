//! `daylake sql`, in what cannot be recorded from Hive: its command line, messages, files and limits.

mod command_line;
mod limits;
mod messages;
mod storage;

use crate::harness::{Lake, Outcome};

impl Lake {
    /// Runs the text as `job.sql`.
    fn try_sql(&self, flags: &str, text: &str) -> Outcome {
        self.write("job.sql", text);
        self.run(&format!("sql -S -f job.sql {flags}"))
    }

    #[track_caller]
    fn sql(&self, text: &str) -> String {
        self.try_sql("", text).exits(0).text
    }

    #[track_caller]
    fn refuses(&self, text: &str, words: &str) -> Outcome {
        self.try_sql("", text).exits(1).says(words)
    }
}
