//! Learning what has been committed, by this process or any other.
//!
//! A call first waits for a look at the store's marks that began after it arrived, so what is in
//! memory is as good as a read of the store. Calls that arrive together share one look.

use std::ops::RangeInclusive;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicI64};
use std::sync::{OnceLock, Weak};
use std::time::Duration;

use tokio::sync::{Mutex, oneshot, watch};

use crate::queue::Queue;
use crate::store::{Chime, Lookout, Marks};
use crate::{Error, Result, Service, Shared};

/// How late those who wait can learn of another process's commit.
const LOOK_EVERY: Duration = Duration::from_millis(100);
const LOOKS_BETWEEN_SWEEPS: u32 = 20;
/// A turn waits for callers with the store's lock in hand, so a look that stalls must not keep it.
const CALLERS_WAIT_MAX: Duration = Duration::from_millis(5);

#[derive(Debug, Default)]
pub(crate) struct Feed {
    waiting: Queue<oneshot::Sender<Result<Marks>>>,
    lookout: Mutex<Lookout>,
    /// The last event of which the teams in memory have been told.
    covered: OnceLock<AtomicI64>,
    marks: watch::Sender<Marks>,
    /// What the bell said before the last look, if that worked.
    heard: watch::Sender<Option<Chime>>,
    is_failing: AtomicBool,
}

impl Feed {
    /// Spares the next look the events that this process has stored, and told its teams of.
    pub(crate) fn cover(&self, ids: &RangeInclusive<i64>) {
        if let Some(covered) = self.covered.get() {
            let _ = covered.compare_exchange(ids.start() - 1, *ids.end(), SeqCst, SeqCst);
        }
    }
}

impl Service {
    /// Whether the database answered when it was last asked, a moment ago.
    pub fn reaches_database(&self) -> bool {
        !self.0.feed.is_failing.load(Relaxed)
    }

    /// Returns once this process knows of every commit that came before the call.
    pub(crate) async fn catch_up_with_store(&self) -> Result<Marks> {
        if self.store().chime().is_some_and(|chime| Some(chime) == *self.0.feed.heard.borrow()) {
            return Ok(*self.0.feed.marks.borrow());
        }
        self.ask_for_look().await.map_err(|_| Error::Interrupted)?
    }

    /// Tells those who wait in this process of its own commit, without the wait for the next look.
    pub(crate) fn announce(&self) {
        drop(self.ask_for_look());
    }

    /// Gives the calls that have arrived the time to have their look, and to go on from there.
    pub(crate) async fn let_callers_through(&self) {
        tokio::task::yield_now().await;
        if self.0.feed.waiting.has_worker() {
            let _ = tokio::time::timeout(CALLERS_WAIT_MAX, self.ask_for_look()).await;
        }
        tokio::task::yield_now().await;
    }

    pub(crate) fn marks(&self) -> watch::Receiver<Marks> {
        self.0.feed.marks.subscribe()
    }

    fn ask_for_look(&self) -> oneshot::Receiver<Result<Marks>> {
        let (sender, receiver) = oneshot::channel();
        if self.0.feed.waiting.push(sender) {
            tokio::spawn(self.clone().look_for_all());
        }
        receiver
    }

    async fn look_for_all(self) {
        // Calls that have already arrived get to join this look, and need not wait for the next.
        tokio::task::yield_now().await;
        while let Some(waiting) = self.0.feed.waiting.take() {
            let (chime, marks) = (self.store().chime(), self.look_at_marks().await);
            self.0.feed.heard.send_replace(chime.filter(|_| marks.is_ok()));
            self.0.feed.is_failing.store(marks.is_err(), Relaxed);
            waiting.into_iter().for_each(|sender| drop(sender.send(marks.clone())));
            tokio::task::yield_now().await;
        }
    }

    async fn look_at_marks(&self) -> Result<Marks> {
        let Feed { lookout, covered, .. } = &self.0.feed;
        let (mut lookout, after) = (lookout.lock().await, covered.get().map(|it| it.load(SeqCst)));
        let (marks, sightings) = self.store().look_out(&mut lookout, after).await?;
        for it in sightings {
            self.0.machines.note(&it.team, it.version, it.is_live);
        }
        covered.get_or_init(AtomicI64::default).store(marks.events, SeqCst);
        self.0.feed.marks.send_if_modified(|known| std::mem::replace(known, marks) != marks);
        Ok(marks)
    }
}

/// Looks on behalf of those who wait, for as long as anybody has the service.
pub(crate) async fn follow(shared: Weak<Shared>) {
    for look in (0..LOOKS_BETWEEN_SWEEPS).cycle() {
        tokio::time::sleep(LOOK_EVERY).await;
        let Some(service) = shared.upgrade().map(Service) else { return };
        // Whoever needs the store meets the same error, and reports it.
        let _ = service.ask_for_look().await;
        if look == 0 {
            service.forget_unused_tokens();
        }
    }
}
