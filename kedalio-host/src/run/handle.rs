//! Implements [`RunHandle`], the interface through which an engine reaches its run.

use kedalio_core::Call;
use serde_json::Value;

use super::agent::Agent;
use super::tools;
use crate::driver::{HostFuture, Permission, RunHandle};
use crate::error::HostError;

impl RunHandle for Agent {
    fn decide<'a>(&'a self, id: &'a str, call: Call, cwd: &'a str) -> HostFuture<'a, Permission> {
        Box::pin(Agent::decide(self, id, call, cwd))
    }

    fn take_messages(&self, bytes_max: usize) -> HostFuture<'_, Option<String>> {
        Box::pin(self.inbox.take(bytes_max))
    }

    fn tools(&self) -> Value {
        tools::catalogue()
    }

    fn call_tool<'a>(
        &'a self,
        key: &'a str,
        name: &'a str,
        input: &'a Value,
    ) -> HostFuture<'a, String> {
        Box::pin(tools::call(self, key, name, input))
    }

    fn halt(&self, error: HostError) {
        Agent::halt(self, error);
    }
}
