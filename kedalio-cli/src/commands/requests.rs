//! `kedalio requests`: shows the tool calls that wait for an answer.

use std::collections::hash_map::{Entry, HashMap};

use anyhow::Result;
use kedalio_api::Items;
use kedalio_core::{Request, RequestId, RequestState, RunId, TeamId};

use crate::render;
use crate::session::OwnerSession;
use crate::terminal::{Format, Text, Tone, print_json};

#[derive(Debug, clap::Args)]
pub(crate) struct RequestsArgs {
    /// Show this request, in any state
    #[arg(conflicts_with_all = ["team", "all"])]
    request: Option<RequestId>,
    /// Only the requests of this team
    #[arg(long)]
    team: Option<TeamId>,
    /// Also those that have ended (the latest 500, or fewer large ones)
    #[arg(long)]
    all: bool,
}

pub(crate) async fn run(
    session: &mut OwnerSession,
    RequestsArgs { request, team, all }: RequestsArgs,
    format: Format,
) -> Result<()> {
    let items: Vec<Request> = match &request {
        Some(id) => vec![session.get(&format!("/requests/{id}")).await?],
        None => {
            let team = team.map(|team| format!("&team={team}")).unwrap_or_default();
            if all {
                session.list(&format!("/requests?{team}")).await?
            } else {
                session.client().await?.all_requests(&format!("state=pending{team}")).await?
            }
        }
    };
    match (format.json, request) {
        (true, Some(_)) => print_json(&items[0])?,
        (true, None) => print_json(&Items { items })?,
        (false, _) if items.is_empty() => Text::new().line("No request waits.").print()?,
        (false, _) => describe(session, &items).await?.print()?,
    }
    Ok(())
}

async fn describe(session: &mut OwnerSession, newest_first: &[Request]) -> Result<Text> {
    let (mut text, mut briefs) = (Text::new(), HashMap::<&RunId, String>::new());
    let app = session.public_url().await?;
    for (index, request) in newest_first.iter().rev().enumerate() {
        let brief = match briefs.entry(&request.run) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => {
                new.insert(session.client().await?.run(&request.run).await?.brief)
            }
        };
        if index > 0 {
            text.end_line();
        }
        render::request::describe(&mut text, request, brief);
        if request.state == RequestState::Pending {
            render::request::where_to_allow(&mut text, request, &app);
            text.styled_line(Tone::Quiet, render::request::how_to_answer(request));
        }
    }
    Ok(text)
}
