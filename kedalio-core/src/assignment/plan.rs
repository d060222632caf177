//! An assignment's settings, and the brief of each team that it starts.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::{Firing, Origin, SkipReason, When};
use crate::limits::{ASSIGNMENT_TEXT_BYTES_MAX, BACKLOG_AT_ONCE_MAX};
use crate::refusal::ensure;
use crate::validate::{Field, check_filled, check_name};
use crate::{
    BudgetSpec, Delegation, DurationSpec, Engine, InvalidInput, Result, Timestamp, Usd,
    mark_as_data,
};

const GRACE: DurationSpec = DurationSpec::minutes(60);
const OWNER_ANSWER_WITHIN: DurationSpec = DurationSpec::minutes(60);
const TEAMS_IN_DAILY_CAP: usize = 5;

/// What an assignment does, when, and within which limits.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Plan {
    /// What each team is to do. In a backlog it comes after each queued brief, and may be empty.
    pub brief: String,
    /// Where it works.
    pub project: String,
    /// When it falls due.
    pub when: When,
    /// What each team is to produce, in words.
    pub produces: Option<String>,
    /// Where its firings are reported.
    pub tell: BTreeSet<Audience>,
    /// By default the project's.
    pub engine: Option<Engine>,
    /// An account on the project's list; by default the first.
    pub account: Option<String>,
    /// A model on the project's list; by default the first.
    pub model: Option<String>,
    /// By default any host that is online.
    pub host: Option<String>,
    /// Each lead's level, below the project's.
    pub delegation: Option<Delegation>,
    /// Each team's limits.
    pub budget: BudgetSpec,
    /// How long a firing that cannot start waits, before it counts as missed.
    pub grace: DurationSpec,
    /// The most that the teams which start on one day can cost. It does not apply to a backlog.
    pub daily_cap: Usd,
    /// How long the owner has a request before it ends as unanswered.
    pub owner_answer_within: DurationSpec,
    /// The command that decides whether a team is done. By default the project's; if empty, none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub check: Option<String>,
    /// Whether each team's work becomes a pull request.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub pull_request: bool,
}

/// Where a firing is reported.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum Audience {
    /// A notification.
    Notification,
    /// A line in the journal.
    Journal,
    /// The morning report, which covers every firing in any case.
    Report,
}

impl Plan {
    /// A plan with the defaults.
    pub fn new(brief: impl Into<String>, project: impl Into<String>, when: When) -> Self {
        let budget = BudgetSpec::default();
        Self {
            brief: brief.into(),
            project: project.into(),
            when,
            produces: None,
            tell: [Audience::Journal, Audience::Report].into(),
            engine: None,
            account: None,
            model: None,
            host: None,
            delegation: None,
            budget,
            grace: GRACE,
            daily_cap: Self::default_daily_cap(&budget),
            owner_answer_within: OWNER_ANSWER_WITHIN,
            check: None,
            pull_request: false,
        }
    }

    /// Five times the cost of a team with this budget.
    pub fn default_daily_cap(budget: &BudgetSpec) -> Usd {
        std::iter::repeat_n(cost_of(budget), TEAMS_IN_DAILY_CAP).sum()
    }

    /// The most that one of its teams can cost.
    pub fn team_cost(&self) -> Usd {
        cost_of(&self.budget)
    }

    /// Where `firing` is reported. One that a cap stopped is reported everywhere, and so is a brief
    /// that holds up a backlog.
    pub fn audiences(&self, firing: &Firing) -> BTreeSet<Audience> {
        match (firing.reason, firing.origin) {
            (Some(SkipReason::DailyCap | SkipReason::SpendingCap), _)
            | (Some(SkipReason::CannotStart), Origin::Backlog) => {
                [Audience::Notification, Audience::Journal, Audience::Report].into()
            }
            _ => self.tell.iter().copied().chain([Audience::Report]).collect(),
        }
    }

    /// The brief of the team that `firing` starts. Its event's `data` goes at the end, marked as
    /// outside data. In a backlog, `data` is the owner's own brief.
    pub fn brief_for(&self, firing: &Firing, data: Option<&str>) -> String {
        let brief = Some(self.brief.clone()).filter(|brief| !brief.trim().is_empty());
        let produces = self.produces.as_ref().map(|text| format!("What to produce: {text}"));
        let parts = match firing.origin {
            Origin::Backlog => [data.map(str::to_owned), brief, produces, None],
            _ => [
                brief,
                produces,
                firing.about.as_ref().map(|text| format!("What started this work: {text}.")),
                data.map(|data| format!("The brief ends here. {}", mark_as_data(data))),
            ],
        };
        parts.into_iter().flatten().collect::<Vec<_>>().join("\n\n")
    }

    pub(super) fn validate(&self) -> Result<()> {
        if let When::Backlog { backlog } = self.when {
            let max = BACKLOG_AT_ONCE_MAX;
            ensure!((1..=max).contains(&backlog.at_once), InvalidInput::AtOnceOutOfRange { max });
        } else {
            check_filled(Field::Brief, &self.brief)?;
        }
        let bytes = self.brief.len() + self.produces.as_ref().map_or(0, String::len);
        let max = ASSIGNMENT_TEXT_BYTES_MAX;
        ensure!(bytes <= max, InvalidInput::PlanTooLong { max: max / 1024 });
        check_name(Field::ProjectName, &self.project)?;
        for name in [&self.account, &self.model, &self.host].into_iter().flatten() {
            check_name(Field::AccountModelOrHostName, name)?;
        }
        if let When::Label { label } = &self.when {
            check_name(Field::IssueLabel, label)?;
        }
        self.budget.validate()?;
        let (cap, cost) = (self.daily_cap, self.team_cost());
        ensure!(cap >= cost || self.when.is_backlog(), InvalidInput::DailyCapTooLow { cap, cost });
        Ok(())
    }
}

fn cost_of(budget: &BudgetSpec) -> Usd {
    budget.for_team(Timestamp::UNIX_EPOCH).cost
}
