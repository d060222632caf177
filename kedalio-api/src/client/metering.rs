//! The calls that keep a run's model under its budget.

use kedalio_core::metering::Price;
use kedalio_core::{RunId, RunView};

use super::{Client, ClientError, WAIT};
use crate::{Allowance, ModelCall, UsageLimit};

impl Client {
    /// The price that a model's calls are booked at.
    pub async fn price(&self, model: &str) -> Result<Price, ClientError> {
        let model: String = url::form_urlencoded::byte_serialize(model.as_bytes()).collect();
        self.get(&format!("/prices/{}", model.replace('+', "%20"))).await
    }

    /// Holds a model call's worst case, at the highest output limit that the run can afford.
    pub async fn hold_call(&self, run: &RunId, call: &ModelCall) -> Result<Allowance, ClientError> {
        self.post(&format!("/runs/{run}/model-calls"), call).await
    }

    /// Says that the run's subscription is at its usage limit, and waits a while for the reset.
    pub async fn usage_limit(
        &self,
        run: &RunId,
        limit: &UsageLimit,
    ) -> Result<RunView, ClientError> {
        self.post(&format!("/runs/{run}/usage-limit?wait={WAIT}"), limit).await
    }
}
