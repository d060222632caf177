//! Applies events to a team's state. No other code changes that state.

use super::ledger::{Ledger, LedgerEntry, Money};
use super::memory::Memory;
use super::pushes::Publication;
use super::run::{Attempt, End, Phase, Run, Totals};
use super::{
    Answer, Awaited, Delay, DelayCause, Event, EventKind, FollowUpState, MessageBody, RequestState,
    Team, Verification,
};
use crate::{Actor, FollowUpId, RequestId, RunId, Usd};

impl Team {
    pub(super) fn apply(&mut self, Event { at, kind }: &Event) {
        match kind.clone() {
            EventKind::TeamStarted { .. }
            | EventKind::Exhausted { .. }
            | EventKind::Capped { .. } => {}
            EventKind::Governed { governance } => self.governance = governance,
            EventKind::RunStarted {
                run,
                parent,
                brief,
                engine_config,
                budget,
                delegation,
                context,
                start,
            } => {
                self.tree.add(Run {
                    id: run.clone(),
                    parent,
                    brief,
                    phase: Run::first_phase(&engine_config),
                    engine_config,
                    budget,
                    delegation,
                    context: *context,
                    start,
                    started_at: *at,
                    claimed: false,
                    has_unsaved_work: false,
                    resumes: 0,
                    follow_ups: 0,
                    reserved: Usd::ZERO,
                    end: End::default(),
                    publication: Publication::default(),
                    ledger: Ledger::default(),
                    subtree: Totals::default(),
                    inbox: Default::default(),
                    memory: Memory::default(),
                    refused_connections: Vec::new(),
                    delay: None,
                    attempt: Attempt::default(),
                });
                self.tree.update_totals(&run, |totals| {
                    totals.runs += 1;
                    totals.live += 1;
                });
            }
            EventKind::KeyUsed { run, by, key, content, result } => {
                self.tree[&run].memory.keys.entry(by).or_default().insert(key, (content, result));
            }
            EventKind::Claimed { run, host, context } => {
                self.host = Some(host);
                let run = &mut self.tree[&run];
                (run.claimed, run.has_unsaved_work, run.context) = (true, false, *context);
                // A new engine starts afresh, but a check that was due still is.
                if !run.awaits_check() {
                    run.delay = None;
                }
                if run.phase == Phase::Queued {
                    run.phase = Phase::Working;
                }
            }
            EventKind::HostLost { .. } => {
                self.tree.runs_mut().for_each(|run| run.has_unsaved_work |= run.claimed);
            }
            EventKind::HostForgotten { .. } => self.host = None,
            EventKind::WorkRecovered { run, commit, problem } => {
                let run = &mut self.tree[&run];
                (run.has_unsaved_work, run.end.commit, run.end.problem) = (false, commit, problem);
            }
            EventKind::Waiting { run, awaits } => self.tree[&run].phase = Phase::Waiting(awaits),
            EventKind::Woken { run } => self.tree[&run].phase = Phase::Working,
            EventKind::Delayed { run, delay } => self.tree[&run].delay = delay,
            EventKind::CheckDue { run, summary } => {
                let run = &mut self.tree[&run];
                run.delay = Some(Delay { cause: DelayCause::Check, since: *at, until: None });
                run.attempt.summary = summary;
            }
            EventKind::Checked { run, result } => {
                let run = &mut self.tree[&run];
                run.attempt.check_failures +=
                    u32::from(result.verification == Verification::CheckFailed);
                (run.delay, run.attempt.summary, run.attempt.check) = (None, None, Some(result));
            }
            EventKind::Failing { run, failure } => self.tree[&run].attempt.failure = Some(failure),
            EventKind::AccountChanged { run, account } => {
                self.tree[&run].engine_config.account = Some(account);
            }
            EventKind::Submitted { submission } => self.review.submission = Some(submission),
            EventKind::Reworking { keys, length } => {
                self.review.rounds.push(keys);
                self.review.length = Some(length);
            }
            EventKind::Continued { length, .. } => self.review.length = Some(length),
            EventKind::RunEnding { run, outcome, summary } => {
                let run = &mut self.tree[&run];
                run.delay = None;
                if let Phase::Waiting(Awaited::Money(needs)) = run.phase {
                    run.attempt.needed = needs;
                }
                (run.phase, run.end.summary) = (Phase::Ending(outcome), summary);
                run.memory.granted.clear();
                run.memory.approved.clear();
                run.memory.allowed_once.clear();
                let is_denied =
                    |id: &RequestId| self.requests[id.index()].state == RequestState::Denied;
                run.memory.hosts.retain(|_, request| is_denied(request));
            }
            EventKind::RunEnded { run, commit, problem } => {
                self.book(&run, Ledger::presume_holds_spent);
                self.tree.update_totals(&run, |totals| totals.live -= 1);
                if let Some(refunded) = self.refunded_by(&run) {
                    self.tree[&refunded].inbox.forget_warning();
                }
                let run = &mut self.tree[&run];
                run.phase = Phase::Ended(run.outcome().expect("a run is ending before it ends"));
                run.claimed = false;
                run.end = End { at: Some(*at), summary: run.end.summary.take(), commit, problem };
            }
            EventKind::Published { run, commit, problem, held_back } => {
                self.tree[&run].publication = Publication { commit, problem, held_back };
            }
            EventKind::Resumed { run } => {
                self.tree.update_totals(&run, |totals| totals.live += 1);
                let run = &mut self.tree[&run];
                (run.phase, run.end) = (Run::first_phase(&run.engine_config), End::default());
                run.resumes += 1;
                run.attempt = Attempt::default();
                run.inbox.forget_warning();
            }
            EventKind::FollowUpScheduled { follow_up } => {
                self.tree[&follow_up.run].follow_ups += 1;
                self.tree.update_totals(&follow_up.run, |totals| totals.follow_ups += 1);
                self.follow_ups.push(*follow_up);
            }
            EventKind::FollowUpFired { follow_up, reserved } => {
                self.tree[&self.follow_ups[follow_up.index()].run].reserved = reserved;
                self.set_follow_up_state(&follow_up, FollowUpState::Queued, None);
            }
            EventKind::FollowUpMoved { follow_up, state, reason } => {
                self.set_follow_up_state(&follow_up, state, reason);
            }
            EventKind::BudgetChanged { run, budget } => {
                let run = &mut self.tree[&run];
                if budget.cost > run.budget.cost {
                    run.inbox.forget_warning();
                }
                run.budget = budget;
            }
            EventKind::Held { run, id, max, tokens } => {
                self.book(&run, |ledger| ledger.enter(id, LedgerEntry::Held { max, free: tokens }));
            }
            EventKind::TokensRenewed => {
                self.tokens_before = self.tree.lead().subtree.money.tokens.free
            }
            EventKind::HoldsBooked { run } => self.book(&run, Ledger::presume_holds_spent),
            EventKind::UsageLimited { run, until } => {
                self.tree[&run].phase = Phase::Waiting(Awaited::Reset(until));
            }
            EventKind::Spent { run, id, cost, estimate, tokens } => {
                self.book(&run, |ledger| ledger.settle(id, cost, estimate, tokens));
            }
            EventKind::Delivered { run, body } => {
                let run = &mut self.tree[&run];
                run.attempt.was_reminded |= body == MessageBody::OpenQuestion;
                run.inbox.deliver(body);
            }
            EventKind::MessagesRemoved { run, numbers } => {
                let unread = &mut self.tree[&run].inbox.unread;
                unread.retain(|entry| numbers.binary_search(&entry.number).is_err());
            }
            EventKind::RequestOpened { request, content } => {
                let memory = &mut self.tree[&request.run].memory;
                memory.calls.insert(request.call_id.clone(), (content, request.id.clone()));
                memory.hosts.extend(request.host.clone().map(|host| (host, request.id.clone())));
                self.pending.insert(request.id.index());
                self.requests.push(*request);
            }
            EventKind::RequestEscalated { request, escalation, due } => {
                self.remove_request_message(&request);
                let request = &mut self.requests[request.index()];
                (request.holder, request.due) = (escalation.holder.clone(), due);
                request.trail.push(escalation);
            }
            EventKind::RequestTurnedSerious { request, reasons } => {
                let request = &mut self.requests[request.index()];
                (request.serious, request.reasons) = (true, reasons);
            }
            EventKind::RequestDeferred { request } => {
                self.requests[request.index()].deferred = true
            }
            EventKind::AllowUsed { request, call_id, content } => {
                let run = &mut self.tree[&self.requests[request.index()].run];
                run.memory.allowed_once.retain(|allowed| *allowed != request);
                // Read now, the answer would have the agent make the call a second time.
                run.inbox.unread.retain(|entry| !entry.body.answers(&request));
                run.memory.calls.insert(call_id, (content, request));
            }
            EventKind::ConnectionRefused { run, connection } => {
                self.tree[&run].refused_connections.push(connection);
            }
            EventKind::RequestClosed { request, resolution } => {
                self.remove_request_message(&request);
                self.pending.remove(&request.index());
                let request = &mut self.requests[request.index()];
                (request.state, request.note) = (resolution.state, resolution.note.clone());
                let is_put_off = request.deferred && request.question.is_none();
                if is_put_off && resolution.answer == Some(Answer::Allow) {
                    self.tree[&request.run].memory.allowed_once.push(request.id.clone());
                }
                (request.resolution, request.due) = (Some(resolution), None);
                if request.state == RequestState::Allowed {
                    let shown =
                        request.pushes.iter().map(|push| (push.clone(), request.id.clone()));
                    self.tree[&request.run].memory.approved.extend(shown);
                }
            }
            EventKind::ApprovalUsed { run, updates } => {
                let approved = &mut self.tree[&run].memory.approved;
                approved.retain(|(shown, _)| !updates.iter().any(|update| shown.covers(update)));
            }
            EventKind::Granted { run, fingerprint, request } => {
                self.tree[&run].memory.granted.insert(fingerprint, request);
            }
            EventKind::CooldownStarted { run, fingerprint, request, until } => {
                let cooldowns = &mut self.tree[&run].memory.cooldowns;
                cooldowns.retain(|_, (_, until)| *until > *at);
                cooldowns.insert(fingerprint, (request, until));
            }
        }
    }

    fn set_follow_up_state(
        &mut self,
        id: &FollowUpId,
        state: FollowUpState,
        reason: Option<String>,
    ) {
        let follow_up = &mut self.follow_ups[id.index()];
        if follow_up.state.is_pending() && !state.is_pending() {
            self.tree.update_totals(&follow_up.run, |totals| totals.follow_ups -= 1);
            let run = &mut self.tree[&follow_up.run];
            run.follow_ups -= 1;
            if run.follow_ups == 0 {
                run.reserved = Usd::ZERO;
            }
        }
        (follow_up.state, follow_up.reason) = (state, reason);
    }

    fn book(&mut self, run: &RunId, change: impl FnOnce(&mut Ledger)) {
        let ledger = &mut self.tree[run].ledger;
        let before: Money = ledger.money;
        change(ledger);
        let after = ledger.money;
        self.tree.update_totals(run, |totals| totals.money.replace(before, after));
    }

    /// A holder that has not yet read of a request is not woken for one that has moved on.
    fn remove_request_message(&mut self, id: &RequestId) {
        if let Actor::Run(holder) = &self.requests[id.index()].holder {
            self.tree[holder].inbox.unread.retain(|entry| {
!matches!(&entry.body, MessageBody::Request { request, .. } | MessageBody::Question { request, .. }
                    if request == id)
});
        }
    }
}
