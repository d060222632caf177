//! Notifications to the owner: the journal, the channels and the morning report.

mod channels;
mod ntfy;
mod outbox;
mod reports;
mod waiting;
mod web_push;
mod wording;

use std::sync::Arc;

use kedalio_api::JournalLine;
use kedalio_api::notifications::{NotificationKind, NotificationRecord};
use kedalio_core::time::Language;
use kedalio_text::Localizer;

pub use self::web_push::NewWebPush;
use self::wording::sentence;
use crate::cache::TeamCache;
use crate::store::Store;
use crate::vault::Vault;
use crate::{Caller, Result, Settings};

/// The most lines that one listing gives.
const PAGE_MAX: u32 = 500;

part! {
    /// The journal, channels and morning reports.
    pub struct Notifications {
        store: Arc<Store>,
        vault: Arc<Vault>,
        settings: Arc<Settings>,
        cache: Arc<TeamCache>,
    }
}

impl Notifications {
    /// The journal's newest lines, or those before the number `before`. They are worded in
    /// `language`, by default the owner's.
    pub async fn journal(
        &self,
        caller: &Caller,
        before: Option<i64>,
        limit: u32,
        language: Option<Language>,
    ) -> Result<Vec<JournalLine>> {
        caller.owner()?;
        let localizer = self.settings.localizer(language).await?;
        let entries = self.store.journal(before.unwrap_or(i64::MAX), limit.min(PAGE_MAX)).await?;
        let mut lines = Vec::with_capacity(entries.len());
        for (number, at, NotificationRecord { project, kind }) in entries {
            let (text, path) = (self.worded(&localizer, &kind).await?, kind.path());
            lines.push(JournalLine { number, at, project, text, path, kind });
        }
        Ok(lines)
    }

    async fn worded(&self, localizer: &Localizer, kind: &NotificationKind) -> Result<String> {
        let title = match kind.assignment() {
            Some(id) => self.store.assignment_title(id).await?,
            None => None,
        };
        Ok(sentence(localizer, kind, title.as_deref()))
    }
}
