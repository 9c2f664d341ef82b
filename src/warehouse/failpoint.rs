//! Named points at which tests make a debug build die, as `kill -9` would.

/// The points of a commit, in order.
pub const COMMIT: [&str; 6] = ["staged", "assembled", "committed", "folder-exchanged", "published", "pruned"];

/// Dies here if `DAYLAKE_FAILPOINT` holds this name.
pub fn reached(name: &str) {
    if cfg!(debug_assertions) && std::env::var_os("DAYLAKE_FAILPOINT").is_some_and(|point| point == name) {
        rustix::process::kill_process(rustix::process::getpid(), rustix::process::Signal::KILL).ok();
    }
}
