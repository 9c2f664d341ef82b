//! Named points at which tests make a debug build die, as `kill -9` would.

use std::sync::atomic::{AtomicU32, Ordering};

/// The points of a commit, in order.
pub const COMMIT: [&str; 6] = ["staged", "assembled", "committed", "folder-exchanged", "published", "pruned"];

/// Dies here if `DAYLAKE_FAILPOINT` holds this name. `name:3` dies at the third visit.
pub fn reached(name: &str) {
    static VISITS: AtomicU32 = AtomicU32::new(1);
    let is_due = |setting: String| {
        let (point, visit) = setting.split_once(':').unwrap_or((&setting, "1"));
        point == name && visit.parse() == Ok(VISITS.fetch_add(1, Ordering::Relaxed))
    };
    if cfg!(debug_assertions) && std::env::var("DAYLAKE_FAILPOINT").is_ok_and(is_due) {
        rustix::process::kill_process(rustix::process::getpid(), rustix::process::Signal::KILL).ok();
    }
}
