//! Which teams are in memory: the live ones, and any other while it is in use.

use std::collections::{BTreeSet, HashMap};
use std::sync::atomic::{AtomicI64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use kedalio_core::TeamId;
use tokio::sync::watch;

use super::turns::Job;
use crate::Service;
use crate::queue::Queue;
use crate::store::StoredTeam;

#[derive(Debug, Default)]
pub(crate) struct Machines {
    slots: Mutex<HashMap<TeamId, Arc<Slot>>>,
    pub(super) jobs: Queue<Job>,
    suspects: Mutex<BTreeSet<TeamId>>,
}

#[derive(Debug, Default)]
struct Slot {
    /// Empty whenever it could differ from the store, so a failure only costs a reload.
    cached: tokio::sync::Mutex<Option<Box<Cached>>>,
    changed: watch::Sender<()>,
    /// The latest versions at which the team was seen live, and ended. News of it can come in any
    /// order, so a flag would not do.
    live_at: AtomicI64,
    ended_at: AtomicI64,
}

#[derive(Debug)]
pub(super) struct Cached {
    pub(super) stored: StoredTeam,
    pub(super) basis: Option<Basis>,
}

/// The revision of the rules that a team was last given, and its host at that time.
#[derive(Debug)]
pub(super) struct Basis {
    pub(super) revision: i64,
    pub(super) host: Option<String>,
}

/// Keeps a team's slot in memory while it is in use.
#[derive(Debug)]
pub(super) struct Handle {
    service: Service,
    id: TeamId,
    /// Gone only while the handle is dropped.
    slot: Option<Arc<Slot>>,
}

impl Machines {
    /// Says that the store has a team at `version`.
    pub(crate) fn note(&self, id: &TeamId, version: i64, is_live: bool) {
        let mut slots = self.slots();
        let Some(slot) = slots.get(id) else { return };
        slot.note(version, is_live);
        if Arc::strong_count(slot) == 1 && !slot.is_live() {
            slots.remove(id);
        }
    }

    pub(crate) fn has(&self, id: &TeamId) -> bool {
        self.slots().contains_key(id)
    }

    pub(crate) fn count(&self) -> usize {
        self.slots().len()
    }

    /// The teams of a commit that failed for the fault of one of them.
    pub(super) fn suspects(&self) -> MutexGuard<'_, BTreeSet<TeamId>> {
        self.suspects.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn slots(&self) -> MutexGuard<'_, HashMap<TeamId, Arc<Slot>>> {
        self.slots.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Slot {
    fn note(&self, version: i64, is_live: bool) {
        let seen_at = if is_live { &self.live_at } else { &self.ended_at };
        if seen_at.fetch_max(version, Ordering::SeqCst) < version {
            self.changed.send_replace(());
        }
    }

    fn is_live(&self) -> bool {
        self.live_at.load(Ordering::SeqCst) > self.ended_at.load(Ordering::SeqCst)
    }
}

impl Cached {
    pub(super) fn new(stored: StoredTeam, basis: Option<Basis>) -> Box<Self> {
        Box::new(Self { stored, basis })
    }
}

impl Service {
    pub(super) fn handle_on(&self, id: &TeamId) -> Handle {
        let slot = self.0.machines.slots().entry(id.clone()).or_default().clone();
        Handle { service: self.clone(), id: id.clone(), slot: Some(slot) }
    }
}

impl Handle {
    pub(super) fn id(&self) -> &TeamId {
        &self.id
    }

    pub(super) fn cached(&self) -> &tokio::sync::Mutex<Option<Box<Cached>>> {
        &self.slot().cached
    }

    pub(super) fn changes(&self) -> watch::Receiver<()> {
        self.slot().changed.subscribe()
    }

    /// The latest that this process has heard of.
    pub(super) fn latest_version(&self) -> i64 {
        let Slot { live_at, ended_at, .. } = self.slot();
        live_at.load(Ordering::SeqCst).max(ended_at.load(Ordering::SeqCst))
    }

    pub(super) fn note(&self, Cached { stored, .. }: &Cached) {
        self.slot().note(stored.version, stored.team.is_live());
    }

    fn slot(&self) -> &Slot {
        self.slot.as_ref().expect("a handle has its slot until it ends")
    }
}

impl Drop for Handle {
    fn drop(&mut self) {
        let mut slots = self.service.0.machines.slots();
        // Let go under the lock, so that of two handles that end at once, one sees itself last.
        if self.slot.take().is_some_and(|slot| Arc::strong_count(&slot) == 2 && !slot.is_live()) {
            slots.remove(&self.id);
        }
    }
}
