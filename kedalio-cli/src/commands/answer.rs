//! `kedalio answer`: allows or denies a request.

use std::process::ExitCode;

use anyhow::Result;
use kedalio_api::{Offer, RequestAnswer};
use kedalio_core::{Answer, Request, RequestId, RequestState};

use crate::arguments::one_of;
use crate::render;
use crate::session::OwnerSession;
use crate::terminal::{Format, Text};

#[derive(Debug, clap::Args)]
pub(crate) struct AnswerArgs {
    /// The request, as `kedalio requests` names it
    request: RequestId,
    /// `session` allows the same call from this run until the run ends
    #[arg(value_parser = one_of::<Answer>(&["allow", "session", "deny"]))]
    answer: Answer,
    /// What the agent is told
    #[arg(long, value_name = "TEXT")]
    note: Option<String>,
}

pub(crate) async fn run(
    session: &mut OwnerSession,
    AnswerArgs { request, answer, note }: AnswerArgs,
    format: Format,
) -> Result<ExitCode> {
    let (request, outcome) = send(session, &request, &RequestAnswer { answer, note }).await?;
    format.print(&request, |text, _| *text = outcome)?;
    // Rules are checked again at the answer, and may have tightened.
    let is_overruled = answer != Answer::Deny && request.state != RequestState::Allowed;
    Ok(if is_overruled { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}

/// Sends the answer, and describes the outcome with any rule that is now offered because of it.
pub(super) async fn send(
    session: &mut OwnerSession,
    id: &RequestId,
    answer: &RequestAnswer,
) -> Result<(Request, Text)> {
    let before: Vec<Offer> = session.list("/offers").await?;
    let request: Request = session.post(&format!("/requests/{id}/answer"), answer).await?;
    let mut text = Text::new();
    text.prose(format_args!("Request {id}: {}", render::request::ending(&request))).end_line();
    // The answer stands even if the server goes away now.
    let after: Vec<Offer> = session.list("/offers").await.unwrap_or_default();
    for Offer { project, rule } in after.iter().filter(|offer| !before.contains(offer)) {
        text.line(format_args!("You have allowed such calls three times. {rule} covers them."));
        text.line(format_args!("To add it to {project}: kedalio project offers"));
    }
    Ok((request, text))
}
