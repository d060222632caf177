//! A queue for one worker that takes its jobs in batches.

use parking_lot::Mutex;

/// `None` while no worker runs.
#[derive(Debug)]
pub(crate) struct Queue<T>(Mutex<Option<Vec<T>>>);

impl<T> Default for Queue<T> {
    fn default() -> Self {
        Self(Mutex::new(None))
    }
}

impl<T> Queue<T> {
    /// True if the caller must start the worker.
    #[must_use]
    pub(crate) fn push(&self, job: T) -> bool {
        let mut jobs = self.0.lock();
        let was_idle = jobs.is_none();
        jobs.get_or_insert_default().push(job);
        was_idle
    }

    pub(crate) fn has_worker(&self) -> bool {
        self.0.lock().is_some()
    }

    /// Takes the wanted jobs for the worker's present batch.
    pub(crate) fn take_early(&self, is_wanted: impl Fn(&T) -> bool) -> Vec<T> {
        let mut jobs = self.0.lock();
        jobs.iter_mut().flat_map(|jobs| jobs.extract_if(.., |job| is_wanted(job))).collect()
    }

    /// The worker's next batch. If there is none, the worker must end.
    pub(crate) fn take(&self) -> Option<Vec<T>> {
        let mut jobs = self.0.lock();
        let batch = jobs.take().filter(|batch| !batch.is_empty())?;
        *jobs = Some(Vec::new());
        Some(batch)
    }
}
