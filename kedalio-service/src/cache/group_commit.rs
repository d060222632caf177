//! Group commit of teams' commands: those that arrive during one commit share the next.
//!
//! A commit takes the store's lock first, and only then updates its teams and gives them their
//! commands. So servers never race, and no command is decided on a stale state.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use kedalio_core::spending::Spending;
use kedalio_core::{Command, Event, Refusal, Reply, RunId, RunView, Team, TeamId, Timestamp};
use tokio::sync::oneshot;
use tokio::time::{Instant, sleep_until};

use super::TeamCache;
use super::slots::{CachedTeam, SlotHandle};
use crate::clock::now;
use crate::steps::commit_teams;
use crate::store::{TeamChange, TeamRow};
use crate::{Error, NotFound, Result};

/// Small commits back to back would keep a core from deciding calls, so the next one gathers jobs
/// until this long after the last began. A lone caller never waits, and neither does a full queue.
const PACE: Duration = Duration::from_millis(2);
const PACED_SIZES: Range<usize> = 2..24;

/// A caller's change. It is given the team, or the reason why that could not be loaded.
type Act = Box<dyn FnOnce(Result<&mut LockedTeam<'_>>) + Send>;

pub(super) struct Job {
    handle: SlotHandle,
    /// The ledger entry that the act names, which the team may have archived.
    entry: Option<(RunId, String)>,
    act: Act,
    /// Whether what the act did is in the store.
    committed: oneshot::Sender<Result<()>>,
}

/// A team that is up to date, and that nobody else can touch.
pub(crate) struct LockedTeam<'a> {
    team: &'a mut Team,
    spending: &'a mut Spending,
    now: Timestamp,
    pub(crate) is_assignment_closed: bool,
    events: Vec<Event>,
}

/// The jobs of one commit: those that have not run, and the callers who wait for the others.
#[derive(Default)]
struct Batch {
    jobs: BTreeMap<TeamId, Vec<Job>>,
    waiting: Vec<oneshot::Sender<Result<()>>>,
}

impl LockedTeam<'_> {
    pub(crate) fn handle(&mut self, command: Command) -> Result<Reply> {
        let handled = self.spending.handle(self.team, self.now, command)?;
        self.events.extend(handled.events);
        Ok(handled.reply)
    }

    /// Gives a command, and shows the run as it leaves it.
    pub(crate) fn handle_for(&mut self, run: &RunId, command: Command) -> Result<RunView> {
        self.handle(command)?;
        Ok(self.run(run)?)
    }

    /// Gives one of the core's typed commands.
    pub(crate) fn apply<T>(
        &mut self,
        command: impl FnOnce(&mut Team, Timestamp) -> Result<(T, Vec<Event>), Refusal>,
    ) -> Result<T> {
        let (reply, events) = command(self.team, self.now)?;
        self.events.extend(events);
        Ok(reply)
    }
}

impl std::ops::Deref for LockedTeam<'_> {
    type Target = Team;

    fn deref(&self) -> &Team {
        self.team
    }
}

impl TeamCache {
    /// Runs `act` on a team, and answers once what it and the passing of time changed is stored.
    /// A caller who hangs up cannot cut that in half.
    pub(crate) async fn change_team<T: Send + 'static>(
        self: &Arc<Self>,
        id: &TeamId,
        act: impl FnOnce(&mut LockedTeam<'_>) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        self.change_team_with(id, None, act).await
    }

    pub(super) async fn change_team_with<T: Send + 'static>(
        self: &Arc<Self>,
        id: &TeamId,
        entry: Option<(RunId, String)>,
        act: impl FnOnce(&mut LockedTeam<'_>) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let handle = self.slots.handle_on(id);
        // A load can be long, and inside a commit everybody would wait for it.
        if let Ok(mut entry) = handle.cached().try_lock() {
            self.refresh(&handle, &mut entry, 0).await?;
        }
        let ((acted, result), (committed, outcome)) = (oneshot::channel(), oneshot::channel());
        let act: Act = Box::new(|locked| drop(acted.send(locked.and_then(act))));
        self.enqueue(Job { handle, entry, act, committed });
        outcome.await.map_err(|_| Error::Interrupted)??;
        result.await.map_err(|_| Error::Interrupted)?
    }

    fn enqueue(self: &Arc<Self>, job: Job) {
        if self.jobs.push(job) {
            let cache = self.clone();
            tokio::spawn(async move {
                while let Some(jobs) = cache.jobs.take() {
                    let next = PACED_SIZES.contains(&jobs.len()).then(|| Instant::now() + PACE);
                    for batch in cache.batches_of(jobs) {
                        // A task of its own, so that a panic fails only this commit's callers.
                        let _ = tokio::spawn(cache.clone().commit_batch(batch)).await;
                    }
                    if let Some(next) = next {
                        sleep_until(next).await;
                    }
                }
            });
        }
    }

    async fn commit_batch(self: Arc<Self>, mut batch: Batch) {
        let outcome = self.store.abort_on_outage(self.run_batch(&mut batch)).await;
        for id in batch.jobs.keys() {
            match outcome {
                Ok(()) => self.quarantined.lock().remove(id),
                Err(Error::Database(_) | Error::NewerFormat) => false,
                Err(_) => self.quarantined.lock().insert(id.clone()),
            };
        }
        self.metrics.note_commit(outcome.is_ok());
        for job in batch.jobs.into_values().flatten() {
            match outcome {
                Ok(()) => self.enqueue(job),
                Err(_) => batch.waiting.push(job.committed),
            }
        }
        batch.waiting.into_iter().for_each(|sender| drop(sender.send(outcome.clone())));
    }

    async fn run_batch(&self, Batch { jobs, waiting }: &mut Batch) -> Result<()> {
        let mut transaction = self.store.begin_unchecked().await?;
        // Otherwise busy callers split into two halves, each of which pays for a commit.
        self.feed.yield_to_callers().await;
        self.top_up(jobs);
        let handles: Vec<_> = jobs.keys().map(|id| self.slots.handle_on(id)).collect();
        let team_rows = transaction.team_rows(jobs.keys().collect()).await?;
        let has_caps = team_rows.values().any(|row| row.has_caps);
        let mut spending =
            if has_caps { transaction.spending().await? } else { Spending::default() };
        let named = jobs.values().flatten().filter_map(|job| job.entry.clone()).collect();
        let mut archived = transaction.archived_entries(named).await?;
        let mut changed = Vec::new();
        for (handle, jobs) in handles.iter().zip(jobs.values_mut()) {
            let mut entry = handle.cached().lock().await;
            let opened = async {
                let row = team_rows.get(handle.id.as_str());
                let row = row.ok_or_else(|| NotFound::NoTeam { id: handle.id.clone() })?;
                // A copy that is ahead of the store is of a database that has since been replaced.
                entry.take_if(|cached| cached.stored.version > row.version);
                self.refresh(handle, &mut entry, row.version).await?;
                let mut cached = entry.take().expect("it has just been loaded");
                for recalled in archived.extract_if(.., |it| *it.run.team() == handle.id) {
                    cached.stored.team.recall(recalled);
                }
                let events = self.run_jobs(&mut cached, row, &mut spending, jobs, waiting).await?;
                Ok::<_, Error>((cached, row, events))
            };
            match opened.await {
                Ok((cached, _, events)) if events.is_empty() => *entry = Some(cached),
                Ok((cached, row, events)) => changed.push((handle, entry, cached, row, events)),
                // One team's fault does not hold up others.
                Err(error) => {
                    jobs.drain(..).for_each(|job| waiting.push(job.run(Err(error.clone()))));
                }
            }
        }
        let mut changes = Vec::new();
        for (_, _, cached, row, events) in &mut changed {
            let firing = row.firing.as_ref();
            changes.push(TeamChange { stored: &mut cached.stored, events, firing });
        }
        let ids = commit_teams(transaction, changes).await?;
        for (handle, mut entry, cached, _, events) in changed {
            self.metrics.events.inc_by(events.len() as u64);
            handle.note(&cached);
            *entry = Some(cached);
        }
        if let Some(ids) = ids {
            self.feed.mark_seen(&ids);
        }
        self.feed.wake_subscribers();
        Ok(())
    }

    /// Gives a team the time, the rules and its jobs. Jobs after one that ends or resumes it wait
    /// for the next commit, since the effects of an end are read from the state at the commit.
    async fn run_jobs(
        &self,
        cached: &mut CachedTeam,
        &TeamRow { is_assignment_closed, revision, .. }: &TeamRow,
        spending: &mut Spending,
        jobs: &mut Vec<Job>,
        waiting: &mut Vec<oneshot::Sender<Result<()>>>,
    ) -> Result<Vec<Event>> {
        let governance = self.new_governance(cached, revision).await?;
        let (team, now) = (&mut cached.stored.team, now());
        let was_live = team.is_live();
        let mut locked =
            LockedTeam { team, spending, now, is_assignment_closed, events: Vec::new() };
        if is_assignment_closed {
            locked.handle(Command::CloseFollowUps)?;
        }
        if self.is_due(&locked, now) {
            locked.events.extend(locked.team.handle_timeout(now));
        }
        if let Some((governance, policy)) = governance {
            locked.handle(Command::Govern(governance))?;
            cached.policy = Some(policy);
        }
        let mut queued = std::mem::take(jobs).into_iter();
        // A claim gives the team a host, and with it other rules.
        let host = locked.host().map(str::to_owned);
        while locked.is_live() == was_live
            && locked.host() == host.as_deref()
            && let Some(job) = queued.next()
        {
            waiting.push(job.run(Ok(&mut locked)));
        }
        jobs.extend(queued);
        Ok(locked.events)
    }

    /// One batch for all teams, and one more for each quarantined team.
    fn batches_of(&self, jobs: Vec<Job>) -> Vec<Batch> {
        let (quarantined, mut batches) = (self.quarantined.lock(), BTreeMap::<_, Batch>::new());
        for job in jobs {
            let batch = batches.entry(quarantined.get(&job.handle.id)).or_default();
            batch.jobs.entry(job.handle.id.clone()).or_default().push(job);
        }
        batches.into_values().collect()
    }

    /// Adds the jobs that came while a batch waited for the lock. A quarantined team stays alone.
    fn top_up(&self, jobs: &mut BTreeMap<TeamId, Vec<Job>>) {
        let quarantined = self.quarantined.lock();
        if !jobs.keys().any(|id| quarantined.contains(id)) {
            for job in self.jobs.take_early(|job| !quarantined.contains(&job.handle.id)) {
                jobs.entry(job.handle.id.clone()).or_default().push(job);
            }
        }
    }
}

impl Job {
    fn run(self, locked: Result<&mut LockedTeam<'_>>) -> oneshot::Sender<Result<()>> {
        (self.act)(locked);
        self.committed
    }
}
