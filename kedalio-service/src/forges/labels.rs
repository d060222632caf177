//! Reading from Forgejo's and Gitea's timelines which labels were added to issues.
//!
//! Their webhook deliveries do not say which label changed, and can list the labels from before.

use std::collections::BTreeMap;

use chrono::{DateTime, SecondsFormat};
use kedalio_api::{Issue, Label};
use kedalio_core::Timestamp;
use reqwest::{Method, Url};
use serde::Deserialize;

use super::RemoteRepository;
use super::client::PAGES_MAX;
use crate::Result;
use crate::clock::now;

/// One time that a label was put on an issue.
pub(crate) struct Labelling {
    /// Its entry in the issue's timeline. These rise across the whole forge.
    pub(crate) entry: u64,
    pub(crate) label: Label,
    pub(crate) issue: Issue,
}

#[derive(Deserialize)]
struct TimelineEntry {
    id: u64,
    created_at: Timestamp,
    #[serde(rename = "type")]
    kind: String,
    /// For a label, `1` if it was added and nothing if it was removed.
    body: Option<String>,
    label: Option<Label>,
}

impl RemoteRepository {
    /// The time on the forge's own clock, which is the one that its timelines keep.
    pub(crate) async fn clock(&self) -> Result<Timestamp> {
        let response = self.client.fetch(self.request(Method::GET, &[])).await?;
        let date = response.header("date").and_then(|date| DateTime::parse_from_rfc2822(date).ok());
        Ok(date.map_or_else(now, |date| date.to_utc()))
    }

    /// Each label that was added to an issue from `since` on, the oldest first.
    pub(crate) async fn labellings(&self, since: Timestamp) -> Result<Vec<Labelling>> {
        let mut changed = self.url_since(&["issues"], since);
        changed.query_pairs_mut().append_pair("type", "issues").append_pair("state", "all");
        let mut labellings = Vec::new();
        for issue in self.client.all::<Issue>(changed).await? {
            let entries = self.timeline(issue.number, since).await?.into_values();
            let added = entries.filter(|entry| {
                entry.kind == "label"
                    && entry.body.as_deref() == Some("1")
                    && entry.created_at >= since
            });
            labellings.extend(added.filter_map(|entry| {
                Some(Labelling { entry: entry.id, label: entry.label?, issue: issue.clone() })
            }));
        }
        labellings.sort_by_key(|labelling| labelling.entry);
        Ok(labellings)
    }

    /// Reads until a page brings nothing new, since this list's total counts only its own page.
    async fn timeline(&self, issue: u64, since: Timestamp) -> Result<BTreeMap<u64, TimelineEntry>> {
        let url = self.url_since(&["issues", &issue.to_string(), "timeline"], since);
        let mut entries = BTreeMap::new();
        for page in 1..=PAGES_MAX {
            let response = self.client.get_page(&url, page).await?;
            let (known, read) =
                (entries.len(), self.client.read_page::<TimelineEntry>(response, page)?);
            entries.extend(read.items.into_iter().map(|entry| (entry.id, entry)));
            if entries.len() == known {
                break;
            }
        }
        Ok(entries)
    }

    fn url_since(&self, segments: &[&str], since: Timestamp) -> Url {
        let mut url = self.url(segments);
        url.query_pairs_mut()
            .append_pair("since", &since.to_rfc3339_opts(SecondsFormat::Secs, true));
        url
    }
}
