//! Sending notifications to an ntfy topic.

use std::time::Duration;

use kedalio_api::notifications::NtfyTopic;
use kedalio_api::{ChannelView, NewNtfy, Secret, http};
use serde_json::{Value, json};

use super::Notifications;
use super::channels::OutgoingMessage;
use crate::store::{Channel, Ntfy};
use crate::vault::Vault;
use crate::{Caller, ChannelError, Error, Result, SecretPurpose};

const ID: &str = "ntfy";
const TIMEOUT: Duration = Duration::from_secs(15);
const USUAL_PRIORITY: u8 = 3;
const HIGH_PRIORITY: u8 = 4;

fn token_purpose(topic: &NtfyTopic) -> SecretPurpose {
    SecretPurpose::NtfyTokenSecret { url: topic.url.clone() }
}

impl Notifications {
    /// Sends notifications to an ntfy topic from now on, reachable or not, in place of any other.
    pub async fn set_ntfy(&self, caller: &Caller, new: NewNtfy) -> Result<ChannelView> {
        caller.owner()?;
        let topic = NtfyTopic::new(&new)?;
        let token = new.token.map(|token| self.vault.seal(&token_purpose(&topic), token.expose()));
        let channel = Channel::Ntfy(Ntfy { topic, token: token.transpose()? });
        self.store.save_channel(ID, &channel).await?;
        self.channel(caller, ID).await
    }
}

impl Ntfy {
    pub(super) async fn send(
        &self,
        vault: &Vault,
        OutgoingMessage { title, body, link, is_urgent }: &OutgoingMessage,
    ) -> Result<()> {
        let NtfyTopic { url, topic } = &self.topic;
        let unreachable = |error: reqwest::Error| ChannelError::NtfyNotAnswering {
            url: url.into(),
            cause: http::root_cause(&error),
        };
        let client = http::client_builder(self.topic.is_loopback()).timeout(TIMEOUT).build();
        let priority = if *is_urgent { HIGH_PRIORITY } else { USUAL_PRIORITY };
        let mut request = client.map_err(unreachable)?.post(format!("{url}/")).json(&json!({
            "topic": topic, "title": title, "message": body, "click": link, "priority": priority,
        }));
        if let Some(token) = &self.token {
            let token: Secret = vault.open(&token_purpose(&self.topic), token)?;
            request = request.bearer_auth(token.expose());
        }
        let response = request.send().await.map_err(unreachable)?;
        let status = response.status();
        // Any web server may answer 200, but only ntfy repeats the message.
        if response.json::<Value>().await.is_ok_and(|answer| answer["event"] == "message") {
            return Ok(());
        }
        let (code, url, status) = (status.as_u16(), url.clone(), status.to_string());
        Err(Error::Channel(match code {
            400 | 413 => ChannelError::NtfyRejected { url, status },
            401 | 403 => ChannelError::NtfyUnauthorized { url, status },
            429 | 500..600 => ChannelError::NtfyBusy { url, status },
            _ => ChannelError::NotNtfy { url, status },
        }))
    }
}
