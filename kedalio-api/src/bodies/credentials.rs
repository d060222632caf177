//! JSON views of the owner's API tokens and passkeys. Neither contains a secret.

use chrono::{DateTime, Utc};

use super::bodies;

bodies! {
    /// One of the owner's API tokens.
    pub struct TokenView {
        /// The id to revoke it by. The token cannot be derived from it.
        pub id: String,
        /// What the owner called it, if anything.
        pub name: Option<String>,
        /// When it was made.
        pub created_at: DateTime<Utc>,
    }

    /// One of the owner's passkeys.
    pub struct PasskeyView {
        /// The id to remove it by.
        pub id: String,
        /// What the owner called it.
        pub name: String,
        /// The host of the public address that it was made for. It works at no other.
        pub site: String,
        /// When it was made.
        pub created_at: DateTime<Utc>,
        /// When it last signed something.
        pub used_at: Option<DateTime<Utc>>,
    }
}
