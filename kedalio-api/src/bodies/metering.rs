//! JSON bodies of the calls that keep a run's model calls within its budget.

use chrono::{DateTime, Utc};
use kedalio_core::Usd;
use kedalio_core::metering::{CostBound, Price};

use super::bodies;
use crate::schema;

bodies! {
    /// A model call that a run is about to make.
    #[serde(deny_unknown_fields)]
    pub struct ModelCall {
        /// Chosen by the caller. A spend with the same id settles its hold.
        pub id: String as schema::Name,
        /// The model that it names.
        pub model: String,
        /// What bounds its cost.
        #[serde(rename = "demand")]
        pub cost_bound: CostBound,
    }

    /// What a run can afford of a model call.
    pub struct Allowance {
        /// The output limit to send it with, whose worst case is now held. With null the run
        /// cannot afford the call, and nothing is held.
        pub output_tokens: Option<u64>,
        /// The least money with which it can be sent.
        pub needs: Usd,
        /// The price to settle it at.
        pub price: Price,
    }

    /// A subscription that has reached its usage limit.
    #[serde(deny_unknown_fields)]
    pub struct UsageLimit {
        /// When the limit resets.
        pub until: DateTime<Utc>,
    }
}
