//! What a run does, and what is done to it.

use std::time::Duration;

use kedalio_api::{
    Checks, EndTurn, Ending, Hold, MarkRead, Message, Push, Shortfall, Spend, StartedRun, Waited,
};
use kedalio_core::{
    Actor, Awaited, CallLocation, ChildSpec, Command, Extension, InboxEntry, Outcome, Reply,
    Ruling, RunId, RunView, Team, ToolCall,
};

use crate::audit::Verdicted;
use crate::machines::{LockedTeam, Look};
use crate::teams::warnings_of;
use crate::{Caller, Error, Result, Service, now};

/// The most calls that one batch of checks can hold.
const CHECKS_MAX: usize = 1_000;

impl Service {
    /// One run.
    pub async fn run_view(&self, caller: &Caller, run: &RunId) -> Result<RunView> {
        self.seeing(caller, run, |team, _| Ok(team.run(run)?)).await
    }

    /// A run and everything below it.
    pub async fn subtree(&self, caller: &Caller, run: &RunId) -> Result<Vec<RunView>> {
        self.seeing(caller, run, |team, _| Ok(team.subtree(run)?)).await
    }

    /// Starts a child of `parent`.
    pub async fn start_child(
        &self,
        caller: &Caller,
        parent: &RunId,
        child: ChildSpec,
    ) -> Result<StartedRun> {
        let warnings = warnings_of(child.delegation.as_ref());
        let command = Command::StartChild { parent: parent.clone(), child };
        let started = self.acting_as(caller, parent, |team, _| match team.handle(command)? {
            Reply::Started(child) => Ok(team.run(&child)?),
            other => unreachable!("a start is answered with {other:?}"),
        });
        self.started(caller, started.await?, warnings).await
    }

    /// Decides a tool call, and puts the verdict on the audit trail.
    pub async fn call(&self, caller: &Caller, run: &RunId, call: ToolCall) -> Result<Ruling> {
        let (actor, asked) = (caller.actor()?, Verdicted::of(&call));
        // Most calls change nothing, and the check of the caller's token has caught up with the store.
        let ruled = self.read_known_team(run.team(), |team| {
            team.may_see(&actor, run)?;
            team.may_act_as(&actor, run)?;
            Ok(team.ruling(now(), run, &call)?)
        });
        match ruled.await? {
            Some(ruling) => self.audit(run, asked, ruling).await,
            None => {
                Box::pin(self.rule(caller, run, asked, Command::Call { run: run.clone(), call }))
                    .await
            }
        }
    }

    /// Decides a push by its refs, and puts the verdict on the audit trail.
    pub async fn push(&self, caller: &Caller, run: &RunId, body: Push) -> Result<Ruling> {
        let asked = Verdicted::of_push(&body.updates);
        let command = Command::Push { run: run.clone(), updates: body.updates };
        self.rule(caller, run, asked, command).await
    }

    /// Records that a push has arrived.
    pub async fn landed(&self, caller: &Caller, run: &RunId, body: Push) -> Result<RunView> {
        self.own_command(caller, run, |run| Command::Landed { run, updates: body.updates }).await
    }

    async fn rule(
        &self,
        caller: &Caller,
        run: &RunId,
        asked: Verdicted,
        command: Command,
    ) -> Result<Ruling> {
        let ruled = self.acting_as(caller, run, |team, _| match team.handle(command)? {
            Reply::Ruled(ruling) => Ok(ruling),
            other => unreachable!("a call is answered with {other:?}"),
        });
        self.audit(run, asked, ruled.await?).await
    }

    /// Holds calls to a run's rules, and opens no request.
    pub async fn check(&self, caller: &Caller, run: &RunId, body: Checks) -> Result<Vec<Ruling>> {
        if body.calls.len() > CHECKS_MAX {
            return Err(Error::invalid(format!("send at most {CHECKS_MAX} calls at a time")));
        }
        self.seeing(caller, run, |team, _| {
            body.calls
                .iter()
                .map(|call| Ok(team.check(run, call, CallLocation::default())?))
                .collect()
        })
        .await
    }

    /// Reserves money for a model call.
    pub async fn hold(&self, caller: &Caller, run: &RunId, body: Hold) -> Result<RunView> {
        let Hold { id, max } = body;
        self.own_command(caller, run, |run| Command::Hold { run, id, max }).await
    }

    /// Books a cost.
    pub async fn spend(&self, caller: &Caller, run: &RunId, body: Spend) -> Result<RunView> {
        let Spend { id, cost, estimate } = body;
        self.own_command(caller, run, |run| Command::Spend { run, id, cost, estimate }).await
    }

    /// Says that a run cannot pay for its next call, and waits while money may come back.
    pub async fn await_money(
        &self,
        caller: &Caller,
        run: &RunId,
        Shortfall { needs }: Shortfall,
        patience: Duration,
    ) -> Result<RunView> {
        self.own_command(caller, run, |run| Command::AwaitMoney { run, needs }).await?;
        self.watch_team(run.team(), patience, |team| {
            let waits = matches!(team.awaited(run)?, Some(Awaited::Money(_)));
            Ok(Look::new(waits, team.run(run)?))
        })
        .await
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

    /// Restarts a run that ran out.
    pub async fn resume(
        &self,
        caller: &Caller,
        run: &RunId,
        extension: Extension,
    ) -> Result<RunView> {
        self.command_on(caller, run, |by, run| Command::Resume { by, run, extension }).await
    }

    /// Sends a message to a run.
    pub async fn send(&self, caller: &Caller, run: &RunId, body: Message) -> Result<RunView> {
        let Message { text, key } = body;
        self.command_on(caller, run, |by, to| Command::Send { by, to, text, key }).await
    }

    /// A run's unread mail.
    pub async fn inbox(&self, caller: &Caller, run: &RunId) -> Result<Vec<InboxEntry>> {
        self.seeing(caller, run, |team, _| Ok(team.inbox(run)?.to_vec())).await
    }

    /// Takes mail out of a run's inbox.
    pub async fn mark_read(&self, caller: &Caller, run: &RunId, body: MarkRead) -> Result<RunView> {
        self.own_command(caller, run, |run| Command::MarkRead { run, through: body.through }).await
    }

    /// Waits until a run has mail, or nobody is left who could write to it.
    pub async fn await_mail(
        &self,
        caller: &Caller,
        run: &RunId,
        patience: Duration,
    ) -> Result<Waited> {
        self.own_command(caller, run, |run| Command::AwaitMail { run }).await?;
        self.watch_team(run.team(), patience, |team| {
            let waiting = team.awaited(run)?.is_some();
            Ok(Look::new(waiting, Waited { items: team.inbox(run)?.to_vec(), waiting }))
        })
        .await
    }

    /// Ends an agent's turn.
    pub async fn rest(&self, caller: &Caller, run: &RunId, body: EndTurn) -> Result<RunView> {
        self.own_command(caller, run, |run| Command::Rest { run, summary: body.summary }).await
    }

    /// Ends a run, and leaves its children working.
    pub async fn finish(&self, caller: &Caller, run: &RunId, body: Ending) -> Result<RunView> {
        let (outcome, summary) = (body.outcome.unwrap_or(Outcome::Done), body.summary);
        self.own_command(caller, run, |run| Command::Finish { run, outcome, summary }).await
    }

    /// Stops a run and everything below it.
    pub async fn stop(&self, caller: &Caller, run: &RunId, body: Ending) -> Result<RunView> {
        if body.outcome.is_some_and(|outcome| outcome != Outcome::Stopped) {
            return Err(Error::invalid("a stop's outcome is `stopped`; use a finish for another"));
        }
        self.command_on(caller, run, |by, run| Command::Stop { by, run, summary: body.summary })
            .await
    }

    /// Looks at a team for a caller who may see `run`.
    pub(crate) async fn seeing<T>(
        &self,
        caller: &Caller,
        run: &RunId,
        look: impl FnOnce(&Team, Actor) -> Result<T>,
    ) -> Result<T> {
        let actor = caller.actor()?;
        self.read_team(run.team(), |team| {
            team.may_see(&actor, run)?;
            look(team, actor)
        })
        .await
    }

    /// Changes a team for a caller who may act as `run`.
    pub(crate) async fn acting_as<T: Send + 'static>(
        &self,
        caller: &Caller,
        run: &RunId,
        act: impl FnOnce(&mut LockedTeam<'_>, &RunId) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let (actor, id) = (caller.actor()?, run.clone());
        self.change_team(run.team(), move |team| {
            team.may_see(&actor, &id)?;
            team.may_act_as(&actor, &id)?;
            act(team, &id)
        })
        .await
    }

    /// Gives a command that is the run's own act.
    pub(crate) async fn own_command(
        &self,
        caller: &Caller,
        run: &RunId,
        command: impl FnOnce(RunId) -> Command,
    ) -> Result<RunView> {
        let command = command(run.clone());
        self.acting_as(caller, run, |team, run| team.handle_for(run, command)).await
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
        self.change_team(run.team(), move |team| {
            team.may_see(&actor, &id)?;
            team.handle_for(&id, command)
        })
        .await
    }
}

impl LockedTeam<'_> {
    /// Gives a command, and shows the run as it leaves it.
    pub(crate) fn handle_for(&mut self, run: &RunId, command: Command) -> Result<RunView> {
        self.handle(command)?;
        Ok(self.run(run)?)
    }
}
