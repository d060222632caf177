//! Implements [`RunHandle`], the interface through which an engine reaches its run.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Weak;

use kedalio_api::conversation::StepContent;
use kedalio_core::{Call, CallLocation, Context, RequestId, RequestState, ToolCall, Verdict};
use serde_json::Value;

use super::agent::Agent;
use super::tools;
use crate::driver::{HostFuture, Permission, RunHandle};
use crate::error::HostError;
use crate::text::{denial, refusal};

impl Agent {
    fn record_call(&self, id: &str, call: &Call, verdict: Verdict, request: Option<RequestId>) {
        self.recorder.record(StepContent::of_call(
            id,
            call,
            &self.context.worktree,
            verdict,
            request,
        ));
    }

    /// The restricted files that the call's searches would open, by the rules as they are now.
    async fn restricted_files(
        &self,
        call: &Call,
        context: &Context,
    ) -> Result<BTreeSet<String>, HostError> {
        let searches = call.searches(context);
        if searches.is_empty() {
            return Ok(BTreeSet::new());
        }
        let (chain, context) = (self.client.hidden_paths(&self.id).await?.chain(), context.clone());
        // A sandbox hides the denied files outside the tree.
        let is_sandboxed = self.sandbox.get().is_some_and(|sandbox| sandbox.is_enabled());
        let within = PathBuf::from(if is_sandboxed { &context.worktree } else { "/" });
        let find = move || kedalio_disk::restricted_files(&chain, searches, &context, &within);
        tokio::task::spawn_blocking(find).await.map_err(|error| HostError::Run(error.to_string()))
    }

    async fn grant(&self, call: &ToolCall) -> Permission {
        if let Some(network) = self.network.get().and_then(Weak::upgrade) {
            network.prepare_for(call).await;
        }
        Permission::Granted
    }
}

impl RunHandle for Agent {
    fn decide<'a>(&'a self, id: &'a str, call: Call, cwd: &'a str) -> HostFuture<'a, Permission> {
        Box::pin(async move {
            self.inbox.confirm().await?;
            let (cwd, branch) = (Some(cwd.to_owned()), self.tree().branch());
            let context =
                Context { cwd: cwd.clone(), branch: branch.clone(), ..self.context.clone() };
            if let Some(obstacle) = self.prepare_sandbox(&call, &context).await? {
                self.record_call(id, &call, Verdict::Deny, None);
                return Ok(Permission::Refused(obstacle));
            }
            let files = self.restricted_files(&call, &context).await?;
            let context = Context { files: files.clone(), ..context };
            let pushes = self.tree().resolve(call.refspecs(&context)).await;
            let links =
                self.sandbox.get().map(|sandbox| sandbox.resolve_links(call.paths(&context)));
            let location =
                CallLocation { cwd, branch, links: links.unwrap_or_default(), files, pushes };
            let made = call.clone();
            let call = ToolCall { context: Some(location), ..ToolCall::new(id, call) };
            let ruling = match self.client.decide(&self.id, &call).await {
                Ok(ruling) => ruling,
                Err(error) if error.is_transient() || error.code() == Some("ended") => Err(error)?,
                // The problem is in this one call, such as its size, so the run goes on.
                Err(error) => {
                    self.record_call(id, &made, Verdict::Deny, None);
                    return Ok(Permission::Refused(format!("Not run: {error}.")));
                }
            };
            self.record_call(id, &made, ruling.verdict, ruling.request.clone());
            let id = match (ruling.verdict, ruling.request) {
                (Verdict::Allow, _) => return Ok(self.grant(&call).await),
                (_, None) => return Ok(Permission::Refused(denial(&ruling.reasons))),
                (_, Some(id)) => id,
            };
            self.recorder.flush().await;
            loop {
                let request = self.client.await_answer(&id).await?;
                match request.state {
                    // Its allow is kept for a new call, so this one must not run too.
                    _ if request.deferred => return Ok(Permission::Refused(refusal(&request))),
                    RequestState::Pending => {}
                    RequestState::Allowed => return Ok(self.grant(&call).await),
                    _ => return Ok(Permission::Refused(refusal(&request))),
                }
            }
        })
    }

    fn note_result<'a>(&'a self, call: Call, result: &'a str) -> HostFuture<'a, ()> {
        Box::pin(async move { self.watch_for_loop(&call, result).await })
    }

    fn record(&self, step: StepContent) {
        self.recorder.record(step);
    }

    fn take_messages(&self, bytes_max: usize) -> HostFuture<'_, Option<String>> {
        Box::pin(async move {
            let notices = self.notices.take().inspect(|text| self.recorder.notice(text));
            let room = bytes_max.saturating_sub(notices.as_ref().map_or(0, String::len));
            let texts = notices.into_iter().chain(self.inbox.take(room).await?);
            Ok(texts.reduce(|first, second| format!("{first}\n{second}")))
        })
    }

    fn tools(&self) -> Value {
        tools::catalogue(self.has_forge.get() == Some(&true))
    }

    fn call_tool<'a>(
        &'a self,
        key: &'a str,
        name: &'a str,
        input: &'a Value,
    ) -> HostFuture<'a, String> {
        Box::pin(async move {
            self.recorder.flush().await;
            tools::call(self, key, name, input).await
        })
    }

    fn halt(&self, error: HostError) {
        let _ = self.halted.set(error.to_string());
    }
}
