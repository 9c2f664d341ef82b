//! Counters that a display can watch.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, Weak};

use crate::parallel::lock;

pub struct Meter {
    pub label: String,
    /// The server's estimate, which may be far off or zero.
    pub expected_rows: u64,
    rows: AtomicU64,
}

impl Meter {
    pub fn rows(&self) -> u64 {
        self.rows.load(Ordering::Relaxed)
    }

    pub(super) fn add(&self, rows: u64) {
        self.rows.fetch_add(rows, Ordering::Relaxed);
    }

    /// Takes back the rows of a chunk that will be read again.
    pub(super) fn retract(&self, rows: u64) {
        self.rows.fetch_sub(rows, Ordering::Relaxed);
    }
}

#[derive(Default)]
pub struct Meters(Mutex<Vec<Weak<Meter>>>);

impl Meters {
    /// The meter runs until it is dropped.
    pub(super) fn start(&self, label: String, expected_rows: u64) -> Arc<Meter> {
        let meter = Arc::new(Meter { label, expected_rows, rows: AtomicU64::new(0) });
        let mut meters = lock(&self.0);
        meters.retain(|meter| meter.strong_count() > 0);
        meters.push(Arc::downgrade(&meter));
        meter
    }

    pub fn running(&self) -> Vec<Arc<Meter>> {
        lock(&self.0).iter().filter_map(Weak::upgrade).collect()
    }
}
