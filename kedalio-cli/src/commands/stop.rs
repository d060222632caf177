//! `kedalio stop`.

use std::process::ExitCode;
use std::time::Duration;

use anyhow::bail;
use kedalio_api::{Ending, Items};
use kedalio_core::RunId;

use super::run_or_team;
use crate::data::DataOption;
use crate::link::Link;
use crate::show;
use crate::terminal::Format;

const LOOK_AGAIN: Duration = Duration::from_millis(100);

#[derive(Debug, clap::Args)]
pub(crate) struct Arguments {
    /// A team, or one of its runs
    #[arg(value_name = "ID", value_parser = run_or_team)]
    run: RunId,
    #[command(flatten)]
    data: DataOption,
    #[command(flatten)]
    format: Format,
}

pub(crate) async fn run(Arguments { run, data, format }: Arguments) -> anyhow::Result<ExitCode> {
    let items = Link::with(&data.folder()?, async |link| {
        stop(link, &run).await?;
        Ok(link.client().await?.tree(&run).await?)
    })
    .await?;
    format.print(&Items { items }, |text, runs| {
        show::team::tree(text, &runs.items);
        text.list("branch", runs.items.iter().filter_map(show::team::saved_branch));
        text.list("problem", runs.items.iter().filter_map(|run| run.problem.as_ref()));
    })?;
    Ok(ExitCode::SUCCESS)
}

/// Returns when the processes of the run and of all below it are gone, and their work is saved.
pub(super) async fn stop(link: &mut Link, run: &RunId) -> anyhow::Result<()> {
    link.reconnect().await?;
    link.client().await?.stop(run, &Ending::default()).await?;
    loop {
        let runs = link.client().await?.tree(run).await?;
        let ending = runs.into_iter().find(|run| run.ending.is_some());
        let Some(host) = ending.and_then(|run| run.host) else { return Ok(()) };
        if link.server().is_none() && host == link.own_host() {
            link.wind_up_alone().await?;
        } else if !link.fleet().await?.hosts.iter().any(|it| it.name == host && it.is_online) {
            bail!(
                "{run} can do nothing more, but its work is saved only when its host {host} is back"
            );
        }
        tokio::time::sleep(LOOK_AGAIN).await;
        link.reconnect().await?;
    }
}
