//! Judges the paths that a push changes as edits, whatever wrote them.
//!
//! A request about them differs from others: no call waits for it, but saved work does. So it has
//! no time limit with the owner, and lasts for as long as that work is unpushed.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::run::Run;
use super::{Event, Request, RequestState, Ruling, Step, Team};
use crate::{Call, Digest, ReasonKind, RequestId, Result, RunId, Timestamp, Verdict, WrittenPaths};

/// A request names at most this many paths. Past that it names their folders.
const NAMED_MAX: usize = 100;
/// The deepest folders that it names then.
const NAMED_DEPTH_MAX: usize = 8;

/// A run's changes to the base that a push would carry.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct PushedEdits {
    /// From the repository's root. One that ends in `/`, such as a link, stands for all below it.
    pub paths: Vec<String>,
    /// Other runs whose work it has taken in. Their answers count, like those of the runs above.
    #[serde(default)]
    pub merged: BTreeSet<RunId>,
}

/// A path that may not be pushed as things are.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct RestrictedEdit {
    /// The path.
    pub path: String,
    /// What the rules say to it.
    pub verdict: Verdict,
}

impl RestrictedEdit {
    /// The paths to decide `edits` by: all, or if they are too many to read, the folders that hold
    /// them and the strictest one. If any are denied, only those count.
    pub fn summary(edits: &[Self]) -> Vec<String> {
        let Some(strictest) = edits.iter().rev().max_by_key(|edit| edit.verdict) else {
            return Vec::new();
        };
        let counts =
            |edit: &&Self| strictest.verdict != Verdict::Deny || edit.verdict == Verdict::Deny;
        let cut_at = |depth: usize| {
            let mut named = BTreeSet::new();
            for Self { path, .. } in edits.iter().filter(counts) {
                let end = path.match_indices('/').nth(depth);
                named.insert(end.map_or(path.as_str(), |(slash, _)| &path[..=slash]));
                if named.len() > NAMED_MAX {
                    return None;
                }
            }
            Some(named)
        };
        let mut depths = [usize::MAX].into_iter().chain((0..NAMED_DEPTH_MAX).rev());
        let mut named = depths.find_map(cut_at).unwrap_or(["./"].into());
        named.insert(&strictest.path);
        named.into_iter().map(str::to_owned).collect()
    }
}

impl Request {
    /// Whether it asks about the files that a push changes. Such a request outlasts its run.
    pub fn holds_back_work(&self) -> bool {
        self.call.is_push_of_files()
    }

    fn written_paths(&self) -> WrittenPaths {
        self.call.written_paths(&self.context)
    }
}

impl Team {
    /// The edits that a restrictive rule or a protected path stops, and no answer has allowed.
    pub fn restricted_edits(
        &self,
        run: &RunId,
        edits: &PushedEdits,
    ) -> Result<Vec<RestrictedEdit>> {
        let run = self.tree.get(run)?;
        let allowed = self.requests_for(run, edits, RequestState::Allowed);
        let allowed: Vec<_> = allowed.map(|request| (request, request.written_paths())).collect();
        let chain = self.chain(run, &run.context);
        let restricted = |path: &String| {
            let call = Call::push_of([path]);
            let verdict = chain.check(&call, &run.context).verdict();
            let allows = |(request, written): &(&Request, WrittenPaths)| {
                verdict != Verdict::Deny
                    && written.covers(path)
                    && self.is_allowed_by(request, verdict, &call, &run.context)
            };
            let passes = verdict == Verdict::Allow || allowed.iter().any(allows);
            (!passes).then(|| RestrictedEdit { path: path.clone(), verdict })
        };
        Ok(edits.paths.iter().filter_map(restricted).collect())
    }

    /// Decides the [summary](RestrictedEdit::summary) of a push's restricted edits, also after the
    /// run's end and for an engine that cannot ask. A repeat finds the request that is pending, and
    /// paths that were denied together stay denied.
    pub fn push_edits(
        &mut self,
        now: Timestamp,
        run: &RunId,
        edits: &PushedEdits,
    ) -> Result<(Ruling, Vec<Event>)> {
        self.step(now, |step| step.push_edits(run, edits))
    }

    /// The run and those above it, the lead last: whose work its first commit may hold.
    pub fn lineage(&self, run: &RunId) -> Result<Vec<RunId>> {
        Ok(self.tree.lineage(self.tree.get(run)?).map(|run| run.id.clone()).collect())
    }

    /// The runs that have had a request, and so may matter among [`PushedEdits::merged`].
    pub fn askers(&self) -> BTreeSet<RunId> {
        self.requests.iter().map(|request| request.run.clone()).collect()
    }

    /// Whether a host has work still to push, for which the rules must stay current.
    pub fn has_unpushed_work(&self) -> bool {
        self.tree.runs().any(Run::has_unpushed_work)
    }

    /// Whether any work may still wait for a request that [holds it back](Request::holds_back_work).
    pub(super) fn is_work_waiting(&self, request: &Request) -> bool {
        let mut subtree = self.tree.subtree(&self.tree[&request.run]);
        request.holds_back_work() && subtree.any(|run| run.is_live() || run.has_unpushed_work())
    }

    fn requests_for<'a>(
        &'a self,
        run: &'a Run,
        edits: &'a PushedEdits,
        state: RequestState,
    ) -> impl Iterator<Item = &'a Request> {
        self.requests.iter().filter(move |request| {
            request.state == state
                && request.findings.is_empty()
                && (edits.merged.contains(&request.run)
                    || self.tree.is_within(&run.id, &request.run))
        })
    }
}

impl Run {
    fn has_unpushed_work(&self) -> bool {
        self.has_unsaved_work || !self.publication.is_complete()
    }
}

impl Step<'_> {
    fn push_edits(&mut self, id: &RunId, edits: &PushedEdits) -> Result<Ruling> {
        let team = &*self.team;
        if team.restricted_edits(id, edits)?.is_empty() {
            return Ok(Ruling { verdict: Verdict::Allow, reasons: Vec::new(), request: None });
        }
        let (run, call) = (&team.tree[id], Call::push_of(&edits.paths));
        call.validate()?;
        let ruling = team.decide(run, &call, &run.context);
        if ruling.verdict == Verdict::Deny {
            return Ok(ruling);
        }

        let written = call.written_paths(&run.context);
        let is_included = |request: &&Request| {
            let mut paths = request.call.subject().unwrap_or_default().split('\n');
            request.holds_back_work() && paths.all(|path| written.covers(path))
        };
        let was_answered =
            |request: &&Request| request.resolution.iter().any(|end| end.by.is_some());
        let denied = team.requests_for(run, edits, RequestState::Denied);
        if let Some(Request { id, note, .. }) = denied.filter(was_answered).find(is_included) {
            let why = ReasonKind::RecentlyDenied { request: id.to_string(), note: note.clone() };
            return Ok(ruling.overridden(Verdict::Deny, &call, why));
        }
        let is_enough = |request: &&Request| {
            let shown = request.written_paths();
            request.holds_back_work()
                && (request.serious || ruling.verdict == Verdict::Ask)
                && edits.paths.iter().all(|path| shown.covers(path))
        };
        if let Some(request) = team.requests_for(run, edits, RequestState::Pending).find(is_enough)
        {
            return Ok(request.ruling());
        }

        let own = team.pending_requests_of(id).filter(|request| request.findings.is_empty());
        let replaced: Vec<_> = own.filter(is_included).map(|request| request.id.clone()).collect();
        let (call_id, content) = (format!("push {}", team.requests.len()), Digest::of(&call));
        let request =
            team.new_request(id, call_id, (call, run.context.clone()), ruling, Vec::new());
        let ruling = self.open_request(request, content)?;
        self.withdraw_all(replaced, "A later request names these paths and more.");
        Ok(ruling)
    }

    /// The run's work has arrived, so it no longer waits for a request of its own or an ancestor's.
    pub(super) fn withdraw_edits_above(&mut self, run: &RunId) {
        let team = &*self.team;
        let is_needless = |request: &&Request| {
            request.holds_back_work()
                && team.tree.is_within(run, &request.run)
                && !team.tree.subtree(&team.tree[&request.run]).any(Run::has_unpushed_work)
        };
        let needless = team.pending_requests().filter(is_needless);
        let needless = needless.map(|request| request.id.clone()).collect();
        self.withdraw_all(needless, "The work no longer waits for this.");
    }

    pub(super) fn withdraw_all(&mut self, requests: Vec<RequestId>, note: &str) {
        for request in requests {
            self.close_request(request, RequestState::Withdrawn, note);
        }
    }
}
