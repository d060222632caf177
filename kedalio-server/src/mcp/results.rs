//! What results share: links, the owner's clock, short lists, and the mark on outsiders' text.

use kedalio_api::connector::without_secrets;
use kedalio_api::notifications::shortened;
use kedalio_api::{Preferences, PublicUrl};
use kedalio_core::Timestamp;
use kedalio_service::{Chat, Error};
use serde_json::{Value, json};

/// The most entries of one list.
const LISTED_MAX: usize = 50;
/// How much of a text a list's entry has.
pub(super) const LINE: usize = 240;
/// How much of it a result about one thing has.
pub(super) const PARAGRAPH: usize = 2_000;

/// The chat that calls a tool, and what its result is worded with.
pub(super) struct Call {
    pub(super) chat: Chat,
    pub(super) preferences: Preferences,
    server: PublicUrl,
}

impl Call {
    pub(super) async fn new(chat: Chat) -> Result<Self, Error> {
        let (server, preferences) = chat.surroundings().await?;
        Ok(Self { chat, preferences, server })
    }

    pub(super) fn link(&self, path: impl AsRef<str>) -> String {
        self.server.join(path.as_ref())
    }

    /// On the owner's clock, with the weekday, which models miscount.
    pub(super) fn time(&self, at: Timestamp) -> String {
        at.with_timezone(&self.preferences.zone).format("%a %Y-%m-%d %H:%M %:z").to_string()
    }
}

/// Text that an agent or an outsider may have written. As a JSON string, it cannot leave its mark.
pub(super) fn data(text: &str, bytes_max: usize) -> Value {
    // Cutting first could leave too little of a secret to know it by.
    json!({ "untrusted_data": shortened(&without_secrets(text), bytes_max) })
}

pub(super) fn list<T>(items: &[T], show: impl Fn(&T) -> Value) -> Value {
    let more = items.len().saturating_sub(LISTED_MAX);
    let more = (more > 0).then(|| json!(format!("and {more} more, which the app shows")));
    items.iter().take(LISTED_MAX).map(show).chain(more).collect()
}
