//! What a team needs of its repository's branches.

use kedalio_core::RUNS_FOLDER;

use crate::project::Project;

/// How many of the branches that exist a problem names.
const BRANCHES_NAMED: usize = 12;

/// Whether a branch is among those of runs.
pub fn is_run_branch(branch: &str) -> bool {
    branch.split_once('/').is_some_and(|(folder, _)| folder == RUNS_FOLDER)
}

impl Project {
    /// For an owner who names none: its base branch, or the repository's default one if that is
    /// not there. The default one is the first of `branches`.
    pub fn base_among<'a>(&'a self, branches: &'a [String]) -> &'a str {
        let stand_in = branches.first().filter(|_| !branches.contains(&self.base_branch));
        stand_in.unwrap_or(&self.base_branch)
    }

    /// Why no team can start while its repository has these `branches`, with the remedy. A team
    /// that starts from a commit needs no base branch.
    pub fn branch_problem(&self, branches: &[String], needs_base: bool) -> Option<String> {
        let Self { name, repository, base_branch, .. } = self;
        if branches.iter().any(|branch| branch == RUNS_FOLDER) {
            return Some(format!(
                "{repository} has a branch named {RUNS_FOLDER}, which blocks the runs' \
                 {RUNS_FOLDER}/… branches; rename it"
            ));
        }
        if !needs_base || branches.contains(base_branch) {
            return None;
        }
        let others = branches.iter().map(String::as_str).filter(|branch| !is_run_branch(branch));
        Some(match Vec::from_iter(others.take(BRANCHES_NAMED)).join(", ") {
            others if others.is_empty() => format!(
                "{repository} is empty; give it a first commit on its base branch {base_branch}"
            ),
            others => format!(
                "{repository} has no base branch {base_branch}; create it, or set the base branch \
                 of {name} to one of: {others}"
            ),
        })
    }
}
