//! Routes a request up the tree of runs, and takes its answer.

use super::verdicts::call_fingerprint;
use super::{
    Answer, Cause, Escalation, EventKind, Governance, MessageBody, Passkey, Request, RequestState,
    Resolution, Step,
};
use crate::refusal::ensure;
use crate::validate::{Field, check_filled, check_text};
use crate::{Actor, DurationSpec, Forbidden, Refusal, RequestId, Result, RunId, Verdict};

/// How long a denied call is denied again without a new request.
const DENIAL_COOLDOWN: DurationSpec = DurationSpec::minutes(10);

impl Step<'_> {
    pub(super) fn answer(
        &mut self,
        by: Actor,
        id: &RequestId,
        answer: Answer,
        note: Option<String>,
        passkey: Option<Passkey>,
    ) -> Result<()> {
        let request = self.team.request(id)?;
        ensure!(by == Actor::Owner || by == request.holder, Forbidden::OnlyHolderAnswers);
        let is_repeat = |end: &Resolution| match &end.by {
            Some(answerer) => {
                let says_the_same = request.question.is_none() || end.note == note;
                *answerer == by && end.answer == Some(answer) && says_the_same
            }
            // A new rule has allowed it, perhaps one that was added along with this answer.
            None => end.state == RequestState::Allowed && answer != Answer::Deny,
        };
        if request.resolution.as_ref().is_some_and(is_repeat) {
            return Ok(());
        }
        self.check_open(request, note.as_deref())?;
        if request.question.is_some() && answer != Answer::Deny {
            check_filled(Field::AnswerText, note.as_deref().unwrap_or_default())?;
        }
        let passkey = passkey.filter(|proof| by == Actor::Owner && proof.request == *id);
        let is_confirmed = answer == Answer::Allow && passkey.is_some();
        let may_answer = !request.serious || answer == Answer::Deny || is_confirmed;
        ensure!(may_answer, Refusal::NeedsPasskey { request: id.clone() });

        // The rules are not checked here, since `govern` checks pending requests at each change.
        let (run, fingerprint) =
            (request.run.clone(), call_fingerprint(&request.call, &request.context));
        let is_for_a_call = request.host.is_none() && request.question.is_none();
        let (request, until) = (id.clone(), self.now + DENIAL_COOLDOWN);
        let state =
            if answer == Answer::Deny { RequestState::Denied } else { RequestState::Allowed };
        let resolution = Resolution {
            at: self.now,
            state,
            by: Some(by),
            answer: Some(answer),
            note,
            passkey: passkey.map(|proof| proof.credential),
        };
        self.record(EventKind::RequestClosed { request: request.clone(), resolution });
        self.tell_asker(id);
        match answer {
            // The run remembers a host's request itself, for as long as it lives.
            _ if !is_for_a_call => {}
            Answer::Allow => {}
            Answer::Session => self.record(EventKind::Granted { run, fingerprint, request }),
            Answer::Deny => {
                self.record(EventKind::CooldownStarted { run, fingerprint, request, until });
            }
        }
        Ok(())
    }

    pub(super) fn pass_up(
        &mut self,
        by: Actor,
        id: &RequestId,
        note: Option<String>,
    ) -> Result<()> {
        let request = self.team.request(id)?;
        let passed = |pair: &[Escalation]| pair[0].holder == by && pair[1].cause == Cause::PassedUp;
        if request.trail.windows(2).any(passed) {
            return Ok(());
        }
        ensure!(by != Actor::Owner && by == request.holder, Forbidden::OnlyHolderPassesUp);
        self.check_open(request, note.as_deref())?;
        self.escalate(id, Cause::PassedUp, note);
        Ok(())
    }

    /// Takes new rules, and checks every pending request against them, so that a tighter rule wins.
    pub(super) fn govern(&mut self, governance: Governance) {
        if governance == self.team.governance {
            return;
        }
        self.record(EventKind::Governed { governance });
        for id in self.pending_ids() {
            let team = &*self.team;
            let request = &team.requests[id.index()];
            if !request.findings.is_empty() || request.question.is_some() {
                continue;
            }
            let Request { run, call, context, holder, serious, pushes, .. } = request;
            let ruling = team.decide(&team.tree[run], call, context);
            let is_with_agent = *holder != Actor::Owner;
            if ruling.verdict == Verdict::Deny {
                let rules: Vec<_> =
                    ruling.reasons.into_iter().filter_map(|reason| reason.rule).collect();
                let note = format!("The rules changed, and now deny this: {}", rules.join(", "));
                self.close_request(id, RequestState::Denied, &note);
            } else if ruling.verdict == Verdict::Allow
                && !request.blocks_call()
                && pushes.is_empty()
            {
                // Its asker could now go ahead unasked, and the request would be left open.
                self.close_request(
                    id,
                    RequestState::Allowed,
                    "The rules changed, and now allow this.",
                );
            } else if ruling.verdict == Verdict::Serious && !serious {
                let reasons = ruling.reasons;
                self.record(EventKind::RequestTurnedSerious { request: id.clone(), reasons });
                if is_with_agent {
                    self.escalate(&id, Cause::Serious, None);
                }
            } else if let Actor::Run(agent) = holder
                && !team.allows(&team.tree[agent], call, context)
            {
                self.escalate(&id, Cause::RulesChanged, None);
            }
        }
    }

    /// Withdraws, moves or ends the requests whose asker, holder or time is gone.
    pub(super) fn route_pending(&mut self) {
        for id in self.pending_ids() {
            let request = &self.team.requests[id.index()];
            let is_due = request.due.is_some_and(|due| due <= self.now);
            match &request.holder {
                _ if !self.team.tree[&request.run].is_active()
                    && !self.team.is_work_waiting(request) =>
                {
                    self.close_request(
                        id,
                        RequestState::Withdrawn,
                        "The run that asked has ended.",
                    );
                }
                Actor::Run(holder) if !self.team.tree[holder].can_answer() => {
                    self.escalate(&id, Cause::HolderGone, None);
                }
                Actor::Run(_) if is_due => self.escalate(&id, Cause::TimedOut, None),
                Actor::Owner if is_due => {
                    let note = "The request went unanswered. Go on without this call.";
                    self.close_request(id, RequestState::Unanswered, note);
                }
                _ => {}
            }
        }
    }

    /// Withdraws the requests that the run's calls wait for. The others outlive an engine.
    pub(super) fn withdraw_requests_of(&mut self, run: &RunId) {
        for id in self.pending_ids() {
            let request = &self.team.requests[id.index()];
            if request.run == *run && request.blocks_call() {
                self.close_request(id, RequestState::Withdrawn, "The run's engine was restarted.");
            }
        }
    }

    /// Hands a request to the nearest run above its holder that may allow it, or to the owner.
    pub(super) fn escalate(&mut self, id: &RequestId, cause: Cause, note: Option<String>) {
        let team = &*self.team;
        let request = &team.requests[id.index()];
        let (mut holder, mut beyond) = (Actor::Owner, Vec::new());
        let question = request.question.as_ref();
        let is_owners = request.serious
            || !request.findings.is_empty()
            || question.is_some_and(|question| question.is_for_owner);
        if let (Actor::Run(last), false) = (&request.holder, is_owners) {
            for ancestor in team.tree.ancestors(&team.tree[last]).filter(|run| run.can_answer()) {
                if question.is_some() || team.allows(ancestor, &request.call, &request.context) {
                    holder = Actor::Run(ancestor.id.clone());
                    break;
                }
                beyond.push(ancestor.id.clone());
            }
        }
        let (timeout, message) = match &holder {
            Actor::Owner => {
                (team.config.owner_answer_within.filter(|_| !request.holds_back_work()), None)
            }
            Actor::Run(run) => {
                let Request { id: request, run: asker, call, reasons, .. } = request.clone();
                let note = note.clone();
                let body = match question.cloned() {
                    Some(question) => MessageBody::Question { request, run: asker, question, note },
                    None => MessageBody::Request { request, run: asker, call, reasons, note },
                };
                (Some(team.config.answer_within), Some((run.clone(), body)))
            }
        };
        let escalation = Escalation { at: self.now, holder, cause, beyond, note };
        let due = timeout.map(|duration| self.now + duration);
        self.record(EventKind::RequestEscalated { request: id.clone(), escalation, due });
        message.into_iter().for_each(|(run, body)| self.deliver(run, body));
    }

    pub(super) fn close_request(&mut self, request: RequestId, state: RequestState, note: &str) {
        let (at, note) = (self.now, Some(note.to_owned()));
        let resolution = Resolution { at, state, by: None, answer: None, note, passkey: None };
        self.record(EventKind::RequestClosed { request: request.clone(), resolution });
        self.tell_asker(&request);
    }

    fn check_open(&self, request: &Request, note: Option<&str>) -> Result<()> {
        let (id, state) = (request.id.clone(), request.state);
        ensure!(state == RequestState::Pending, Refusal::RequestClosed { request: id, state });
        if !request.holds_back_work() {
            self.team.tree[&request.run].check_active(self.now)?;
        }
        check_text(Field::Note, note.unwrap_or_default())
    }

    fn pending_ids(&self) -> Vec<RequestId> {
        self.team.pending_requests().map(|request| request.id.clone()).collect()
    }
}
