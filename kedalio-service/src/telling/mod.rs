//! Telling the owner: the journal, notifications and the morning report.

mod channels;
mod ntfy;
mod outbox;
mod push;
mod reports;
mod words;

use kedalio_api::JournalLine;
use kedalio_api::notifications::Entry;
use kedalio_core::time::Language;

pub(crate) use self::channels::Channel;
pub use self::push::NewPush;
use crate::{Caller, Result, Service};

/// The most lines that one listing gives.
const PAGE_MAX: u32 = 500;

impl Service {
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
        let words = self.words(language).await?;
        let entries = self.store().journal(before.unwrap_or(i64::MAX), limit.min(PAGE_MAX)).await?;
        let lines = entries.into_iter().map(|(number, at, Entry { project, news })| JournalLine {
            number,
            at,
            project,
            text: words.news(&news),
            path: news.path(),
            news,
        });
        Ok(lines.collect())
    }
}
