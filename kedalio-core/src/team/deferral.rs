//! Deferred requests: the agent goes on with other work, and makes its call again once it may.

use super::run::Run;
use super::verdicts::call_fingerprint;
use super::{EventKind, MessageBody, RefUpdate, Request, RequestState, Step, Team};
use crate::{Actor, Call, Context, DurationSpec, RequestId, Result, RunId, Timestamp};

/// How long a call waits for the owner, unless its team was started with another figure.
const DEFER_AFTER: DurationSpec = DurationSpec::minutes(5);

impl Team {
    /// When the call will have waited long enough for the owner, so that its request should be
    /// [deferred](super::Command::Defer). None unless a call waits for the owner.
    pub fn defer_at(&self, id: &RequestId) -> Result<Option<Timestamp>> {
        let request = self.request(id)?;
        let with_owner = request.trail.last().filter(|step| step.holder == Actor::Owner);
        let wait = self.config.defer_after.unwrap_or(DEFER_AFTER);
        Ok(with_owner.filter(|_| request.blocks_call()).map(|step| step.at + wait))
    }

    /// Whether the run has work that waits for an answer, and so is not done when its turn ends.
    pub(super) fn has_deferred_request(&self, run: &RunId) -> bool {
        self.pending_requests_of(run).any(|request| request.deferred)
    }

    /// The deferred requests for this very call: those that are pending, or allowed and not used.
    pub(super) fn deferred_for<'a>(
        &'a self,
        run: &'a Run,
        (call, context, pushes): (&'a Call, &'a Context, &'a [RefUpdate]),
    ) -> impl Iterator<Item = &'a Request> {
        let allowed = run.memory.allowed_once.iter().filter_map(|id| self.request(id).ok());
        allowed.chain(self.pending_requests_of(&run.id)).filter(move |request| {
            request.deferred
                && request.question.is_none()
                && request.pushes == pushes
                && call_fingerprint(&request.call, &request.context)
                    == call_fingerprint(call, context)
                && request.call.shown_input() == call.shown_input()
        })
    }
}

impl Step<'_> {
    pub(super) fn defer(&mut self, request: RequestId) -> Result<()> {
        if self.team.request(&request)?.blocks_call() {
            self.record(EventKind::RequestDeferred { request });
        }
        Ok(())
    }

    /// Tells a run how a request ended, if no call of its own waits to hear that.
    pub(super) fn tell_asker(&mut self, id: &RequestId) {
        let request = &self.team.requests[id.index()];
        let is_news = match request.state {
            RequestState::Allowed => request.deferred || request.host.is_some(),
            RequestState::Denied | RequestState::Unanswered => request.deferred,
            RequestState::Pending | RequestState::Withdrawn => false,
        };
        if is_news && self.team.tree[&request.run].is_active() {
            let Request { run, state, note, host, .. } = request.clone();
            let body = match request.question {
                Some(_) => request.reply(),
                None => MessageBody::Answered { request: id.clone(), state, note, host },
            };
            self.deliver(run, body);
        }
    }
}
