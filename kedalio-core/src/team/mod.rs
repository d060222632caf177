//! The team state machine: `Team`, and the dispatch of its commands.
//!
//! Each command's handler first checks everything, and only then records changes. Recording
//! applies a change at once, and [`Team::apply`] is the only code that alters the state, so a
//! refusal changes nothing and a replay gives the same team.

mod apply;
mod archive;
mod authority;
mod caps;
mod chain;
mod check;
mod command;
mod connections;
mod continuation;
mod deferral;
mod delay;
mod ending;
mod event;
mod failure;
mod findings;
mod follow_up;
mod follow_up_scheduler;
mod funding;
mod governance;
mod held_back;
mod hosted;
mod inbox;
mod ledger;
mod location;
mod memory;
mod model_calls;
mod pushed_edits;
mod pushes;
mod question;
mod replay;
mod request;
mod rework;
mod routing;
mod run;
mod snapshot;
mod start;
mod tokens;
mod tree;
mod verdicts;
mod view;

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

pub use self::archive::ArchivedEntry;
pub use self::check::{Check, CheckResult, Verification};
pub use self::command::{
    ChildSpec, Command, Extension, Handled, Reply, Ruling, TeamSpec, ToolCall,
};
pub use self::connections::{
    Access, Connection, ConnectionRefusal, ConnectionRuling, RefusedConnection, call_for_host,
    rule_for_host,
};
pub use self::delay::{Delay, DelayCause};
pub use self::event::{Event, EventKind};
pub use self::failure::Failure;
pub use self::findings::{PushFinding, PushFindings};
pub use self::follow_up::{FollowUp, FollowUpState};
pub use self::governance::Governance;
pub use self::held_back::{HeldBack, PushObstacle};
pub use self::hosted::{HostObstacle, HostRun};
pub use self::inbox::{InboxEntry, MessageBody};
pub use self::location::CallLocation;
pub use self::pushed_edits::{PushedEdits, RestrictedEdit};
use self::pushes::Publication;
pub use self::pushes::RefUpdate;
pub use self::question::Question;
pub use self::request::{Answer, Cause, Escalation, Passkey, Request, RequestState, Resolution};
use self::rework::Review;
pub use self::rework::Submission;
pub use self::run::{Awaited, Outcome};
pub use self::snapshot::{Inconsistency, RunPart};
pub use self::tokens::TokenTotals;
use self::tree::Tree;
pub use self::view::{RunState, RunView, TeamView};
use crate::spending::Room;
use crate::{
    DurationSpec, Effort, FollowUpId, RequestId, Restrictions, Result, RunId, TeamId, Timestamp,
};

/// A tree of runs with its budget, inboxes and requests. Its serde form is a snapshot, and one
/// that contradicts itself fails to deserialize.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "snapshot::Snapshot")]
pub struct Team {
    #[serde(rename = "charter")]
    config: TeamConfig,
    governance: Governance,
    /// All hosted runs of a team share one host, since a child starts from its parent's commit.
    host: Option<String>,
    tree: Tree,
    requests: Vec<Request>,
    pending: BTreeSet<usize>,
    follow_ups: Vec<FollowUp>,
    #[serde(skip_serializing_if = "run::is_default")]
    review: Review,
    /// The free tokens that were used before the owner last renewed their limit.
    #[serde(skip_serializing_if = "run::is_default")]
    tokens_before: u64,
}

/// The settings that a team gets at its start, which never change.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TeamConfig {
    id: TeamId,
    project: Option<String>,
    rules: Restrictions,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    settings_rules: Vec<Restrictions>,
    answer_within: DurationSpec,
    owner_answer_within: Option<DurationSpec>,
    /// The only host that may take it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    host: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    follow_ups_a_day: Option<u32>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    defer_after: Option<DurationSpec>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    folder: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    check: Option<Check>,
    #[serde(default, skip_serializing_if = "run::is_default")]
    wants_review: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    effort: Option<Effort>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    tokens: Option<u64>,
}

/// One command in progress: its time, and the changes made so far.
struct Step<'a> {
    team: &'a mut Team,
    now: Timestamp,
    /// What the caps that it shares with other teams leave, if it has any.
    room: Option<Room>,
    events: Vec<Event>,
}

impl Team {
    /// Carries out a command, with everything that follows from it.
    pub fn handle(&mut self, now: Timestamp, command: Command) -> Result<Handled> {
        let (reply, events) = self.step(now, |step| step.dispatch(command))?;
        Ok(Handled { reply, events })
    }

    /// [`Command::StartChild`], with its reply as the child's id.
    pub fn start_child(
        &mut self,
        now: Timestamp,
        parent: &RunId,
        child: ChildSpec,
    ) -> Result<(RunId, Vec<Event>)> {
        self.step(now, |step| step.start_child(parent, child))
    }

    /// [`Command::Call`], with its reply as a ruling.
    pub fn call(
        &mut self,
        now: Timestamp,
        run: &RunId,
        call: ToolCall,
    ) -> Result<(Ruling, Vec<Event>)> {
        self.step(now, |step| step.call(run, call))
    }

    /// [`Command::Push`], with its reply as a ruling.
    pub fn push(
        &mut self,
        now: Timestamp,
        run: &RunId,
        updates: Vec<RefUpdate>,
    ) -> Result<(Ruling, Vec<Event>)> {
        self.step(now, |step| step.push(run, updates))
    }

    /// [`Command::Ask`], with its reply as the request's id.
    pub fn ask(
        &mut self,
        now: Timestamp,
        run: &RunId,
        id: String,
        question: Question,
    ) -> Result<(RequestId, Vec<Event>)> {
        self.step(now, |step| step.ask(run, id, question))
    }

    /// [`Command::FollowUp`], with its reply as the follow-up's id.
    pub fn schedule_follow_up(
        &mut self,
        now: Timestamp,
        run: &RunId,
        brief: String,
        at: Timestamp,
        key: Option<String>,
    ) -> Result<(FollowUpId, Vec<Event>)> {
        self.step(now, |step| step.schedule_follow_up(run.clone(), brief, at, key))
    }

    fn step<T>(
        &mut self,
        now: Timestamp,
        command: impl FnOnce(&mut Step<'_>) -> Result<T>,
    ) -> Result<(T, Vec<Event>)> {
        let mut step = Step::new(self, now);
        let reply = command(&mut step)?;
        if !step.events.is_empty() {
            step.propagate();
        }
        Ok((reply, step.events))
    }

    /// Does what is due by `now`: deadlines, follow-ups, and requests that have waited long enough.
    pub fn handle_timeout(&mut self, now: Timestamp) -> Vec<Event> {
        let mut step = Step::new(self, now);
        step.propagate();
        step.events
    }

    /// When [`Team::handle_timeout`] next has something to do.
    pub fn poll_timeout(&self) -> Option<Timestamp> {
        let active = self.tree.runs().filter(|run| run.is_active());
        let deadlines = active.map(|run| run.budget.deadline);
        let follow_ups = self.follow_ups.iter().filter_map(FollowUp::wake_at);
        let resets = self.tree.runs().filter_map(|run| run.limited_until());
        let requests = self.pending_requests().filter_map(|request| request.due);
        deadlines.chain(follow_ups).chain(resets).chain(requests).min()
    }

    /// The team's name.
    pub fn id(&self) -> &TeamId {
        &self.config.id
    }

    /// Its first run.
    pub fn lead(&self) -> RunId {
        RunId::lead_of(self.id())
    }

    /// The project that it works in.
    pub fn project(&self) -> Option<&str> {
        self.config.project.as_deref()
    }

    /// The policy that it is under at present.
    pub fn governance(&self) -> &Governance {
        &self.governance
    }

    /// The host that runs its agents: the one that it names, or else the first to claim any.
    pub fn host(&self) -> Option<&str> {
        self.host.as_deref().or(self.config.host.as_deref())
    }

    /// Whether any run is queued, working or waiting.
    pub fn is_live(&self) -> bool {
        self.tree.lead().subtree.live > 0
    }

    /// How it ended: as its lead did, once its last run has ended.
    pub fn outcome(&self) -> Option<Outcome> {
        self.tree.lead().outcome().filter(|_| !self.is_live())
    }
}

impl<'a> Step<'a> {
    fn new(team: &'a mut Team, now: Timestamp) -> Self {
        Self { team, now, room: None, events: Vec::new() }
    }

    fn record(&mut self, kind: EventKind) {
        let event = Event { at: self.now, kind };
        self.team.apply(&event);
        self.events.push(event);
    }

    fn dispatch(&mut self, command: Command) -> Result<Reply> {
        match command {
            Command::StartChild { parent, child } => {
                return self.start_child(&parent, child).map(Reply::Started);
            }
            Command::Call { run, call } => return self.call(&run, call).map(Reply::Ruled),
            Command::Push { run, updates } => return self.push(&run, updates).map(Reply::Ruled),
            Command::Connect { run, connection } => {
                return self.connect(&run, &connection).map(Reply::Connection);
            }
            Command::FollowUp { run, brief, at, key } => {
                return self.schedule_follow_up(run, brief, at, key).map(Reply::Scheduled);
            }
            Command::Ask { run, id, question } => {
                return self.ask(&run, id, question).map(Reply::Asked);
            }
            Command::Continue { run, brief, extension } => self.continue_run(run, brief, extension),
            Command::CancelFollowUp { by, follow_up } => self.cancel_follow_up(&by, follow_up),
            Command::CloseFollowUps => {
                self.close_follow_ups();
                Ok(())
            }
            Command::Landed { run, updates } => self.landed(run, updates),
            Command::Answer { by, request, answer, note, passkey } => {
                self.answer(by, &request, answer, note, passkey)
            }
            Command::ReportRefusal { run, connection } => self.report_refusal(run, connection),
            Command::Defer { request } => self.defer(request),
            Command::PassUp { by, request, note } => self.pass_up(by, &request, note),
            Command::Govern(governance) => {
                self.govern(governance);
                Ok(())
            }
            Command::Hold { run, id, max } => self.hold(run, id, max),
            Command::HoldCall { run, id, bound, price } => self.hold_call(run, id, bound, &price),
            Command::AwaitReset { run, until } => self.await_reset(run, until),
            Command::Spend { run, id, cost, estimate } => self.spend(run, id, cost, estimate, None),
            Command::SettleCall { run, id, cost, estimate, tokens } => {
                self.spend(run, id, cost, estimate, tokens)
            }
            Command::AwaitMoney { run, needs } => self.await_money(run, needs),
            Command::Fund { by, run, extension } => self.fund(&by, run, &extension),
            Command::Resume { by, run, extension } => self.resume(&by, run, &extension),
            Command::Send { by, to, text, key } => self.send(by, to, text, key),
            Command::MarkRead { run, through } => self.mark_read(run, through),
            Command::AwaitMessage { run } => self.await_message(run),
            Command::EndTurn { run, summary } => self.end_turn(run, summary),
            Command::Finish { run, outcome, summary } => self.finish(run, outcome, summary),
            Command::Fail { run, failure, summary } => self.fail(run, failure, summary),
            Command::ReportDelay { run, delay } => self.report_delay(run, delay),
            Command::UseFallback { run, from } => self.use_fallback(run, &from),
            Command::Checked { run, host, result } => self.checked(run, &host, *result),
            Command::Submit(submission) => self.submit(submission),
            Command::Rework { keys, feedback } => self.rework(keys, feedback),
            Command::Stop { by, run, summary } => self.stop(&by, &run, summary),
            Command::Claim { run, host, context } => self.claim(run, host, context),
            Command::Release { run, host, commit, problem } => {
                self.release(run, &host, commit, problem)
            }
            Command::Published { run, host, commit, problem, held_back } => {
                self.published(run, &host, Publication { commit, problem, held_back })
            }
            Command::ForgetHost { host } => {
                self.forget_host(host);
                Ok(())
            }
            Command::LoseHost => {
                self.lose_host();
                Ok(())
            }
        }?;
        Ok(Reply::Done)
    }

    /// Records all that follows from the state and the time, until nothing more does.
    fn propagate(&mut self) {
        loop {
            let recorded = self.events.len();
            self.end_exhausted();
            self.end_uncleared();
            self.route_pending();
            self.close_unhosted();
            self.fire_follow_ups();
            self.wake_waiting();
            if self.events.len() == recorded {
                return;
            }
        }
    }
}
