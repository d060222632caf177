//! Budgets: the five limits on a run and its subtree.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

use crate::limits::{AGENTS_MAX, DEPTH_MAX, TOKENS_MAX};
use crate::refusal::ensure;
use crate::text_form::display_as_json_name;
use crate::{AmountKind, DurationSpec, InvalidInput, Result, Timestamp, Usd};

const TEAM_DEADLINE: DurationSpec = DurationSpec::days(1);

/// The limits on a run and everything below it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Budget {
    /// The ledger's dollars.
    pub cost: Usd,
    /// Levels, the run's own included.
    pub depth: u32,
    /// Runs that can be live at once, itself included.
    pub concurrent: u32,
    /// Runs that can ever start, itself included.
    pub agents: u32,
    /// When whatever is still live expires.
    pub deadline: DateTime<Utc>,
}

/// The figures that a caller names. The rest come from the defaults, or from the parent.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct BudgetSpec {
    /// For a team, $10. For a child, a share of what its parent has available.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "openapi", schema(value_type = Option<crate::schema::Cap>))]
    pub cost: Option<Usd>,
    /// For a team, 3. For a child, one less than its parent's.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "openapi", schema(minimum = 1, maximum = 64))]
    pub depth: Option<u32>,
    /// For a team, 4. For a child, its parent's.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "openapi", schema(minimum = 1, maximum = 10000))]
    pub concurrent: Option<u32>,
    /// For a team, 20. For a child, 1: only itself.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "openapi", schema(minimum = 1, maximum = 10000))]
    pub agents: Option<u32>,
    /// Counted from now. For a team, 24 hours. For a child, until its parent's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub deadline: Option<DurationSpec>,
    /// What models that cost nothing may read and write, for the whole team: 25 million tokens.
    /// A child has no figure of its own.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "openapi", schema(minimum = 1, maximum = 1000000000000_u64))]
    pub tokens: Option<u64>,
}

impl BudgetSpec {
    /// Refuses figures that no run could have.
    pub fn validate(&self) -> Result<()> {
        if let Some(cost) = self.cost {
            ensure!(cost.within_max(AmountKind::BudgetCost)? > Usd::ZERO, InvalidInput::ZeroBudget);
        }
        let counts = [
            (Limit::Depth, self.depth, DEPTH_MAX),
            (Limit::Concurrent, self.concurrent, AGENTS_MAX),
            (Limit::Agents, self.agents, AGENTS_MAX),
        ];
        for (limit, count, max) in counts {
            let is_in_range = count.is_none_or(|count| (1..=max).contains(&count));
            ensure!(is_in_range, InvalidInput::BudgetCountOutOfRange { limit, max });
        }
        let is_in_range = self.tokens.is_none_or(|count| (1..=TOKENS_MAX).contains(&count));
        ensure!(is_in_range, InvalidInput::TokensOutOfRange { max: TOKENS_MAX });
        Ok(())
    }

    /// The budget of a team that starts `now`, with the defaults for what is not set.
    pub fn for_team(&self, now: Timestamp) -> Budget {
        Budget {
            cost: self.cost.unwrap_or(Usd::dollars(10)),
            depth: self.depth.unwrap_or(3),
            concurrent: self.concurrent.unwrap_or(4),
            agents: self.agents.unwrap_or(20),
            deadline: now + self.deadline.unwrap_or(TEAM_DEADLINE),
        }
    }

    /// The same figures, with a team's defaults spelled out for those that are not set.
    pub fn or_team_defaults(&self) -> Self {
        let Budget { cost, depth, concurrent, agents, .. } = self.for_team(Timestamp::UNIX_EPOCH);
        Self {
            cost: Some(cost),
            depth: Some(depth),
            concurrent: Some(concurrent),
            agents: Some(agents),
            deadline: self.deadline.or(Some(TEAM_DEADLINE)),
            tokens: self.tokens,
        }
    }
}

/// The name of one of a [`Budget`]'s figures.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Limit {
    /// See [`Budget::depth`].
    Depth,
    /// See [`Budget::concurrent`].
    Concurrent,
    /// See [`Budget::agents`].
    Agents,
    /// See [`Budget::cost`].
    Cost,
    /// See [`Budget::deadline`].
    Deadline,
    /// See [`BudgetSpec::tokens`].
    Tokens,
}

impl Limit {
    /// Its name in JSON, and the code of a refusal that it causes.
    pub fn name(self) -> &'static str {
        match self {
            Self::Depth => "depth",
            Self::Concurrent => "concurrent",
            Self::Agents => "agents",
            Self::Cost => "cost",
            Self::Deadline => "deadline",
            Self::Tokens => "tokens",
        }
    }
}

display_as_json_name!(Limit);
