//! What a host finds in a push that should stay out of the repository, unless the owner passes it.

use serde::{Deserialize, Serialize};

use super::{Event, PushObstacle, Request, RequestState, Ruling, Step, Team};
use crate::{Call, Digest, Result, RunId, Timestamp, Verdict, messages};

/// How many findings one request shows. The rest get the next one.
const ASKED_MAX: usize = 200;

messages! {
    /// Something in a push that looks wrong. A `fingerprint` tells one secret from another, and
    /// says nothing of its value.
    #[derive(Eq, Deserialize)]
    #[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
    #[serde(deny_unknown_fields)]
    pub enum PushFinding {
        LikelySecretInFile { rule: String, path: String, line: u32, fingerprint: String }
            => "{path}:{line} seems to hold a secret ({rule})";
        LikelySecretInMessage { rule: String, object: String, fingerprint: String }
            => "the message of {object} seems to hold a secret ({rule})";
        UnfilteredFile { path: String, filter: String }
            => "{path} has not been through git's filter {filter}";
        UnknownSubmoduleCommit { path: String, commit: String }
            => "the submodule {path} is at {commit}, which its repository is not known to have";
    }
}

/// A host's findings in a push.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct PushFindings {
    /// The findings.
    pub findings: Vec<PushFinding>,
    /// Whether to ask the owner. Without it, the agent gets a chance to mend its commits first.
    pub asks_owner: bool,
}

impl PushFinding {
    /// What an answer is about. For a secret that is its value, wherever it is moved.
    pub fn subject(&self) -> (&'static str, &str) {
        match self {
            Self::LikelySecretInFile { fingerprint, .. }
            | Self::LikelySecretInMessage { fingerprint, .. } => ("secret", fingerprint),
            Self::UnfilteredFile { path, .. } => ("path", path),
            Self::UnknownSubmoduleCommit { commit, .. } => ("commit", commit),
        }
    }

    fn place(&self) -> &str {
        match self {
            Self::LikelySecretInMessage { object, .. } => object,
            Self::LikelySecretInFile { path, .. }
            | Self::UnfilteredFile { path, .. }
            | Self::UnknownSubmoduleCommit { path, .. } => path,
        }
    }
}

impl Request {
    fn shows(&self, finding: &PushFinding) -> bool {
        self.findings.iter().any(|own| own.subject() == finding.subject())
    }
}

impl Team {
    /// Decides a push's findings, also after the run's end. There is no obstacle once the owner has
    /// passed each of them, for any run of the team.
    pub fn push_findings(
        &mut self,
        now: Timestamp,
        run: &RunId,
        found: &PushFindings,
    ) -> Result<(Option<PushObstacle>, Vec<Event>)> {
        self.step(now, |step| step.push_findings(run, found))
    }

    fn request_showing(&self, finding: &PushFinding, state: RequestState) -> Option<&Request> {
        self.requests.iter().find(|request| request.state == state && request.shows(finding))
    }
}

impl Step<'_> {
    fn push_findings(&mut self, id: &RunId, found: &PushFindings) -> Result<Option<PushObstacle>> {
        let team = &*self.team;
        let context = team.tree.get(id)?.context.clone();
        let mut open = found.findings.clone();
        open.retain(|finding| team.request_showing(finding, RequestState::Allowed).is_none());
        if open.is_empty() {
            return Ok(None);
        }
        for finding in &open {
            if let Some(Request { id, .. }) = team.request_showing(finding, RequestState::Denied) {
                let (findings, request) = (vec![finding.clone()], id.clone());
                return Ok(Some(PushObstacle::FindingsDenied { findings, request }));
            }
        }
        open.truncate(ASKED_MAX);
        let findings = PushObstacle::first_few(&open);
        let shows_all = |request: &&Request| open.iter().all(|finding| request.shows(finding));
        if let Some(request) = team.pending_requests().find(shows_all) {
            let request = request.id.clone();
            return Ok(Some(PushObstacle::FindingsAwaitAnswer { findings, request }));
        }
        if !found.asks_owner {
            return Ok(Some(PushObstacle::FindingsToMend { findings }));
        }

        let is_included = |request: &&Request| {
            let is_open = |old: &PushFinding| open.iter().any(|it| it.subject() == old.subject());
            !request.findings.is_empty() && request.findings.iter().all(is_open)
        };
        let replaced = team.pending_requests_of(id).filter(is_included);
        let replaced: Vec<_> = replaced.map(|request| request.id.clone()).collect();
        let mut places: Vec<_> = open.iter().map(PushFinding::place).collect();
        places.dedup();
        let (call, content) = (Call::push_of(places), Digest::of(&open));
        call.validate()?;
        let call_id = format!("push {}", team.requests.len());
        let ruling = Ruling { verdict: Verdict::Ask, reasons: Vec::new(), request: None };
        let opened = team.new_request(id, call_id, (call, context), ruling, Vec::new());
        let request = opened.id.clone();
        self.open_request(Request { findings: open, ..opened }, content)?;
        self.withdraw_all(replaced, "A later request names these findings and more.");
        Ok(Some(PushObstacle::FindingsAwaitAnswer { findings, request }))
    }
}
