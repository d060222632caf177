//! Making firings, and starting their teams.

use std::collections::HashMap;
use std::sync::Arc;

use kedalio_api::PreferencesChange;
use kedalio_core::assignment::{
    Assignment, AssignmentId, Firing, FiringState, SkipReason, TriggerEvent,
};
use kedalio_core::validate::check_name;
use kedalio_core::{Event, Refusal, Team, TeamId};
use tokio::sync::Semaphore;
use tokio::task::{AbortHandle, JoinSet};

use crate::store::Attempt;
use crate::timers::TICK;
use crate::{Caller, Error, Result, Service, now};

/// The most firings that one listing gives.
const PAGE_MAX: u32 = 1000;
/// A start asks a forge, which can be slow. So starts run beside the timers, this many at once.
const STARTS_AT_ONCE: usize = 32;

/// A team that is ready to be stored, or why there is none.
enum Draft {
    Ready(Box<Team>, Vec<Event>),
    Hindered(SkipReason, String),
}

impl Service {
    /// An assignment's newest firings, or those numbered below `before`.
    pub async fn firings(
        &self,
        caller: &Caller,
        id: &AssignmentId,
        before: Option<u64>,
        limit: u32,
    ) -> Result<Vec<Firing>> {
        self.assignment(caller, id).await?;
        self.store().firings(id, before, limit.min(PAGE_MAX)).await
    }

    /// The firing that started a team, if one did.
    pub async fn firing_of_team(&self, caller: &Caller, team: &TeamId) -> Result<Option<Firing>> {
        caller.owner()?;
        self.store().firing_of_team(team).await
    }

    /// Makes a firing at once, or finds the one that the same key made. It answers after a first
    /// try to start the team.
    pub async fn run_assignment(
        &self,
        caller: &Caller,
        id: &AssignmentId,
        key: Option<String>,
    ) -> Result<Firing> {
        caller.owner()?;
        key.iter().try_for_each(|key| check_name("key", key))?;
        let event = key.map(|key| format!("run:{key}"));
        let mut desk = self.store().desk().await?;
        let mut assignment = desk.load(id).await?;
        if let Some(event) = &event
            && let Some(earlier) = desk.firing_of_event(id, event).await?
        {
            return Ok(earlier);
        }
        let events = assignment.run_now(desk.now)?;
        let origin = (event.as_deref(), None);
        let firing = desk.save_firing(&assignment, &events, origin, Attempt::Later).await?;
        desk.commit().await?;
        if firing.state != FiringState::Waiting {
            return Ok(firing);
        }

        // Its own task, so that a caller who hangs up cannot keep the team from its host.
        let (service, number) = (self.clone(), firing.number);
        let start = tokio::spawn(async move { service.try_start(&assignment, &firing).await });
        start.await.map_err(Error::damaged)??;
        let firing = self.store().firings(id, Some(number + 1), 1).await?.pop();
        firing.ok_or_else(|| Error::no_assignment(id))
    }

    /// Says that an event happened for an assignment. A repeat of its id gives its first firing.
    pub(crate) async fn fire(&self, id: &AssignmentId, occurrence: TriggerEvent) -> Result<Firing> {
        let mut desk = self.store().desk().await?;
        let mut assignment = desk.load(id).await?;
        if let Some(earlier) = desk.firing_of_event(id, &occurrence.id).await? {
            return Ok(earlier);
        }
        let events = assignment.fire(desk.now, &occurrence)?;
        let origin = (Some(occurrence.id.as_str()), occurrence.kept_data());
        let firing = desk.save_firing(&assignment, &events, origin, Attempt::Now).await?;
        desk.commit().await?;
        Ok(firing)
    }

    /// For when a host has started.
    pub(crate) async fn retry_waiting_firings(&self) -> Result<()> {
        let mut desk = self.store().desk().await?;
        desk.hasten().await?;
        desk.commit().await
    }

    /// Each tick asks an index which assignments are due, and reads no other.
    pub(crate) async fn keep_assignments(&self) {
        if let Err(error) = self.settle_preferences(PreferencesChange::default()).await {
            tracing::error!(%error, "schedules cannot be brought to the present zone rules");
        }
        let (mut starts, mut chore) = (Starts::default(), self.chore("assignments' timers"));
        loop {
            chore.attempt(self.wake_due_assignments(&mut starts)).await;
            tokio::time::sleep(TICK).await;
            starts.reap();
        }
    }

    /// One assignment's fault does not hold up others.
    async fn wake_due_assignments(&self, starts: &mut Starts) -> Result<()> {
        let mut outcome = Ok(());
        for id in self.store().assignments_due(now()).await? {
            match self.wake(&id).await {
                Ok(assignment) => assignment.into_iter().for_each(|it| starts.begin(self, it)),
                Err(error) => outcome = Err(error),
            }
        }
        outcome
    }

    /// Records what has fallen due, a batch to a transaction. A pause, a close or a new zone would
    /// record all that is left in its own.
    pub(crate) async fn catch_up(&self, id: &AssignmentId) -> Result<()> {
        let (until, mut assignment) = (now(), self.store().assignment(id).await?);
        while assignment.and_then(|it| it.poll_timeout()).is_some_and(|due| due <= until) {
            assignment = self.wake(id).await?;
        }
        Ok(())
    }

    /// Gives an assignment the time, unless it has been deleted.
    pub(super) async fn wake(&self, id: &AssignmentId) -> Result<Option<Assignment>> {
        // A team whose deadline passed while the server was down must not be in the way.
        if let Some(assignment) = self.store().assignment(id).await? {
            self.try_to_bring_up_to_date(&Vec::from_iter(assignment.live_teams().cloned())).await;
        }
        let mut desk = self.store().desk().await?;
        let Some(mut assignment) = desk.find(id).await? else { return Ok(None) };
        let events = assignment.handle_timeout(desk.now);
        desk.save(&assignment, &events, Attempt::Later).await?;
        desk.commit().await?;
        Ok(Some(assignment))
    }

    /// Drafts the team with no lock held, and then lets the machine say whether it is still wanted.
    pub(super) async fn try_start(&self, seen: &Assignment, firing: &Firing) -> Result<()> {
        let draft = match self.draft(seen, firing).await {
            Err(error) if error.kind().is_some() => {
                Draft::Hindered(SkipReason::CannotStart, error.to_string())
            }
            draft => draft?,
        };
        let mut desk = self.store().desk().await?;
        // Its name may have gone to another assignment meanwhile.
        let present = desk.find(seen.id()).await?.filter(|it| it.created_at() == seen.created_at());
        let Some(mut assignment) = present else { return Ok(()) };
        let (handled, attempt) = match &draft {
            Draft::Ready(team, _) => {
                (assignment.start(desk.now, firing.number, team.id().clone()), Attempt::Now)
            }
            Draft::Hindered(reason, detail) => {
                let detail = Some(detail.clone());
                (assignment.hinder(desk.now, firing.number, *reason, detail), Attempt::Later)
            }
        };
        let events = match handled {
            Err(Refusal::NotStartable(_)) => return Ok(()),
            Ok(events) if events.is_empty() => return Ok(()),
            handled => handled?,
        };
        if let Draft::Ready(team, events) = &draft {
            desk.add_team(team, events).await?;
        }
        desk.save(&assignment, &events, attempt).await?;
        desk.commit().await?;
        self.announce();
        Ok(())
    }

    async fn draft(&self, assignment: &Assignment, firing: &Firing) -> Result<Draft> {
        let data = self.store().data_of(firing).await?;
        let (team, events) = self
            .draft_team(kedalio_api::NewTeam::from_plan(
                assignment.plan(),
                assignment.plan().brief_for(firing, data.as_deref()),
            ))
            .await?;
        let seat = team.run(&team.lead())?.seat();
        // This comes before the checks that ask a forge, since it is tried again and again.
        if seat.engine.is_hosted() {
            let fleet = self.fleet().await?;
            if let Some(obstacle) = fleet.obstacle(&seat, team.host()) {
                let unfit = fleet.check_fills(&seat, team.host()).err().map(|it| it.to_string());
                return Ok(Draft::Hindered(
                    SkipReason::NoHost,
                    unfit.unwrap_or(obstacle.to_string()),
                ));
            }
        }
        self.check_startable(&team).await?;
        Ok(Draft::Ready(Box::new(team), events))
    }
}

/// The starts under way in this process. It only saves work: the store sees to "once".
struct Starts {
    tasks: JoinSet<()>,
    of: HashMap<AssignmentId, AbortHandle>,
    turns: Arc<Semaphore>,
}

impl Default for Starts {
    fn default() -> Self {
        let turns = Arc::new(Semaphore::new(STARTS_AT_ONCE));
        Self { tasks: JoinSet::new(), of: HashMap::new(), turns }
    }
}

impl Starts {
    fn begin(&mut self, service: &Service, assignment: Assignment) {
        let id = assignment.id().clone();
        let is_under_way = self.of.get(&id).is_some_and(|task| !task.is_finished());
        let Some(firing) = assignment.startable().filter(|_| !is_under_way).cloned() else {
            return;
        };
        let (service, turns) = (service.clone(), self.turns.clone());
        let task = self.tasks.spawn(async move {
            let _turn = turns.acquire().await;
            let start = service.try_start(&assignment, &firing);
            if let Err(error) = service.store().unless_cut_off(start).await {
                tracing::error!(assignment = %assignment.id(), %error, "a team cannot be started");
            }
        });
        self.of.insert(id, task);
    }

    fn reap(&mut self) {
        while self.tasks.try_join_next().is_some() {}
        self.of.retain(|_, task| !task.is_finished());
    }
}
