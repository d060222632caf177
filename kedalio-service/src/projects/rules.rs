//! The owner's rules, offers of new allow rules, and trying out a draft of rules.

use kedalio_api::pending_changes::Preview;
use kedalio_api::{
    Offer, Project, ProjectChange, RuleDraft, RuleEdit, RuleFinding, TrialCall, TrialResult,
};
use kedalio_core::{RequestId, Restrictions, Verdict};

use super::Projects;
use crate::settings::OWNER_RULES;
use crate::store::Operation;
use crate::{Caller, Result};

/// How many of the owner's latest approvals in a project are searched for a rule.
const PRECEDENTS_MAX: u32 = 500;

impl Projects {
    /// The rules of a draft that do not load, or do not do what their author thinks.
    pub fn lint_rules(&self, caller: &Caller, draft: &RuleDraft) -> Result<Vec<RuleFinding>> {
        caller.owner()?;
        Ok(draft.lint())
    }

    /// What a project's rules, or a draft of them, say to a call.
    pub async fn try_call(
        &self,
        caller: &Caller,
        project: &str,
        trial: &TrialCall,
    ) -> Result<TrialResult> {
        let owner_rules = self.rules(caller).await?;
        let project = self.settings.project(project).await?;
        let isolation = self.settings.fleet_for(&project, None).await?.isolation(&project);
        let settings_rules = self.forges.settings_rules(&project, project.engine, None).await?;
        Ok(project.try_call((owner_rules, &settings_rules), isolation, trial)?)
    }

    /// The owner's rules, which apply to all teams.
    pub async fn rules(&self, caller: &Caller) -> Result<Restrictions> {
        caller.owner()?;
        self.settings.rules().await
    }

    /// Replaces the owner's rules.
    pub async fn set_rules(&self, caller: &Caller, rules: Restrictions) -> Result<Restrictions> {
        self.save_rules(caller, Operation::SetRules(rules.clone()), |_| Ok(rules)).await
    }

    /// Edits the owner's rules as they are under the lock, so that no other edit is lost.
    pub async fn edit_rules(&self, caller: &Caller, edit: RuleEdit) -> Result<Restrictions> {
        let operation = Operation::EditRules(edit.clone());
        self.save_rules(caller, operation, |old| Ok(edit.apply_to_rules(old)?)).await
    }

    /// Rules that would cover calls which the owner keeps allowing, and a new project's defaults.
    pub async fn offers(&self, caller: &Caller) -> Result<Vec<Offer>> {
        let owner_rules = self.rules(caller).await?;
        let mut offers = Vec::new();
        for project in self.list(caller).await? {
            let allowed = self.store.precedents(&project.name, PRECEDENTS_MAX).await?;
            let allowed: Vec<_> =
                allowed.into_iter().map(|request| (request.call, request.context)).collect();
            let rules =
                project.offers(owner_rules.clone(), &allowed).into_iter().map(|offer| offer.rule);
            offers.extend(project.offer_of_defaults());
            offers.extend(rules.map(|rule| Offer::new(&project.name, rule)));
        }
        Ok(offers)
    }

    /// The offers that the owner's answer to this request counts towards.
    pub async fn offers_after(&self, caller: &Caller, id: &RequestId) -> Result<Vec<Offer>> {
        let owner_rules = self.rules(caller).await?;
        let project = self.cache.read_team(id.team(), |team| {
            let is_precedent = team.request(id)?.is_precedent();
            Ok(team.project().filter(|_| is_precedent).map(str::to_owned))
        });
        let Some(name) = project.await? else { return Ok(Vec::new()) };
        let project = self.settings.project_of_team(&name).await?;
        let precedents = self.store.precedents(&name, PRECEDENTS_MAX).await?;
        let offers = |left_out: Option<&RequestId>| {
            let allowed = precedents.iter().filter(|request| Some(&request.id) != left_out);
            let allowed: Vec<_> =
                allowed.map(|request| (request.call.clone(), request.context.clone())).collect();
            project.offers(owner_rules.clone(), &allowed)
        };
        let without_it = offers(Some(id));
        let with_it = offers(None).into_iter().filter(|offer| !without_it.contains(offer));
        Ok(with_it.map(|offer| Offer::new(&name, offer.rule)).collect())
    }

    /// Adds an allow rule to a project's delegation, or the defaults that are offered as that rule.
    pub async fn accept_offer(&self, caller: &Caller, offer: Offer) -> Result<Project> {
        let defaults = self.get(caller, &offer.project).await?.offer_of_defaults();
        let mut change = ProjectChange { name: offer.project, ..ProjectChange::default() };
        if offer.is_default || defaults.is_some_and(|defaults| defaults.rule == offer.rule) {
            change.add_default_rules = true;
        } else {
            change.delegation_edit.add.insert(Verdict::Allow, vec![offer.rule]);
        }
        self.change(caller, change).await
    }

    async fn save_rules(
        &self,
        caller: &Caller,
        operation: Operation,
        edit: impl FnOnce(&Restrictions) -> Result<Restrictions>,
    ) -> Result<Restrictions> {
        caller.owner()?;
        let mut settings = self.store.lock_settings().await?;
        let old = settings.get(OWNER_RULES).await?.unwrap_or_default();
        let rules = edit(&old)?;
        let preview = Preview::of_rules(&old, &rules);
        let mut settings = self.gate.admit(caller, settings, operation, preview).await?;
        settings.put(OWNER_RULES, &rules).await?;
        settings.commit().await?;
        self.cache.update_waiting_teams().await?;
        Ok(rules)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::testing::Installation;

    #[tokio::test]
    async fn two_interleaved_edits_of_rules_both_survive() {
        let installation = Installation::new().await;
        let (other, owner) = (installation.another_server().await, &installation.owner);
        let (one, other) = (installation.service.projects(), other.projects());
        installation.add_project().await;
        let deny = |rule: &str| RuleEdit {
            add: [(Verdict::Deny, vec![rule.into()])].into(),
            ..RuleEdit::default()
        };
        let change = |rule| ProjectChange {
            name: "site".into(),
            delegation_edit: deny(rule),
            rules_edit: deny(rule),
            ..ProjectChange::default()
        };
        tokio::try_join!(
            one.change(owner, change("Bash(a)")),
            other.change(owner, change("Bash(b)")),
            one.edit_rules(owner, deny("Bash(a)")),
            other.edit_rules(owner, deny("Bash(b)")),
        )
        .unwrap();

        let (project, rules) =
            (one.get(owner, "site").await.unwrap(), one.rules(owner).await.unwrap());
        for saved in [json!(project.delegation), json!(project.rules), json!(rules)] {
            let saved = saved.to_string();
            assert!(saved.contains("Bash(a)") && saved.contains("Bash(b)"), "{saved}");
        }
    }
}
