//! `kedalio answer`.

use std::process::ExitCode;

use kedalio_api::{Offer, RequestAnswer};
use kedalio_core::{Answer, Request, RequestId, RequestState};

use super::one_of;
use crate::data::DataOption;
use crate::link::Link;
use crate::show;
use crate::terminal::{Format, Text};

#[derive(Debug, clap::Args)]
pub(crate) struct Arguments {
    /// The request, as `kedalio requests` names it
    request: RequestId,
    /// `session` allows the same call from this run until the run ends
    #[arg(value_parser = one_of::<Answer>(&["allow", "session", "deny"]))]
    answer: Answer,
    /// What the agent is told
    #[arg(long, value_name = "TEXT")]
    note: Option<String>,
    #[command(flatten)]
    data: DataOption,
    #[command(flatten)]
    format: Format,
}

pub(crate) async fn run(arguments: Arguments) -> anyhow::Result<ExitCode> {
    let Arguments { request, answer, note, data, format } = arguments;
    let (request, told) = Link::with(&data.folder()?, async |link| {
        give(link, &request, &RequestAnswer { answer, note }).await
    })
    .await?;
    format.print(&request, |text, _| *text = told)?;
    // Rules are checked again at the answer, and may have tightened.
    let is_overruled = answer != Answer::Deny && request.state != RequestState::Allowed;
    Ok(if is_overruled { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}

/// Answers, and words what came of it, with any rule that this approval has earned.
pub(super) async fn give(
    link: &mut Link,
    id: &RequestId,
    answer: &RequestAnswer,
) -> anyhow::Result<(Request, Text)> {
    let before: Vec<Offer> = link.list("/offers").await?;
    let request: Request =
        link.client().await?.post(&format!("/requests/{id}/answer"), answer).await?;
    let mut text = Text::new();
    text.line(format_args!("Request {id}: {}", show::request::ending(&request)));
    // The answer stands even if the server goes away now.
    let after: Vec<Offer> = link.list("/offers").await.unwrap_or_default();
    for Offer { project, rule } in after.iter().filter(|offer| !before.contains(offer)) {
        text.line(format_args!("You have allowed such calls three times. {rule} covers them."));
        text.line(format_args!("To add it to {project}: kedalio project offers"));
    }
    Ok((request, text))
}
