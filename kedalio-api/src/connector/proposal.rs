//! Work that the owner's own agent suggests, and that starts only when they approve it.

use kedalio_core::validate::check_filled;
use kedalio_core::{BudgetSpec, Refusal, TeamId, Timestamp, Usd};
use serde::{Deserialize, Serialize};

use crate::NewTeam;
use crate::notifications::{DedupKey, Notification, NotificationKind, title_of};

/// A team that has not started.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct ProposedWork {
    /// Where it would work.
    pub project: String,
    /// What its lead would do.
    pub brief: String,
    /// Its budget, if not a team's default.
    pub cost: Option<Usd>,
}

/// What the owner changes on approving. The rest stays as it was proposed.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
#[allow(missing_docs, reason = "the fields are those of `ProposedWork`")]
pub struct ProposalEdits {
    pub project: Option<String>,
    pub brief: Option<String>,
    pub cost: Option<Usd>,
}

/// Where a proposal stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum ProposalState {
    /// It waits for the owner.
    Pending,
    /// Its team was started.
    Approved,
    /// The owner said no.
    Declined,
}

/// Proposed work, and the owner's answer.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Proposal {
    /// Its name.
    pub id: String,
    /// The connection that it comes from, by name.
    pub by: String,
    /// The work as it was proposed. Its team has the owner's edits.
    pub work: ProposedWork,
    /// Whether it still waits, or how it ended.
    pub state: ProposalState,
    /// The team that approving it started.
    pub team: Option<TeamId>,
    /// When it was proposed.
    #[cfg_attr(feature = "openapi", schema(value_type = String, format = DateTime))]
    pub at: Timestamp,
}

impl Proposal {
    /// The most proposals that wait at once.
    pub const PENDING_MAX: usize = 50;

    /// One that waits from `now`.
    pub fn new(
        now: Timestamp,
        id: String,
        by: String,
        work: ProposedWork,
    ) -> Result<Self, Refusal> {
        check_filled("brief", &work.brief)?;
        BudgetSpec { cost: work.cost, ..BudgetSpec::default() }.validate()?;
        Ok(Self { id, by, work, state: ProposalState::Pending, team: None, at: now })
    }

    /// The team that approving it with `edits` starts.
    pub fn edited(&self, edits: ProposalEdits) -> NewTeam {
        let ProposedWork { project, brief, cost } = self.work.clone();
        NewTeam {
            brief: edits.brief.unwrap_or(brief),
            project: edits.project.or(Some(project)),
            budget: Some(BudgetSpec { cost: edits.cost.or(cost), ..BudgetSpec::default() }),
            ..NewTeam::default()
        }
    }

    /// The budget that its team would have.
    pub fn cost(&self) -> Usd {
        BudgetSpec { cost: self.work.cost, ..BudgetSpec::default() }.for_team(self.at).cost
    }

    /// What the owner is told of its present state.
    pub fn notice(&self) -> Notification {
        if self.state != ProposalState::Pending {
            return Notification::Over(DedupKey::proposal(&self.id));
        }
        let title = title_of(&self.work.brief);
        let news =
            NotificationKind::Proposed { proposal: self.id.clone(), by: self.by.clone(), title };
        Notification::alert(Some(&self.work.project), news)
    }

    /// The path of its page in the app.
    pub fn path(&self) -> String {
        format!("/proposals/{}", self.id)
    }
}
