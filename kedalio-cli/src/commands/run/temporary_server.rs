//! The temporary server that `kedalio run` starts when the data folder has none.
//!
//! It is a process of its own, which runs while any command uses the folder. So a run that ends
//! first interrupts no other, and one that is killed leaves no agent working.

use std::fs::File;
use std::process::Stdio;
use std::time::Instant;

use anyhow::{Context, Result, bail};
use kedalio_core::{RunView, TeamId, TeamView};
use tokio::process::Command;

use super::display::RunDisplay;
use crate::installation::Installation;
use crate::poll;
use crate::server::ANY_LOOPBACK_PORT;
use crate::session::OwnerSession;

const LOG: &str = "server.log";

/// Starts a server unless one runs, and names the live teams other than `ours` that it resumes.
pub(super) async fn ensure(
    session: &mut OwnerSession,
    ours: Option<&TeamId>,
    display: &mut RunDisplay,
) -> Result<()> {
    session.reconnect().await?;
    if session.server().is_some() {
        return Ok(());
    }
    let older = live_teams(session).await?;
    for TeamView { id, runs, .. } in older.iter().filter(|team| Some(&team.id) != ours) {
        // The team would fail on a server that lacks its account.
        session.check_continues(&runs[0]).await.with_context(|| {
            format!("the older team {id} is still live (`kedalio stop {id}` ends it), but")
        })?;
        display.warn(format_args!(
            "The older team {id} is still live, and works again while this run lasts. To end it: \
             kedalio stop {id}"
        ));
    }
    start(session).await
}

/// Starts a server unless it would resume a team, and says whether it did.
pub(super) async fn start_if_idle(session: &mut OwnerSession) -> Result<bool> {
    let is_idle = live_teams(session).await?.is_empty();
    if is_idle {
        start(session).await?;
    }
    Ok(is_idle)
}

/// Those that a server of this folder would work on.
async fn live_teams(session: &mut OwnerSession) -> Result<Vec<TeamView>> {
    let mut teams: Vec<TeamView> = session.list("/teams?live=true").await?;
    teams.retain(|team| team.state.is_live() && runs_on(&team.runs[0], &session.own_host));
    Ok(teams)
}

fn runs_on(run: &RunView, own_host: &str) -> bool {
    run.engine.is_hosted() && run.host.as_deref().is_none_or(|host| host == own_host)
}

pub(super) async fn start(session: &mut OwnerSession) -> Result<()> {
    let folder = session.folder().context("a remote server cannot be started from here")?.path();
    let log_path = folder.join(LOG);
    let log = File::options().create(true).append(true).open(&log_path)?;
    let mut command = Command::new(std::env::current_exe()?);
    command.args(["serve", "--temporary", "--listen", ANY_LOOPBACK_PORT, "--data"]).arg(folder);
    // In its own process group, so that it survives Ctrl-C and can save the work.
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(log).process_group(0);
    let mut server = command.spawn().context("the server cannot be started")?;
    let started = Instant::now();
    loop {
        let has_ended = server.try_wait()?.is_some();
        session.reconnect().await?;
        // It may be the server of another run, which was quicker.
        if session.server().is_some() {
            return Ok(());
        }
        if has_ended {
            let log = std::fs::read_to_string(&log_path).unwrap_or_default();
            let cause = log.lines().last().unwrap_or_default().trim_start_matches("error: ");
            bail!("the server did not start (see {}): {cause}", log_path.display());
        }
        poll::pause(started).await;
    }
}

/// Waits for a temporary server to end, unless another command still uses it.
pub(super) async fn await_end(installation: &Installation) -> Result<()> {
    let Installation::Folder(folder) = installation else { return Ok(()) };
    let started = Instant::now();
    while folder.server().await?.is_some_and(|server| server.is_temporary) && !folder.has_users()? {
        poll::pause(started).await;
    }
    Ok(())
}
