//! The `Request` record: a tool call that waits for an answer, and who has had it.

use std::fmt;

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

use super::{PushFinding, RefUpdate, Team};
use crate::text_form::display_as_json_name;
use crate::{Actor, Call, Context, Reason, Refusal, RequestId, Result, RunId, suggest};

/// A call that its run's own rules do not allow.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Request {
    /// Its name.
    pub id: RequestId,
    /// The run that asks.
    pub run: RunId,
    /// The run's own id for the call.
    pub call_id: String,
    /// The exact call.
    pub call: Call,
    /// Where it is made.
    pub context: Context,
    /// The refs and commits that allowing it lets the run push, once.
    pub pushes: Vec<RefUpdate>,
    /// The host that a program tried to connect to, if that is what is asked for. Allowing it lets
    /// the run's programs send anything there, until the run ends.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub host: Option<String>,
    /// What a host has found in a push, if that is what is asked about. Only the owner passes it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub findings: Vec<PushFinding>,
    /// The question, if the run asks one and not for a call. Once it is `allowed`, `note` answers it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub question: Option<super::Question>,
    /// Whether the agent has gone on without waiting. An allow then lets it make the call again.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub deferred: bool,
    /// Whether allowing it takes the owner's passkey.
    pub serious: bool,
    /// Why the run's rules did not allow it.
    pub reasons: Vec<Reason>,
    /// Whether it still waits, or how it ended.
    pub state: RequestState,
    /// Who has it, or had it last.
    pub holder: Actor,
    /// When it is passed up or ends unanswered, if its holder stays silent.
    pub due: Option<DateTime<Utc>>,
    /// Every holder so far. The last entry says why it reached the present one.
    pub trail: Vec<Escalation>,
    /// What the agent is told along with its end.
    pub note: Option<String>,
    /// Who ended it, when and how.
    #[serde(rename = "closing")]
    pub resolution: Option<Resolution>,
}

/// The state of a request.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum RequestState {
    /// It waits for an answer.
    Pending,
    /// The call may run.
    Allowed,
    /// Someone, or a rule tightened meanwhile, said no.
    Denied,
    /// Its run ended, or its run's engine was restarted.
    Withdrawn,
    /// The owner's time to answer ran out.
    Unanswered,
}

/// What a holder or the owner says to a request.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum Answer {
    /// This call, once.
    Allow,
    /// The same call from this run, until it ends.
    Session,
    /// Not this call, nor the same one for ten minutes.
    Deny,
}

/// The caller's statement that it verified a passkey assertion made for one request.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Passkey {
    /// The request that the assertion's challenge was tied to.
    pub request: RequestId,
    /// Which of the owner's passkeys signed.
    pub credential: String,
}

/// A request reaching a holder. Its `Display` says why, in words.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema), schema(as = Handover))]
pub struct Escalation {
    /// When.
    pub at: DateTime<Utc>,
    /// Who got it.
    pub holder: Actor,
    /// Why it moved.
    pub cause: Cause,
    /// The ancestors that it passed on the way, because it goes beyond their rules.
    pub beyond: Vec<RunId>,
    /// What the previous holder said in passing it up.
    pub note: Option<String>,
}

/// Why a request moved.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum Cause {
    /// It was just opened.
    Opened,
    /// It is serious, so it goes straight to the owner.
    Serious,
    /// Its holder did not answer in time.
    TimedOut,
    /// Its holder passed it up.
    PassedUp,
    /// Its holder ended, or cannot pay for a turn.
    HolderGone,
    /// Its holder's rules no longer allow the call.
    RulesChanged,
}

/// The end of a request.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema), schema(as = Closing))]
pub struct Resolution {
    /// When.
    pub at: DateTime<Utc>,
    /// How it ended.
    pub state: RequestState,
    /// Who answered, if anyone did.
    pub by: Option<Actor>,
    /// What they answered.
    pub answer: Option<Answer>,
    /// What the agent is told.
    pub note: Option<String>,
    /// The passkey that confirmed it.
    pub passkey: Option<String>,
}

impl Request {
    /// Whether a call of its run is waiting for the answer.
    pub fn blocks_call(&self) -> bool {
        self.state == RequestState::Pending
            && !self.deferred
            && self.host.is_none()
            && !self.holds_back_work()
    }

    /// Whether it shows what the owner is willing to allow, and so counts towards a rule.
    pub fn is_precedent(&self) -> bool {
        let by_owner = self.resolution.as_ref().is_some_and(|end| end.by == Some(Actor::Owner));
        by_owner
            && self.state == RequestState::Allowed
            && !self.serious
            && !self.holds_back_work()
            && self.question.is_none()
    }
}

impl Team {
    /// One request, pending or ended.
    pub fn request(&self, id: &RequestId) -> Result<&Request> {
        let found = self.requests.get(id.index()).filter(|request| request.id == *id);
        found.ok_or_else(|| Refusal::UnknownRequest { request: id.clone() })
    }

    /// The narrowest `allow` rules with which the team's project would make a request's call
    /// unasked: an empty list if it does so already. None if no rule should, as for a push, or can,
    /// as for a call that an `ask` rule names.
    pub fn project_rules_for(&self, request: &Request) -> Option<Vec<String>> {
        let Request { call, context, serious, pushes, question, .. } = request;
        if *serious
            || question.is_some()
            || !pushes.is_empty()
            || call.is_push_of_files()
            || self.project().is_none()
        {
            return None;
        }
        let lead = self.tree.lead();
        let rules = suggest(&self.chain(lead, context), [(call, context)]);
        let helps = !rules.is_empty() || self.allows(lead, call, context);
        helps.then(|| rules.into_iter().map(|suggestion| suggestion.rule).collect())
    }

    /// The requests that wait for an answer, oldest first.
    pub fn pending_requests(&self) -> impl Iterator<Item = &Request> {
        self.pending.iter().filter_map(|index| self.requests.get(*index))
    }

    pub(super) fn pending_requests_of(&self, run: &RunId) -> impl Iterator<Item = &Request> {
        self.pending_requests().filter(move |request| request.run == *run)
    }
}

display_as_json_name!(RequestState);

impl fmt::Display for Escalation {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match (self.cause, &self.holder) {
            (Cause::Opened, Actor::Run(_)) => "it is the nearest run above that may allow it",
            (Cause::Opened, Actor::Owner) => "no run above can allow it",
            (Cause::Serious, _) => "it is serious",
            (Cause::TimedOut, _) => "its previous holder did not answer in time",
            (Cause::PassedUp, _) => "its previous holder passed it up",
            (Cause::HolderGone, _) => "its previous holder ended or ran out of money",
            (Cause::RulesChanged, _) => "the rules changed while it waited",
        })?;
        if !self.beyond.is_empty() {
            let beyond: Vec<_> = self.beyond.iter().map(RunId::to_string).collect();
            write!(formatter, "; it goes beyond the rules of {}", beyond.join(", "))?;
        }
        Ok(())
    }
}
