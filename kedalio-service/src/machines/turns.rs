//! Changing teams. The commands that arrive during one commit share the next.
//!
//! A turn takes the store's lock first, and only then catches its teams up and gives them their
//! commands. So servers never race, and no command is decided on a state that is out of date.

use std::collections::BTreeMap;
use std::fmt;

use kedalio_core::{Command, Event, Reply, Team, TeamId, Timestamp};
use tokio::sync::oneshot;

use super::slots::{Cached, Lease};
use crate::store::Standing;
use crate::{Error, Result, Service, now};

/// It is given the team, or why that could not be had.
type Act = Box<dyn FnOnce(Result<&mut Session<'_>>) + Send>;

pub(super) struct Job {
    lease: Lease,
    act: Act,
    /// Whether what the act did is in the store.
    committed: oneshot::Sender<Result<()>>,
}

/// A team that is up to date, and that nobody else can touch.
pub(crate) struct Session<'a> {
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

impl fmt::Debug for Job {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("Job").field(self.lease.id()).finish()
    }
}

impl Service {
    /// Runs `act` on a team, and answers once what it and the passing of time changed is stored.
    /// A caller who hangs up cannot cut that in half.
    pub(crate) async fn change_team<T: Send + 'static>(
        &self,
        id: &TeamId,
        act: impl FnOnce(&mut Session<'_>) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let lease = self.lease(id);
        // A load can be long, and inside a turn everybody would wait for it.
        if let Ok(mut place) = lease.cached().try_lock() {
            self.refresh(&lease, &mut place, 0).await?;
        }
        let ((acted, result), (committed, outcome)) = (oneshot::channel(), oneshot::channel());
        let act: Act = Box::new(|session| drop(acted.send(session.and_then(act))));
        self.enqueue(Job { lease, act, committed });
        outcome.await.map_err(|_| Error::Interrupted)??;
        result.await.map_err(|_| Error::Interrupted)?
    }

    fn enqueue(&self, job: Job) {
        if self.0.machines.jobs.push(job) {
            let service = self.clone();
            tokio::spawn(async move {
                while let Some(jobs) = service.0.machines.jobs.take() {
                    // A task of its own, so that a panic fails only this turn's callers.
                    let _ = tokio::spawn(service.clone().take_turn(jobs)).await;
                }
            });
        }
    }

    async fn take_turn(self, jobs: Vec<Job>) {
        let mut batch = Batch::default();
        for job in jobs {
            batch.jobs.entry(job.lease.id().clone()).or_default().push(job);
        }
        let outcome = self.run_batch(&mut batch).await;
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
        let leases: Vec<_> = jobs.keys().map(|id| self.lease(id)).collect();
        let mut turn = self.store().turn().await?;
        let standings = turn.standings(jobs.keys().collect()).await?;
        let mut changed = Vec::new();
        for (lease, jobs) in leases.iter().zip(jobs.values_mut()) {
            let mut place = lease.cached().lock().await;
            let opened = async {
                let standing = standings.get(lease.id().as_str());
                let standing = standing.ok_or_else(|| Error::no_team(lease.id()))?;
                // A copy that is ahead of the store is of a database that has since been replaced.
                place.take_if(|cached| cached.stored.version > standing.version);
                self.refresh(lease, &mut place, standing.version).await?;
                let mut cached = place.take().expect("it has just been loaded");
                let events = self.act(&mut cached, standing, turn.revision, jobs, waiting).await?;
                Ok::<_, Error>((cached, standing, events))
            };
            match opened.await {
                Ok((cached, _, events)) if events.is_empty() => *place = Some(cached),
                Ok((cached, standing, events)) => {
                    changed.push((lease, place, cached, standing, events));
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
        turn.commit(changes).await?;
        for (lease, mut place, cached, _, events) in changed {
            self.0.counts.events.inc_by(events.len() as u64);
            lease.note(&cached);
            *place = Some(cached);
        }
        self.announce();
        Ok(())
    }

    /// Gives a team the time, the rules and its jobs. Those after one that ends or resumes it are
    /// left for the next turn, since what follows from an end is read off the state at the commit.
    async fn act(
        &self,
        cached: &mut Cached,
        &Standing { is_assignment_closed, .. }: &Standing,
        revision: i64,
        jobs: &mut Vec<Job>,
        waiting: &mut Vec<oneshot::Sender<Result<()>>>,
    ) -> Result<Vec<Event>> {
        let governance = self.new_governance(cached, revision).await?;
        let (team, now) = (&mut cached.stored.team, now());
        let was_live = team.is_live();
        let mut session = Session { team, now, is_assignment_closed, events: Vec::new() };
        if is_assignment_closed {
            session.handle(Command::CloseFollowUps)?;
        }
        if self.is_due(&session, now) {
            session.events.extend(session.team.handle_timeout(now));
        }
        if let Some((governance, basis)) = governance {
            session.handle(Command::Govern(governance))?;
            cached.basis = Some(basis);
        }
        let mut queued = std::mem::take(jobs).into_iter();
        // A claim gives the team a host, and with it other rules.
        let host = session.host().map(str::to_owned);
        while session.is_live() == was_live
            && session.host() == host.as_deref()
            && let Some(job) = queued.next()
        {
            waiting.push(job.run(Ok(&mut session)));
        }
        jobs.extend(queued);
        Ok(session.events)
    }
}

impl Job {
    fn run(self, session: Result<&mut Session<'_>>) -> oneshot::Sender<Result<()>> {
        (self.act)(session);
        self.committed
    }
}
