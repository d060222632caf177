//! Reading GitHub's and GitLab's webhook deliveries, to find the labels that an issue has got.

use std::collections::BTreeSet;

use kedalio_core::assignment::TriggerEvent;
use serde::Deserialize;

use crate::{ApiRefusal, Result};

/// An issue, as Forgejo, Gitea and GitHub all write it.
#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct Issue {
    /// Its number in its repository.
    pub number: u64,
    /// Its title.
    pub title: String,
    /// Its text.
    pub body: Option<String>,
    /// Its page on the forge.
    pub html_url: String,
}

/// A label, as every forge writes it.
#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct Label {
    /// GitLab's word is `title`.
    #[serde(alias = "title")]
    pub name: String,
}

/// The event that labels were added to an issue.
#[derive(Clone, Debug, PartialEq)]
pub struct LabelEvent {
    /// Such as `owner/name`.
    pub repository: String,
    /// Those that the issue did not have before.
    pub labels: Vec<Label>,
    /// The issue.
    pub issue: Issue,
}

#[derive(Deserialize)]
struct GitHubEvent {
    action: String,
    label: Label,
    issue: Issue,
    repository: GitHubRepository,
}

#[derive(Deserialize)]
struct GitHubRepository {
    full_name: String,
}

#[derive(Deserialize)]
struct GitLabEvent {
    project: GitLabProject,
    object_attributes: GitLabIssue,
    #[serde(default)]
    labels: Vec<Label>,
    #[serde(default)]
    changes: GitLabChanges,
}

#[derive(Deserialize)]
struct GitLabProject {
    path_with_namespace: String,
}

#[derive(Deserialize)]
struct GitLabIssue {
    action: String,
    iid: u64,
    title: String,
    description: Option<String>,
    url: String,
}

#[derive(Default, Deserialize)]
struct GitLabChanges {
    labels: Option<GitLabLabels>,
}

#[derive(Deserialize)]
struct GitLabLabels {
    previous: Vec<Label>,
    current: Vec<Label>,
}

impl Issue {
    /// The event that it got `label`. `unique` distinguishes this time from others. What the
    /// issue's author wrote is untrusted, so it goes only into `data`.
    pub fn trigger_event(&self, label: &str, unique: &str) -> TriggerEvent {
        let Self { number, title, body, html_url } = self;
        TriggerEvent {
            id: format!("label:{unique}"),
            about: format!("issue #{number} got the label {label}"),
            data: Some(format!("{html_url}\n{title}\n\n{}", body.as_deref().unwrap_or_default())),
        }
    }
}

impl Label {
    /// Whether it is the one that an assignment waits for. Case does not matter.
    pub fn is(&self, awaited: &str) -> bool {
        self.name.trim().to_lowercase() == awaited.to_lowercase()
    }
}

impl LabelEvent {
    /// Reads a delivery whose `X-GitHub-Event` is `event`. GitHub sends one `labeled` for each
    /// label, also for those that an issue is opened with.
    pub fn from_github(event: Option<&str>, body: &[u8]) -> Result<Option<Self>> {
        let read = GitHubEvent::deserialize(json(body)?).ok();
        let read = read.filter(|read| event == Some("issues") && read.action == "labeled");
        Ok(read.map(|GitHubEvent { label, issue, repository, .. }| Self {
            repository: repository.full_name,
            labels: vec![label],
            issue,
        }))
    }

    /// Reads a delivery whose `X-Gitlab-Event` is `event`. GitLab lists a new issue's labels, and
    /// later those before and after a change.
    pub fn from_gitlab(event: Option<&str>, body: &[u8]) -> Result<Option<Self>> {
        let is_issue = event.is_some_and(|event| event.ends_with("Issue Hook"));
        let Some(read) = GitLabEvent::deserialize(json(body)?).ok().filter(|_| is_issue) else {
            return Ok(None);
        };
        let GitLabIssue { action, iid, title, description, url } = read.object_attributes;
        let (before, mut labels) = match read.changes.labels {
            _ if action == "open" => (Vec::new(), read.labels),
            Some(GitLabLabels { previous, current }) => (previous, current),
            None => return Ok(None),
        };
        let before: BTreeSet<_> = before.into_iter().map(|label| label.name).collect();
        labels.retain(|label| !before.contains(&label.name));
        Ok(Some(Self {
            repository: read.project.path_with_namespace,
            labels,
            issue: Issue { number: iid, title, body: description, html_url: url },
        }))
    }

    /// Whether it adds `label` in the repository at the path `repository`.
    pub fn adds(&self, repository: &str, label: &str) -> bool {
        self.repository.eq_ignore_ascii_case(repository)
            && self.labels.iter().any(|added| added.is(label))
    }
}

/// GitHub's default content type is a form, with the JSON in its field `payload`.
fn json(body: &[u8]) -> Result<serde_json::Value> {
    let read = match url::form_urlencoded::parse(body).next() {
        Some((name, json)) if name == "payload" => serde_json::from_str(&json),
        _ => serde_json::from_slice(body),
    };
    read.map_err(|error| ApiRefusal::DeliveryNotJson { cause: error.to_string() })
}
