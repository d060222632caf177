//! Bodies of the calls on webhooks and labelled issues.

use kedalio_core::Timestamp;

use super::bodies;

bodies! {
    /// What a hook answers to a delivery that it has taken.
    pub struct Receipt {
        /// The number of the firing that it made, or that an earlier copy of it made. None if it
        /// fires nothing, or only has Kedalio look at the forge.
        pub firing: Option<u64>,
    }

    /// How an assignment's watch for a label is doing.
    pub struct WatchView {
        /// When the forge last delivered to its webhook.
        #[cfg_attr(feature = "openapi", schema(value_type = Option<String>, format = DateTime))]
        pub heard_at: Option<Timestamp>,
        /// Why labels start nothing now, or start their teams late.
        pub problem: Option<String>,
    }
}
