//! Rebuilds a team from its events, and refuses a damaged log.

use std::collections::BTreeSet;

use super::run::{Phase, Run};
use super::tree::Tree;
use super::{Event, EventKind, FollowUpState, Governance, RequestState, Team, TeamConfig};
use crate::refusal::ensure;
use crate::{FollowUpId, InvalidInput, RequestId, Result, RunId};

impl Team {
    /// Rebuilds a team from all of its events, in order.
    pub fn replay<'a>(events: impl IntoIterator<Item = &'a Event>) -> Result<Self> {
        let mut events = events.into_iter();
        let Some(EventKind::TeamStarted { config, governance }) =
            events.next().map(|event| &event.kind)
        else {
            return Err(InvalidInput::NoStartEvent.into());
        };
        Self::empty(config.clone(), governance.clone()).caught_up(events)
    }

    /// Brings a snapshot up to date with the events that came after it, which must end where a
    /// command's events do.
    pub fn caught_up<'a>(self, events: impl IntoIterator<Item = &'a Event>) -> Result<Self> {
        let team = self.continued(events)?;
        team.check_consistent().map_err(|error| InvalidInput::EventsInconsistent { error })?;
        Ok(team)
    }

    /// The same for events that another copy of the team has just given, so that none can be
    /// missing. It skips the check of the whole state, and so costs no more as the team grows.
    pub fn continued<'a>(mut self, events: impl IntoIterator<Item = &'a Event>) -> Result<Self> {
        for event in events {
            ensure!(self.can_apply(&event.kind), InvalidInput::EventOutOfOrder);
            self.apply(event);
        }
        Ok(self)
    }

    pub(super) fn empty(config: TeamConfig, governance: Governance) -> Self {
        let (requests, pending) = (Vec::new(), BTreeSet::new());
        let (tree, follow_ups) = (Tree::default(), Vec::new());
        Self {
            config,
            governance,
            host: None,
            tree,
            requests,
            pending,
            follow_ups,
            review: Default::default(),
            tokens_before: 0,
        }
    }

    /// Whatever an event names must be there, and in a state that the event can change.
    fn can_apply(&self, kind: &EventKind) -> bool {
        let run_is = |id: &RunId, test: fn(&Run) -> bool| self.tree.get(id).is_ok_and(test);
        let state = |id: &RequestId| self.request(id).ok().map(|request| request.state);
        match kind {
            EventKind::TeamStarted { .. } => false,
            EventKind::Governed { .. } | EventKind::Submitted { .. } => true,
            EventKind::Reworking { .. } => self.tree.get(&self.lead()).is_ok_and(Run::is_active),
            EventKind::Checked { run, .. } => run_is(run, Run::awaits_check),
            EventKind::RunStarted { run, parent, .. } => {
                run.team() == self.id() && self.tree.is_next(run, parent.as_ref())
            }
            EventKind::Claimed { run, .. } => run_is(run, Run::is_live),
            EventKind::HostForgotten { host } => self.may_forget_host(host),
            EventKind::HostLost { host } => self.host.as_ref() == Some(host),
            EventKind::WorkRecovered { run, .. } => {
                run_is(run, |found| found.has_unsaved_work && !found.is_live())
            }
            EventKind::RunEnded { run, .. } => {
                run_is(run, |found| matches!(found.phase, Phase::Ending(_)))
            }
            EventKind::Resumed { run } => run_is(run, |found| !found.is_live()),
            EventKind::Woken { run } => {
                run_is(run, |found| matches!(found.phase, Phase::Waiting(_)))
            }
            EventKind::RunEnding { run, .. }
            | EventKind::Delayed { run, .. }
            | EventKind::Continued { run, .. }
            | EventKind::CheckDue { run, .. }
            | EventKind::Failing { run, .. }
            | EventKind::AccountChanged { run, .. }
            | EventKind::Waiting { run, .. }
            | EventKind::UsageLimited { run, .. } => run_is(run, Run::is_active),
            EventKind::TokensRenewed => true,
            EventKind::Held { run, id, .. } => {
                self.tree.get(run).is_ok_and(|found| found.is_active() && !found.ledger.has(id))
            }
            EventKind::KeyUsed { run, result, .. } => {
                self.tree.get(run).is_ok() && self.tree.get(result).is_ok()
            }
            EventKind::Exhausted { run, .. }
            | EventKind::Capped { run }
            | EventKind::Published { run, .. }
            | EventKind::ConnectionRefused { run, .. }
            | EventKind::ApprovalUsed { run, .. }
            | EventKind::BudgetChanged { run, .. }
            | EventKind::HoldsBooked { run }
            | EventKind::Spent { run, .. }
            | EventKind::Delivered { run, .. }
            | EventKind::MessagesRemoved { run, .. } => self.tree.get(run).is_ok(),
            EventKind::FollowUpScheduled { follow_up } => {
                follow_up.id == FollowUpId::new(self.id(), self.follow_ups.len())
                    && follow_up.state == FollowUpState::Scheduled
                    && run_is(&follow_up.run, Run::is_active)
            }
            EventKind::FollowUpFired { follow_up, .. } => {
                self.follow_up(follow_up).is_ok_and(|found| found.state.is_pending())
            }
            EventKind::FollowUpMoved { follow_up, state, .. } => {
                let may_move = |from: FollowUpState| {
                    from.is_pending() || from == FollowUpState::Queued && state.is_settled()
                };
                self.follow_up(follow_up).is_ok_and(|found| may_move(found.state))
            }
            EventKind::RequestOpened { request, .. } => {
                request.id == RequestId::new(self.id(), self.requests.len())
                    && (run_is(&request.run, Run::is_active)
                        || request.holds_back_work() && self.tree.get(&request.run).is_ok())
                    && self.run_of(&request.holder).is_ok()
            }
            EventKind::RequestEscalated { request, escalation, .. } => {
                state(request) == Some(RequestState::Pending)
                    && self.run_of(&escalation.holder).is_ok()
            }
            EventKind::RequestTurnedSerious { request, .. }
            | EventKind::RequestDeferred { request }
            | EventKind::RequestClosed { request, .. } => {
                state(request) == Some(RequestState::Pending)
            }
            EventKind::AllowUsed { request, .. } => self
                .request(request)
                .is_ok_and(|found| self.tree[&found.run].memory.allowed_once.contains(request)),
            EventKind::Granted { run, request, .. } => {
                self.tree.get(run).is_ok() && state(request) == Some(RequestState::Allowed)
            }
            EventKind::CooldownStarted { run, request, .. } => {
                self.tree.get(run).is_ok() && state(request) == Some(RequestState::Denied)
            }
        }
    }
}
