//! `kedalio stop`: stops a team or a run, and waits until its work is saved.

use std::time::Duration;

use anyhow::{Result, bail};
use kedalio_api::{Ending, HostView, Items};
use kedalio_core::RunId;

use crate::arguments::run_or_team;
use crate::render;
use crate::session::OwnerSession;
use crate::terminal::Format;

const POLL_INTERVAL: Duration = Duration::from_millis(100);

#[derive(Debug, clap::Args)]
pub(crate) struct StopArgs {
    /// A team, or one of its runs
    #[arg(value_name = "ID", value_parser = run_or_team)]
    run: RunId,
}

pub(crate) async fn run(
    session: &mut OwnerSession,
    StopArgs { run }: StopArgs,
    format: Format,
) -> Result<()> {
    stop(session, &run).await?;
    let items = session.client().await?.tree(&run).await?;
    format.print(&Items { items }, |text, runs| {
        render::team::tree(text, &runs.items);
        text.list("branch", runs.items.iter().filter_map(render::team::saved_branch));
        text.list("problem", runs.items.iter().filter_map(|run| run.problem.as_ref()));
    })
}

/// Returns when the processes of the run and of all below it are gone, and their work is saved.
pub(super) async fn stop(session: &mut OwnerSession, run: &RunId) -> Result<()> {
    session.reconnect().await?;
    session.client().await?.stop(run, &Ending::default()).await?;
    loop {
        let runs = session.client().await?.tree(run).await?;
        let ending = runs.into_iter().find(|run| run.ending.is_some());
        let Some(host) = ending.and_then(|run| run.host) else { return Ok(()) };
        let is_online = |known: &HostView| known.name == host && known.is_online;
        if session.server().is_none() && host == session.own_host {
            session.save_ending_runs().await?;
        } else if !session.fleet().await?.hosts.iter().any(is_online) {
            bail!(
                "{run} can do nothing more, but its work is saved only when its host {host} is back"
            );
        }
        tokio::time::sleep(POLL_INTERVAL).await;
        session.reconnect().await?;
    }
}
