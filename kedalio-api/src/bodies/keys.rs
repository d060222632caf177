//! What the owner's API tokens and passkeys show of themselves. Neither gives a secret back.

use kedalio_core::Timestamp;

use super::bodies;

bodies! {
    /// One of the owner's API tokens.
    pub struct TokenView {
        /// What it is revoked by. The token cannot be derived from it.
        pub id: String,
        /// What the owner called it, if anything.
        pub name: Option<String>,
        /// When it was made.
        #[cfg_attr(feature = "openapi", schema(value_type = String, format = DateTime))]
        pub created_at: Timestamp,
    }

    /// One of the owner's passkeys.
    pub struct PasskeyView {
        /// What it is removed by.
        pub id: String,
        /// What the owner called it.
        pub name: String,
        /// The host of the public address that it was made for. It works at no other.
        pub site: String,
        /// When it was made.
        #[cfg_attr(feature = "openapi", schema(value_type = String, format = DateTime))]
        pub created_at: Timestamp,
        /// When it last signed something.
        #[cfg_attr(feature = "openapi", schema(value_type = Option<String>, format = DateTime))]
        pub used_at: Option<Timestamp>,
    }
}
