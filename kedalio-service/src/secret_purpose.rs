//! The purposes that the vault's secrets are sealed for.

use kedalio_core::assignment::AssignmentId;
use kedalio_core::{Engine, messages};

messages! {
    /// What a secret is for. Stored secrets are encrypted with this English as associated data,
    /// so it must never change.
    pub enum SecretPurpose {
        ForgeTokenSecret { name: String, url: String } => "the token of the forge {name} at {url}";
        AccountKeySecret { engine: Engine, name: String }
            => "the key of the {engine} account {name}";
        NtfyTokenSecret { url: String } => "the token of ntfy at {url}";
        LabelWebhookSecret { id: AssignmentId } => "the secret of the label's webhook of {id}";
        WebhookSecret { id: AssignmentId } => "the secret of the webhook of {id}";
        WebPushKey => "the key that signs push messages";
        WebPushSubscription => "a browser's push subscription";
    }
}
