//! `kedalio requests`.

use std::collections::hash_map::{Entry, HashMap};
use std::process::ExitCode;

use kedalio_api::Items;
use kedalio_core::{Request, RequestId, RequestState, RunId, TeamId};

use crate::data::DataOption;
use crate::link::Link;
use crate::show;
use crate::terminal::{Format, Text, Tone, print_json};

#[derive(Debug, clap::Args)]
pub(crate) struct Arguments {
    /// Show this request, in any state
    #[arg(conflicts_with_all = ["team", "all"])]
    request: Option<RequestId>,
    /// Only the requests of this team
    #[arg(long)]
    team: Option<TeamId>,
    /// Also those that have ended (the latest 500)
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    data: DataOption,
    #[command(flatten)]
    format: Format,
}

pub(crate) async fn run(arguments: Arguments) -> anyhow::Result<ExitCode> {
    let Arguments { request, team, all, data, format } = arguments;
    Link::with(&data.folder()?, async |link| {
        let items: Vec<Request> = match &request {
            Some(id) => vec![link.get(&format!("/requests/{id}")).await?],
            None => {
                let state = if all { "" } else { "state=pending" };
                let team = team.map(|team| format!("&team={team}")).unwrap_or_default();
                link.list(&format!("/requests?{state}{team}")).await?
            }
        };
        match (format.json, request) {
            (true, Some(_)) => print_json(&items[0])?,
            (true, None) => print_json(&Items { items })?,
            (false, _) if items.is_empty() => Text::new().line("No request waits.").print()?,
            (false, _) => describe(link, &items).await?.print()?,
        }
        Ok(ExitCode::SUCCESS)
    })
    .await
}

async fn describe(link: &mut Link, newest_first: &[Request]) -> anyhow::Result<Text> {
    let (mut text, mut briefs) = (Text::new(), HashMap::<&RunId, String>::new());
    let app = link.public_url().await?;
    for (place, request) in newest_first.iter().rev().enumerate() {
        let brief = match briefs.entry(&request.run) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => new.insert(link.client().await?.run(&request.run).await?.brief),
        };
        if place > 0 {
            text.end_line();
        }
        show::request::describe(&mut text, request, brief);
        if request.state == RequestState::Pending {
            show::request::where_to_allow(&mut text, request, &app);
            text.toned(Tone::Quiet, show::request::how_to_answer(request)).end_line();
        }
    }
    Ok(text)
}
