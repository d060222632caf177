//! Changing teams. The commands that arrive during one commit share the next.
//!
//! A turn takes the store's lock first, and only then catches its teams up and gives them their
//! commands. So servers never race, and no command is decided on a state that is out of date.

use std::collections::BTreeMap;
use std::fmt;

use kedalio_core::{Command, Event, Reply, Team, TeamId, Timestamp};
use tokio::sync::oneshot;

use super::slots::{Cached, Handle, Machines};
use crate::store::Standing;
use crate::{Error, Result, Service, now};

/// It is given the team, or why that could not be had.
type Act = Box<dyn FnOnce(Result<&mut LockedTeam<'_>>) + Send>;

pub(super) struct Job {
    handle: Handle,
    act: Act,
    /// Whether what the act did is in the store.
    committed: oneshot::Sender<Result<()>>,
}

/// A team that is up to date, and that nobody else can touch.
pub(crate) struct LockedTeam<'a> {
    team: &'a mut Team,
    now: Timestamp,
    pub(crate) is_assignment_closed: bool,
    events: Vec<Event>,
}

/// The jobs of one turn: those that have not run, and where the others wait for the commit.
#[derive(Default)]
struct Batch {
    jobs: BTreeMap<TeamId, Vec<Job>>,
    waiting: Vec<oneshot::Sender<Result<()>>>,
}

impl LockedTeam<'_> {
    pub(crate) fn handle(&mut self, command: Command) -> Result<Reply> {
        let handled = self.team.handle(self.now, command)?;
        self.events.extend(handled.events);
        Ok(handled.reply)
    }
}

impl std::ops::Deref for LockedTeam<'_> {
    type Target = Team;

    fn deref(&self) -> &Team {
        self.team
    }
}

impl Machines {
    /// One for all teams, and one for each that may be what made an earlier commit fail.
    fn batches_of(&self, jobs: Vec<Job>) -> Vec<Batch> {
        let (suspects, mut batches) = (self.suspects(), BTreeMap::<_, Batch>::new());
        for job in jobs {
            let batch = batches.entry(suspects.get(job.handle.id())).or_default();
            batch.jobs.entry(job.handle.id().clone()).or_default().push(job);
        }
        batches.into_values().collect()
    }

    /// Adds the jobs that came while a batch waited for the lock. A suspect stays alone.
    fn top_up(&self, jobs: &mut BTreeMap<TeamId, Vec<Job>>) {
        let suspects = self.suspects();
        if !jobs.keys().any(|id| suspects.contains(id)) {
            for job in self.jobs.take_early(|job| !suspects.contains(job.handle.id())) {
                jobs.entry(job.handle.id().clone()).or_default().push(job);
            }
        }
    }
}

impl fmt::Debug for Job {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("Job").field(self.handle.id()).finish()
    }
}

impl Service {
    /// Runs `act` on a team, and answers once what it and the passing of time changed is stored.
    /// A caller who hangs up cannot cut that in half.
    pub(crate) async fn change_team<T: Send + 'static>(
        &self,
        id: &TeamId,
        act: impl FnOnce(&mut LockedTeam<'_>) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let handle = self.handle_on(id);
        // A load can be long, and inside a turn everybody would wait for it.
        if let Ok(mut place) = handle.cached().try_lock() {
            self.refresh(&handle, &mut place, 0).await?;
        }
        let ((acted, result), (committed, outcome)) = (oneshot::channel(), oneshot::channel());
        let act: Act = Box::new(|locked| drop(acted.send(locked.and_then(act))));
        self.enqueue(Job { handle, act, committed });
        outcome.await.map_err(|_| Error::Interrupted)??;
        result.await.map_err(|_| Error::Interrupted)?
    }

    fn enqueue(&self, job: Job) {
        if self.0.machines.jobs.push(job) {
            let service = self.clone();
            tokio::spawn(async move {
                while let Some(jobs) = service.0.machines.jobs.take() {
                    for batch in service.0.machines.batches_of(jobs) {
                        // A task of its own, so that a panic fails only this turn's callers.
                        let _ = tokio::spawn(service.clone().take_turn(batch)).await;
                    }
                }
            });
        }
    }

    async fn take_turn(self, mut batch: Batch) {
        let outcome = self.store().unless_cut_off(self.run_batch(&mut batch)).await;
        for id in batch.jobs.keys() {
            match outcome {
                Ok(()) => self.0.machines.suspects().remove(id),
                Err(Error::Store(_) | Error::Newer) => false,
                Err(_) => self.0.machines.suspects().insert(id.clone()),
            };
        }
        self.0.counts.note_commit(outcome.is_ok());
        for job in batch.jobs.into_values().flatten() {
            match outcome {
                Ok(()) => self.enqueue(job),
                Err(_) => batch.waiting.push(job.committed),
            }
        }
        batch.waiting.into_iter().for_each(|sender| drop(sender.send(outcome.clone())));
    }

    async fn run_batch(&self, Batch { jobs, waiting }: &mut Batch) -> Result<()> {
        let mut turn = self.store().turn().await?;
        // Or busy callers split into two halves, each of which pays for a commit.
        self.let_callers_through().await;
        self.0.machines.top_up(jobs);
        let handles: Vec<_> = jobs.keys().map(|id| self.handle_on(id)).collect();
        let standings = turn.standings(jobs.keys().collect()).await?;
        let mut changed = Vec::new();
        for (handle, jobs) in handles.iter().zip(jobs.values_mut()) {
            let mut place = handle.cached().lock().await;
            let opened = async {
                let standing = standings.get(handle.id().as_str());
                let standing = standing.ok_or_else(|| Error::no_team(handle.id()))?;
                // A copy that is ahead of the store is of a database that has since been replaced.
                place.take_if(|cached| cached.stored.version > standing.version);
                self.refresh(handle, &mut place, standing.version).await?;
                let mut cached = place.take().expect("it has just been loaded");
                let events = self.act(&mut cached, standing, jobs, waiting).await?;
                Ok::<_, Error>((cached, standing, events))
            };
            match opened.await {
                Ok((cached, _, events)) if events.is_empty() => *place = Some(cached),
                Ok((cached, standing, events)) => {
                    changed.push((handle, place, cached, standing, events));
                }
                // One team's fault does not hold up others.
                Err(error) => {
                    jobs.drain(..).for_each(|job| waiting.push(job.run(Err(error.clone()))));
                }
            }
        }
        let mut changes = Vec::new();
        for (_, _, cached, standing, events) in &mut changed {
            changes.push((&mut cached.stored, *standing, &events[..]));
        }
        let ids = turn.commit(changes).await?;
        for (handle, mut place, cached, _, events) in changed {
            self.0.counts.events.inc_by(events.len() as u64);
            handle.note(&cached);
            *place = Some(cached);
        }
        if let Some(ids) = ids {
            self.0.feed.cover(&ids);
        }
        self.announce();
        Ok(())
    }

    /// Gives a team the time, the rules and its jobs. Those after one that ends or resumes it are
    /// left for the next turn, since what follows from an end is read off the state at the commit.
    async fn act(
        &self,
        cached: &mut Cached,
        &Standing { is_assignment_closed, revision, .. }: &Standing,
        jobs: &mut Vec<Job>,
        waiting: &mut Vec<oneshot::Sender<Result<()>>>,
    ) -> Result<Vec<Event>> {
        let governance = self.new_governance(cached, revision).await?;
        let (team, now) = (&mut cached.stored.team, now());
        let was_live = team.is_live();
        let mut locked = LockedTeam { team, now, is_assignment_closed, events: Vec::new() };
        if is_assignment_closed {
            locked.handle(Command::CloseFollowUps)?;
        }
        if self.is_due(&locked, now) {
            locked.events.extend(locked.team.handle_timeout(now));
        }
        if let Some((governance, basis)) = governance {
            locked.handle(Command::Govern(governance))?;
            cached.basis = Some(basis);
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
}

impl Job {
    fn run(self, locked: Result<&mut LockedTeam<'_>>) -> oneshot::Sender<Result<()>> {
        (self.act)(locked);
        self.committed
    }
}
