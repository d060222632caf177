//! Proposals: work that a chat suggests, and that starts only when the owner approves it.

use chrono::{DateTime, Utc};
use kedalio_core::validate::{Field, check_filled};
use kedalio_core::{BudgetSpec, TeamId, Timestamp, Usd};
use serde::{Deserialize, Serialize};

use crate::macros::bodies;
use crate::notifications::{DedupKey, Notification, NotificationKind, title_of};
use crate::{NewTeam, Result, schema};

bodies! {
    /// A team that has not started.
    pub struct ProposedWork {
        /// Where it would work.
        pub project: String,
        /// What its lead would do.
        pub brief: String,
        /// Its budget, if not a team's default.
        pub cost: Option<Usd>,
    }

    /// What the owner changes on approving. The rest stays as it was proposed.
    #[derive(Default)]
    #[serde(deny_unknown_fields)]
    #[allow(missing_docs, reason = "the fields are those of `ProposedWork`")]
    pub struct ProposalEdits {
        pub project: Option<String>,
        pub brief: Option<String> as Option<schema::FilledText>,
        pub cost: Option<Usd> as Option<schema::Cap>,
    }

    /// Proposed work, and the owner's answer.
    pub struct Proposal {
        /// Its id.
        pub id: String,
        /// The connection that it comes from, by name.
        pub by: String,
        /// The work. Once it is approved, it has the owner's edits.
        pub work: ProposedWork,
        /// The work as it was proposed, if the owner edited it.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub original: Option<ProposedWork>,
        /// Whether it still waits, or how it ended.
        pub state: ProposalState,
        /// The team that approving it started.
        pub team: Option<TeamId>,
        /// When it was proposed.
        pub at: DateTime<Utc>,
    }
}

/// The state of a proposal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum ProposalState {
    /// It waits for the owner.
    Pending,
    /// Its team was started.
    Approved,
    /// The owner said no.
    Declined,
}

impl Proposal {
    /// The most proposals that wait at once.
    pub const PENDING_MAX: usize = 50;

    /// One that waits from `now`.
    pub fn new(now: Timestamp, id: String, by: String, work: ProposedWork) -> Result<Self> {
        check_filled(Field::Brief, &work.brief)?;
        BudgetSpec { cost: work.cost, ..BudgetSpec::default() }.validate()?;
        Ok(Self {
            id,
            by,
            work,
            original: None,
            state: ProposalState::Pending,
            team: None,
            at: now,
        })
    }

    /// The same proposal with the owner's `edits`.
    #[must_use]
    pub fn edited(self, edits: ProposalEdits) -> Self {
        let work = ProposedWork {
            project: edits.project.unwrap_or_else(|| self.work.project.clone()),
            brief: edits.brief.unwrap_or_else(|| self.work.brief.clone()),
            cost: edits.cost.filter(|cost| *cost != self.cost()).or(self.work.cost),
        };
        Self { original: (work != self.work).then_some(self.work), work, ..self }
    }

    /// The work before any edit.
    pub fn as_proposed(&self) -> &ProposedWork {
        self.original.as_ref().unwrap_or(&self.work)
    }

    /// The team that approving it starts.
    pub fn new_team(&self) -> NewTeam {
        let ProposedWork { project, brief, cost } = self.work.clone();
        let budget = Some(BudgetSpec { cost, ..BudgetSpec::default() });
        NewTeam { brief, project: Some(project), budget, ..NewTeam::default() }
    }

    /// The budget that its team would have.
    pub fn cost(&self) -> Usd {
        BudgetSpec { cost: self.work.cost, ..BudgetSpec::default() }.for_team(self.at).cost
    }

    /// The notification of its present state.
    pub fn notification(&self) -> Notification {
        if self.state != ProposalState::Pending {
            return Notification::Resolved(DedupKey::proposal(&self.id));
        }
        let title = title_of(&self.work.brief);
        let kind =
            NotificationKind::Proposed { proposal: self.id.clone(), by: self.by.clone(), title };
        Notification::alert(Some(&self.work.project), kind)
    }

    /// The path of its page in the app.
    pub fn path(&self) -> String {
        format!("/proposals/{}", self.id)
    }
}
