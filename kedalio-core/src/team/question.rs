//! An agent's question. It is a request that no call waits for, and whose note is the answer.

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::memory::earlier_result_in;
use super::{MessageBody, Request, RequestState, Ruling, Step};
use crate::limits::{CHOICE_BYTES_MAX, CHOICES_MAX, QUESTION_BYTES_MAX};
use crate::refusal::ensure;
use crate::validate::{Field, check_filled, check_name};
use crate::{Call, Digest, InvalidInput, RequestId, Result, RunId, Verdict};

/// The tool that a question's request names.
const TOOL: &str = "mcp__kedalio__ask";

/// What a run asks of its parent, or of the owner.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct Question {
    /// The question, in at most 4 KiB.
    #[cfg_attr(feature = "openapi", schema(value_type = crate::schema::FilledText))]
    pub text: String,
    /// Up to six answers to pick from, each of one short line. Any other can be given too.
    #[serde(default)]
    pub choices: Vec<String>,
    /// Whether it goes straight to the owner, past the runs above.
    #[serde(default)]
    pub is_for_owner: bool,
}

impl Question {
    /// The answer that a typed line stands for: a number picks a choice, unless it is one itself.
    pub fn answer_of<'a>(&'a self, line: &'a str) -> &'a str {
        let line = line.trim();
        let index = line.parse::<usize>().ok().and_then(|number| number.checked_sub(1));
        let itself = self.choices.iter().find(|choice| *choice == line);
        itself.or(index.and_then(|index| self.choices.get(index))).map_or(line, String::as_str)
    }

    fn validate(&self) -> Result<()> {
        check_filled(Field::Question, &self.text)?;
        let (what, max) = (Field::Question, QUESTION_BYTES_MAX / 1024);
        ensure!(self.text.len() <= QUESTION_BYTES_MAX, InvalidInput::TextTooLong { what, max });
        let is_short_line = |choice: &String| {
            !choice.trim().is_empty()
                && choice.len() <= CHOICE_BYTES_MAX
                && !choice.contains(char::is_control)
        };
        ensure!(
            self.choices.len() <= CHOICES_MAX && self.choices.iter().all(is_short_line),
            InvalidInput::BadChoices { max: CHOICES_MAX, length: CHOICE_BYTES_MAX }
        );
        Ok(())
    }
}

impl Request {
    /// What the asker is told when a question has ended.
    pub(super) fn reply(&self) -> MessageBody {
        let from = self.resolution.as_ref().and_then(|end| end.by.clone());
        let is_answered = self.state == RequestState::Allowed;
        let text = self.note.clone().filter(|_| from.is_some());
        MessageBody::Reply { request: self.id.clone(), from, is_answered, text }
    }
}

impl Step<'_> {
    pub(super) fn ask(&mut self, run: &RunId, id: String, question: Question) -> Result<RequestId> {
        let (asker, content) = (self.team.tree.get(run)?, Digest::of(&question));
        if let Some(asked) = earlier_result_in(&asker.memory.calls, &id, || content.clone())? {
            return Ok(asked.clone());
        }
        check_name(Field::CallId, &id)?;
        question.validate()?;
        let context = asker.check_can_call(self.now)?.context.clone();
        let call = Call::new(TOOL, json!({ "question": question.text }));
        let ruling = Ruling { verdict: Verdict::Ask, reasons: Vec::new(), request: None };
        let plain = self.team.new_request(run, id, (call, context), ruling, Vec::new());
        let opened = plain.id.clone();
        self.open_request(Request { question: Some(question), deferred: true, ..plain }, content)?;
        Ok(opened)
    }
}
