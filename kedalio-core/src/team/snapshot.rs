//! Reads a team's snapshot, and refuses a state that no commands could have led to.
//!
//! The handlers index and count without checking, since the machine keeps its own state valid. A
//! state that comes from outside is checked here, once.

use std::collections::BTreeSet;

use serde::Deserialize;

use super::ledger::Money;
use super::run::{Phase, Run, Totals};
use super::tree::Tree;
use super::{FollowUp, Governance, MessageBody, Request, RequestState, Team, TeamConfig};
use crate::limits::{AGENTS_MAX, DEPTH_MAX};
use crate::refusal::ensure;
use crate::{Actor, FollowUpId, RequestId, RunId, Usd, messages};

messages! {
    /// The part of a stored team that contradicts the rest.
    pub enum Inconsistency {
        BadRunCount { max: u32 } => "a team has from 1 to {max} runs";
        InconsistentRun { part: RunPart, run: RunId } => "the team contradicts the {part} of {run}";
        InconsistentRequest { request: RequestId } => "the team contradicts the request {request}";
        InconsistentFollowUp { follow_up: FollowUpId }
            => "the team contradicts the follow-up {follow_up}";
        InconsistentPending => "the pending requests are wrong";
    }

    /// A part of a run's stored state.
    pub enum RunPart {
        RunName => "name";
        RunBudget => "budget";
        RunPhase => "state";
        RunContext => "context";
        RunLedger => "ledger";
        RunFollowUps => "follow-ups";
        RunTotals => "sums";
        RunInbox => "inbox";
        RunMemory => "memory";
    }
}

/// A team's fields, before they are known to agree.
#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a team's snapshot")]
pub(super) struct Snapshot {
    #[serde(rename = "charter")]
    config: TeamConfig,
    governance: Governance,
    host: Option<String>,
    tree: Tree,
    requests: Vec<Request>,
    pending: BTreeSet<usize>,
    #[serde(default)]
    follow_ups: Vec<FollowUp>,
    #[serde(default)]
    review: super::Review,
    #[serde(default)]
    tokens_before: u64,
}

impl TryFrom<Snapshot> for Team {
    type Error = Inconsistency;

    fn try_from(snapshot: Snapshot) -> Result<Self, Inconsistency> {
        let Snapshot {
            config,
            governance,
            host,
            tree,
            requests,
            pending,
            follow_ups,
            review,
            tokens_before,
        } = snapshot;
        let team = Self {
            config,
            governance,
            host,
            tree,
            requests,
            pending,
            follow_ups,
            review,
            tokens_before,
        };
        team.check_consistent().map(|()| team)
    }
}

impl Team {
    /// Says which part of the state contradicts the rest, if any does.
    pub(super) fn check_consistent(&self) -> Result<(), Inconsistency> {
        let max = AGENTS_MAX;
        ensure!((1..=max as usize).contains(&self.tree.len()), Inconsistency::BadRunCount { max });
        let mut ahead = vec![0; self.tree.len()];
        for (index, FollowUp { id, run, state, .. }) in self.follow_ups.iter().enumerate() {
            let is_valid = *id == FollowUpId::new(self.id(), index) && self.tree.get(run).is_ok();
            ensure!(is_valid, Inconsistency::InconsistentFollowUp { follow_up: id.clone() });
            ahead[run.index()] += u32::from(state.is_pending());
        }
        // Children come first, so that totals are only ever added up from valid ones.
        for run in (0..self.tree.len()).rev().map(|index| self.tree.at(index)) {
            let parts = [
                (RunPart::RunName, run.id.team() == self.id()),
                (RunPart::RunBudget, self.has_valid_budget(run)),
                (RunPart::RunPhase, self.has_valid_phase(run)),
                (RunPart::RunContext, run.context.validate().is_ok()),
                (RunPart::RunLedger, run.ledger.adds_up()),
                (RunPart::RunFollowUps, run.follow_ups == ahead[run.id.index()]),
                (RunPart::RunTotals, run.subtree == self.totals_of(run)),
                (RunPart::RunInbox, self.has_valid_inbox(run)),
                (RunPart::RunMemory, self.has_valid_memory(run)),
            ];
            for (part, is_valid) in parts {
                ensure!(is_valid, Inconsistency::InconsistentRun { part, run: run.id.clone() });
            }
        }
        let mut pending = BTreeSet::new();
        for (index, request) in self.requests.iter().enumerate() {
            let is_valid =
                request.id == RequestId::new(self.id(), index) && self.is_valid_request(request);
            ensure!(is_valid, Inconsistency::InconsistentRequest { request: request.id.clone() });
            pending.extend((request.state == RequestState::Pending).then_some(index));
        }
        if pending == self.pending { Ok(()) } else { Err(Inconsistency::InconsistentPending) }
    }

    fn has_valid_budget(&self, run: &Run) -> bool {
        let parent = self.tree.ancestors(run).next();
        let deepest = parent.map_or(DEPTH_MAX, |parent| parent.budget.depth.saturating_sub(1));
        let counts = [run.budget.concurrent, run.budget.agents];
        // A follow-up gets a deadline of its own, which a stored child's may pass too.
        let is_near = |follow_up: &FollowUp| {
            follow_up.run == run.id || run.parent.as_ref() == Some(&follow_up.run)
        };
        let has_followed_up = || self.follow_ups.iter().any(is_near);
        run.reserved <= run.budget.cost
            && run.budget.cost <= Usd::MAX
            && (1..=deepest).contains(&run.budget.depth)
            && counts.iter().all(|count| (1..=AGENTS_MAX).contains(count))
            && parent.is_none_or(|parent| {
                run.budget.deadline <= parent.budget.deadline || has_followed_up()
            })
    }

    fn has_valid_phase(&self, run: &Run) -> bool {
        let is_hosted = run.is_hosted();
        let fits_its_host = match run.phase {
            Phase::Queued => is_hosted && !run.claimed,
            Phase::Working | Phase::Waiting(_) => run.claimed == is_hosted,
            Phase::Ending(_) => run.claimed && is_hosted,
            Phase::Ended(_) => !run.claimed && run.ledger.money.held == Usd::ZERO,
        };
        fits_its_host
            && (self.host.is_some() || !run.claimed)
            && run.end.at.is_none() == run.is_live()
            && run.resumes < u32::MAX
            && run.attempt.check_failures < u32::MAX
            && (run.delay.is_none() || run.is_active())
            && (!run.awaits_check() || run.parent.is_none() && self.final_check().is_some())
    }

    fn totals_of(&self, run: &Run) -> Totals {
        let (live, follow_ups) = (run.is_live().into(), run.follow_ups);
        let own = Totals { money: run.ledger.money, runs: 1, live, follow_ups };
        self.tree.children(run).fold(own, |mut totals, child| {
            totals.money.replace(Money::default(), child.subtree.money);
            totals.runs += child.subtree.runs;
            totals.live += child.subtree.live;
            totals.follow_ups += child.subtree.follow_ups;
            totals
        })
    }

    fn has_valid_inbox(&self, run: &Run) -> bool {
        run.inbox.is_in_order()
            && run.inbox.unread.iter().all(|entry| match &entry.body {
                MessageBody::Result { run, .. } => self.tree.get(run).is_ok(),
                MessageBody::Message { from, .. } => self.run_of(from).is_ok(),
                MessageBody::Request { request, run, .. }
                | MessageBody::Question { request, run, .. } => {
                    self.request(request).is_ok_and(|request| request.run == *run)
                }
                MessageBody::Answered { request, .. } | MessageBody::Reply { request, .. } => {
                    self.request(request).is_ok_and(|request| request.run == run.id)
                }
                MessageBody::Warning { .. }
                | MessageBody::OpenQuestion
                | MessageBody::CheckFailed { .. }
                | MessageBody::Rework { .. }
                | MessageBody::Continued { .. }
                | MessageBody::Resumed { .. }
                | MessageBody::FollowUp { .. } => true,
            })
    }

    fn has_valid_memory(&self, run: &Run) -> bool {
        let own = |id| self.request(id).ok().filter(|request| request.run == run.id);
        let is_in = |state, id| own(id).is_some_and(|request| request.state == state);
        let memory = &run.memory;
        memory.keys.values().flatten().all(|(_, (_, result))| self.tree.get(result).is_ok())
            && memory.calls.values().all(|(_, request)| own(request).is_some())
            && memory.granted.values().all(|request| is_in(RequestState::Allowed, request))
            && memory.allowed_once.iter().all(|request| is_in(RequestState::Allowed, request))
            && memory.hosts.iter().all(|(host, request)| {
                own(request).is_some_and(|request| request.host.as_ref() == Some(host))
            })
            && memory.approved.iter().all(|(_, request)| is_in(RequestState::Allowed, request))
            && memory.cooldowns.values().all(|(request, _)| is_in(RequestState::Denied, request))
    }

    fn is_valid_request(&self, request: &Request) -> bool {
        // A request that never left its asker would let that run answer itself.
        let is_above = |actor: &Actor| self.descendant(actor, &request.run).is_ok();
        let fits_its_state = match &request.resolution {
            Some(resolution) => {
                resolution.state == request.state
                    && request.state != RequestState::Pending
                    && resolution.by.iter().all(is_above)
            }
            None => {
                request.state == RequestState::Pending
                    && (!request.serious || request.holder == Actor::Owner)
            }
        };
        fits_its_state
            && request.context.validate().is_ok()
            && request.trail.last().is_some_and(|step| step.holder == request.holder)
            && request.trail.iter().all(|step| is_above(&step.holder))
    }
}
