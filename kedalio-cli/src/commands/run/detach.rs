//! Leaves a team working after `kedalio run` has returned.

use std::process::Stdio;

use anyhow::{Context, Result, ensure};
use kedalio_core::TeamId;
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::Command;

use super::display::RunDisplay;
use crate::data_folder::DataFolder;
use crate::session::OwnerSession;
use crate::terminal::Text;

/// The team's id is the last line, for scripts.
pub(super) async fn leave(
    session: &OwnerSession,
    team: &TeamId,
    display: &mut RunDisplay,
) -> Result<()> {
    if let Some(folder) = session.folder()
        && session.server().is_some_and(|server| server.is_temporary)
    {
        follow_in_background(folder, team).await?;
    }
    let mut text = Text::new();
    text.line(format_args!("The team works on. To come back: kedalio run --follow {team}"));
    display.print(text.line(team));
    Ok(())
}

/// A temporary server lasts only while a command uses it.
async fn follow_in_background(folder: &DataFolder, team: &TeamId) -> Result<()> {
    let mut command = Command::new(std::env::current_exe()?);
    command.args(["run", "--follow", team.as_str(), "--data"]).arg(folder.path());
    command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null()).process_group(0);
    let mut follower = command.spawn().context("the team cannot be left working")?;
    let output = follower.stdout.take().expect("it is piped");
    // It has joined the server's users by the time that it prints anything.
    let has_joined = BufReader::new(output).lines().next_line().await?.is_some();
    ensure!(has_joined, "the team cannot be left working. To go on: kedalio run --follow {team}");
    Ok(())
}
