//! The cache's entries: one for each live team, and one for any other team while it is in use.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering};

use kedalio_core::TeamId;
use parking_lot::Mutex;
use tokio::sync::watch;

use crate::store::StoredTeam;

#[derive(Debug, Default)]
pub(crate) struct Slots(Mutex<HashMap<TeamId, Arc<Slot>>>);

#[derive(Debug, Default)]
struct Slot {
    /// Empty whenever it could differ from the store, so a failure only costs a reload.
    cached: tokio::sync::Mutex<Option<Box<CachedTeam>>>,
    changed: watch::Sender<()>,
    /// The latest versions at which the team was seen live, and ended. Updates can come in any
    /// order, so a flag would not do.
    live_at: AtomicI64,
    ended_at: AtomicI64,
}

#[derive(Debug)]
pub(super) struct CachedTeam {
    pub(super) stored: StoredTeam,
    pub(super) policy: Option<PolicyRevision>,
}

/// The revision of the rules that a team was last given, and its host at that time.
#[derive(Debug)]
pub(super) struct PolicyRevision {
    pub(super) revision: i64,
    pub(super) host: Option<String>,
}

/// Keeps a team's slot in memory while it is in use.
#[derive(Debug)]
pub(super) struct SlotHandle {
    slots: Arc<Slots>,
    pub(super) id: TeamId,
    /// Gone only while the handle is dropped.
    slot: Option<Arc<Slot>>,
}

impl Slots {
    pub(super) fn handle_on(self: &Arc<Self>, id: &TeamId) -> SlotHandle {
        let slot = self.0.lock().entry(id.clone()).or_default().clone();
        SlotHandle { slots: self.clone(), id: id.clone(), slot: Some(slot) }
    }

    /// Notes that the store has a team at `version`.
    pub(crate) fn note(&self, id: &TeamId, version: i64, is_live: bool) {
        let mut slots = self.0.lock();
        let Some(slot) = slots.get(id) else { return };
        slot.note(version, is_live);
        if Arc::strong_count(slot) == 1 && !slot.is_live() {
            slots.remove(id);
        }
    }

    pub(crate) fn has(&self, id: &TeamId) -> bool {
        self.0.lock().contains_key(id)
    }

    pub(crate) fn count(&self) -> usize {
        self.0.lock().len()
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

impl SlotHandle {
    pub(super) fn cached(&self) -> &tokio::sync::Mutex<Option<Box<CachedTeam>>> {
        &self.slot().cached
    }

    pub(super) fn changes(&self) -> watch::Receiver<()> {
        self.slot().changed.subscribe()
    }

    /// The latest version that this process knows of.
    pub(super) fn latest_version(&self) -> i64 {
        let Slot { live_at, ended_at, .. } = self.slot();
        live_at.load(Ordering::SeqCst).max(ended_at.load(Ordering::SeqCst))
    }

    pub(super) fn note(&self, CachedTeam { stored, .. }: &CachedTeam) {
        self.slot().note(stored.version, stored.team.is_live());
    }

    fn slot(&self) -> &Slot {
        self.slot.as_ref().expect("a handle has its slot until it ends")
    }
}

impl Drop for SlotHandle {
    fn drop(&mut self) {
        let mut slots = self.slots.0.lock();
        // Let go under the lock, so that of two handles that end at once, one sees itself last.
        if self.slot.take().is_some_and(|slot| Arc::strong_count(&slot) == 2 && !slot.is_live()) {
            slots.remove(&self.id);
        }
    }
}
