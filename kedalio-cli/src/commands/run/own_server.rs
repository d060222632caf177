//! The server that `kedalio run` starts when the folder has none.
//!
//! It is a process of its own, which lasts while any command uses the folder. So a run that ends
//! first interrupts no other, and one that is killed leaves no agent working.

use std::fs::File;
use std::process::Stdio;
use std::time::Duration;

use anyhow::{Context, bail};
use kedalio_core::{RunView, TeamId, TeamView};
use tokio::process::Command;
use tokio::time::sleep;

use super::screen::Screen;
use crate::data::DataFolder;
use crate::link::Link;
use crate::server::ANY_LOOPBACK_PORT;

const LOOK_AGAIN: Duration = Duration::from_millis(40);
const LOG: &str = "server.log";

/// Makes sure that a server runs, and tells of the live teams other than `ours` that a new one
/// takes up.
pub(super) async fn ensure(
    link: &mut Link,
    ours: Option<&TeamId>,
    screen: &mut Screen,
) -> anyhow::Result<()> {
    link.reconnect().await?;
    if link.server().is_some() {
        return Ok(());
    }
    let teams: Vec<TeamView> = link.list("/teams?limit=200").await?;
    let older = teams.iter().filter(|it| it.state.is_live() && Some(&it.id) != ours);
    for TeamView { id, runs, .. } in older.filter(|team| is_for(&team.runs[0], link.own_host())) {
        // A server without its account would fail it.
        link.check_continues(&runs[0]).await.with_context(|| {
            format!("the older team {id} is still live (`kedalio stop {id}` ends it), but")
        })?;
        screen.say(format_args!(
            "The older team {id} is still live, and works again while this run lasts. To end it: \
             kedalio stop {id}"
        ));
    }
    start(link).await
}

fn is_for(run: &RunView, own_host: &str) -> bool {
    run.engine.is_hosted() && run.host.as_deref().is_none_or(|host| host == own_host)
}

pub(super) async fn start(link: &mut Link) -> anyhow::Result<()> {
    let folder = link.folder().path();
    let log_path = folder.join(LOG);
    let log = File::options().create(true).append(true).open(&log_path)?;
    let mut command = Command::new(std::env::current_exe()?);
    command.args(["serve", "--temporary", "--listen", ANY_LOOPBACK_PORT, "--data"]).arg(folder);
    // In a group of its own, so that Ctrl-C leaves it there to save the work.
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(log).process_group(0);
    let mut server = command.spawn().context("the server cannot be started")?;
    loop {
        let has_ended = server.try_wait()?.is_some();
        link.reconnect().await?;
        // It may be the server of another run, which was quicker.
        if link.server().is_some() {
            return Ok(());
        }
        if has_ended {
            let log = std::fs::read_to_string(&log_path).unwrap_or_default();
            let cause = log.lines().last().unwrap_or_default().trim_start_matches("error: ");
            bail!("the server did not start (see {}): {cause}", log_path.display());
        }
        sleep(LOOK_AGAIN).await;
    }
}

/// Waits for a temporary server to end, unless another command still uses it.
pub(super) async fn await_end(folder: &DataFolder) -> anyhow::Result<()> {
    while folder.server().await?.is_some_and(|it| it.is_temporary) && !folder.has_users()? {
        sleep(LOOK_AGAIN).await;
    }
    Ok(())
}
