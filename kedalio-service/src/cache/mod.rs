//! The cache of teams in memory: reading a team, and waiting for it to change.

mod access;
mod feed;
mod group_commit;
mod queue;
mod slots;
#[cfg(test)]
mod tests;
mod timers;

use std::collections::BTreeSet;
use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use kedalio_core::{Governance, Team, TeamId, Timestamp};
use parking_lot::Mutex;
use tokio::time::timeout_at;

pub(crate) use self::feed::ChangeFeed;
use self::group_commit::Job;
pub(crate) use self::queue::Queue;
pub(crate) use self::slots::Slots;
use self::slots::{CachedTeam, PolicyRevision, SlotHandle};
use crate::clock::{now, wait_until};
use crate::metrics::Metrics;
use crate::store::Store;
use crate::{Result, Settings};

part! {
    /// Reads teams from memory, and changes them in group commits.
    pub(crate) struct TeamCache {
        store: Arc<Store>,
        metrics: Arc<Metrics>,
        slots: Arc<Slots>,
        feed: Arc<ChangeFeed>,
        settings: Arc<Settings>;
        jobs: Queue<Job>,
        /// The teams of a commit that failed for the fault of one of them. Each commits alone.
        quarantined: Mutex<BTreeSet<TeamId>>,
        is_daemon: AtomicBool,
    }
}

impl TeamCache {
    /// Reads a team as it is now, on whichever server it last changed.
    pub(crate) async fn read_team<T>(
        self: &Arc<Self>,
        id: &TeamId,
        read: impl FnOnce(&Team) -> Result<T>,
    ) -> Result<T> {
        self.feed.catch_up().await?;
        self.read_known_team(id, read).await
    }

    /// Reads a team for a caller who has only just caught up with the store.
    pub(crate) async fn read_known_team<T>(
        self: &Arc<Self>,
        id: &TeamId,
        read: impl FnOnce(&Team) -> Result<T>,
    ) -> Result<T> {
        let handle = self.slots.handle_on(id);
        let mut has_committed = false;
        loop {
            let mut guard = handle.cached().lock().await;
            let cached = self.refresh(&handle, &mut guard, handle.latest_version()).await?;
            if has_committed || !self.needs_commit(cached).await? {
                return read(&cached.stored.team);
            }
            drop(guard);
            Box::pin(self.change_team(id, |_| Ok(()))).await?;
            has_committed = true;
        }
    }

    /// Reads a team after each change, until `read` breaks or `timeout` is over.
    pub(crate) async fn watch_team<T>(
        self: &Arc<Self>,
        id: &TeamId,
        timeout: Duration,
        mut read: impl FnMut(&Team) -> Result<ControlFlow<T, T>>,
    ) -> Result<T> {
        let handle = self.slots.handle_on(id);
        let (mut changed, until) = (handle.changes(), wait_until(timeout));
        loop {
            match self.read_team(id, &mut read).await? {
                ControlFlow::Continue(_) if timeout_at(until, changed.changed()).await.is_ok() => {}
                ControlFlow::Continue(seen) | ControlFlow::Break(seen) => return Ok(seen),
            }
        }
    }

    /// Brings the copy in memory to `version`, or a later one.
    async fn refresh<'a>(
        &self,
        handle: &SlotHandle,
        entry: &'a mut Option<Box<CachedTeam>>,
        version: i64,
    ) -> Result<&'a mut CachedTeam> {
        let stale = match entry.take() {
            Some(cached) if cached.stored.version >= version => return Ok(entry.insert(cached)),
            stale => stale,
        };
        let store = &self.store;
        // Boxed, so that the usual call does not carry the state of a load.
        let load = Box::pin(store.abort_on_outage(async {
            let (stored, policy) = match stale {
                Some(stale) => (store.catch_team_up(stale.stored).await?, stale.policy),
                None => (store.load_team(&handle.id).await?, None),
            };
            Ok(Box::new(CachedTeam { stored, policy }))
        }));
        let cached = load.await?;
        handle.note(&cached);
        Ok(entry.insert(cached))
    }

    /// Whether the time or new rules must change a team before anybody sees it.
    async fn needs_commit(&self, cached: &mut CachedTeam) -> Result<bool> {
        if self.is_due(&cached.stored.team, now()) {
            return Ok(true);
        }
        let Some((governance, policy)) = self.new_governance(cached, self.store.revision()).await?
        else {
            return Ok(false);
        };
        let is_same = governance == *cached.stored.team.governance();
        if is_same {
            cached.policy = Some(policy);
        }
        Ok(!is_same)
    }

    /// A team's governance at `revision`, unless it has that already or needs none.
    async fn new_governance(
        &self,
        cached: &CachedTeam,
        revision: i64,
    ) -> Result<Option<(Governance, PolicyRevision)>> {
        let team = &cached.stored.team;
        let is_current = |policy: &PolicyRevision| {
            policy.revision >= revision && policy.host.as_deref() == team.host()
        };
        if cached.policy.as_ref().is_some_and(is_current)
            || !(team.is_live() || team.has_unpushed_work() || self.is_due(team, now()))
        {
            return Ok(None);
        }
        let governance = Box::pin(self.store.abort_on_outage(async {
            let above = self.settings.governance(team.project(), team.host()).await?;
            self.settings.price_first_calls(above, &team.run(&team.lead())?.engine_config()).await
        }));
        let policy = PolicyRevision { revision, host: team.host().map(str::to_owned) };
        Ok(Some((governance.await?, policy)))
    }

    /// Whether a timer is due. An ended team's only timers are follow-ups, which need a daemon.
    fn is_due(&self, team: &Team, now: Timestamp) -> bool {
        (team.is_live() || self.is_daemon()) && team.poll_timeout().is_some_and(|due| due <= now)
    }

    /// Makes this process a daemon, which alone starts the follow-ups of ended teams.
    pub(crate) fn become_daemon(&self) {
        self.is_daemon.store(true, Ordering::Relaxed);
    }

    fn is_daemon(&self) -> bool {
        self.is_daemon.load(Ordering::Relaxed)
    }
}

/// For [`TeamCache::watch_team`]: what the caller sees, and whether they wait for more.
pub(crate) fn wait_if<T>(is_waiting: bool, seen: T) -> ControlFlow<T, T> {
    if is_waiting { ControlFlow::Continue(seen) } else { ControlFlow::Break(seen) }
}
