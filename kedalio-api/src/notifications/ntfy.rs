//! The address of the ntfy topic that the owner's notifications are sent to.

use std::fmt;

use serde::{Deserialize, Serialize};
use url::Url;

use crate::macros::bodies;
use crate::{ApiRefusal, Result, Secret, address, schema};

const TOPIC_BYTES_MAX: usize = 64;

bodies! {
    /// An ntfy topic to notify, in place of any earlier one.
    #[serde(deny_unknown_fields)]
    pub struct NewNtfy {
        /// The server's address, or the topic's, such as `https://ntfy.sh/TOPIC`.
        pub url: String as schema::Address,
        /// The topic, unless the address ends with it.
        #[schema(pattern = r"^\s*[A-Za-z0-9_-]{1,64}\s*$")]
        pub topic: Option<String>,
        /// An access token, which no call gives back.
        pub token: Option<Secret>,
    }
}

/// A topic on an ntfy server. Its `Display` is the address to subscribe to.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct NtfyTopic {
    /// The server's base address, without a final slash.
    pub url: String,
    /// The topic's name.
    pub topic: String,
}

impl NtfyTopic {
    /// Checks the settings. No message repeats them, since a topic's name can be its only
    /// protection.
    pub fn new(new: &NewNtfy) -> Result<Self> {
        let url = address::parse_web_url(&new.url).ok_or(ApiRefusal::NtfyNotAddress)?;
        if address::has_login(&url) || url.query().is_some() {
            return Err(ApiRefusal::NtfyLoginInAddress);
        }
        if new.token.is_some() {
            address::check_encrypted(&url)?;
        }
        let path = url.path().trim_end_matches('/');
        let (above, last) = path.rsplit_once('/').unwrap_or_default();
        let (path, topic) = match new.topic.as_deref().map(str::trim) {
            Some(topic) if topic != last => (path, topic),
            _ => (above, last),
        };
        let is_plain =
            topic.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte));
        if !is_plain || !(1..=TOPIC_BYTES_MAX).contains(&topic.len()) {
            return Err(ApiRefusal::NtfyTopicInvalid);
        }
        let url = format!("{}{path}", url.origin().ascii_serialization());
        Ok(Self { url, topic: topic.to_owned() })
    }

    /// Whether it is on this machine, where no proxy should stand between.
    pub fn is_loopback(&self) -> bool {
        Url::parse(&self.url).is_ok_and(|url| address::is_loopback(&url))
    }
}

impl fmt::Display for NtfyTopic {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}/{}", self.url, self.topic)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn topic(url: &str, topic: Option<&str>) -> Result<NtfyTopic> {
        let token = Some("hunter2".to_owned().try_into().unwrap());
        NtfyTopic::new(&NewNtfy { url: url.into(), topic: topic.map(Into::into), token })
    }

    #[test]
    fn a_topic_is_the_same_in_the_address_or_beside_it() {
        let forms = [
            ("https://ntfy.example/push/night", None),
            (" HTTPS://Ntfy.Example:443/push/night/\r\n", None),
            ("https://ntfy.example/push/", Some(" night ")),
            ("https://ntfy.example/push/night", Some("night")),
        ];
        for (url, name) in forms {
            let NtfyTopic { url, topic } = topic(url, name).unwrap();
            assert_eq!([url, topic], ["https://ntfy.example/push", "night"]);
        }
    }

    #[test]
    fn settings_that_cannot_work_say_what_to_write_and_keep_their_secret() {
        let cases = [
            ("ntfy.example/hunter2", "starts with https://"),
            ("https://ntfy.example", "name a topic"),
            ("https://ntfy.example/hunter2 at night", "name a topic"),
            ("https://me:hunter2@ntfy.example/night", "give an access token"),
            ("https://ntfy.example/night?auth=hunter2", "give an access token"),
            ("http://ntfy.example/night", "plain http"),
        ];
        for (url, remedy) in cases {
            let message = topic(url, None).unwrap_err().to_string();
            assert!(message.contains(remedy) && !message.contains("hunter2"), "{message}");
        }
    }
}
