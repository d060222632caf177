//! Helpers for MCP tools' results: links, times, short lists, and the marking of untrusted text.

use kedalio_api::PublicUrl;
use kedalio_api::connector::without_secrets;
use kedalio_core::{Timestamp, truncate};
use kedalio_service::{Chat, Error};
use kedalio_text::Localizer;
use serde_json::{Value, json};

/// The most entries of one list.
const LISTED_MAX: usize = 50;
/// How many characters of a text an entry of a list shows.
pub(super) const LINE_LENGTH: usize = 240;
/// How many a result about one thing shows.
pub(super) const PARAGRAPH_LENGTH: usize = 2_000;

/// The chat that calls a tool, and what its result is worded with.
pub(super) struct ToolContext {
    pub(super) chat: Chat,
    pub(super) localizer: Localizer,
    server: PublicUrl,
}

impl ToolContext {
    pub(super) async fn new(chat: Chat) -> Result<Self, Error> {
        let (server, preferences) = chat.url_and_preferences().await?;
        let localizer = Localizer { language: preferences.language, zone: preferences.zone };
        Ok(Self { chat, localizer, server })
    }

    pub(super) fn link(&self, path: impl AsRef<str>) -> String {
        self.server.join(path.as_ref())
    }

    /// On the owner's clock, with the weekday, which models miscount.
    pub(super) fn time(&self, at: Timestamp) -> String {
        at.with_timezone(&self.localizer.zone).format("%a %Y-%m-%d %H:%M %:z").to_string()
    }
}

/// Marks text that an agent or an outsider may have written. It cannot escape a JSON string.
pub(super) fn untrusted(text: &str, length_max: usize) -> Value {
    // Cutting first could leave too little of a secret to know it by.
    json!({ "untrusted_data": truncate(without_secrets(text).trim(), length_max) })
}

pub(super) fn list<T>(items: &[T], show: impl Fn(&T) -> Value) -> Value {
    list_of(items.len(), items, show)
}

/// The same, when `items` are only the first of `total`.
pub(super) fn list_of<T>(total: usize, items: &[T], show: impl Fn(&T) -> Value) -> Value {
    let more = total.saturating_sub(LISTED_MAX);
    let more = (more > 0).then(|| json!(format!("and {more} more, which the app shows")));
    items.iter().take(LISTED_MAX).map(show).chain(more).collect()
}
