//! What an engine asks on its agent's behalf, put to the server with the run's token.

use std::path::PathBuf;
use std::sync::{Arc, Mutex, OnceLock};

use kedalio_api::{Checks, Claimed, Client};
use kedalio_core::{
    Call, CallLocation, Context, Reason, Request, RequestId, RequestState, RunId, ToolCall, Verdict,
};
use serde_json::json;
use tokio::sync::Notify;

use super::Courier;
use super::inbox::Cursor;
use crate::error::HostError;
use crate::git::{Screen, Tree};
use crate::host::Site;
use crate::locked;
use crate::meter::Ledger;
use crate::sandbox::Sandbox;

/// The server takes a thousand, but long paths would then pass its limit on a body.
const CHECKS_AT_ONCE: usize = 200;

#[derive(Debug)]
pub(crate) struct Agent {
    pub(super) id: RunId,
    /// Has the run's token, which no engine ever sees.
    pub(super) client: Client,
    pub(super) courier: Arc<Courier>,
    pub(super) cursor: tokio::sync::Mutex<Cursor>,
    /// Set before its engine starts.
    pub(super) sandbox: OnceLock<Arc<Sandbox>>,
    pub(super) context: Context,
    ledger: Arc<Ledger>,
    fault: Mutex<Option<HostError>>,
    halt: Notify,
}

/// Whether a call may run.
#[derive(Debug)]
pub(crate) enum Permission {
    Granted,
    /// With what the agent is told.
    Refused(String),
}

impl Agent {
    pub(super) fn new(site: &Site, claimed: &Claimed, context: Context) -> Arc<Self> {
        let id = claimed.run.id.clone();
        let client = site.client.with_token(claimed.token.as_str().into());
        let ledger = Ledger::open(client.clone(), id.clone(), site.folder.unbooked(&id));
        let courier = Courier::new(site, &id, &claimed.repository);
        Arc::new(Self {
            courier: Arc::new(courier.needing_sandbox(claimed.is_sandboxed)),
            id,
            client,
            cursor: Default::default(),
            sandbox: OnceLock::new(),
            context,
            ledger: Arc::new(ledger),
            fault: Mutex::default(),
            halt: Notify::new(),
        })
    }

    pub(super) fn tree(&self) -> &Tree {
        &self.courier.tree
    }

    pub(crate) fn ledger(&self) -> Arc<Ledger> {
        self.ledger.clone()
    }

    /// Has the engine closed, because something that it waits for cannot be answered.
    pub(crate) fn halt(&self, fault: HostError) {
        locked(&self.fault).get_or_insert(fault);
        self.halt.notify_one();
    }

    pub(super) async fn halted(&self) -> HostError {
        loop {
            self.halt.notified().await;
            if let Some(fault) = locked(&self.fault).take() {
                return fault;
            }
        }
    }

    /// Has a call decided, and waits for the answer if that opens a request.
    pub(crate) async fn decide(
        &self,
        id: &str,
        call: Call,
        cwd: &str,
    ) -> Result<Permission, HostError> {
        self.confirm_mail().await?;
        let (cwd, branch) = (Some(cwd.to_owned()), self.tree().branch());
        let here = Context { cwd: cwd.clone(), branch: branch.clone(), ..self.context.clone() };
        let pushes = self.tree().resolve(call.refspecs(&here)).await;
        let links = self.sandbox.get().map(|it| it.links_among(call.paths(&here)));
        let place = CallLocation { cwd, branch, links: links.unwrap_or_default(), pushes };
        let call = ToolCall { context: Some(place), ..ToolCall::new(id, call) };
        let ruling = match self.client.decide(&self.id, &call).await {
            Ok(ruling) => ruling,
            Err(error) if error.is_transient() || error.code() == Some("ended") => Err(error)?,
            // The fault is in this call, such as its size, and the agent can do without it.
            Err(error) => return Ok(Permission::Refused(format!("Not run: {error}."))),
        };
        Ok(match (ruling.verdict, ruling.request) {
            (Verdict::Allow, _) => Permission::Granted,
            (_, Some(request)) => match self.end_of(&request).await? {
                Request { state: RequestState::Allowed, .. } => Permission::Granted,
                request => Permission::Refused(refusal(&request)),
            },
            (_, None) => Permission::Refused(denial(&ruling.reasons)),
        })
    }

    async fn end_of(&self, request: &RequestId) -> Result<Request, HostError> {
        loop {
            let request = self.client.wait_for_request(request).await?;
            if request.state != RequestState::Pending {
                return Ok(request);
            }
        }
    }
}

/// What an agent is told of a call that its rules deny.
pub(crate) fn denial(reasons: &[Reason]) -> String {
    format!("Denied.{}", listed(reasons))
}

/// What an agent is told of a request that has not been allowed.
pub(crate) fn refusal(request: &Request) -> String {
    let end = match request.state {
        RequestState::Pending => &format!(
            "({}) still waits for an answer. Once it is allowed, push the same commits again",
            request.id
        ),
        RequestState::Unanswered => "went unanswered. Go on without it",
        RequestState::Withdrawn => "was withdrawn",
        RequestState::Denied | RequestState::Allowed => "was denied",
    };
    let note = request.note.as_ref().map(|note| format!(" Note: {note}")).unwrap_or_default();
    format!("The request for this call {end}.{note}{}", listed(&request.reasons))
}

fn listed(reasons: &[Reason]) -> String {
    let line = |Reason { part, text, rule, .. }: &Reason| match rule {
        Some(rule) => format!("\n{part}: {text}: {rule}"),
        None => format!("\n{part}: {text}"),
    };
    reasons.iter().map(line).collect()
}

impl Screen for Agent {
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
