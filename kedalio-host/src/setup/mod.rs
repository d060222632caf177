//! Runs the set-up command once for a team, and gives each later tree a copy of what it left.
//!
//! What it left is saved before any agent works in that tree. Runs share no file: each gets its own
//! copy, in which the first tree's path is changed to its own.

mod dependencies;
mod git_config;
mod listing;
mod restore;
mod snapshot;

use std::collections::HashMap;
use std::io;
use std::path::Path;
use std::sync::{Arc, Weak};

use kedalio_core::{Digest, TeamId};
use parking_lot::Mutex;
use tokio::task::spawn_blocking;
use tokio_util::sync::CancellationToken;

pub(crate) use self::dependencies::stale_notice;
use self::listing::Listing;
use self::snapshot::Snapshot;
use crate::error::{At, HostError, Result};
use crate::sandbox::{Sandbox, View};

/// The set-ups of the teams that have a run on this host now.
#[derive(Debug, Default)]
pub(crate) struct Setups(Mutex<HashMap<TeamId, Weak<TeamSetups>>>);

/// A team's set-ups, each by all that the command was given and could see.
#[derive(Debug, Default)]
pub(crate) struct TeamSetups(Mutex<HashMap<String, Arc<tokio::sync::Mutex<Saved>>>>);

#[derive(Debug, Default)]
enum Saved {
    #[default]
    NotYet,
    Snapshot(Arc<Snapshot>, View),
    /// What the command leaves works only where it ran.
    Never,
}

impl Setups {
    /// They last while any caller keeps them.
    pub(crate) fn of(&self, team: &TeamId) -> Arc<TeamSetups> {
        let mut teams = self.0.lock();
        teams.retain(|_, setups| setups.strong_count() > 0);
        let setups = teams.get(team).and_then(Weak::upgrade).unwrap_or_default();
        teams.insert(team.clone(), Arc::downgrade(&setups));
        setups
    }
}

impl TeamSetups {
    /// Prepares the new `tree`: from a copy, or else by awaiting `command`. `given` stands for all
    /// that the command gets besides its sandbox.
    pub(crate) async fn prepare(
        &self,
        given: Digest,
        tree: &Path,
        sandbox: &Sandbox,
        command: impl Future<Output = Result<()>>,
        stop: &CancellationToken,
    ) -> Result<()> {
        // With no sandbox, the command may have written anywhere.
        let Some(view) = sandbox.view() else { return command.await };
        let key = Digest::of(&(given, &view.mounts)).as_str().to_owned();
        let saved = self.0.lock().entry(key).or_default().clone();
        let saved = stop.run_until_cancelled(saved.lock()).await;
        let mut saved = saved.ok_or(HostError::Run("it ended before it began".into()))?;
        match &*saved {
            Saved::Snapshot(snapshot, earlier)
                if view.extends(earlier, |it| snapshot.has_folder(it)) =>
            {
                let snapshot = snapshot.clone();
                drop(saved);
                sandbox.link_to_tree(&snapshot.tree)?;
                on_files(tree, move |tree| snapshot.restore(tree)).await
            }
            Saved::Never => {
                drop(saved);
                command.await
            }
            Saved::NotYet | Saved::Snapshot(..) => {
                let before = on_files(tree, Listing::with_git_settings).await?;
                command.await?;
                *saved = match on_files(tree, move |tree| Snapshot::take(tree, &before)).await {
                    Ok(snapshot) => Saved::Snapshot(Arc::new(snapshot), view),
                    Err(error) => {
                        tracing::info!(%error, "each run of this team is set up by itself");
                        Saved::Never
                    }
                };
                Ok(())
            }
        }
    }
}

async fn on_files<T: Send + 'static>(
    tree: &Path,
    work: impl FnOnce(&Path) -> io::Result<T> + Send + 'static,
) -> Result<T> {
    let path = tree.to_owned();
    spawn_blocking(move || work(&path)).await.map_err(io::Error::other).flatten().at(tree)
}
