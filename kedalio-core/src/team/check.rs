//! A team's check: the command that decides whether its lead is done.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::run::Run;
use super::{DelayCause, EventKind, Failure, MessageBody, Outcome, Step, Team};
use crate::limits::{CHANGED_TESTS_MAX, CHECK_RETURNS_MAX};
use crate::refusal::ensure;
use crate::validate::{Field, check_commit, check_filled, check_folder, check_text};
use crate::{InvalidInput, Result, RunId};

/// A command that must pass on the lead's final work. The team's host runs it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct Check {
    /// A bash command.
    pub command: String,
    /// The folder of the repository in which it runs. By default the top.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub folder: Option<String>,
}

/// What a check says of a team's work.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum Verification {
    /// The check passed on the final work.
    Verified,
    /// It failed when it last ran.
    CheckFailed,
    /// There is no check, or it has not run.
    #[default]
    Unchecked,
}

/// What came of running a [`Check`].
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct CheckResult {
    /// `unchecked` if it could not be run, and then `output` says why.
    pub verification: Verification,
    /// The end of what it printed.
    #[cfg_attr(feature = "openapi", schema(value_type = crate::schema::Text))]
    pub output: String,
    /// The lead's work.
    #[cfg_attr(feature = "openapi", schema(value_type = Option<crate::schema::CommitHash>))]
    pub commit: Option<String>,
    /// The commit that this was merged with.
    #[cfg_attr(feature = "openapi", schema(value_type = Option<crate::schema::CommitHash>))]
    pub base: Option<String>,
    /// After a failure: whether the check fails on the base alone too, if that is known.
    pub base_fails: Option<bool>,
    /// The first 100 tests, and files that set up tests, which the team has changed.
    #[serde(default)]
    #[cfg_attr(feature = "openapi", schema(max_items = 100))]
    pub changed_tests: Vec<String>,
}

impl Check {
    /// Refuses a command that no shell could be given.
    pub fn validate(&self) -> Result<()> {
        check_filled(Field::CheckCommand, &self.command)?;
        let max = crate::limits::COMMAND_BYTES_MAX;
        let fits = self.command.len() <= max && !self.command.contains('\0');
        ensure!(fits, InvalidInput::BadCheckCommand { max: max / 1024 });
        self.folder.as_deref().map_or(Ok(()), check_folder)
    }
}

impl CheckResult {
    fn validate(&self) -> Result<()> {
        check_text(Field::CheckOutput, &self.output)?;
        check_text(Field::CheckOutput, &self.changed_tests.concat())?;
        check_commit(self.commit.as_deref())?;
        check_commit(self.base.as_deref())
    }
}

impl fmt::Display for Verification {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self {
            Self::Verified => "verified",
            Self::CheckFailed => "check failed",
            Self::Unchecked => "unchecked",
        })
    }
}

impl Run {
    pub(super) fn awaits_check(&self) -> bool {
        self.delay.is_some_and(|delay| delay.cause == DelayCause::Check)
    }
}

impl Team {
    /// The check that decides whether its lead is done.
    pub fn final_check(&self) -> Option<&Check> {
        self.config.check.as_ref()
    }

    /// What its check last said, unless its lead was resumed since.
    pub fn check_result(&self) -> Option<&CheckResult> {
        self.tree.lead().attempt.check.as_deref()
    }

    /// Whether its work is verified.
    pub fn verification(&self) -> Verification {
        self.check_result().map(|result| result.verification).unwrap_or_default()
    }
}

impl Step<'_> {
    pub(super) fn checked(&mut self, id: RunId, host: &str, mut result: CheckResult) -> Result<()> {
        let run = self.team.tree.get(&id)?;
        self.team.check_host(run, host)?;
        result.changed_tests.truncate(CHANGED_TESTS_MAX);
        result.validate()?;
        // Otherwise it is a repeat, or the run was stopped meanwhile.
        let Some(check) = self.team.final_check().filter(|_| run.awaits_check()) else {
            return Ok(());
        };
        run.check_active(self.now)?;
        let (command, summary) = (check.command.clone(), run.attempt.summary.clone());
        let may_return = run.attempt.check_failures < CHECK_RETURNS_MAX;
        if result.verification == Verification::Verified && self.team.has_more_to_do(run) {
            // The work is not final after all, so this pass counts for nothing.
            self.record(EventKind::Delayed { run: id, delay: None });
            return Ok(());
        }
        self.record(EventKind::Checked { run: id.clone(), result: Box::new(result.clone()) });
        match result.verification {
            Verification::Verified => {
                self.record(EventKind::RunEnding { run: id, outcome: Outcome::Done, summary });
            }
            Verification::CheckFailed if may_return => {
                let CheckResult { output, base_fails, .. } = result;
                self.deliver(id, MessageBody::CheckFailed { command, output, base_fails });
            }
            Verification::CheckFailed => self.end_as_failed(id, Failure::Check, summary),
            Verification::Unchecked => self.end_as_failed(id, Failure::CheckNotRun, summary),
        }
        Ok(())
    }
}
