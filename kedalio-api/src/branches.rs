//! Checks that a project's repository has the branches that a team needs.

use kedalio_core::{BRANCH_PREFIX, RunId};

use crate::{ApiRefusal, Project};

/// How many of the branches that exist a problem names.
const BRANCHES_NAMED: usize = 12;

/// Whether a branch belongs to a run.
pub fn is_run_branch(branch: &str) -> bool {
    branch.split_once('/').is_some_and(|(folder, _)| folder == BRANCH_PREFIX)
}

/// The run whose work a branch holds, if it has the name of a run's own or of its saved work.
pub fn run_of_branch(branch: &str) -> Option<RunId> {
    let name = branch.strip_prefix(BRANCH_PREFIX)?.strip_prefix('/')?;
    let saved = name.rsplit_once("-saved-").filter(|(_, number)| number.parse::<u64>().is_ok());
    saved.map_or(name, |(run, _)| run).parse().ok()
}

impl Project {
    /// The base branch for an owner who names none: its own if `branches` has that, or else the
    /// first of them, which is the repository's default branch.
    pub fn base_among<'a>(&'a self, branches: &'a [String]) -> &'a str {
        let fallback = branches.first().filter(|_| !branches.contains(&self.base_branch));
        fallback.unwrap_or(&self.base_branch)
    }

    /// Why no team can start while its repository has these `branches`, with the remedy. A team
    /// that starts from a commit needs no base branch.
    pub fn branch_problem(&self, branches: &[String], needs_base: bool) -> Option<ApiRefusal> {
        let (repository, base) = (self.repository.clone(), self.base_branch.clone());
        if branches.iter().any(|branch| branch == BRANCH_PREFIX) {
            return Some(ApiRefusal::RunBranchesBlocked { repository });
        }
        if !needs_base || branches.contains(&base) {
            return None;
        }
        let others = branches.iter().map(String::as_str).filter(|branch| !is_run_branch(branch));
        let others = Vec::from_iter(others.take(BRANCHES_NAMED)).join(", ");
        if others.is_empty() {
            return Some(ApiRefusal::RepositoryEmpty { repository, base });
        }
        Some(ApiRefusal::BaseBranchMissing { repository, base, project: self.name.clone(), others })
    }
}
