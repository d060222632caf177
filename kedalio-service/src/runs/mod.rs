//! The operations on a run: tool calls, money, messages, and its end.

mod audit;
mod connections;
mod follow_ups;
mod long_calls;
mod metering;

use std::sync::Arc;
use std::time::Duration;

use crate::clock::wait_until;
use kedalio_api::{
    AuditEntry, Checks, Continuation, DelayReport, EndTurn, Ending, Failing, Hold, MarkRead,
    NewMessage, NewQuestion, Push, Shortfall, Spend, StartedRun, WaitResult,
};
use kedalio_core::{
    Actor, Awaited, CallLocation, ChildSpec, Command, Context, DelayCause, Event, Extension,
    HiddenPaths, InboxEntry, Outcome, Request, Ruling, RunId, RunView, Team, Timestamp, ToolCall,
};
use tokio::time::Instant;

pub(crate) use self::audit::AuditTrail;
use self::audit::AuditedCall;
use crate::cache::{TeamCache, wait_if};
use crate::clock::now;
use crate::store::Store;
use crate::{Auth, Caller, InvalidInput, Result, Settings};

/// The most verdicts that one page of the audit trail has.
const VERDICTS_PAGE_MAX: u32 = 1_000;
/// The most events or verdicts that a listing of the latest gives.
const PAGE_MAX: u32 = 200;

/// The most calls that one batch of checks can hold.
const CHECKS_MAX: usize = 1_000;

const CAPS_CHECKED_EVERY: Duration = Duration::from_secs(1);

part! {
    /// Runs: their tool calls, money, messages and follow-ups.
    pub struct Runs {
        store: Arc<Store>,
        settings: Arc<Settings>,
        cache: Arc<TeamCache>,
        auth: Arc<Auth>,
        audit: Arc<AuditTrail>;
        /// Long calls take turns, which bounds their memory and leaves the other cores free.
        long_calls: Arc<tokio::sync::Mutex<()>>,
        }
}

impl Runs {
    /// One run.
    pub async fn get(&self, caller: &Caller, run: &RunId) -> Result<RunView> {
        self.cache.read_as(caller, run, |team, _| Ok(team.run(run)?)).await
    }

    /// A run and everything below it.
    pub async fn subtree(&self, caller: &Caller, run: &RunId) -> Result<Vec<RunView>> {
        self.cache.read_as(caller, run, |team, _| Ok(team.subtree(run)?)).await
    }

    /// Starts a child of `parent`.
    pub async fn start_child(
        &self,
        caller: &Caller,
        parent: &RunId,
        child: ChildSpec,
    ) -> Result<StartedRun> {
        let delegation = child.delegation.clone();
        let started = self.cache.act_as(caller, parent, |team, parent| {
            let child = team.apply(|team, now| team.start_child(now, parent, child))?;
            Ok(team.run(&child)?)
        });
        self.auth.started_run(caller, started.await?, delegation).await
    }

    /// Decides a tool call, and puts the verdict on the audit trail.
    pub async fn call(&self, caller: &Caller, run: &RunId, mut call: ToolCall) -> Result<Ruling> {
        let (actor, asked) = (caller.actor()?, AuditedCall::of(&mut call));
        if long_calls::is_long([&call.input]) {
            let ruling = Box::pin(self.long_call(caller, run, call)).await?;
            return self.audit.record(run, asked, ruling).await;
        }
        // Most calls change nothing, and authenticating the caller has just refreshed the cache.
        let ruled = self.cache.read_known_team(run.team(), |team| {
            team.may_see(&actor, run)?;
            team.may_act_as(&actor, run)?;
            Ok(team.ruling(now(), run, &call)?)
        });
        if let Some(ruling) = ruled.await? {
            return self.audit.record(run, asked, ruling).await;
        }
        let ruled = self
            .cache
            .act_as(caller, run, |team, run| team.apply(|team, now| team.call(now, run, call)));
        // Boxed, so that the usual call does not carry the state of a commit.
        let ruling = Box::pin(ruled).await?;
        self.audit.record(run, asked, ruling).await
    }

    /// Decides a push by its refs, and puts the verdict on the audit trail.
    pub async fn push(&self, caller: &Caller, run: &RunId, body: Push) -> Result<Ruling> {
        let asked = AuditedCall::of_push(&body.updates);
        let ruled = self.cache.act_as(caller, run, |team, run| {
            team.apply(|team, now| team.push(now, run, body.updates))
        });
        self.audit.record(run, asked, ruled.await?).await
    }

    /// Records that a push has arrived.
    pub async fn landed(&self, caller: &Caller, run: &RunId, body: Push) -> Result<RunView> {
        self.own_command(caller, run, |run| Command::Landed { run, updates: body.updates }).await
    }

    /// Checks calls against a run's rules, and opens no request.
    pub async fn check(&self, caller: &Caller, run: &RunId, body: Checks) -> Result<Vec<Ruling>> {
        if body.calls.len() > CHECKS_MAX {
            return Err(InvalidInput::TooManyChecks { max: CHECKS_MAX }.into());
        }
        let (is_long, id) =
            (long_calls::is_long(body.calls.iter().map(|call| &call.input)), run.clone());
        let check_all = move |team: &Team| {
            body.calls
                .iter()
                .map(|call| Ok(team.check(&id, call, CallLocation::default())?))
                .collect()
        };
        if !is_long {
            return self.cache.read_as(caller, run, |team, _| check_all(team)).await;
        }
        let team = self.cache.read_as(caller, run, |team, _| Ok(team.clone())).await?;
        self.aside(move || check_all(&team)).await?
    }

    /// Where a run works.
    pub async fn context(&self, caller: &Caller, run: &RunId) -> Result<Context> {
        self.cache.read_as(caller, run, |team, _| Ok(team.context(run)?.clone())).await
    }

    /// The rules that restrict what a run reads.
    pub async fn hidden_paths(&self, caller: &Caller, run: &RunId) -> Result<HiddenPaths> {
        self.cache.read_as(caller, run, |team, _| Ok(team.hidden_paths(run)?)).await
    }

    /// Reserves money for a model call.
    pub async fn hold(&self, caller: &Caller, run: &RunId, body: Hold) -> Result<RunView> {
        let Hold { id, max } = body;
        self.own_command(caller, run, |run| Command::Hold { run, id, max }).await
    }

    /// Books a cost.
    pub async fn spend(&self, caller: &Caller, run: &RunId, body: Spend) -> Result<RunView> {
        let Spend { id, cost, estimate, tokens } = body;
        self.own_command(caller, run, |run| Command::SettleCall { run, id, cost, estimate, tokens })
            .await
    }

    /// Says that a run cannot pay for its next call, and waits while money may come back.
    pub async fn await_money(
        &self,
        caller: &Caller,
        run: &RunId,
        Shortfall { needs }: Shortfall,
        timeout: Duration,
    ) -> Result<RunView> {
        let until = wait_until(timeout);
        loop {
            let view =
                self.own_command(caller, run, |run| Command::AwaitMoney { run, needs }).await?;
            let left = until.saturating_duration_since(Instant::now());
            if view.waiting_for.is_none_or(|delay| delay.cause != DelayCause::SpendingCap) {
                let read = |team: &Team| {
                    let waits = matches!(team.awaited(run)?, Some(Awaited::Money(_)));
                    Ok(wait_if(waits, team.run(run)?))
                };
                return self.cache.watch_team(run.team(), left, read).await;
            }
            if left.is_zero() {
                return Ok(view);
            }
            // Room under a cap comes from other teams, the calendar or the owner.
            tokio::time::sleep(left.min(CAPS_CHECKED_EVERY)).await;
        }
    }

    /// Raises a run's cost or deadline.
    pub async fn fund(
        &self,
        caller: &Caller,
        run: &RunId,
        extension: Extension,
    ) -> Result<RunView> {
        self.command_on(caller, run, |by, run| Command::Fund { by, run, extension }).await
    }

    /// Restarts a run that ran out or failed.
    pub async fn resume(
        &self,
        caller: &Caller,
        run: &RunId,
        extension: Extension,
    ) -> Result<RunView> {
        self.command_on(caller, run, |by, run| Command::Resume { by, run, extension }).await
    }

    /// Sets a run that has ended to work on a new brief.
    pub async fn continue_run(
        &self,
        caller: &Caller,
        run: &RunId,
        Continuation { brief, cost, deadline, key }: Continuation,
    ) -> Result<RunView> {
        caller.owner()?;
        let extension = Extension { cost, deadline, key };
        self.command_on(caller, run, |_, run| Command::Continue { run, brief, extension }).await
    }

    /// Opens the request for a run's question.
    pub async fn ask(&self, caller: &Caller, run: &RunId, body: NewQuestion) -> Result<Request> {
        let asked = self.cache.act_as(caller, run, |team, run| {
            let id = team.apply(|team, now| team.ask(now, run, body.id, body.question))?;
            Ok(team.request(&id)?.clone())
        });
        asked.await
    }

    /// The least money that must be added for a resume to be of use.
    pub async fn least_to_resume(&self, caller: &Caller, run: &RunId) -> Result<kedalio_core::Usd> {
        self.cache.read_as(caller, run, |team, _| Ok(team.least_to_resume(run)?)).await
    }

    /// Sends a message to a run.
    pub async fn send(&self, caller: &Caller, run: &RunId, body: NewMessage) -> Result<RunView> {
        let NewMessage { text, key } = body;
        self.command_on(caller, run, |by, to| Command::Send { by, to, text, key }).await
    }

    /// A run's unread messages.
    pub async fn inbox(&self, caller: &Caller, run: &RunId) -> Result<Vec<InboxEntry>> {
        self.cache.read_as(caller, run, |team, _| Ok(team.inbox(run)?.to_vec())).await
    }

    /// Takes messages out of a run's inbox.
    pub async fn mark_read(&self, caller: &Caller, run: &RunId, body: MarkRead) -> Result<RunView> {
        self.own_command(caller, run, |run| Command::MarkRead { run, through: body.through }).await
    }

    /// Waits until a run has a message, or nobody is left who could write to it.
    pub async fn await_messages(
        &self,
        caller: &Caller,
        run: &RunId,
        timeout: Duration,
    ) -> Result<WaitResult> {
        self.own_command(caller, run, |run| Command::AwaitMessage { run }).await?;
        let watched = self.cache.watch_team(run.team(), timeout, |team| {
            let waiting = team.awaited(run)?.is_some();
            Ok(wait_if(waiting, WaitResult { items: team.inbox(run)?.to_vec(), waiting }))
        });
        watched.await
    }

    /// Ends an agent's turn.
    pub async fn end_turn(&self, caller: &Caller, run: &RunId, body: EndTurn) -> Result<RunView> {
        self.own_command(caller, run, |run| Command::EndTurn { run, summary: body.summary }).await
    }

    /// Ends a run, and leaves its children working.
    pub async fn finish(&self, caller: &Caller, run: &RunId, body: Ending) -> Result<RunView> {
        let (outcome, summary) = (body.outcome.unwrap_or(Outcome::Done), body.summary);
        self.own_command(caller, run, |run| Command::Finish { run, outcome, summary }).await
    }

    /// Ends a run as failed, and says why.
    pub async fn fail(&self, caller: &Caller, run: &RunId, body: Failing) -> Result<RunView> {
        let Failing { failure, summary } = body;
        self.own_command(caller, run, |run| Command::Fail { run, failure, summary }).await
    }

    /// Records what holds a run up.
    pub async fn report_delay(
        &self,
        caller: &Caller,
        run: &RunId,
        body: DelayReport,
    ) -> Result<RunView> {
        self.own_command(caller, run, |run| Command::ReportDelay { run, delay: body.delay }).await
    }

    /// Stops a run and everything below it.
    pub async fn stop(&self, caller: &Caller, run: &RunId, body: Ending) -> Result<RunView> {
        if body.outcome.is_some_and(|outcome| outcome != Outcome::Stopped) {
            return Err(InvalidInput::OutcomeOfStop.into());
        }
        self.command_on(caller, run, |by, run| Command::Stop { by, run, summary: body.summary })
            .await
    }

    /// Gives a command that is the run's own act.
    async fn own_command(
        &self,
        caller: &Caller,
        run: &RunId,
        command: impl FnOnce(RunId) -> Command,
    ) -> Result<RunView> {
        let command = command(run.clone());
        let entry = match &command {
            Command::Hold { id, .. } | Command::SettleCall { id, .. } => Some(id.clone()),
            _ => None,
        };
        self.cache.act_on_entry(caller, run, entry, |team, run| team.handle_for(run, command)).await
    }

    /// Gives a command that names its sender, whose authority the core then checks.
    async fn command_on(
        &self,
        caller: &Caller,
        run: &RunId,
        command: impl FnOnce(Actor, RunId) -> Command,
    ) -> Result<RunView> {
        let (actor, id) = (caller.actor()?, run.clone());
        let command = command(actor.clone(), id.clone());
        let changed = self.cache.change_team(run.team(), move |team| {
            team.may_see(&actor, &id)?;
            team.handle_for(&id, command)
        });
        changed.await
    }

    /// The latest events that name a run, but for its ledger's entries, the newest first.
    pub async fn activity(&self, caller: &Caller, run: &RunId, limit: u32) -> Result<Vec<Event>> {
        caller.owner()?;
        self.cache.read_as(caller, run, |_, _| Ok(())).await?;
        self.store.events_of_run(run, limit.min(PAGE_MAX)).await
    }

    /// A run's verdicts, oldest first: the first page, or the one that follows `after`.
    pub async fn verdicts(
        &self,
        caller: &Caller,
        run: &RunId,
        after: Option<Timestamp>,
    ) -> Result<Vec<AuditEntry>> {
        self.cache.read_as(caller, run, |_, _| Ok(())).await?;
        self.audit.flush().await?;
        self.store.verdicts(run, after, VERDICTS_PAGE_MAX).await
    }

    /// A run's latest verdicts, or those given before `before`, the newest first.
    pub async fn latest_verdicts(
        &self,
        caller: &Caller,
        run: &RunId,
        before: Option<Timestamp>,
        limit: u32,
    ) -> Result<Vec<AuditEntry>> {
        self.cache.read_as(caller, run, |_, _| Ok(())).await?;
        self.audit.flush().await?;
        self.store.verdicts_before(run, before, limit.min(PAGE_MAX)).await
    }
}
