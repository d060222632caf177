//! The ntfy channel.

use std::time::Duration;

use kedalio_api::notifications::NtfyTopic;
use kedalio_api::{ChannelView, NewNtfy};
use reqwest::StatusCode;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::channels::{Channel, OutgoingMessage, Undelivered};
use crate::vault::{Sealed, Vault};
use crate::{Caller, Result, Service, http};

const ID: &str = "ntfy";
const TIMEOUT: Duration = Duration::from_secs(15);
const USUAL_PRIORITY: u8 = 3;
const HIGH_PRIORITY: u8 = 4;

#[derive(Serialize, Deserialize)]
pub(crate) struct Ntfy {
    topic: NtfyTopic,
    token: Option<Sealed>,
}

// A stored token is sealed with this text, so its words must never change.
fn token_purpose(topic: &NtfyTopic) -> String {
    format!("the token of ntfy at {}", topic.url)
}

impl Service {
    /// Sends notifications to an ntfy topic from now on, reachable or not, in place of any other.
    pub async fn set_ntfy(&self, caller: &Caller, new: NewNtfy) -> Result<ChannelView> {
        caller.owner()?;
        let topic = NtfyTopic::new(&new)?;
        let token = new.token.map(|it| self.0.vault.seal(&token_purpose(&topic), &it));
        let channel = Channel::Ntfy(Ntfy { topic, token: token.transpose()? });
        self.store().save_channel(ID, &channel).await?;
        self.channel(caller, ID).await
    }
}

impl Ntfy {
    pub(super) fn address(&self) -> String {
        self.topic.to_string()
    }

    pub(super) async fn send(
        &self,
        vault: &Vault,
        OutgoingMessage { title, body, link, is_urgent }: &OutgoingMessage,
    ) -> std::result::Result<(), Undelivered> {
        let NtfyTopic { url, topic } = &self.topic;
        let unreachable = |error: reqwest::Error| {
            Undelivered::Later(format!("ntfy is not answering at {url} ({})", http::cause(&error)))
        };
        let client = http::client(self.topic.is_loopback()).timeout(TIMEOUT).build();
        let priority = if *is_urgent { HIGH_PRIORITY } else { USUAL_PRIORITY };
        let mut request = client.map_err(unreachable)?.post(format!("{url}/")).json(&json!({
            "topic": topic, "title": title, "message": body, "click": link, "priority": priority,
        }));
        if let Some(token) = &self.token {
            request = request.bearer_auth(vault.open(&token_purpose(&self.topic), token)?.expose());
        }
        let response = request.send().await.map_err(unreachable)?;
        let status = response.status();
        // Any web server may answer 200, but only ntfy repeats the message.
        if response.json::<Value>().await.is_ok_and(|it| it["event"] == "message") {
            return Ok(());
        }
        let answered = format!("ntfy at {url} answered {status}");
        Err(match status {
            StatusCode::BAD_REQUEST | StatusCode::PAYLOAD_TOO_LARGE => {
                Undelivered::Rejected(format!("{answered}; check that the topic's name is allowed"))
            }
            StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN => Undelivered::Later(format!(
                "{answered}; save a token that may write to the topic, with `kedalio notify ntfy \
                 ADDRESS --token`"
            )),
            _ if status.is_server_error() || status == StatusCode::TOO_MANY_REQUESTS => {
                Undelivered::Later(answered)
            }
            _ => Undelivered::Later(format!(
                "{url} answered {status}, and not as ntfy does; check the address"
            )),
        })
    }
}
