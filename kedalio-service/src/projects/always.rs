//! Allowing a request's call, or a refused host, for a whole project.

use kedalio_api::{ProjectChange, RuleEdit, TrialCall, lacks_project_rule};
use kedalio_core::{
    Actor, Answer, Command, InvalidInput, ReasonKind, Refusal, Request, RequestId, RequestState,
    Verdict, call_for_host, rule_for_host,
};

use super::Projects;
use crate::store::Operation;
use crate::{Caller, NotFound, Result};

impl Projects {
    /// The rules that [`Projects::allow_always`] would add. Empty if none would help.
    pub async fn rules_for(&self, caller: &Caller, id: &RequestId) -> Result<Vec<String>> {
        caller.owner()?;
        Ok(self.project_and_rules(id).await?.map(|(_, rules)| rules).unwrap_or_default())
    }

    async fn project_and_rules(&self, id: &RequestId) -> Result<Option<(String, Vec<String>)>> {
        let known = self.cache.read_team(id.team(), |team| Ok(team.request(id)?.clone()));
        let request = self.store.whole_request(known.await?).await?;
        let found = self.cache.read_known_team(id.team(), |team| {
            Ok(team.project().map(str::to_owned).zip(team.project_rules_for(&request)))
        });
        found.await
    }

    /// Whether a request waits for want of a rule that its project has got since.
    pub async fn now_covers(&self, caller: &Caller, request: &Request) -> Result<bool> {
        caller.owner()?;
        if request.state != RequestState::Pending || !request.reasons.iter().any(lacks_project_rule)
        {
            return Ok(false);
        }
        let rules =
            self.cache.read_team(request.id.team(), |team| Ok(team.project_rules_for(request)));
        Ok(rules.await?.is_some_and(|rules| rules.is_empty()))
    }

    /// Lets the request's project make such calls, and allows the request if it still waits.
    pub async fn allow_always(&self, caller: &Caller, id: &RequestId) -> Result<Request> {
        caller.owner()?;
        let none = || Refusal::from(InvalidInput::NoProjectRule { request: id.clone() });
        let (project, rules) = self.project_and_rules(id).await?.ok_or_else(none)?;
        // The rules come first, so that the agent's next call finds them.
        self.add_allow_rules(caller, &project, rules).await?;
        let request = id.clone();
        let answered = self.cache.change_team(id.team(), move |team| {
            if team.request(&request)?.state == RequestState::Pending {
                let (by, request, answer) = (Actor::Owner, request.clone(), Answer::Allow);
                team.handle(Command::Answer { by, request, answer, note: None, passkey: None })?;
            }
            Ok(team.request(&request)?.clone())
        });
        self.store.whole_request(answered.await?).await
    }

    /// Lets a project's programs connect to exactly this host.
    pub async fn allow_host(&self, caller: &Caller, project: &str, host: &str) -> Result<()> {
        caller.owner()?;
        self.add_allow_rules(caller, project, vec![rule_for_host(host)?]).await
    }

    /// Those of `hosts` that the project refuses only for want of an `allow` rule.
    pub async fn allowable_hosts<'a>(
        &self,
        caller: &Caller,
        project: &str,
        hosts: impl IntoIterator<Item = &'a str>,
    ) -> Result<Vec<&'a str>> {
        let owner_rules = self.rules(caller).await?;
        let projects = self.list(caller).await?;
        let Some(project) = projects.iter().find(|one| one.name == project) else {
            return Ok(Vec::new());
        };
        let lacks_rule = |host: &&str| {
            let trial = TrialCall { call: call_for_host(host), draft: None };
            let rules = (owner_rules.clone(), &[][..]);
            project.clone().try_call(rules, project.sandbox.isolation(), &trial).is_ok_and(
                |tried| tried.parts.iter().any(|part| part.reason.kind == Some(ReasonKind::NoRule)),
            )
        };
        Ok(hosts.into_iter().filter(lacks_rule).collect())
    }

    async fn add_allow_rules(&self, caller: &Caller, name: &str, rules: Vec<String>) -> Result<()> {
        let delegation_edit =
            RuleEdit { add: [(Verdict::Allow, rules)].into(), ..RuleEdit::default() };
        let change =
            ProjectChange { name: name.to_owned(), delegation_edit, ..ProjectChange::default() };
        self.save_project(caller, Operation::ChangeProject(change.clone()), name, |old| {
            Ok(old.ok_or_else(|| NotFound::project(name))?.changed(change)?)
        })
        .await
    }
}
