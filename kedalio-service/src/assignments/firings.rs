//! Assignments' timers, and starting the team of each firing.

use std::collections::HashMap;
use std::sync::Arc;

use kedalio_api::{NewTeam, PreferencesChange};
use kedalio_core::assignment::{
    Assignment, AssignmentId, AssignmentView, Firing, FiringState, SkipReason,
};
use kedalio_core::validate::{Field, check_name};
use kedalio_core::{Event, Refusal, Team, TeamId};
use tokio::sync::Semaphore;
use tokio::task::{AbortHandle, JoinSet};

use super::Assignments;
use crate::background::BackgroundJob;
use crate::clock::{TICK, now};
use crate::steps::{Attempt, save_assignment, save_firing};
use crate::{Caller, Error, NotFound, Result};

/// The most firings that one listing gives.
const PAGE_MAX: u32 = 1000;
/// A start asks a forge, which can be slow. So starts run beside the timers, this many at once.
const STARTS_AT_ONCE: usize = 32;

/// A team that is ready to be stored, or why there is none.
enum Draft {
    Ready(Box<Team>, Vec<Event>),
    Blocked(SkipReason, String),
}

impl Assignments {
    /// An assignment's newest firings, or those numbered below `before`.
    pub async fn firings(
        &self,
        caller: &Caller,
        id: &AssignmentId,
        before: Option<u64>,
        limit: u32,
    ) -> Result<Vec<Firing>> {
        caller.owner()?;
        self.store.load_assignment(id).await?;
        self.store.firings(id, before, limit.min(PAGE_MAX)).await
    }

    /// The firing that started a team, if one did.
    pub async fn firing_of_team(&self, caller: &Caller, team: &TeamId) -> Result<Option<Firing>> {
        caller.owner()?;
        self.store.firing_of_team(team).await
    }

    /// Makes a firing at once, or finds the one that the same key made. It answers after a first
    /// try to start the team.
    pub async fn run_now(
        self: &Arc<Self>,
        caller: &Caller,
        id: &AssignmentId,
        key: Option<String>,
    ) -> Result<Firing> {
        caller.owner()?;
        key.iter().try_for_each(|key| check_name(Field::Key, key))?;
        let event = key.map(|key| format!("run:{key}"));
        let mut transaction = self.store.begin().await?;
        let mut assignment = transaction.load_assignment(id).await?;
        if let Some(event) = &event
            && let Some(earlier) = transaction.firing_of_event(id, event).await?
        {
            return Ok(earlier);
        }
        let events = assignment.run_now(transaction.now)?;
        let origin = (event.as_deref(), None);
        let firing =
            save_firing(&mut transaction, &assignment, &events, origin, Attempt::Later).await?;
        transaction.commit().await?;
        if firing.state != FiringState::Waiting {
            return Ok(firing);
        }

        // Its own task, so that a caller who hangs up cannot keep the team from its host.
        let (assignments, number) = (self.clone(), firing.number);
        let start = tokio::spawn(async move { assignments.try_start(&assignment, &firing).await });
        start.await.map_err(Error::damaged)??;
        let firing = self.store.firings(id, Some(number + 1), 1).await?.pop();
        Ok(firing.ok_or_else(|| NotFound::NoAssignment { id: id.clone() })?)
    }

    /// Takes a firing that waits out of the queue.
    pub async fn cancel_firing(
        &self,
        caller: &Caller,
        id: &AssignmentId,
        number: u64,
    ) -> Result<AssignmentView> {
        self.change_state(caller, id, |assignment, now| assignment.cancel(now, number)).await
    }

    /// Each tick asks an index which assignments are due, and reads no other.
    pub(crate) async fn run_timers(self: &Arc<Self>) {
        if let Err(error) = self.save_preferences(PreferencesChange::default()).await {
            tracing::error!(%error, "schedules cannot be brought to the present zone rules");
        }
        let (mut starts, mut job) =
            (RunningStarts::default(), BackgroundJob::new(&self.store, "assignments' timers"));
        loop {
            job.attempt(self.wake_due_assignments(&mut starts)).await;
            tokio::time::sleep(TICK).await;
            starts.reap();
        }
    }

    /// One assignment's fault does not hold up others.
    async fn wake_due_assignments(self: &Arc<Self>, starts: &mut RunningStarts) -> Result<()> {
        let mut outcome = Ok(());
        for id in self.store.assignments_due(now()).await? {
            match self.wake(&id).await {
                Ok(assignment) => assignment.into_iter().for_each(|due| starts.begin(self, due)),
                Err(error) => outcome = Err(error),
            }
        }
        outcome
    }

    /// Records overdue firings, one batch in each transaction. Otherwise a pause, a close or a new
    /// zone would record them all in its own.
    pub(super) async fn catch_up(&self, id: &AssignmentId) -> Result<()> {
        let (until, mut assignment) = (now(), self.store.assignment(id).await?);
        let is_due =
            |assignment: Assignment| assignment.poll_timeout().is_some_and(|due| due <= until);
        while assignment.is_some_and(is_due) {
            assignment = self.wake(id).await?;
        }
        Ok(())
    }

    /// Fires an assignment's timers, unless it has been deleted.
    pub(super) async fn wake(&self, id: &AssignmentId) -> Result<Option<Assignment>> {
        // A team whose deadline passed while the server was down must not be in the way.
        if let Some(assignment) = self.store.assignment(id).await? {
            self.cache.update_teams_or_log(&Vec::from_iter(assignment.live_teams().cloned())).await;
        }
        let mut transaction = self.store.begin().await?;
        let Some(mut assignment) = transaction.assignment(id).await? else { return Ok(None) };
        let events = assignment.handle_timeout(transaction.now);
        save_assignment(&mut transaction, &assignment, &events, Attempt::Later).await?;
        transaction.commit().await?;
        Ok(Some(assignment))
    }

    /// Drafts the team without the lock, and then asks the assignment whether it is still wanted.
    pub(super) async fn try_start(&self, seen: &Assignment, firing: &Firing) -> Result<()> {
        let mut draft = match self.draft(seen, firing).await {
            Err(error) if error.kind().is_some() => {
                Draft::Blocked(SkipReason::CannotStart, error.to_string())
            }
            draft => draft?,
        };
        let mut transaction = self.store.begin().await?;
        // It may have been edited meanwhile, or its name may have gone to another.
        let (found, now) = (transaction.assignment(seen.id()).await?, transaction.now);
        let found = found
            .filter(|found| (found.created_at(), found.plan()) == (seen.created_at(), seen.plan()));
        let Some(mut assignment) = found else { return Ok(()) };
        if let Draft::Ready(team, _) = &draft
            && let Err(refusal) = transaction.spending().await?.check_start(team)
        {
            draft = Draft::Blocked(SkipReason::SpendingCap, Error::from(refusal).to_string());
        }
        let (handled, attempt) = match &draft {
            Draft::Ready(team, _) => {
                (assignment.start(now, firing.number, team.id().clone()), Attempt::Now)
            }
            Draft::Blocked(reason, detail) => {
                let detail = Some(detail.clone());
                (assignment.report_blocked(now, firing.number, *reason, detail), Attempt::Later)
            }
        };
        let events = match handled {
            Err(Refusal::NotStartable { .. }) => return Ok(()),
            Ok(events) if events.is_empty() => return Ok(()),
            handled => handled?,
        };
        if let Draft::Ready(team, events) = &draft
            && !transaction.insert_team(team, events, None).await?
        {
            return Err(Error::TeamIdTaken);
        }
        save_assignment(&mut transaction, &assignment, &events, attempt).await?;
        transaction.commit().await?;
        self.feed.wake_subscribers();
        Ok(())
    }

    async fn draft(&self, assignment: &Assignment, firing: &Firing) -> Result<Draft> {
        let data = self.store.data_of(firing).await?;
        let brief = assignment.plan().brief_for(firing, data.as_deref());
        let new = NewTeam::from_plan(assignment.plan(), brief);
        let (team, _) = self.teams.draft_team(new.clone()).await?;
        let engine_config = team.run(&team.lead())?.engine_config();
        // This comes before the checks that ask a forge, since it is tried again and again.
        if engine_config.engine.is_hosted() {
            let fleet = self.settings.fleet().await?;
            if let Some(obstacle) = fleet.obstacle(&engine_config, team.host()) {
                let unfit = fleet.check_supports(&engine_config, team.host()).err();
                let detail = unfit.map_or(obstacle.to_string(), |refusal| refusal.to_string());
                return Ok(Draft::Blocked(SkipReason::NoHost, detail));
            }
        }
        let (team, events) = self.teams.prepare_team(new).await?;
        Ok(Draft::Ready(Box::new(team), events))
    }
}

/// The starts under way in this process. This only saves work: the store ensures a single start.
struct RunningStarts {
    tasks: JoinSet<()>,
    by_assignment: HashMap<AssignmentId, AbortHandle>,
    permits: Arc<Semaphore>,
}

impl Default for RunningStarts {
    fn default() -> Self {
        let permits = Arc::new(Semaphore::new(STARTS_AT_ONCE));
        Self { tasks: JoinSet::new(), by_assignment: HashMap::new(), permits }
    }
}

impl RunningStarts {
    fn begin(&mut self, assignments: &Arc<Assignments>, assignment: Assignment) {
        let id = assignment.id().clone();
        let is_under_way = self.by_assignment.get(&id).is_some_and(|task| !task.is_finished());
        let Some(firing) = assignment.startable().filter(|_| !is_under_way).cloned() else {
            return;
        };
        let (assignments, permits) = (assignments.clone(), self.permits.clone());
        let task = self.tasks.spawn(async move {
            let _permit = permits.acquire().await;
            let start = assignments.try_start(&assignment, &firing);
            if let Err(error) = assignments.store.abort_on_outage(start).await {
                tracing::error!(assignment = %assignment.id(), %error, "a team cannot be started");
            }
        });
        self.by_assignment.insert(id, task);
    }

    fn reap(&mut self) {
        while self.tasks.try_join_next().is_some() {}
        self.by_assignment.retain(|_, task| !task.is_finished());
    }
}
