//! Why a run failed, where that is known, and a turn that ends with a question.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{EventKind, Outcome, Step};
use crate::refusal::ensure;
use crate::validate::{Field, check_text};
use crate::{Forbidden, Result, RunId};

/// Why a run ended as `failed`. Its `Display` is a clause about the run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum Failure {
    /// Its agent says that it could not do the work.
    GaveUp,
    /// Its agent needs an answer, or something else that only a person can give.
    Blocked,
    /// Its agent went on repeating its calls, after it was told.
    Loop,
    /// The team's check kept failing.
    Check,
    /// The team's check could not be run.
    CheckNotRun,
}

impl fmt::Display for Failure {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self {
            Self::GaveUp => "it gave up",
            Self::Blocked => "it is blocked",
            Self::Loop => "it was in a loop",
            Self::Check => "its check keeps failing",
            Self::CheckNotRun => "its check could not be run",
        })
    }
}

/// Whether a text's last words ask something, with perhaps a list of choices after them.
pub(super) fn ends_with_question(text: &str) -> bool {
    let is_choice = |line: &str| {
        let label = line.split_whitespace().next().unwrap_or_default().trim_matches(['*', '(']);
        let label = label.strip_suffix(['.', ')']).filter(|name| name.len() <= 2);
        line.starts_with("- ") || line.starts_with("* ") || label.is_some()
    };
    let asks = |line: &str| line.trim_end_matches(['*', '_', ')', ' ']).ends_with(['?', '？', '؟']);
    let lines = text.lines().map(str::trim).filter(|line| !line.is_empty());
    lines.rev().find(|line| !is_choice(line)).is_some_and(asks)
}

impl Step<'_> {
    pub(super) fn fail(
        &mut self,
        id: RunId,
        failure: Failure,
        summary: Option<String>,
    ) -> Result<()> {
        let run = self.team.tree.get(&id)?;
        check_text(Field::Summary, summary.as_deref().unwrap_or_default())?;
        let is_checks = matches!(failure, Failure::Check | Failure::CheckNotRun);
        ensure!(!is_checks, Forbidden::OnlyTeamStartsCheck);
        if run.outcome() != Some(Outcome::Failed) {
            run.check_active(self.now)?;
            self.end_as_failed(id, failure, summary);
        }
        Ok(())
    }

    pub(super) fn end_as_failed(&mut self, run: RunId, failure: Failure, summary: Option<String>) {
        self.record(EventKind::Failing { run: run.clone(), failure });
        self.record(EventKind::RunEnding { run, outcome: Outcome::Failed, summary });
    }
}

#[cfg(test)]
mod tests {
    use super::ends_with_question;

    #[test]
    fn a_question_counts_only_at_the_end() {
        let questions = [
            "Which database should I use?",
            "I need a key.\r\n\r\n**Where is it?** \r\n",
            "Which one?\n\n1. SQLite\n2. PostgreSQL",
            "Which one?\n- SQLite\n**B)** PostgreSQL",
            "どちらですか？",
        ];
        let statements = ["", "Done.", "Why did it fail? A typo.", "Why?\nA typo.", "- uses `?`"];
        assert!(questions.into_iter().all(ends_with_question));
        assert!(!statements.into_iter().any(ends_with_question));
    }
}
