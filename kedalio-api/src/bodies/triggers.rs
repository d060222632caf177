//! JSON bodies for webhooks and for issues that get a label.

use chrono::{DateTime, Utc};

use super::bodies;

bodies! {
    /// The answer to a webhook delivery that was accepted.
    pub struct Receipt {
        /// The number of the firing that it made, or that an earlier copy of it made. None if it
        /// fires nothing, or only makes Kedalio poll the forge.
        pub firing: Option<u64>,
    }

    /// The state of the polling for an assignment's label.
    pub struct WatchView {
        /// When the forge last delivered to its webhook.
        pub heard_at: Option<DateTime<Utc>>,
        /// Why labels start nothing now, or start their teams late.
        pub problem: Option<String>,
    }
}
