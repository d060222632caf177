//! The host's state for one run's agent: its client, tree, inbox and ledger.

use std::path::PathBuf;
use std::sync::{Arc, OnceLock, Weak};

use kedalio_api::{Checks, ClaimedRun, Client, RunSecrets};
use kedalio_core::loops::LoopDetector;
use kedalio_core::{Call, Context, Engine, RunId, Verdict};
use serde_json::json;
use tokio::sync::{Mutex, SetOnce};

use super::inbox::Inbox;
use crate::context::HostContext;
use crate::error::Result;
use crate::git::{CommitFilter, WorkTree};
use crate::meter::Ledger;
use crate::network::Network;
use crate::notices::Notices;
use crate::publisher::BranchPublisher;
use crate::recorder::Recorder;
use crate::redactor::Redactor;
use crate::sandbox::Sandbox;
use crate::text::fit_text;

/// The server accepts a thousand checks at once, but long paths would then pass its body limit.
const CHECKS_AT_ONCE: usize = 200;

#[derive(Debug)]
pub(super) struct Agent {
    pub(super) id: RunId,
    /// Has the run's token, which no engine ever sees.
    pub(super) client: Client,
    /// Has the host's token. Both clients blank the project's secrets in all that they send.
    pub(super) host_client: Client,
    pub(super) redactor: Redactor,
    pub(super) publisher: Arc<BranchPublisher>,
    pub(super) inbox: Inbox,
    pub(super) notices: Notices,
    pub(super) recorder: Recorder,
    /// Set before its engine starts.
    pub(super) sandbox: OnceLock<Arc<Sandbox>>,
    /// Set before its engine starts, if it has a network of its own. That ends with the engine.
    pub(super) network: OnceLock<Weak<Network>>,
    /// Whether its project is on a forge whose API Kedalio speaks. Set before its engine starts.
    pub(super) has_forge: OnceLock<bool>,
    /// Set before its engine starts, if its conversation comes from another machine.
    pub(super) has_moved: OnceLock<()>,
    pub(super) is_on_job: bool,
    pub(super) loops: Mutex<LoopDetector>,
    pub(super) context: Context,
    pub(super) ledger: Arc<Ledger>,
    /// The first error with which the engine has halted the run.
    pub(super) halted: SetOnce<String>,
}

impl Agent {
    pub(super) fn new(
        host: &HostContext,
        claimed: &ClaimedRun,
        context: Context,
        secrets: &RunSecrets,
    ) -> Arc<Self> {
        let id = claimed.run.id.clone();
        let redactor = Redactor::new(secrets);
        let host_client = redactor.guard(&host.client);
        let client = host_client.with_token(claimed.token.as_str().into());
        let recorder = Recorder::new(client.clone(), id.clone(), redactor.clone());
        let ledger = Ledger::open(
            client.clone(),
            id.clone(),
            host.folder.unbooked(&id),
            Some(recorder.clone()),
        );
        let tree = host.work_tree(&id, &claimed.repository).needing_sandbox(claimed.is_sandboxed);
        Arc::new(Self {
            inbox: Inbox::new(client.clone(), tree.clone(), recorder.clone()),
            recorder,
            publisher: Arc::new(BranchPublisher::new(tree, host_client.clone(), redactor.clone())),
            id,
            client,
            host_client,
            redactor,
            notices: Notices::default(),
            sandbox: OnceLock::new(),
            network: OnceLock::new(),
            has_forge: OnceLock::new(),
            has_moved: OnceLock::new(),
            is_on_job: host.is_job,
            loops: Mutex::default(),
            context,
            ledger: Arc::new(ledger),
            halted: SetOnce::new(),
        })
    }

    /// Cuts a text to the server's limit. It is blanked first, since a cut could split a secret.
    pub(super) fn fit_text(&self, text: &str) -> String {
        fit_text(self.redactor.redact(text).into_owned())
    }

    /// Blanks the secrets in the files of its engine, which must be gone. Those are in the tree, or
    /// beside it under the engine's name.
    pub(super) async fn redact_engine_files(&self, host: &HostContext, engine: Engine) {
        let beside = host.folder.run(&self.id).join(engine.info().name);
        let folders = [host.folder.engine_state(&self.id), beside];
        let (redactor, run) = (self.redactor.clone(), self.id.clone());
        let redact = move || {
            for error in folders.iter().filter_map(|it| redactor.redact_folder(it).err()) {
                let error = redactor.redact(&error.to_string()).into_owned();
                tracing::warn!(%run, %error, "an engine's file may still hold a secret");
            }
        };
        let _ = tokio::task::spawn_blocking(redact).await;
    }

    pub(super) fn tree(&self) -> &WorkTree {
        &self.publisher.tree
    }
}

impl CommitFilter for Agent {
    fn secrets(&self) -> &Redactor {
        &self.redactor
    }

    async fn may_read(&self, files: &[PathBuf]) -> Result<Vec<bool>> {
        let read =
            |file: &PathBuf| Call::new("Read", json!({ "file_path": file.to_string_lossy() }));
        let mut answers = Vec::new();
        for files in files.chunks(CHECKS_AT_ONCE) {
            let checks = Checks { calls: files.iter().map(read).collect() };
            let rulings = self.client.check(&self.id, &checks).await?;
            answers.extend(rulings.iter().map(|ruling| ruling.verdict != Verdict::Deny));
        }
        Ok(answers)
    }
}
