//! Waits for the disk in the background, so that encoding never does.

use std::collections::{BTreeSet, VecDeque};
use std::path::PathBuf;
use std::sync::{Arc, Condvar, Mutex, PoisonError};

use crate::error::{Error, Result};
use crate::parallel::lock;
use crate::warehouse::disk;
use crate::warehouse::publish::SYNC_THREADS;

type Task = Box<dyn FnOnce() -> Result<()> + Send>;

#[derive(Default)]
struct Queue {
    tasks: VecDeque<Task>,
    threads: usize,
    synced: BTreeSet<PathBuf>,
    failure: Option<Error>,
}

#[derive(Default)]
pub struct Flusher(Arc<(Mutex<Queue>, Condvar)>);

impl Flusher {
    fn run(&self, task: impl FnOnce() -> Result<()> + Send + 'static) {
        let mut queue = lock(&self.0.0);
        queue.tasks.push_back(Box::new(task));
        if queue.threads < SYNC_THREADS {
            queue.threads += 1;
            let shared = Arc::clone(&self.0);
            std::thread::spawn(move || drain(&shared.0, &shared.1));
        }
    }

    /// Syncs the file soon.
    pub fn sync(&self, path: PathBuf) {
        self.sync_then([path].into(), || Ok(()));
    }

    /// Runs `then` once the files are on disk. None is synced twice.
    pub fn sync_then(&self, paths: BTreeSet<PathBuf>, then: impl FnOnce() -> Result<()> + Send + 'static) {
        let shared = Arc::clone(&self.0);
        self.run(move || {
            for path in paths {
                if !lock(&shared.0).synced.contains(&path) {
                    disk::sync(&path)?;
                    lock(&shared.0).synced.insert(path);
                }
            }
            then()
        });
    }

    /// Returns when every task is over, with the first failure if there was one.
    pub fn wait(&self) -> Result<()> {
        let queue = self.0.1.wait_while(lock(&self.0.0), |queue| queue.threads > 0);
        queue.unwrap_or_else(PoisonError::into_inner).failure.clone().map_or(Ok(()), Err)
    }
}

fn drain(shared: &Mutex<Queue>, idle: &Condvar) {
    let mut queue = lock(shared);
    while let Some(task) = queue.tasks.pop_front() {
        // After a failed sync the data may be gone, so no later checkpoint may vouch for it.
        if queue.failure.is_none() {
            drop(queue);
            let failure = task().err();
            queue = lock(shared);
            queue.failure = queue.failure.take().or(failure);
        }
    }
    queue.threads -= 1;
    idle.notify_all();
}
