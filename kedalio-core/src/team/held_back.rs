//! Work that a host has saved but will not push, and why.

use std::collections::BTreeSet;
use std::fmt;

use serde::{Deserialize, Serialize};

use super::{PushFinding, Ruling};
use crate::{ReasonKind, RequestId, messages, truncate};

/// How many paths or rules an obstacle names.
const NAMED_MAX: usize = 5;
/// The length of each, and of a note, in characters.
const SHOWN_MAX: usize = 500;

/// A run's work that is saved on its host, and may not be pushed as things are.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct HeldBack {
    /// What keeps it from being pushed.
    pub obstacles: Vec<PushObstacle>,
    /// The run's working tree on its host, which is kept.
    pub tree: String,
    /// The git command that copies the work into a checkout on the host's machine.
    pub fetch: String,
}

messages! {
    /// One cause for not pushing. It names a secret, and never holds its value.
    #[derive(Eq, Deserialize)]
    #[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
    #[serde(deny_unknown_fields)]
    pub enum PushObstacle {
        EditsAwaitAnswer { paths: Vec<String>, request: RequestId }
            => "it changes {}, and is pushed once request {request} is allowed", paths.join(", ");
        EditsDeniedByAnswer { paths: Vec<String>, request: RequestId, note: Option<String> }
            => "it changes {}, and request {request} was denied{}", paths.join(", "), aside(note);
        EditsDeniedByRules { paths: Vec<String>, rules: Vec<String> }
            => "it changes {}, which the rules deny: {}", paths.join(", "), rules.join(", ");
        FindingsToMend { findings: Vec<PushFinding> } => "{}", listed(findings);
        FindingsAwaitAnswer { findings: Vec<PushFinding>, request: RequestId }
            => "{}, and it is pushed if request {request} is allowed", listed(findings);
        FindingsDenied { findings: Vec<PushFinding>, request: RequestId }
            => "{}, and request {request} was denied", listed(findings);
        SecretInFile { secret: String, path: String }
            => "the value of the secret {secret} is in the file {path}";
        SecretInName { secret: String, name: String }
            => "the value of the secret {secret} is in the name {name}";
        SecretInMessage { secret: String, object: String }
            => "the value of the secret {secret} is in the message or author of {object}";
    }
}

impl HeldBack {
    /// The requests that it waits for.
    pub fn requests(&self) -> impl Iterator<Item = &RequestId> {
        self.obstacles.iter().filter_map(PushObstacle::request)
    }

    /// What a run's problem says besides the sentence about any of `held`, which comes last in it.
    pub fn rest_of<'a, 'b>(
        problem: Option<&'a str>,
        held: impl IntoIterator<Item = &'b Self>,
    ) -> Option<&'a str> {
        let problem = problem?;
        let rest = held.into_iter().find_map(|held| problem.strip_suffix(&held.to_string()));
        rest.map_or(Some(problem), |rest| rest.strip_suffix(". "))
    }

    /// Without where it is, which is of no use to another agent.
    pub(super) fn why(&self) -> String {
        let obstacles: Vec<_> = self.obstacles.iter().map(PushObstacle::to_string).collect();
        format!("Its work is held back: {}", obstacles.join("; "))
    }
}

impl fmt::Display for HeldBack {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { tree, fetch, .. } = self;
        write!(
            formatter,
            "{}. The working tree is kept at {tree}. On its host, this copies the work into a \
             checkout: {fetch}",
            self.why()
        )
    }
}

impl PushObstacle {
    /// What a [ruling on edits](super::Team::push_edits) that does not allow `paths` amounts to.
    pub fn of_edits(paths: &[String], ruling: Ruling) -> Self {
        let paths = named(paths);
        if let Some(request) = ruling.request {
            return Self::EditsAwaitAnswer { paths, request };
        }
        let first = ruling.reasons.first().and_then(|reason| reason.kind.as_ref());
        if let Some(ReasonKind::RecentlyDenied { request, note }) = first
            && let Ok(request) = request.parse()
        {
            let note = note.as_deref().map(|note| truncate(note, SHOWN_MAX).into_owned());
            return Self::EditsDeniedByAnswer { paths, request, note };
        }
        let rules: BTreeSet<_> = ruling.reasons.into_iter().filter_map(|it| it.rule).collect();
        Self::EditsDeniedByRules { paths, rules: named(&rules) }
    }

    /// The request whose answer can remove it.
    pub fn request(&self) -> Option<&RequestId> {
        match self {
            Self::EditsAwaitAnswer { request, .. } | Self::FindingsAwaitAnswer { request, .. } => {
                Some(request)
            }
            _ => None,
        }
    }

    /// Whether only other commits can remove it, and neither an answer nor a change of rules.
    pub fn is_final(&self) -> bool {
        self.request().is_none()
            && !matches!(self, Self::EditsDeniedByRules { .. } | Self::FindingsToMend { .. })
    }

    pub(super) fn first_few(findings: &[PushFinding]) -> Vec<PushFinding> {
        findings.iter().take(NAMED_MAX).cloned().collect()
    }
}

fn named<'a>(items: impl IntoIterator<Item = &'a String>) -> Vec<String> {
    let mut items = items.into_iter().map(|item| truncate(item, SHOWN_MAX).into_owned());
    let mut named: Vec<_> = items.by_ref().take(NAMED_MAX).collect();
    named.extend(items.next().map(|_| "…".to_owned()));
    named
}

fn aside(note: &Option<String>) -> String {
    note.as_ref().map(|note| format!(" ({note})")).unwrap_or_default()
}

fn listed(findings: &[PushFinding]) -> String {
    Vec::from_iter(findings.iter().map(PushFinding::to_string)).join(", ")
}
