//! Answers a file tool's call that the sandbox would thwart, before it can open a request.

use kedalio_api::Checks;
use kedalio_core::{Call, Context, Verdict};

use super::agent::Agent;
use crate::error::Result;
use crate::sandbox::Obstacle;

impl Agent {
    /// Readies the sandbox for a call. Returns what to tell the agent if the call cannot work there.
    pub(super) async fn prepare_sandbox(
        &self,
        call: &Call,
        context: &Context,
    ) -> Result<Option<String>> {
        let Some(sandbox) = self.sandbox.get() else { return Ok(None) };
        sandbox.note_call()?;
        let Some(obstacle) = sandbox.obstacle(call, context) else { return Ok(None) };
        // If the check fails, the call is not run either.
        let rulings = self.client.check(&self.id, &Checks { calls: vec![call.clone()] }).await;
        let verdict = rulings.ok().and_then(|rulings| Some(rulings.first()?.verdict));
        Ok(match (verdict, &obstacle) {
            // A denial is told and recorded as any other, and a search finds what there is.
            (Some(Verdict::Deny), _) | (Some(Verdict::Allow), Obstacle::PartlyHidden(_)) => None,
            _ => Some(obstacle.to_string()),
        })
    }
}
