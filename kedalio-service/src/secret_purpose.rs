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
        ProjectSecret { name: String, project: String }
            => "the secret {name} of the project {project}";
        RegistryTokenSecret { url: String, project: String }
            => "the token of the registry {url} of the project {project}";
        NtfyTokenSecret { url: String } => "the token of ntfy at {url}";
        LabelWebhookSecret { id: AssignmentId } => "the secret of the label's webhook of {id}";
        WebhookSecret { id: AssignmentId } => "the secret of the webhook of {id}";
        SourceSecret { name: String, server: String }
            => "the secret of the mailbox or calendar {name} at {server}";
        WebPushKey => "the key that signs push messages";
        WebPushSubscription => "a browser's push subscription";
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_texts_that_stored_secrets_are_sealed_with_have_not_changed() {
        let (name, url, id) = (|| "n".to_owned(), || "u".to_owned(), || "a".parse().unwrap());
        let purposes = [
            SecretPurpose::ForgeTokenSecret { name: name(), url: url() },
            SecretPurpose::AccountKeySecret { engine: Engine::Codex, name: name() },
            SecretPurpose::NtfyTokenSecret { url: url() },
            SecretPurpose::LabelWebhookSecret { id: id() },
            SecretPurpose::WebhookSecret { id: id() },
            SecretPurpose::WebPushKey,
            SecretPurpose::WebPushSubscription,
            SecretPurpose::ProjectSecret { name: name(), project: "p".into() },
            SecretPurpose::RegistryTokenSecret { url: url(), project: "p".into() },
        ];
        let sealed_with = "the token of the forge n at u|the key of the codex account n|\
            the token of ntfy at u|the secret of the label's webhook of a|\
            the secret of the webhook of a|the key that signs push messages|\
            a browser's push subscription|the secret n of the project p|\
            the token of the registry u of the project p";
        assert_eq!(purposes.map(|purpose| purpose.to_string()).join("|"), sealed_with);
    }
}
