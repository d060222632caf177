//! The calls with which a host has the edits of a push judged.

use kedalio_core::{PushFindings, PushedEdits, Request, RequestId, RestrictedEdit, Ruling, RunId};

use super::{Client, LONG_POLL, Reply};
use crate::{EditRequest, EditScope, FindingsRuling, Items};

/// With a host's token, so that they work after the run's end.
impl Client {
    /// What tells a run's own changes from the base's and from other runs'.
    pub async fn edit_scope(&self, run: &RunId) -> Reply<EditScope> {
        self.get(&format!("/runs/{run}/edits/scope")).await
    }

    /// Those of the edits that may not be pushed as things are. It opens no request.
    pub async fn check_edits(
        &self,
        run: &RunId,
        edits: &PushedEdits,
    ) -> Reply<Vec<RestrictedEdit>> {
        let found: Items<_> = self.post(&format!("/runs/{run}/edits/check"), edits).await?;
        Ok(found.items)
    }

    /// Has the edits decided. That may open a request.
    pub async fn decide_edits(&self, run: &RunId, edits: &PushedEdits) -> Reply<Ruling> {
        self.post(&format!("/runs/{run}/edits"), edits).await
    }

    /// Has what was found in a push decided. That may open a request.
    pub async fn decide_findings(
        &self,
        run: &RunId,
        found: &PushFindings,
    ) -> Reply<FindingsRuling> {
        self.post(&format!("/runs/{run}/findings"), found).await
    }

    /// A request that holds work back, after waiting a while for its end.
    pub async fn wait_for_edits(&self, run: &RunId, request: &EditRequest) -> Reply<Request> {
        self.post(&format!("/runs/{run}/edits/wait?wait={LONG_POLL}"), request).await
    }
}

/// With the token of the run that pushes.
impl Client {
    /// A request as it is now.
    pub async fn request_now(&self, request: &RequestId) -> Reply<Request> {
        self.get(&format!("/requests/{request}")).await
    }
}
