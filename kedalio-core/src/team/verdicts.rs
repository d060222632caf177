//! Decides a run's tool call, by its chain of rules and then by earlier answers.

use std::borrow::Cow;

use serde_json::Value;

use super::memory::earlier_result_in;
use super::run::Run;
use super::{
    CallLocation, Cause, EventKind, RefUpdate, Request, RequestState, Ruling, Step, Team, ToolCall,
};
use crate::limits::{INPUT_NESTING_MAX, PENDING_REQUESTS_MAX};
use crate::refusal::ensure;
use crate::validate::{Field, check_name};
use crate::{
    Actor, Call, Context, Digest, InvalidInput, Reason, ReasonKind, Refusal, RequestId, Result,
    RunId, Timestamp, Verdict, normalize_path,
};

/// The result of evaluating a call: a ruling, or what it must record.
enum Evaluation {
    Ruled(Ruling),
    /// With the call's fingerprint.
    Opens(Box<Request>, Digest),
    /// The call uses up the allow of a deferred request.
    UsesAllow(Ruling, Box<EventKind>),
}

impl Team {
    /// What [`Team::call`] would answer, unless it would record something.
    pub fn ruling(&self, now: Timestamp, run: &RunId, call: &ToolCall) -> Result<Option<Ruling>> {
        Ok(match self.evaluate(now, run, call.clone())? {
            Evaluation::Ruled(ruling) => Some(ruling),
            Evaluation::Opens(..) | Evaluation::UsesAllow(..) => None,
        })
    }

    /// What the run's rules alone say to a call. It opens no request, and works after the end.
    pub fn check(&self, run: &RunId, call: &Call, location: CallLocation) -> Result<Ruling> {
        let run = self.tree.get(run)?;
        check_nesting(call)?;
        call.validate()?;
        Ok(self.decide(run, call, &self.context_at(run, location)?))
    }

    fn evaluate(&self, now: Timestamp, id: &RunId, asked: ToolCall) -> Result<Evaluation> {
        let run = self.tree.get(id)?;
        let (call, location) =
            (Call::new(asked.tool, asked.input), asked.context.unwrap_or_default());
        let content = || Digest::of(&(&call, &location));
        if let Some(request) = earlier_result_in(&run.memory.calls, &asked.id, content)? {
            let request = self.request(request)?;
            let is_opener = request.call_id == asked.id;
            return Ok(Evaluation::Ruled(if is_opener {
                request.ruling()
            } else {
                request.allow_once()
            }));
        }
        check_name(Field::CallId, &asked.id)?;
        check_nesting(&call)?;
        let context = self.context_at(run.check_can_call(now)?, location.clone())?;

        let ruling = self.decide(run, &call, &context);
        // Only a valid call is allowed, so most are not parsed a second time.
        if ruling.verdict != Verdict::Allow {
            call.validate()?;
        }
        if matches!(ruling.verdict, Verdict::Allow | Verdict::Deny) {
            return Ok(Evaluation::Ruled(ruling));
        }
        if let Some(why) = self.why_not_ask(now, run, &call, &context) {
            return Ok(Evaluation::Ruled(ruling.overridden(Verdict::Deny, &call, why)));
        }
        if ruling.verdict == Verdict::Ask
            && let Some(Request { id: request, .. }) = self.session_grant(run, &call, &context)
        {
            let why = ReasonKind::AllowedForSession { request: request.to_string() };
            return Ok(Evaluation::Ruled(ruling.overridden(Verdict::Allow, &call, why)));
        }
        let content = content();
        for request in self.deferred_for(run, (&call, &context, &location.pushes)) {
            if request.state == RequestState::Pending {
                return Ok(Evaluation::Ruled(request.ruling()));
            }
            if self.is_allowed_by(request, ruling.verdict, &call, &context) {
                let (id, call_id) = (request.id.clone(), asked.id);
                let used = EventKind::AllowUsed { request: id, call_id, content };
                return Ok(Evaluation::UsesAllow(request.allow_once(), Box::new(used)));
            }
        }
        let request = self.new_request(id, asked.id, (call, context), ruling, location.pushes);
        Ok(Evaluation::Opens(Box::new(request), content))
    }

    /// What the chain of `run` says to a call made in `context`, which may be another run's.
    pub(super) fn decide(&self, run: &Run, call: &Call, context: &Context) -> Ruling {
        let (verdict, reasons) =
            self.chain(run, context).explain(call, &self.with_protected_branches(context));
        Ruling { verdict, reasons, request: None }
    }

    pub(super) fn allows(&self, run: &Run, call: &Call, context: &Context) -> bool {
        self.chain(run, context).check(call, &self.with_protected_branches(context)).verdict()
            == Verdict::Allow
    }

    fn with_protected_branches<'a>(&self, context: &'a Context) -> Cow<'a, Context> {
        let mut context = Cow::Borrowed(context);
        if !self.governance.protected.is_empty() {
            context.to_mut().protected.extend_from_slice(&self.governance.protected);
        }
        context
    }

    /// Why a call that the rules leave open is denied with no request, if it is.
    pub(super) fn why_not_ask(
        &self,
        now: Timestamp,
        run: &Run,
        call: &Call,
        context: &Context,
    ) -> Option<ReasonKind> {
        let engine = run.engine_config.engine.info();
        if !engine.can_ask {
            return Some(ReasonKind::EngineNeverAsks {
                engine: engine.title.unwrap_or(engine.name).to_owned(),
            });
        }
        let cooldown = run.memory.cooldowns.get(&call_fingerprint(call, context));
        let (request, _) = cooldown.filter(|(_, until)| now < *until)?;
        let note = self.request(request).ok()?.note.clone();
        Some(ReasonKind::RecentlyDenied { request: request.to_string(), note })
    }

    /// The request whose answer allowed the same call for the session.
    fn session_grant(&self, run: &Run, call: &Call, context: &Context) -> Option<&Request> {
        let request =
            self.request(run.memory.granted.get(&call_fingerprint(call, context))?).ok()?;
        self.answer_stands(request, call, context).then_some(request)
    }

    /// Whether `request` was allowed, and that still covers a call whose verdict is now `verdict`.
    pub(super) fn is_allowed_by(
        &self,
        request: &Request,
        verdict: Verdict,
        call: &Call,
        context: &Context,
    ) -> bool {
        request.state == RequestState::Allowed
            && (request.serious || verdict == Verdict::Ask)
            && self.answer_stands(request, call, context)
    }

    /// An agent's answer counts only while that agent could make the call itself.
    pub(super) fn answer_stands(&self, request: &Request, call: &Call, context: &Context) -> bool {
        let answerer =
            request.resolution.as_ref().and_then(|end| self.run_of(end.by.as_ref()?).ok());
        answerer.is_some_and(|run| run.is_none_or(|agent| self.allows(agent, call, context)))
    }

    pub(super) fn new_request(
        &self,
        run: &RunId,
        call_id: String,
        (call, context): (Call, Context),
        ruling: Ruling,
        pushes: Vec<RefUpdate>,
    ) -> Request {
        Request {
            id: RequestId::new(self.id(), self.requests.len()),
            run: run.clone(),
            call_id,
            call,
            context,
            pushes,
            host: None,
            findings: Vec::new(),
            question: None,
            deferred: false,
            serious: ruling.verdict == Verdict::Serious,
            reasons: ruling.reasons,
            state: RequestState::Pending,
            holder: Actor::Run(run.clone()),
            due: None,
            trail: Vec::new(),
            note: None,
            resolution: None,
        }
    }
}

impl Step<'_> {
    pub(super) fn call(&mut self, id: &RunId, asked: ToolCall) -> Result<Ruling> {
        match self.team.evaluate(self.now, id, asked)? {
            Evaluation::Ruled(ruling) => Ok(ruling),
            Evaluation::Opens(request, content) => self.open_request(*request, content),
            Evaluation::UsesAllow(ruling, used) => {
                self.record(*used);
                Ok(ruling)
            }
        }
    }

    pub(super) fn open_request(&mut self, request: Request, content: Digest) -> Result<Ruling> {
        let max = PENDING_REQUESTS_MAX;
        let pending = self.team.pending_requests_of(&request.run).count();
        ensure!(pending < max, Refusal::TooManyRequests { run: request.run, max });
        let (opened, ruling) = (request.id.clone(), request.ruling());
        let cause = if request.serious { Cause::Serious } else { Cause::Opened };
        self.record(EventKind::RequestOpened { request: Box::new(request), content });
        self.escalate(&opened, cause, None);
        Ok(ruling)
    }
}

impl Ruling {
    /// The rules' verdict, replaced by one that needs no request.
    pub(super) fn overridden(mut self, verdict: Verdict, call: &Call, why: ReasonKind) -> Self {
        let part = call.subject().unwrap_or(&call.tool).to_owned();
        self.reasons.insert(0, Reason::new(part, why));
        Self { verdict, ..self }
    }
}

impl Request {
    pub(super) fn ruling(&self) -> Ruling {
        let verdict = if self.serious { Verdict::Serious } else { Verdict::Ask };
        Ruling { verdict, reasons: self.reasons.clone(), request: Some(self.id.clone()) }
    }

    fn allow_once(&self) -> Ruling {
        let why = ReasonKind::AllowedOnce { request: self.id.to_string() };
        Ruling { request: None, ..self.ruling() }.overridden(Verdict::Allow, &self.call, why)
    }
}

/// A call's input may be stored in events and snapshots, and JSON readers refuse deep nesting.
fn check_nesting(call: &Call) -> Result<()> {
    let max = INPUT_NESTING_MAX;
    ensure!(nests_within(&call.input, max), InvalidInput::InputTooDeep { max });
    Ok(())
}

fn nests_within(value: &Value, levels: usize) -> bool {
    match value {
        Value::Array(items) => {
            levels > 0 && items.iter().all(|inner| nests_within(inner, levels - 1))
        }
        Value::Object(map) => {
            levels > 0 && map.values().all(|inner| nests_within(inner, levels - 1))
        }
        _ => true,
    }
}

/// Equal for two calls that one answer covers. Links count, since they change what a path means.
pub(super) fn call_fingerprint(call: &Call, context: &Context) -> Digest {
    let directory = normalize_path(context.cwd.as_ref().unwrap_or(&context.worktree));
    Digest::of(&(&call.tool, call.defining_input(), directory, &context.branch, &context.links))
}
