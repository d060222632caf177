//! Deletes what is left of the teams that the server has removed, but for work that is not pushed.

use std::collections::BTreeMap;
use std::convert::Infallible;
use std::time::Duration;

use kedalio_api::TeamIds;
use kedalio_core::{RunId, TeamId};

use crate::context::HostContext;
use crate::error::Result;
use crate::fs_util::remove_folder;
use crate::git::GitStore;

/// The pauses double. The first are short, since a server removes teams when it starts.
const PAUSE_MIN: Duration = Duration::from_secs(2);
const PAUSE_MAX: Duration = Duration::from_secs(60 * 60);
const TEAMS_AT_ONCE: usize = 1_000;

pub(crate) async fn sweep_periodically(host: &HostContext) -> Infallible {
    let mut pause = PAUSE_MIN;
    loop {
        tokio::time::sleep(pause).await;
        if let Err(error) = sweep(host).await {
            tracing::warn!(%error, "the files of removed teams are left for now");
        }
        pause = PAUSE_MAX.min(pause * 2);
    }
}

async fn sweep(host: &HostContext) -> Result<()> {
    let mut teams = BTreeMap::<TeamId, Vec<RunId>>::new();
    for run in host.folder.runs() {
        teams.entry(run.team().clone()).or_default().push(run);
    }
    for some in Vec::from_iter(teams.keys().cloned()).chunks(TEAMS_AT_ONCE) {
        let unknown = host.client.unknown_teams(&TeamIds { items: some.to_vec() }).await?.items;
        for (team, runs) in unknown.iter().filter_map(|team| teams.get_key_value(team)) {
            if let Err(error) = remove_team(host, team, runs).await {
                tracing::warn!(%team, %error, "a removed team's files are left for now");
            }
        }
    }
    Ok(())
}

/// The server removes no team with unpushed work. But it may have lost one, as after a restore.
async fn remove_team(host: &HostContext, team: &TeamId, runs: &[RunId]) -> Result<()> {
    let folder = &host.folder;
    let (kept, pushed): (Vec<_>, Vec<_>) = runs
        .iter()
        .partition(|run| folder.worktree(run).exists() || folder.pending_push(run).exists());
    // First, since only a run's folder tells that the team was here.
    if kept.is_empty() {
        for path in folder.stores() {
            GitStore::new(path, String::new(), None).forget_team(team, runs).await?;
        }
    }
    for run in pushed {
        remove_folder(&folder.unbooked(run)).await?;
        remove_folder(&folder.run(run)).await?;
    }
    Ok(())
}
