//! The state that all of a host's runs share.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use kedalio_api::Client;
use kedalio_core::RunId;
use parking_lot::Mutex;

use crate::driver::EngineDriver;
use crate::folder::HostFolder;
use crate::git::{GitStore, WorkTree};
use crate::packages::MachinePackages;
use crate::sandbox::SandboxFactory;
use crate::setup::Setups;

#[derive(Debug)]
pub(crate) struct HostContext {
    /// Has the host's token.
    pub(crate) client: Client,
    pub(crate) folder: HostFolder,
    pub(crate) drivers: Vec<Box<dyn EngineDriver>>,
    /// The path that it is serious for an agent to touch.
    pub(crate) guarded: Option<PathBuf>,
    pub(crate) sandboxes: SandboxFactory,
    pub(crate) packages: Arc<MachinePackages>,
    pub(crate) push_period: Duration,
    /// Whether the server gets its engines' transcripts.
    pub(crate) keeps_transcripts: bool,
    /// Whether it is a cluster's job, whose folder goes with it.
    pub(crate) is_job: bool,
    pub(crate) setups: Setups,
    /// By repository.
    pub(crate) stores: Mutex<HashMap<String, Arc<GitStore>>>,
}

impl HostContext {
    /// A run's working tree, which need not exist yet.
    pub(crate) fn work_tree(&self, run: &RunId, repository: &str) -> WorkTree {
        let new = || {
            let (path, sandboxes) = (self.folder.store(repository), self.sandboxes.clone());
            Arc::new(GitStore::new(path, repository.to_owned(), Some(sandboxes)))
        };
        let store = self.stores.lock().entry(repository.to_owned()).or_insert_with(new).clone();
        WorkTree::new(store, run.clone(), self.folder.worktree(run))
    }
}
