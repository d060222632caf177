//! Reads a team's runs and branches as its owner. Runs are numbered from 1, in order of starting.

use std::path::PathBuf;
use std::sync::Arc;

use kedalio_api::Client;
use kedalio_core::{RunId, RunView, TeamId};
use tokio::runtime::Runtime;

use super::EngineFixture;
use crate::e2e::assertions::wait_for;
use crate::e2e::git;

pub struct TeamHandle {
    id: TeamId,
    owner: Client,
    runtime: Arc<Runtime>,
    repository: PathBuf,
}

impl TeamHandle {
    pub fn new(env: &EngineFixture, id: TeamId) -> Self {
        let (runtime, repository) = (env.runtime.clone(), env.repository.clone());
        Self { id, owner: env.owner().clone(), runtime, repository }
    }

    pub fn id(&self, run: usize) -> RunId {
        format!("{}-{run}", self.id).parse().unwrap()
    }

    pub fn run(&self, run: usize) -> RunView {
        self.runtime.block_on(self.owner.run(&self.id(run))).unwrap()
    }

    /// Waits for a run to end.
    #[track_caller]
    pub fn end_of(&self, run: usize) -> RunView {
        let id = self.id(run);
        wait_for(&format!("the end of {id}"), || {
            let team = self.runtime.block_on(self.owner.team(&self.id)).unwrap();
            let found = team.runs.iter().find(|run| run.id == id && !run.state.is_live()).cloned();
            assert!(found.is_some() || team.state.is_live(), "it ended without {id}: {team:#?}");
            found
        })
    }

    /// A file on the run's branch in the project's repository.
    pub fn file(&self, run: usize, path: &str) -> Option<String> {
        let branch = self.id(run).branch();
        git(&self.repository, &format!("rev-parse --verify {branch}")).unwrap();
        git(&self.repository, &format!("show {branch}:{path}")).ok()
    }
}
