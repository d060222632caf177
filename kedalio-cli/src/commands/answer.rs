//! `kedalio answer`: allows or denies a request.

use std::process::ExitCode;

use anyhow::{Result, bail, ensure};
use kedalio_api::{Offer, RequestAnswer};
use kedalio_core::validate::quoted;
use kedalio_core::{Answer, Question, Request, RequestId, RequestState};
use serde::Deserialize;
use serde_json::json;

use super::held_back;
use crate::render;
use crate::session::OwnerSession;
use crate::terminal::{Format, Text};

#[derive(Debug, clap::Args)]
pub(crate) struct AnswerArgs {
    /// The request, as `kedalio requests` names it
    request: RequestId,
    /// `allow`, `deny`, `session` (the same call from this run, until it ends) or `always` (adds a
    /// rule to the project). For a question: your answer, or the number of a choice
    answer: String,
    /// What the agent is told
    #[arg(long, value_name = "TEXT")]
    note: Option<String>,
}

/// What the owner can say to a request.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Choice {
    Always,
    #[serde(untagged)]
    Answer(Answer),
}

pub(crate) async fn run(
    session: &mut OwnerSession,
    AnswerArgs { request, answer, note }: AnswerArgs,
    format: Format,
) -> Result<ExitCode> {
    let asked: Request = session.get(&format!("/requests/{request}")).await?;
    let (answer, note) = match &asked.question {
        Some(question) if note.is_none() => reply(question, &answer),
        _ => match serde_json::from_value(json!(answer)) {
            Ok(choice) => (choice, note),
            Err(_) => bail!(
                "{} is no answer to {request}: give allow, session, always or deny",
                quoted(&answer)
            ),
        },
    };
    let (request, mut outcome) = send(session, &request, answer, note).await?;
    if request.holds_back_work() {
        let team = held_back::await_pushes(session, request.id.team()).await?;
        render::team::after_answer(&mut outcome, &team, &request);
    }
    format.print(&request, |text, _| *text = outcome)?;
    // Rules are checked again at the answer, and may have tightened.
    let is_overruled = matches!(answer, Choice::Answer(Answer::Allow | Answer::Session))
        && request.state != RequestState::Allowed;
    Ok(if is_overruled { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}

/// What a line says to a question. `deny` leaves it to the agent, unless that is a choice.
pub(super) fn reply(question: &Question, line: &str) -> (Choice, Option<String>) {
    if line == "deny" && !question.choices.iter().any(|choice| choice == line) {
        return (Choice::Answer(Answer::Deny), None);
    }
    (Choice::Answer(Answer::Allow), Some(question.answer_of(line).to_owned()))
}

/// Sends the answer, and describes the outcome with any rule that is now offered because of it.
pub(super) async fn send(
    session: &mut OwnerSession,
    id: &RequestId,
    choice: Choice,
    note: Option<String>,
) -> Result<(Request, Text)> {
    let Choice::Answer(answer) = choice else {
        ensure!(note.is_none(), "`always` takes no note");
        return allow_always(session, id).await;
    };
    let answer = &RequestAnswer { answer, note };
    let before: Vec<Offer> = session.list("/offers").await?;
    let request: Request = session.post(&format!("/requests/{id}/answer"), answer).await?;
    let mut text = Text::new();
    text.prose(format_args!("Request {id}: {}", render::request::ending(&request))).end_line();
    // The answer stands even if the server goes away now.
    let after: Vec<Offer> = session.list("/offers").await.unwrap_or_default();
    for Offer { project, rule, .. } in after.iter().filter(|offer| !before.contains(offer)) {
        text.line(format_args!("You have allowed such calls three times. {rule} covers them."));
        text.line(format_args!("To add it to {project}: kedalio project offers"));
    }
    Ok((request, text))
}

async fn allow_always(session: &mut OwnerSession, id: &RequestId) -> Result<(Request, Text)> {
    let rules: Vec<String> = session.list(&format!("/requests/{id}/rules")).await?;
    let request: Request = session.post(&format!("/requests/{id}/always"), &json!({})).await?;
    let mut text = Text::new();
    text.prose(format_args!("Request {id}: {}", render::request::ending(&request))).end_line();
    for rule in rules {
        text.line(format_args!("Its project now allows {rule}."));
    }
    Ok((request, text))
}
