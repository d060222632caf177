//! Decides git pushes by the refs that they move, and records what a host has pushed.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::run::Run;
use super::{EventKind, HeldBack, Request, Ruling, Step, Team};
use crate::limits::PUSHED_REFS_MAX;
use crate::refusal::ensure;
use crate::validate::{Field, check_branch, check_commit, check_text, quoted};
use crate::{Call, Digest, InvalidInput, Result, RunId, Verdict};

/// What a push does to one ref. Its `Display` says so in words.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct RefUpdate {
    /// The ref in full, such as `refs/heads/main`.
    #[cfg_attr(feature = "openapi", schema(value_type = crate::schema::RefName))]
    pub name: String,
    /// The full hash that it gets. With none, it is deleted.
    #[cfg_attr(feature = "openapi", schema(value_type = Option<crate::schema::CommitHash>))]
    pub commit: Option<String>,
    /// Whether that may drop what the ref held.
    #[serde(default)]
    pub forced: bool,
}

/// What a host last said of a run's branch in the project's repository.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Publication {
    pub(super) commit: Option<String>,
    pub(super) problem: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) held_back: Option<HeldBack>,
}

impl Publication {
    /// Whether all of the run's work has arrived.
    pub(super) fn is_complete(&self) -> bool {
        self.problem.is_none() && self.held_back.is_none()
    }

    /// Why it has not, in words.
    pub(super) fn problem_text(&self) -> Option<String> {
        join_problems([self.problem.clone(), self.held_back.as_ref().map(HeldBack::to_string)])
    }
}

pub(super) fn join_problems(problems: [Option<String>; 2]) -> Option<String> {
    problems.into_iter().flatten().reduce(|first, second| format!("{first}. {second}"))
}

impl RefUpdate {
    /// The branch, if the ref is one.
    pub fn branch(&self) -> Option<&str> {
        self.name.strip_prefix("refs/heads/")
    }

    /// Refuses a name or a hash that git would not take, or could read as something else.
    pub fn validate(&self) -> Result<()> {
        ensure!(
            self.name.starts_with("refs/"),
            InvalidInput::ShortRef { text: quoted(&self.name) }
        );
        check_branch(&self.name)?;
        check_commit(self.commit.as_deref())
    }

    /// Whether approving this update approves `other`.
    pub(super) fn covers(&self, other: &Self) -> bool {
        (&self.name, &self.commit) == (&other.name, &other.commit) && self.forced >= other.forced
    }

    /// The plainest command that does this, which is what rules are written for.
    fn as_command(&self) -> String {
        let option = match self.commit {
            None => " --delete",
            Some(_) if self.forced => " --force",
            Some(_) => "",
        };
        let name = self.branch().filter(|branch| reads_as_a_branch(branch)).unwrap_or(&self.name);
        if name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_./".contains(&byte)) {
            return format!("git push{option} origin {name}");
        }
        format!("git push{option} origin '{}'", name.replace('\'', r"'\''"))
    }
}

/// Whether `git push` takes this short name for the branch of that name, and nothing else.
fn reads_as_a_branch(name: &str) -> bool {
    let first = name.split('/').next().unwrap_or_default().to_ascii_lowercase();
    name.starts_with(char::is_alphanumeric)
        && !["head", "heads", "refs", "tag", "tags"].contains(&first.as_str())
}

impl fmt::Display for RefUpdate {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.commit, self.forced) {
            (None, _) => write!(formatter, "deletes {}", self.name),
            (Some(commit), true) => write!(formatter, "forces {} to {commit}", self.name),
            (Some(commit), false) => write!(formatter, "moves {} to {commit}", self.name),
        }
    }
}

pub(super) fn check_updates(updates: &[RefUpdate]) -> Result<()> {
    ensure!(updates.len() <= PUSHED_REFS_MAX, InvalidInput::TooManyRefs { max: PUSHED_REFS_MAX });
    updates.iter().try_for_each(RefUpdate::validate)
}

impl Run {
    /// Deleting its branch is not among a run's rights, since that is where its work is kept.
    fn moves_own_branch(&self, update: &RefUpdate) -> bool {
        self.is_hosted()
            && update.commit.is_some()
            && update.branch() == Some(self.id.branch().as_str())
    }
}

impl Team {
    /// Whether an allowed request showed this update, and was serious if `verdict` is.
    fn is_approved(&self, run: &Run, update: &RefUpdate, call: &Call, verdict: Verdict) -> bool {
        let approvals = run.memory.approved.iter().filter(|(shown, _)| shown.covers(update));
        let mut requests = approvals.filter_map(|(_, request)| self.request(request).ok());
        requests.any(|request| self.is_allowed_by(request, verdict, call, &run.context))
    }
}

impl Step<'_> {
    pub(super) fn push(&mut self, id: &RunId, updates: Vec<RefUpdate>) -> Result<Ruling> {
        let team = &*self.team;
        let run = team.tree.get(id)?.check_can_call(self.now)?;
        check_updates(&updates)?;
        let context = run.context.clone();

        let mut unapproved = Vec::new();
        for update in updates.into_iter().filter(|update| !run.moves_own_branch(update)) {
            let call = Call::bash(update.as_command());
            let ruling = team.decide(run, &call, &context);
            match ruling.verdict {
                Verdict::Deny => return Ok(ruling),
                Verdict::Allow => {}
                verdict if team.is_approved(run, &update, &call, verdict) => {}
                _ => unapproved.push(update),
            }
        }
        if unapproved.is_empty() {
            return Ok(Ruling { verdict: Verdict::Allow, reasons: Vec::new(), request: None });
        }

        let commands: Vec<_> = unapproved.iter().map(RefUpdate::as_command).collect();
        let call = Call::bash(commands.join(" && "));
        let is_same = |request: &&Request| {
            request.run == *id && request.call == call && request.pushes == unapproved
        };
        if let Some(request) = team.pending_requests().find(is_same) {
            return Ok(request.ruling());
        }
        let ruling = team.decide(run, &call, &context);
        if let Some(why) = team.why_not_ask(self.now, run, &call, &context) {
            return Ok(ruling.overridden(Verdict::Deny, &call, why));
        }
        let (call_id, content) = (format!("push {}", team.requests.len()), Digest::of(&unapproved));
        let request = team.new_request(id, call_id, (call, context), ruling, unapproved);
        self.open_request(request, content)
    }

    pub(super) fn landed(&mut self, run: RunId, updates: Vec<RefUpdate>) -> Result<()> {
        let approved = &self.team.tree.get(&run)?.memory.approved;
        check_updates(&updates)?;
        if approved.iter().any(|(shown, _)| updates.iter().any(|update| shown.covers(update))) {
            self.record(EventKind::ApprovalUsed { run, updates });
        }
        Ok(())
    }

    pub(super) fn published(&mut self, run: RunId, host: &str, report: Publication) -> Result<()> {
        self.team.may_read_secrets(host, &run)?;
        check_commit(report.commit.as_deref())?;
        for text in report
            .problem
            .clone()
            .into_iter()
            .chain(report.held_back.as_ref().map(HeldBack::to_string))
        {
            check_text(Field::HostProblem, &text)?;
        }
        let known = &self.team.tree[&run].publication;
        let report = Publication { commit: report.commit.or(known.commit.clone()), ..report };
        if report != *known {
            let is_mended = !known.is_complete() && report.is_complete();
            let Publication { commit, problem, held_back } = report;
            self.record(EventKind::Published { run: run.clone(), commit, problem, held_back });
            if is_mended {
                self.withdraw_edits_above(&run);
            }
        }
        Ok(())
    }
}
