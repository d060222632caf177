//! JSON bodies of the small reads that the app's screens are made of.

use chrono::{DateTime, Utc};
use kedalio_core::Usd;

use super::bodies;
use crate::PublicUrl;

bodies! {
    /// What a server says about itself.
    pub struct ServerView {
        /// Where the owner opens the app.
        pub public_url: PublicUrl as String,
    }

    /// What a team had spent by some moment.
    pub struct SpendPoint {
        /// The moment.
        pub at: DateTime<Utc>,
        /// The total until then.
        pub spent: Usd,
    }

    /// Whether a project can have pull requests.
    pub struct ProjectForge {
        /// Whether its repository is on a forge, or has its `origin` on a saved one.
        pub has_forge: bool,
    }

    /// The key that signs a server's Web Push messages.
    pub struct WebPushKey {
        /// Its public half, in base64url.
        pub public_key: String,
    }
}
