//! Sends a team that is done back to work, on feedback about what it has handed in.

use serde::{Deserialize, Serialize};

use super::funding::NewBudgets;
use super::run::Phase;
use super::{EventKind, MessageBody, Outcome, Step, Team};
use crate::limits::REWORKS_MAX;
use crate::refusal::ensure;
use crate::validate::{Field, check_filled, check_name, check_text};
use crate::{DurationSpec, Refusal, Result};

/// Where a team's work waits for review, such as a pull request.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Submission {
    /// Its number there.
    pub number: u64,
    /// Its page.
    pub url: String,
}

/// What has become of a team's work since it was first done.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Review {
    pub(super) submission: Option<Submission>,
    /// The keys of the feedback in each round of rework.
    pub(super) rounds: Vec<Vec<String>>,
    /// How long the team was given, before a round moved its deadline.
    pub(super) length: Option<DurationSpec>,
}

impl Team {
    /// Whether its work is to be handed in for review once it is done.
    pub fn wants_review(&self) -> bool {
        self.config.wants_review
    }

    /// Where its work was handed in.
    pub fn submission(&self) -> Option<&Submission> {
        self.review.submission.as_ref()
    }

    /// Whether it has been given the feedback with this key.
    pub fn has_had_feedback(&self, key: &str) -> bool {
        self.review.rounds.iter().flatten().any(|earlier| earlier == key)
    }
}

impl Step<'_> {
    pub(super) fn submit(&mut self, submission: Submission) -> Result<()> {
        check_text(Field::Name, &submission.url)?;
        if self.team.submission() != Some(&submission) {
            self.record(EventKind::Submitted { submission });
        }
        Ok(())
    }

    pub(super) fn rework(&mut self, keys: Vec<String>, feedback: String) -> Result<()> {
        let (team, lead) = (&*self.team, self.team.tree.lead());
        keys.iter().try_for_each(|key| check_name(Field::Key, key))?;
        if keys.iter().all(|key| team.has_had_feedback(key)) {
            return Ok(());
        }
        check_filled(Field::MessageText, &feedback)?;
        let run = lead.id.clone();
        let is_done = lead.phase == Phase::Ended(Outcome::Done) && !team.is_live();
        ensure!(is_done, Refusal::NotDone { run });
        let max = REWORKS_MAX;
        ensure!(team.review.rounds.len() < max, Refusal::ReworkLimit { max });
        team.governance.check_clearance(&lead.engine_config)?;
        let (length, available) = (team.length(), team.available(lead));
        team.governance.check_first_call(&lead.engine_config, available)?;
        let mut budgets = NewBudgets::default();
        budgets.of(lead).deadline = lead.budget.deadline.max(self.now + length);
        team.plan_reopening(self.now, lead, &mut budgets)?;

        self.set_budgets(budgets);
        self.record(EventKind::Resumed { run: run.clone() });
        self.record(EventKind::Reworking { keys, length });
        self.deliver(run, MessageBody::Rework { feedback, available });
        Ok(())
    }
}
