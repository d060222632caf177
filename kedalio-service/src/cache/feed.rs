//! The change feed, which tells this process what any process has committed.
//!
//! A call first waits for a poll of the store's change counters that began after the call arrived,
//! so the cache is as fresh as a read of the store. Calls that arrive together share one poll.

use std::collections::HashMap;
use std::ops::RangeInclusive;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicI64};
use std::sync::{Arc, OnceLock, Weak};
use std::time::Duration;

use parking_lot::Mutex;
use tokio::sync::{oneshot, watch};

use super::Slots;
use super::queue::Queue;
use crate::store::{ChangeCounters, ChangeStamp, EVERY_HOST, PollConnection, Store};
use crate::{Error, Result};

/// The longest that a subscriber waits to learn of another process's commit.
const POLL_EVERY: Duration = Duration::from_millis(100);
/// A group commit has the write lock while it waits for a poll, so that wait has a timeout.
const CALLERS_WAIT_MAX: Duration = Duration::from_millis(5);
const HOST_CHANGES_MAX: usize = 10_000;

part! {
    /// Tells this process what any process has committed.
    pub(crate) struct ChangeFeed {
        store: Arc<Store>,
        slots: Arc<Slots>;
        waiting: Queue<oneshot::Sender<Result<ChangeCounters>>>,
        connection: tokio::sync::Mutex<PollConnection>,
        /// The id of the last event that the cached teams have been told of.
        last_seen: OnceLock<AtomicI64>,
        counters: watch::Sender<ChangeCounters>,
        /// The same, but silent about events, which would wake every host's poll at each commit.
        host_counters: watch::Sender<ChangeCounters>,
        /// The change stamp from before the last poll, if that poll worked.
        polled_stamp: watch::Sender<Option<ChangeStamp>>,
        is_failing: AtomicBool,
        /// The counter `hosts` when each host's runs last changed.
        host_changes: Mutex<HashMap<String, i64>>,
    }
}

impl ChangeFeed {
    /// Whether the database answered when it was last asked, a moment ago.
    pub(crate) fn is_reachable(&self) -> bool {
        !self.is_failing.load(Relaxed)
    }

    /// Returns once this process knows of every commit that came before the call.
    pub(crate) async fn catch_up(self: &Arc<Self>) -> Result<ChangeCounters> {
        if self.store.change_stamp().is_some_and(|stamp| Some(stamp) == *self.polled_stamp.borrow())
        {
            return Ok(*self.counters.borrow());
        }
        self.request_poll().await.map_err(|_| Error::Interrupted)?
    }

    /// Tells this process's subscribers of its own commit, without waiting for the next poll.
    pub(crate) fn wake_subscribers(self: &Arc<Self>) {
        drop(self.request_poll());
    }

    /// Lets the calls that have arrived finish their poll, and queue their commands.
    pub(super) async fn yield_to_callers(self: &Arc<Self>) {
        tokio::task::yield_now().await;
        if self.waiting.has_worker() {
            let _ = tokio::time::timeout(CALLERS_WAIT_MAX, self.request_poll()).await;
        }
        tokio::task::yield_now().await;
    }

    pub(crate) fn subscribe(&self) -> watch::Receiver<ChangeCounters> {
        self.counters.subscribe()
    }

    /// Wakes only when the counter `hosts` or `rules` changes.
    pub(crate) fn subscribe_as_host(&self) -> watch::Receiver<ChangeCounters> {
        self.host_counters.subscribe()
    }

    /// Whether the runs that need `host` may have changed since the counter `hosts` was `since`.
    pub(crate) fn has_host_changed(&self, host: &str, since: i64) -> bool {
        let changes = self.host_changes.lock();
        [host, EVERY_HOST].iter().any(|name| changes.get(*name).is_some_and(|at| *at > since))
    }

    fn request_poll(self: &Arc<Self>) -> oneshot::Receiver<Result<ChangeCounters>> {
        let (sender, receiver) = oneshot::channel();
        if self.waiting.push(sender) {
            tokio::spawn(self.clone().poll_for_all());
        }
        receiver
    }

    async fn poll_for_all(self: Arc<Self>) {
        // Calls that have already arrived join this poll, and need not wait for the next.
        tokio::task::yield_now().await;
        let mut polled = None;
        while let Some(waiting) = self.waiting.take() {
            let change_stamp = self.store.change_stamp();
            // The last poll also serves the calls that came during it, unless a commit came too.
            let counters = match polled.is_some() && polled == change_stamp {
                true => Ok(*self.counters.borrow()),
                false => self.poll().await,
            };
            polled = change_stamp.filter(|_| counters.is_ok());
            self.polled_stamp.send_replace(polled);
            self.is_failing.store(counters.is_err(), Relaxed);
            waiting.into_iter().for_each(|sender| drop(sender.send(counters.clone())));
            tokio::task::yield_now().await;
        }
    }

    async fn poll(&self) -> Result<ChangeCounters> {
        let mut connection = self.connection.lock().await;
        let after = self.last_seen.get().map(|id| id.load(SeqCst));
        let (counters, team_versions) = self.store.poll_changes(&mut connection, after).await?;
        for (team, version, is_live) in team_versions {
            self.slots.note(&team, version, is_live);
        }
        let known = self.counters.borrow().hosts;
        if counters.hosts != known {
            let changes = self.store.abort_on_outage(self.store.host_changes(known)).await?;
            let mut host_changes = self.host_changes.lock();
            // Hosts come and go, so their names must not pile up.
            if host_changes.len() > HOST_CHANGES_MAX {
                *host_changes = [(EVERY_HOST.to_owned(), counters.hosts)].into();
            }
            host_changes.extend(changes);
        }
        self.last_seen.get_or_init(AtomicI64::default).store(counters.events, SeqCst);
        self.counters.send_if_modified(|known| std::mem::replace(known, counters) != counters);
        self.host_counters.send_if_modified(|known| {
            let ChangeCounters { hosts, rules, .. } = std::mem::replace(known, counters);
            (hosts, rules) != (counters.hosts, counters.rules)
        });
        Ok(counters)
    }

    /// Lets the next poll skip events that this process stored, and already applied to its cache.
    pub(super) fn mark_seen(&self, ids: &RangeInclusive<i64>) {
        if let Some(last_seen) = self.last_seen.get() {
            let _ = last_seen.compare_exchange(ids.start() - 1, *ids.end(), SeqCst, SeqCst);
        }
    }

    /// Polls on behalf of those who wait, for as long as the feed is in use.
    pub(crate) async fn run_polling(feed: Weak<Self>) {
        loop {
            tokio::time::sleep(POLL_EVERY).await;
            let Some(feed) = feed.upgrade() else { return };
            // Whoever needs the store meets the same error, and reports it.
            let _ = feed.request_poll().await;
        }
    }
}
