//! A run's inbox, which gets each result, message and request once, and waiting on it.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::memory::IdempotencyKey;
use super::run::{Phase, Run};
use super::{Awaited, EventKind, Failure, Outcome, RequestState, Step, Team};
use crate::limits::UNREAD_MAX;
use crate::refusal::ensure;
use crate::validate::{Field, check_filled};
use crate::{Actor, Call, Reason, Refusal, RequestId, Result, RunId, Usd};

/// A message for a run. Its `Display` is the text for the agent.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema), schema(as = Letter))]
#[serde(tag = "kind", rename_all = "snake_case")]
#[allow(missing_docs, reason = "each variant's text covers its fields")]
pub enum MessageBody {
    /// A run below has ended. `commit` is the tip of its branch, if a host saved one.
    Result {
        run: RunId,
        outcome: Outcome,
        summary: Option<String>,
        commit: Option<String>,
        problem: Option<String>,
        spent: Usd,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        failure: Option<Failure>,
    },
    /// The owner or an ancestor writes.
    Message { from: Actor, text: String },
    /// A run below asks for a call that the receiver may allow. `note` is what the previous
    /// holder said in passing it up.
    Request {
        request: RequestId,
        run: RunId,
        call: Call,
        reasons: Vec<Reason>,
        note: Option<String>,
    },
    /// A request that no call waited for has ended: a deferred one, or an allowed one for `host`.
    Answered { request: RequestId, state: RequestState, note: Option<String>, host: Option<String> },
    /// A run below asks a question. `note` is what the previous holder said in passing it up.
    Question { request: RequestId, run: RunId, question: super::Question, note: Option<String> },
    /// The run's question has ended: answered or declined `from` someone, or else by time.
    Reply { request: RequestId, from: Option<Actor>, is_answered: bool, text: Option<String> },
    /// The run had ended, and the owner has a new brief for it.
    Continued { brief: String, available: Usd },
    /// The run's money is nearly gone. This alone never wakes a run.
    Warning { available: Usd },
    /// The run had run out or failed, and goes on.
    Resumed { available: Usd },
    /// The run is resumed for a follow-up that it scheduled.
    FollowUp { brief: String, available: Usd },
    /// The run ended its turn with a question, which nobody is there to answer.
    OpenQuestion,
    /// The team's check failed on the lead's work.
    CheckFailed { command: String, output: String, base_fails: Option<bool> },
    /// The lead was done, and is resumed with feedback on its work.
    Rework { feedback: String, available: Usd },
}

/// A message in an inbox.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema), schema(as = Mail))]
pub struct InboxEntry {
    /// Counts up from 1 in each inbox.
    pub number: u64,
    /// What it says.
    #[serde(flatten)]
    pub body: MessageBody,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Inbox {
    pub(super) unread: Vec<InboxEntry>,
    delivered: u64,
    pub(super) warned: bool,
}

impl MessageBody {
    /// Whether it is worth a new turn, which costs money.
    pub fn wakes_run(&self) -> bool {
        !matches!(self, Self::Warning { .. })
    }

    pub(super) fn answers(&self, id: &RequestId) -> bool {
        matches!(self, Self::Answered { request, .. } if request == id)
    }
}

impl Inbox {
    pub(super) fn deliver(&mut self, body: MessageBody) {
        self.warned |= !body.wakes_run();
        self.delivered += 1;
        self.unread.push(InboxEntry { number: self.delivered, body });
    }

    pub(super) fn forget_warning(&mut self) {
        self.warned = false;
        self.unread.retain(|entry| entry.body.wakes_run());
    }

    pub(super) fn is_in_order(&self) -> bool {
        self.delivered <= u32::MAX.into()
            && self.unread.is_sorted_by(|earlier, later| earlier.number < later.number)
            && self.unread.iter().all(|entry| (1..=self.delivered).contains(&entry.number))
    }

    pub(super) fn has_waking_message(&self) -> bool {
        self.unread.iter().any(|entry| entry.body.wakes_run())
    }
}

impl Team {
    /// The run's unread messages, oldest first. They stay until [`Command::MarkRead`] takes them.
    ///
    /// [`Command::MarkRead`]: super::Command::MarkRead
    pub fn inbox(&self, run: &RunId) -> Result<&[InboxEntry]> {
        Ok(&self.tree.get(run)?.inbox.unread)
    }

    /// What the run waits for, other than the answer to a request.
    pub fn awaited(&self, run: &RunId) -> Result<Option<Awaited>> {
        let Phase::Waiting(awaited) = self.tree.get(run)?.phase else { return Ok(None) };
        Ok(Some(awaited))
    }

    /// An ancestor that itself waits will not write, so two runs never wait for each other.
    fn should_await_message(&self, run: &Run) -> bool {
        let may_write = |ancestor: &Run| matches!(ancestor.phase, Phase::Queued | Phase::Working);
        !run.inbox.has_waking_message()
            && (run.subtree.live > 1
                || self.has_deferred_request(&run.id)
                || self.tree.ancestors(run).any(may_write))
    }
}

impl Step<'_> {
    pub(super) fn deliver(&mut self, run: RunId, body: MessageBody) {
        self.record(EventKind::Delivered { run, body });
    }

    pub(super) fn send(
        &mut self,
        from: Actor,
        to: RunId,
        text: String,
        key: Option<String>,
    ) -> Result<()> {
        let receiver = self.team.descendant(&from, &to)?;
        let key = IdempotencyKey::of(&from, key.as_deref(), &text)?;
        if receiver.memory.earlier_result(key.as_ref())?.is_some() {
            return Ok(());
        }
        check_filled(Field::MessageText, &text)?;
        self.team.active_run_of(&from, self.now)?;
        let unread = receiver.check_active(self.now)?.inbox.unread.len();
        ensure!(unread < UNREAD_MAX, Refusal::TooManyUnread { run: to, max: UNREAD_MAX });
        self.deliver(to.clone(), MessageBody::Message { from, text });
        self.remember(&to, key, &to);
        Ok(())
    }

    pub(super) fn mark_read(&mut self, run: RunId, through: u64) -> Result<()> {
        let numbers = self.team.inbox(&run)?.iter().map(|entry| entry.number);
        let numbers: Vec<_> = numbers.filter(|number| *number <= through).collect();
        if !numbers.is_empty() {
            self.record(EventKind::MessagesRemoved { run, numbers });
        }
        Ok(())
    }

    pub(super) fn await_message(&mut self, id: RunId) -> Result<()> {
        let run = self.team.tree.get(&id)?.check_active(self.now)?;
        if run.phase == Phase::Working && self.team.should_await_message(run) {
            self.record(EventKind::Waiting { run: id, awaits: Awaited::Message });
        }
        Ok(())
    }

    pub(super) fn wake_waiting(&mut self) {
        let team = &*self.team;
        let woken = self.run_ids_where(|run| match run.phase {
            Phase::Waiting(Awaited::Message) => !team.should_await_message(run),
            Phase::Waiting(Awaited::Money(needs)) => team.check_affords(run, needs).is_ok(),
            Phase::Waiting(Awaited::Reset(until)) => until <= self.now,
            _ => false,
        });
        for run in woken {
            self.record(EventKind::Woken { run });
        }
    }

    /// Results that an ended run never read go to the ancestor that takes its place.
    pub(super) fn forward_results(&mut self, ended: RunId, recipient: &RunId) {
        let unread = self.team.tree[&ended].inbox.unread.iter();
        let results = unread.filter(|entry| matches!(entry.body, MessageBody::Result { .. }));
        let (numbers, bodies): (Vec<_>, Vec<_>) =
            results.map(|entry| (entry.number, entry.body.clone())).unzip();
        if !numbers.is_empty() {
            self.record(EventKind::MessagesRemoved { run: ended, numbers });
        }
        for body in bodies {
            self.deliver(recipient.clone(), body);
        }
    }
}

impl fmt::Display for MessageBody {
    // Text from an agent is quoted as JSON, so that it cannot pose as a message from Kedalio.
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let quote = |text: &str| serde_json::Value::from(text);
        match self {
            Self::Result { run, outcome, summary, commit, problem, spent, failure } => {
                let why = failure.map(|failure| format!(" ({failure})")).unwrap_or_default();
                write!(out, "Run {run} ended as {outcome}{why}, having spent ${spent}.")?;
                if commit.is_some() {
                    write!(out, " Its work is on the local branch {}.", run.branch())?;
                }
                if let Some(problem) = problem {
                    write!(out, " Its host reports: {}.", quote(problem))?;
                }
                summary.iter().try_for_each(|text| write!(out, " Its summary: {}", quote(text)))
            }
            Self::Message { from, text } => write!(out, "Message from {from}: {}", quote(text)),
            Self::Request { request, run, call, reasons, note } => {
                let Call { tool, input } = call;
                write!(
                    out,
                    "Request {request}: run {run} asks to use {} with {input}.",
                    quote(tool)
                )?;
                for reason in reasons {
                    write!(out, " {}: {}.", quote(&reason.part), quote(&reason.text))?;
                }
                if let Some(note) = note {
                    write!(out, " It was passed up with the note {}.", quote(note))?;
                }
                write!(out, " Your own rules allow it. Answer it, or pass it up.")
            }
            Self::Answered { request, state, note, host } => {
                match (state, host) {
                    (RequestState::Allowed, Some(host)) => write!(
                        out,
                        "Request {request} was allowed: your programs can now connect to {}.",
                        quote(host)
                    ),
                    (RequestState::Allowed, None) => write!(
                        out,
                        "Request {request} was allowed. The call has not run: if you still need \
                         it, make exactly the same call again, from the same directory."
                    ),
                    (RequestState::Unanswered, _) => write!(out, "Request {request} has ended."),
                    _ => write!(out, "Request {request} was {state}. Go on without that call."),
                }?;
                note.iter().try_for_each(|text| write!(out, " Note: {}", quote(text)))
            }
            Self::Question { request, run, question, note } => {
                write!(out, "Question {request}: run {run} asks {}.", quote(&question.text))?;
                if !question.choices.is_empty() {
                    write!(out, " Its choices: {}.", serde_json::json!(question.choices))?;
                }
                if let Some(note) = note {
                    write!(out, " It was passed up with the note {}.", quote(note))?;
                }
                write!(
                    out,
                    " Call `answer` with `allow`, and your reply as the note, or pass it up."
                )
            }
            Self::Reply { request, from: Some(from), is_answered: true, text } => {
                let text = quote(text.as_deref().unwrap_or_default());
                write!(out, "Answer from {from} to your question {request}: {text}")
            }
            Self::Reply { request, text, .. } => {
                write!(
                    out,
                    "Your question {request} got no answer. Decide, and say what you decided."
                )?;
                text.iter().try_for_each(|text| write!(out, " Note: {}", quote(text)))
            }
            Self::Continued { brief, available } => write!(
                out,
                "The owner has more for you to do, with ${available} available. Your working tree \
                 is at your last commit. The new brief:\n{brief}"
            ),
            Self::Warning { available } => write!(
                out,
                "Your budget is nearly spent: ${available} is left. Commit your work and wrap up."
            ),
            Self::FollowUp { brief, available } => write!(
                out,
                "It is time for a follow-up that you scheduled, with ${available} available. Your \
                 working tree is at your last commit. The brief that you wrote for it: {}",
                quote(brief)
            ),
            Self::OpenQuestion => write!(
                out,
                "You ended with a question, and nobody is there to answer. If you cannot go on \
                 without the answer, put it with `ask`. Otherwise decide, do what remains, and \
                 give your whole summary again, with no question at its end."
            ),
            Self::CheckFailed { command, output, base_fails } => {
                let base = match base_fails {
                    Some(true) => " It fails on the base too, and must pass all the same.",
                    Some(false) => " It passes on the base.",
                    None => "",
                };
                write!(
                    out,
                    "You are not done: the check {} failed on a fresh copy of your work, merged \
                     with the base. That copy has no file that git ignores.{base} Mend the cause \
                     without weakening the tests, and give your whole summary again. If you \
                     cannot, call `give_up`. Your background commands were ended. The end of its \
                     output: {}",
                    quote(command),
                    quote(output)
                )
            }
            Self::Rework { feedback, available } => write!(
                out,
                "Your work needs another round, with ${available} available. Your working tree is \
                 at your last commit. {feedback}"
            ),
            Self::Resumed { available } => {
                write!(out, "You were resumed, with ${available} available. Go on with your brief.")
            }
        }
    }
}
