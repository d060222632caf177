//! A team, as its owner sees it. Runs are numbered from 1, in the order of their start.

use std::path::PathBuf;
use std::sync::Arc;

use kedalio_api::Client;
use kedalio_core::{RunId, RunView, TeamId};
use tokio::runtime::Runtime;

use super::machine::git;
use super::{World, wait_for};

pub(crate) struct Team {
    id: TeamId,
    owner: Client,
    runtime: Arc<Runtime>,
    repository: PathBuf,
}

impl Team {
    pub(crate) fn new(world: &World, id: TeamId) -> Self {
        let (runtime, repository) = (world.runtime.clone(), world.repository.clone());
        Self { id, owner: world.owner().clone(), runtime, repository }
    }

    pub(crate) fn id(&self, run: usize) -> RunId {
        format!("{}-{run}", self.id).parse().unwrap()
    }

    pub(crate) fn run(&self, run: usize) -> RunView {
        self.runtime.block_on(self.owner.run(&self.id(run))).unwrap()
    }

    /// Waits for a run to end.
    #[track_caller]
    pub(crate) fn end_of(&self, run: usize) -> RunView {
        let id = self.id(run);
        wait_for(&format!("the end of {id}"), || {
            let team = self.runtime.block_on(self.owner.team(&self.id)).unwrap();
            let found = team.runs.iter().find(|it| it.id == id && !it.state.is_live()).cloned();
            assert!(found.is_some() || team.state.is_live(), "it ended without {id}: {team:#?}");
            found
        })
    }

    /// A file on the run's branch in the project's repository.
    pub(crate) fn file(&self, run: usize, path: &str) -> Option<String> {
        let branch = self.id(run).branch();
        git(&self.repository, &format!("rev-parse --verify {branch}")).unwrap();
        git(&self.repository, &format!("show {branch}:{path}")).ok()
    }
}
