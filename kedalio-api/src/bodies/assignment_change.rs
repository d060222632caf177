//! The JSON body that edits an assignment.

use std::collections::BTreeSet;

use kedalio_core::assignment::{Audience, Plan};
use kedalio_core::time::Zone;
use kedalio_core::{BudgetSpec, Delegation, DurationSpec, Engine, Timestamp, Usd};

use super::{NewWhen, bodies};
use crate::macros::present;
use crate::{ApiRefusal, Result, schema};

bodies! {
    /// The settings of an assignment to change. The rest stay. Of `produces`, `engine`, `account`,
    /// `model`, `host`, `delegation` and `check`, one that is `null` goes back to its default.
    #[derive(Default)]
    #[serde(deny_unknown_fields)]
    #[allow(missing_docs, reason = "the fields are those of `NewAssignment`")]
    pub struct AssignmentChange {
        pub brief: Option<String>,
        pub project: Option<String> as Option<schema::Name>,
        /// A webhook keeps its address, and takes the secret that is given here, or none.
        pub when: Option<NewWhen>,
        pub tell: Option<BTreeSet<Audience>> as Option<Vec<Audience>>,
        /// The limits that it names. A daily cap that was never set follows the cost.
        pub budget: Option<BudgetSpec>,
        pub grace: Option<DurationSpec>,
        pub daily_cap: Option<Usd>,
        pub owner_answer_within: Option<DurationSpec>,
        pub pull_request: Option<bool>,
        #[serde(default, deserialize_with = "present", skip_serializing_if = "Option::is_none")]
        pub produces: Option<Option<String>> as Option<String>,
        #[serde(default, deserialize_with = "present", skip_serializing_if = "Option::is_none")]
        pub engine: Option<Option<Engine>> as Option<Engine>,
        #[serde(default, deserialize_with = "present", skip_serializing_if = "Option::is_none")]
        pub account: Option<Option<String>> as Option<schema::Name>,
        #[serde(default, deserialize_with = "present", skip_serializing_if = "Option::is_none")]
        pub model: Option<Option<String>> as Option<schema::Name>,
        #[serde(default, deserialize_with = "present", skip_serializing_if = "Option::is_none")]
        pub host: Option<Option<String>> as Option<schema::Name>,
        #[serde(default, deserialize_with = "present", skip_serializing_if = "Option::is_none")]
        pub delegation: Option<Option<Delegation>> as Option<Delegation>,
        #[serde(default, deserialize_with = "present", skip_serializing_if = "Option::is_none")]
        pub check: Option<Option<String>> as Option<String>,
    }
}

impl AssignmentChange {
    /// `old` with the change, and any date read on the clock of `zone`.
    pub fn applied_to(self, old: &Plan, now: Timestamp, zone: &Zone) -> Result<Plan> {
        let (old, named) = (old.clone(), self.budget.unwrap_or_default());
        let when = self.when.map_or(Ok(old.when), |when| when.read(now, zone))?;
        if when.is_backlog() && self.daily_cap.is_some() {
            return Err(ApiRefusal::BacklogHasNoDailyCap);
        }
        let budget = BudgetSpec {
            cost: named.cost.or(old.budget.cost),
            depth: named.depth.or(old.budget.depth),
            concurrent: named.concurrent.or(old.budget.concurrent),
            agents: named.agents.or(old.budget.agents),
            deadline: named.deadline.or(old.budget.deadline),
            tokens: named.tokens.or(old.budget.tokens),
        };
        let chosen_cap =
            Some(old.daily_cap).filter(|cap| *cap != Plan::default_daily_cap(&old.budget));
        Ok(Plan {
            brief: self.brief.unwrap_or(old.brief),
            project: self.project.unwrap_or(old.project),
            when,
            produces: self.produces.unwrap_or(old.produces).filter(|text| !text.trim().is_empty()),
            tell: self.tell.unwrap_or(old.tell),
            engine: self.engine.unwrap_or(old.engine),
            account: self.account.unwrap_or(old.account),
            model: self.model.unwrap_or(old.model),
            host: self.host.unwrap_or(old.host),
            delegation: self.delegation.unwrap_or(old.delegation),
            budget,
            grace: self.grace.unwrap_or(old.grace),
            daily_cap: self.daily_cap.or(chosen_cap).unwrap_or(Plan::default_daily_cap(&budget)),
            owner_answer_within: self.owner_answer_within.unwrap_or(old.owner_answer_within),
            check: self.check.unwrap_or(old.check),
            pull_request: self.pull_request.unwrap_or(old.pull_request),
        })
    }
}
