//! Reading a snapshot, and refusing a state that no commands could have led to.
//!
//! The handlers index and count without checking, since the machine keeps its own state sound. A
//! state that comes from outside is held to the same here, once.

use std::collections::BTreeSet;

use serde::Deserialize;

use super::ledger::Money;
use super::run::{Phase, Run, Totals};
use super::tree::Tree;
use super::{FollowUp, Governance, MessageBody, Request, RequestState, Team, TeamConfig};
use crate::limits::{AGENTS_MAX, DEPTH_MAX};
use crate::{Actor, FollowUpId, RequestId, Usd};

/// A team's fields, before they are known to agree.
#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a team's snapshot")]
pub(super) struct Snapshot {
    charter: TeamConfig,
    governance: Governance,
    host: Option<String>,
    tree: Tree,
    requests: Vec<Request>,
    pending: BTreeSet<usize>,
    #[serde(default)]
    follow_ups: Vec<FollowUp>,
}

impl TryFrom<Snapshot> for Team {
    type Error = String;

    fn try_from(snapshot: Snapshot) -> Result<Self, String> {
        let Snapshot { charter, governance, host, tree, requests, pending, follow_ups } = snapshot;
        let team = Self { charter, governance, host, tree, requests, pending, follow_ups };
        team.check_sound().map(|()| team)
    }
}

impl Team {
    /// Says which part of the state contradicts the rest, if any does.
    pub(super) fn check_sound(&self) -> Result<(), String> {
        if !(1..=AGENTS_MAX as usize).contains(&self.tree.len()) {
            return Err(format!("a team has from 1 to {AGENTS_MAX} runs"));
        }
        let mut ahead = vec![0; self.tree.len()];
        for (index, FollowUp { id, run, state, .. }) in self.follow_ups.iter().enumerate() {
            if *id != FollowUpId::new(self.id(), index) || self.tree.get(run).is_err() {
                return Err(format!("the team contradicts the follow-up {id}"));
            }
            ahead[run.index()] += u32::from(state.is_pending());
        }
        // Children come first, so that totals are only ever added up from sound ones.
        for run in (0..self.tree.len()).rev().map(|index| self.tree.at(index)) {
            let parts = [
                ("name", run.id.team() == self.id()),
                ("budget", self.has_sound_budget(run)),
                ("state", self.has_sound_phase(run)),
                ("context", run.context.validate().is_ok()),
                ("ledger", run.ledger.adds_up()),
                ("follow-ups", run.follow_ups == ahead[run.id.index()]),
                ("sums", run.subtree == self.totals_of(run)),
                ("inbox", self.has_sound_inbox(run)),
                ("memory", self.has_sound_memory(run)),
            ];
            if let Some((part, _)) = parts.iter().find(|(_, is_sound)| !is_sound) {
                return Err(format!("the team contradicts the {part} of {}", run.id));
            }
        }
        let mut pending = BTreeSet::new();
        for (index, request) in self.requests.iter().enumerate() {
            if request.id != RequestId::new(self.id(), index) || !self.is_sound_request(request) {
                return Err(format!("the team contradicts the request {}", request.id));
            }
            pending.extend((request.state == RequestState::Pending).then_some(index));
        }
        if pending == self.pending { Ok(()) } else { Err("the pending requests are wrong".into()) }
    }

    fn has_sound_budget(&self, run: &Run) -> bool {
        let parent = self.tree.ancestors(run).next();
        let deepest = parent.map_or(DEPTH_MAX, |it| it.budget.depth.saturating_sub(1));
        let counts = [run.budget.concurrent, run.budget.agents];
        // A follow-up gets a deadline of its own, which a stored child's may pass too.
        let is_near = |it: &FollowUp| it.run == run.id || run.parent.as_ref() == Some(&it.run);
        let has_followed_up = || self.follow_ups.iter().any(is_near);
        run.reserved <= run.budget.cost
            && run.budget.cost <= Usd::MAX
            && (1..=deepest).contains(&run.budget.depth)
            && counts.iter().all(|count| (1..=AGENTS_MAX).contains(count))
            && parent
                .is_none_or(|it| run.budget.deadline <= it.budget.deadline || has_followed_up())
    }

    fn has_sound_phase(&self, run: &Run) -> bool {
        let is_hosted = run.seat.engine.is_hosted();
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

    fn has_sound_inbox(&self, run: &Run) -> bool {
        run.inbox.is_in_order()
            && run.inbox.unread.iter().all(|mail| match &mail.letter {
                MessageBody::Result { run, .. } => self.tree.get(run).is_ok(),
                MessageBody::Message { from, .. } => self.run_of(from).is_ok(),
                MessageBody::Request { request, run, .. } => {
                    self.request(request).is_ok_and(|it| it.run == *run)
                }
                MessageBody::Warning { .. }
                | MessageBody::Resumed { .. }
                | MessageBody::FollowUp { .. } => true,
            })
    }

    fn has_sound_memory(&self, run: &Run) -> bool {
        let state = |id| self.request(id).ok().filter(|it| it.run == run.id).map(|it| it.state);
        let memory = &run.memory;
        memory.keys.values().flatten().all(|(_, (_, result))| self.tree.get(result).is_ok())
            && memory.calls.values().all(|(_, request)| state(request).is_some())
            && memory.granted.values().all(|it| state(it) == Some(RequestState::Allowed))
            && memory.approved.iter().all(|(_, it)| state(it) == Some(RequestState::Allowed))
            && memory.barred.values().all(|(it, _)| state(it) == Some(RequestState::Denied))
    }

    fn is_sound_request(&self, request: &Request) -> bool {
        // A request that never left its asker would let that run answer itself.
        let is_above = |actor: &Actor| self.below(actor, &request.run).is_ok();
        let fits_its_state = match &request.closing {
            Some(closing) => {
                closing.state == request.state
                    && request.state != RequestState::Pending
                    && closing.by.iter().all(is_above)
            }
            None => {
                request.state == RequestState::Pending
                    && (!request.serious || request.holder == Actor::Owner)
            }
        };
        fits_its_state
            && request.context.validate().is_ok()
            && request.trail.last().is_some_and(|it| it.holder == request.holder)
            && request.trail.iter().all(|it| is_above(&it.holder))
    }
}
