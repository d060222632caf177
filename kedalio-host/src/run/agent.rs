//! The host's state for one run's agent, and the decision of its tool calls by the server.

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use kedalio_api::{Checks, Claimed, Client};
use kedalio_core::{Call, CallLocation, Context, RequestState, RunId, ToolCall, Verdict};
use parking_lot::Mutex;
use serde_json::json;
use tokio::sync::Notify;

use super::inbox::Inbox;
use crate::context::HostContext;
use crate::driver::Permission;
use crate::error::HostError;
use crate::git::{CommitFilter, WorkTree};
use crate::meter::Ledger;
use crate::publisher::BranchPublisher;
use crate::sandbox::Sandbox;
use crate::text::{denial, refusal};

/// The server accepts a thousand checks at once, but long paths would then pass its body limit.
const CHECKS_AT_ONCE: usize = 200;

#[derive(Debug)]
pub(super) struct Agent {
    pub(super) id: RunId,
    /// Has the run's token, which no engine ever sees.
    pub(super) client: Client,
    pub(super) publisher: Arc<BranchPublisher>,
    pub(super) inbox: Inbox,
    /// Set before its engine starts.
    pub(super) sandbox: OnceLock<Arc<Sandbox>>,
    pub(super) context: Context,
    pub(super) ledger: Arc<Ledger>,
    error: Mutex<Option<HostError>>,
    halt: Notify,
}

impl Agent {
    pub(super) fn new(host: &HostContext, claimed: &Claimed, context: Context) -> Arc<Self> {
        let id = claimed.run.id.clone();
        let client = host.client.with_token(claimed.token.as_str().into());
        let ledger = Ledger::open(client.clone(), id.clone(), host.folder.unbooked(&id));
        let tree = host.work_tree(&id, &claimed.repository).needing_sandbox(claimed.is_sandboxed);
        Arc::new(Self {
            inbox: Inbox::new(client.clone(), tree.clone()),
            publisher: Arc::new(BranchPublisher::new(tree, host.client.clone())),
            id,
            client,
            sandbox: OnceLock::new(),
            context,
            ledger: Arc::new(ledger),
            error: Mutex::default(),
            halt: Notify::new(),
        })
    }

    pub(super) fn tree(&self) -> &WorkTree {
        &self.publisher.tree
    }

    /// Makes [`Agent::halted`] return the first error that is given here.
    pub(super) fn halt(&self, error: HostError) {
        self.error.lock().get_or_insert(error);
        self.halt.notify_one();
    }

    pub(super) async fn halted(&self) -> HostError {
        loop {
            self.halt.notified().await;
            if let Some(error) = self.error.lock().take() {
                return error;
            }
        }
    }

    /// Has a call decided, and waits for the answer if that opens a request.
    pub(super) async fn decide(
        &self,
        id: &str,
        call: Call,
        cwd: &str,
    ) -> Result<Permission, HostError> {
        self.inbox.confirm().await?;
        let (cwd, branch) = (Some(cwd.to_owned()), self.tree().branch());
        let context = Context { cwd: cwd.clone(), branch: branch.clone(), ..self.context.clone() };
        let pushes = self.tree().resolve(call.refspecs(&context)).await;
        let links = self.sandbox.get().map(|it| it.resolve_links(call.paths(&context)));
        let location = CallLocation { cwd, branch, links: links.unwrap_or_default(), pushes };
        let call = ToolCall { context: Some(location), ..ToolCall::new(id, call) };
        let ruling = match self.client.decide(&self.id, &call).await {
            Ok(ruling) => ruling,
            Err(error) if error.is_transient() || error.code() == Some("ended") => Err(error)?,
            // The fault is in this call, such as its size, and the agent can do without it.
            Err(error) => return Ok(Permission::Refused(format!("Not run: {error}."))),
        };
        let id = match (ruling.verdict, ruling.request) {
            (Verdict::Allow, _) => return Ok(Permission::Granted),
            (_, None) => return Ok(Permission::Refused(denial(&ruling.reasons))),
            (_, Some(id)) => id,
        };
        loop {
            let request = self.client.wait_for_request(&id).await?;
            match request.state {
                RequestState::Pending => {}
                RequestState::Allowed => return Ok(Permission::Granted),
                _ => return Ok(Permission::Refused(refusal(&request))),
            }
        }
    }
}

impl CommitFilter for Agent {
    async fn may_commit(&self, files: &[PathBuf]) -> Result<Vec<bool>, HostError> {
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
