//! Teams in memory: looking at one, and waiting for it to change.

mod slots;
mod turns;

use std::time::Duration;

use kedalio_core::{Governance, Team, TeamId, Timestamp};
use tokio::time::{Instant, timeout_at};

pub(crate) use self::slots::Machines;
use self::slots::{Basis, Cached, Handle};
pub(crate) use self::turns::LockedTeam;
use crate::{Error, Result, Service, now};

/// The longest that one call waits for a change.
const WAIT_MAX: Duration = Duration::from_secs(60);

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

impl Service {
    /// Looks at a team as it is now, on whichever server it last changed.
    pub(crate) async fn read_team<T>(
        &self,
        id: &TeamId,
        look: impl FnOnce(&Team) -> Result<T>,
    ) -> Result<T> {
        self.catch_up_with_store().await?;
        self.read_known_team(id, look).await
    }

    /// The same, for a caller who has only just caught up with the store.
    pub(crate) async fn read_known_team<T>(
        &self,
        id: &TeamId,
        look: impl FnOnce(&Team) -> Result<T>,
    ) -> Result<T> {
        let handle = self.handle_on(id);
        let mut has_had_turn = false;
        loop {
            let mut guard = handle.cached().lock().await;
            let cached = self.refresh(&handle, &mut guard, handle.latest_version()).await?;
            if has_had_turn || !self.needs_turn(cached).await? {
                return look(&cached.stored.team);
            }
            drop(guard);
            Box::pin(self.change_team(id, |_| Ok(()))).await?;
            has_had_turn = true;
        }
    }

    /// Looks at a team after each change until `look` breaks, or `patience` is over.
    pub(crate) async fn watch_team<T>(
        &self,
        id: &TeamId,
        patience: Duration,
        mut look: impl FnMut(&Team) -> Result<Look<T>>,
    ) -> Result<T> {
        let handle = self.handle_on(id);
        let (mut changed, until) = (handle.changes(), wait_until(patience));
        loop {
            match self.read_team(id, &mut look).await? {
                Look::Pending(_) if timeout_at(until, changed.changed()).await.is_ok() => {}
                Look::Pending(seen) | Look::Ready(seen) => return Ok(seen),
            }
        }
    }

    /// Brings the copy in memory to `version`, or a later one.
    async fn refresh<'a>(
        &self,
        handle: &Handle,
        place: &'a mut Option<Box<Cached>>,
        version: i64,
    ) -> Result<&'a mut Cached> {
        let stale = match place.take() {
            Some(cached) if cached.stored.version >= version => return Ok(place.insert(cached)),
            stale => stale,
        };
        let store = self.store();
        // Boxed, so that the usual call does not carry the state of a load.
        let load = Box::pin(store.unless_cut_off(async {
            Ok(match stale {
                Some(stale) => Cached::new(store.catch_team_up(stale.stored).await?, stale.basis),
                None => Cached::new(store.load_team(handle.id()).await?, None),
            })
        }));
        let cached = load.await?;
        handle.note(&cached);
        Ok(place.insert(cached))
    }

    /// Whether the time or new rules must change a team before anybody sees it.
    async fn needs_turn(&self, cached: &mut Cached) -> Result<bool> {
        if self.is_due(&cached.stored.team, now()) {
            return Ok(true);
        }
        let Some((governance, basis)) =
            self.new_governance(cached, self.store().revision()).await?
        else {
            return Ok(false);
        };
        let is_same = governance == *cached.stored.team.governance();
        if is_same {
            cached.basis = Some(basis);
        }
        Ok(!is_same)
    }

    /// What stands above a team at `revision`, unless it has been given that or needs none.
    async fn new_governance(
        &self,
        cached: &Cached,
        revision: i64,
    ) -> Result<Option<(Governance, Basis)>> {
        let team = &cached.stored.team;
        let is_current = |it: &Basis| it.revision >= revision && it.host.as_deref() == team.host();
        if cached.basis.as_ref().is_some_and(is_current)
            || !(team.is_live() || self.is_due(team, now()))
        {
            return Ok(None);
        }
        let governance = Box::pin(self.store().unless_cut_off(async {
            let above = self.governance(team.project(), team.host()).await?;
            self.price_first_calls(above, &team.run(&team.lead())?.seat()).await
        }));
        Ok(Some((governance.await?, Basis { revision, host: team.host().map(str::to_owned) })))
    }

    /// All that falls due in an ended team is a follow-up, which needs a server that stays.
    fn is_due(&self, team: &Team, now: Timestamp) -> bool {
        (team.is_live() || self.is_lasting()) && team.poll_timeout().is_some_and(|due| due <= now)
    }
}

impl Error {
    pub(crate) fn no_team(id: &TeamId) -> Self {
        Self::NotFound(format!("there is no team {id}"))
    }
}

#[cfg(test)]
mod tests;
