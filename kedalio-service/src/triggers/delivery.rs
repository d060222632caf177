//! What arrives at a hook: who signed it, and what GitHub's and GitLab's bodies say.

use hmac::{Hmac, KeyInit, Mac};
use kedalio_core::api::Secret;
use reqwest::header::HeaderMap;
use serde::Deserialize;
use sha2::{Digest, Sha256};

use crate::forges::{Issue, Label};
use crate::{Error, Result};

/// The headers in which senders repeat an id when they repeat a delivery.
const ID_HEADERS: [&str; 3] = ["x-github-delivery", "idempotency-key", "webhook-id"];

/// One request to a hook.
#[derive(Clone, Copy, Debug)]
pub struct Delivery<'a> {
    /// Its headers.
    pub headers: &'a HeaderMap,
    /// Its body, byte for byte as it was signed.
    pub body: &'a [u8],
}

/// That labels were added to an issue.
pub(super) struct Labelled {
    /// Such as `owner/name`.
    pub(super) repository: String,
    pub(super) labels: Vec<String>,
    pub(super) issue: Issue,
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

impl Delivery<'_> {
    /// Checks GitHub's signature, which Forgejo and Gitea send too.
    pub(super) fn check_signature(&self, secret: &str) -> Result<()> {
        let claimed = self.header("x-hub-signature-256").and_then(|it| it.strip_prefix("sha256="));
        let claimed = claimed.and_then(|it| hex::decode(it).ok()).unwrap_or_default();
        keyed(secret).chain_update(self.body).verify_slice(&claimed).map_err(|_| {
            Error::Unsigned(
                "X-Hub-Signature-256 is missing or wrong; it is sha256= and the body's HMAC-SHA256 \
                 under the hook's secret, in hexadecimal",
            )
        })
    }

    /// GitLab sends the secret itself. Comparing two HMACs takes the same time for any guess.
    pub(super) fn check_gitlab_token(&self, secret: &Secret) -> Result<()> {
        let secret = secret.expose();
        let claimed = keyed(secret).chain_update(self.header("x-gitlab-token").unwrap_or_default());
        let right = keyed(secret).chain_update(secret).finalize().into_bytes();
        claimed.verify_slice(&right).map_err(|_| {
            Error::Unsigned("X-Gitlab-Token is missing or wrong; it is the hook's secret")
        })
    }

    /// A fingerprint of the sender's own id for it, if it gives one.
    pub(super) fn id(&self) -> Option<String> {
        let mut ids = ID_HEADERS.iter().filter_map(|name| self.headers.get(*name));
        ids.find(|id| !id.is_empty()).map(fingerprint)
    }

    /// GitHub sends one `labeled` for each label, also for those that an issue is opened with.
    pub(super) fn github_labels(&self) -> Result<Option<Labelled>> {
        let body = self.json()?;
        if self.header("x-github-event") != Some("issues") {
            return Ok(None);
        }
        let event = GitHubEvent::deserialize(body).ok().filter(|it| it.action == "labeled");
        Ok(event.map(|GitHubEvent { label, issue, repository, .. }| Labelled {
            repository: repository.full_name,
            labels: vec![label.name],
            issue,
        }))
    }

    /// GitLab lists a new issue's labels, and later those before and after a change.
    pub(super) fn gitlab_labels(&self) -> Result<Option<Labelled>> {
        let body = self.json()?;
        let is_issue = self.header("x-gitlab-event").is_some_and(|it| it.ends_with("Issue Hook"));
        let Some(event) = GitLabEvent::deserialize(body).ok().filter(|_| is_issue) else {
            return Ok(None);
        };
        let GitLabIssue { action, iid, title, description, url } = event.object_attributes;
        let (before, after) = match event.changes.labels {
            _ if action == "open" => (Vec::new(), event.labels),
            Some(GitLabLabels { previous, current }) => (previous, current),
            None => return Ok(None),
        };
        let added = after.into_iter().filter(|new| before.iter().all(|old| old.name != new.name));
        Ok(Some(Labelled {
            repository: event.project.path_with_namespace,
            labels: added.map(|it| it.name).collect(),
            issue: Issue { number: iid, title, body: description, html_url: url },
        }))
    }

    /// GitHub's default content type is a form, with the JSON in its field `payload`.
    fn json(&self) -> Result<serde_json::Value> {
        let read = match url::form_urlencoded::parse(self.body).next() {
            Some((name, json)) if name == "payload" => serde_json::from_str(&json),
            _ => serde_json::from_slice(self.body),
        };
        read.map_err(|error| Error::invalid(format!("the delivery is not JSON: {error}")))
    }

    fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name)?.to_str().ok()
    }
}

pub(super) fn fingerprint(bytes: impl AsRef<[u8]>) -> String {
    hex::encode(Sha256::digest(bytes))
}

fn keyed(secret: &str) -> Hmac<Sha256> {
    Hmac::new_from_slice(secret.as_bytes()).expect("HMAC takes a key of any length")
}
