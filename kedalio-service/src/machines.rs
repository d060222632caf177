//! Teams in memory: loading one, giving it commands, committing, and waiting for it to change.

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use kedalio_core::{Command, Event, Reply, Team, TeamId, Timestamp};
use tokio::sync::{OwnedMutexGuard, watch};
use tokio::time::{Instant, timeout_at};

use crate::store::{Committed, Freshness, StoredTeam};
use crate::{Error, Result, Service, now};

/// The longest that one call waits for a change.
const WAIT_MAX: Duration = Duration::from_secs(60);

/// The live teams, and any other that is in use.
#[derive(Debug, Default)]
pub(crate) struct Machines(Mutex<HashMap<TeamId, Arc<Slot>>>);

#[derive(Debug, Default)]
struct Slot {
    /// Empty whenever it could differ from the store, so a failure only costs a reload.
    cached: Arc<tokio::sync::Mutex<Option<Cached>>>,
    changed: watch::Sender<()>,
    is_live: AtomicBool,
}

#[derive(Debug)]
struct Cached {
    stored: StoredTeam,
    /// The revision of the rules that the team was last given, and its host at that time.
    governed_at: Option<(i64, Option<String>)>,
}

/// Keeps a team's slot in memory while it is in use.
struct Lease {
    service: Service,
    id: TeamId,
    slot: Arc<Slot>,
}

/// A team that is up to date, and that nobody else can touch.
pub(crate) struct Session<'a> {
    team: &'a mut Team,
    now: Timestamp,
    pub(crate) is_assignment_closed: bool,
    events: &'a mut Vec<Event>,
}

impl Session<'_> {
    pub(crate) fn handle(&mut self, command: Command) -> Result<Reply> {
        let handled = self.team.handle(self.now, command)?;
        self.events.extend(handled.events);
        Ok(handled.reply)
    }
}

impl std::ops::Deref for Session<'_> {
    type Target = Team;

    fn deref(&self) -> &Team {
        self.team
    }
}

impl Machines {
    fn slots(&self) -> MutexGuard<'_, HashMap<TeamId, Arc<Slot>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        let mut slots = self.service.0.machines.slots();
        // Let go under the lock, so that of two leases that end at once, one sees itself last.
        let slot = std::mem::take(&mut self.slot);
        if Arc::strong_count(&slot) == 2 && !slot.is_live.load(Ordering::Relaxed) {
            slots.remove(&self.id);
        }
    }
}

impl Service {
    /// Runs `act` on a team, and commits what it and the passing of time changed.
    pub(crate) async fn with_team<T>(
        &self,
        id: &TeamId,
        act: impl FnOnce(&mut Session<'_>) -> Result<T>,
    ) -> Result<T> {
        let lease = self.lease(id);
        let mut guard = lease.slot.cached.clone().lock_owned().await;
        let missing = || Error::NotFound(format!("there is no team {id}"));
        let Freshness { version, revision, is_assignment_closed } =
            self.store().freshness(id).await?.ok_or_else(missing)?;
        let mut cached = match guard.take() {
            Some(cached) if cached.stored.version == version => cached,
            _ => Cached { stored: self.store().load_team(id).await?, governed_at: None },
        };

        let team = &mut cached.stored.team;
        let mut governance = None;
        // All that falls due in an ended team is a follow-up, which needs a server that stays.
        let is_due = |team: &Team, now| {
            (team.is_live() || self.is_lasting())
                && team.poll_timeout().is_some_and(|due| due <= now)
        };
        let basis = Some((revision, team.host().map(str::to_owned)));
        if (team.is_live() || is_due(team, now())) && cached.governed_at != basis {
            let above = self.governance(team.project(), team.host()).await?;
            governance =
                Some(self.price_first_calls(above, &team.run(&team.lead())?.seat()).await?);
            cached.governed_at = basis;
        }
        let now = now();
        let mut events = Vec::new();
        if is_assignment_closed {
            events = team.handle(now, Command::CloseFollowUps)?.events;
        }
        if is_due(team, now) {
            events.extend(team.handle_timeout(now));
        }
        let mut session = Session { team, now, is_assignment_closed, events: &mut events };
        if let Some(governance) = governance {
            session.handle(Command::Govern(governance))?;
        }
        let result = act(&mut session);

        lease.slot.is_live.store(cached.stored.team.is_live(), Ordering::Relaxed);
        if events.is_empty() {
            *guard = Some(cached);
        } else {
            // Its own task, so that a caller who hangs up cannot cut a commit in half.
            let commit = tokio::spawn(lease.commit(guard, cached, events));
            commit.await.map_err(Error::damaged)??;
        }
        result
    }

    /// Looks at a team after each change until `look` breaks, or `patience` is over.
    pub(crate) async fn watch_team<T>(
        &self,
        id: &TeamId,
        patience: Duration,
        mut look: impl FnMut(&mut Session<'_>) -> Result<Look<T>>,
    ) -> Result<T> {
        let lease = self.lease(id);
        let mut changed = lease.slot.changed.subscribe();
        let until = wait_until(patience);
        loop {
            match self.with_team(id, &mut look).await? {
                Look::Pending(_) if timeout_at(until, changed.changed()).await.is_ok() => {}
                Look::Pending(seen) | Look::Ready(seen) => return Ok(seen),
            }
        }
    }

    pub(crate) fn announce(&self, committed: Committed) {
        self.0.events_added.send_replace(());
        if committed.hosted_runs_changed {
            self.0.hosted_runs_changed.send_replace(());
        }
    }

    fn lease(&self, id: &TeamId) -> Lease {
        let slot = self.0.machines.slots().entry(id.clone()).or_default().clone();
        Lease { service: self.clone(), id: id.clone(), slot }
    }
}

/// What a waiting caller sees, and whether it is what they wait for.
pub(crate) enum Look<T> {
    Pending(T),
    Ready(T),
}

impl<T> Look<T> {
    pub(crate) fn new(is_pending: bool, seen: T) -> Self {
        if is_pending { Self::Pending(seen) } else { Self::Ready(seen) }
    }
}

pub(crate) fn wait_until(patience: Duration) -> Instant {
    Instant::now() + patience.min(WAIT_MAX)
}

impl Lease {
    async fn commit(
        self,
        mut guard: OwnedMutexGuard<Option<Cached>>,
        mut cached: Cached,
        events: Vec<Event>,
    ) -> Result<()> {
        let committed = self.service.store().commit(&mut cached.stored, &events).await?;
        *guard = Some(cached);
        self.slot.changed.send_replace(());
        self.service.announce(committed);
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use kedalio_core::api::{Ending, NewTeam};

    use super::*;

    #[tokio::test]
    async fn only_live_teams_stay_in_memory() {
        let folder = tempfile::tempdir().unwrap();
        let service = Service::open(folder.path()).await.unwrap();
        let token = service.create_owner_token(None).await.unwrap();
        let owner = service.authenticate(token).await.unwrap();
        let new = NewTeam { brief: "Work".into(), ..NewTeam::default() };
        let lead = service.start_team(&owner, new).await.unwrap().lead.id;

        service.run_view(&owner, &lead).await.unwrap();
        service.team(&owner, &"unknown".parse().unwrap()).await.unwrap_err();
        assert_eq!(service.0.machines.slots().keys().collect::<Vec<_>>(), [lead.team()]);

        service.finish(&owner, &lead, Ending::default()).await.unwrap();
        assert!(service.0.machines.slots().is_empty());
    }
}
