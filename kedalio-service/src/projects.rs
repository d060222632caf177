//! Projects, the owner's rules, and how a change of either reaches live teams.

use kedalio_api::pending_changes::Preview;
use kedalio_api::{Offer, Project, ProjectChange};
use kedalio_core::{Governance, RequestId, Restrictions, RunId, Verdict};

use crate::held::Operation;
use crate::repository::Access;
use crate::store::Setting;
use crate::{Caller, Error, Result, Service};

/// How many of the owner's latest approvals in a project are searched for a rule.
const PRECEDENTS_MAX: u32 = 500;

impl Setting for Project {
    const KIND: &str = "project";
}

impl Setting for Restrictions {
    const KIND: &str = "rules";
}

/// The name under which the rules for everything are kept.
const EVERYWHERE: &str = "owner";

impl Service {
    /// Adds a project. Adding the same one again changes nothing.
    pub async fn add_project(&self, caller: &Caller, settings: ProjectChange) -> Result<Project> {
        caller.owner()?;
        let (name, new) = (settings.name.clone(), Project::new(settings.clone())?);
        self.check_named_forge(&new).await?;
        self.learn_protected_branches(&new).await?;
        let operation = Operation::AddProject(settings.clone());
        self.save_project(caller, operation, &name, |old| match old {
            None => Ok(new),
            Some(old) if old.clone().changed(settings)? == old => Ok(old),
            Some(_) => Err(Error::ProjectExists(name.clone())),
        })
        .await?;
        self.learn_default_branch(&name).await
    }

    /// Changes a project's settings. Live teams get the new rules at once.
    pub async fn change_project(&self, caller: &Caller, change: ProjectChange) -> Result<Project> {
        caller.owner()?;
        let name = change.name.clone();
        let old = self.project_named(&name).await?;
        let new = old.clone().changed(change.clone())?;
        if (&new.repository, &new.forge) != (&old.repository, &old.forge) {
            self.check_named_forge(&new).await?;
        }
        if new.repository != old.repository && self.store().has_hosted_runs(&name).await? {
            return Err(Error::InUse(format!(
                "teams are working on the repository of {name}; stop them, or wait for their end"
            )));
        }
        self.learn_protected_branches(&new).await?;
        let operation = Operation::ChangeProject(change.clone());
        self.save_project(caller, operation, &name, |old| {
            Ok(old.ok_or_else(|| no_project(&name))?.changed(change)?)
        })
        .await?;
        self.learn_default_branch(&name).await
    }

    /// One project.
    pub async fn project(&self, caller: &Caller, name: &str) -> Result<Project> {
        caller.owner()?;
        self.project_named(name).await
    }

    /// All projects, by name.
    pub async fn projects(&self, caller: &Caller) -> Result<Vec<Project>> {
        caller.owner()?;
        Ok(self.store().settings().await?.into_iter().map(|(_, project)| project).collect())
    }

    /// The owner's rules for everything.
    pub async fn rules(&self, caller: &Caller) -> Result<Restrictions> {
        caller.owner()?;
        self.rules_everywhere().await
    }

    /// Replaces the owner's rules for everything.
    pub async fn set_rules(&self, caller: &Caller, rules: Restrictions) -> Result<Restrictions> {
        caller.owner()?;
        let mut settings = self.store().lock_settings().await?;
        let preview =
            Preview::of_rules(&settings.get(EVERYWHERE).await?.unwrap_or_default(), &rules);
        let operation = Operation::SetRules(rules.clone());
        let mut settings = self.admit(caller, settings, operation, preview).await?;
        settings.put(EVERYWHERE, &rules).await?;
        settings.commit().await?;
        self.govern_waiting_teams().await?;
        Ok(rules)
    }

    /// Rules that would cover calls which the owner keeps allowing.
    pub async fn offers(&self, caller: &Caller) -> Result<Vec<Offer>> {
        let everywhere = self.rules(caller).await?;
        let mut offers = Vec::new();
        for project in self.projects(caller).await? {
            let allowed = self.store().precedents(&project.name, PRECEDENTS_MAX).await?;
            let allowed: Vec<_> = allowed.into_iter().map(|it| (it.call, it.context)).collect();
            let rules = project.offers(everywhere.clone(), &allowed).into_iter().map(|it| it.rule);
            offers.extend(rules.map(|rule| Offer { project: project.name.clone(), rule }));
        }
        Ok(offers)
    }

    /// The offers that the owner's answer to this request counts towards.
    pub async fn offers_after(&self, caller: &Caller, id: &RequestId) -> Result<Vec<Offer>> {
        let everywhere = self.rules(caller).await?;
        let project = self.read_team(id.team(), |team| {
            let is_precedent = team.request(id)?.is_precedent();
            Ok(team.project().filter(|_| is_precedent).map(str::to_owned))
        });
        let Some(name) = project.await? else { return Ok(Vec::new()) };
        let project = self.project_of_team(&name).await?;
        let precedents = self.store().precedents(&name, PRECEDENTS_MAX).await?;
        let offers = |left_out: Option<&RequestId>| {
            let allowed = precedents.iter().filter(|it| Some(&it.id) != left_out);
            let allowed: Vec<_> = allowed.map(|it| (it.call.clone(), it.context.clone())).collect();
            project.offers(everywhere.clone(), &allowed)
        };
        let without_it = offers(Some(id));
        let with_it = offers(None).into_iter().filter(|offer| !without_it.contains(offer));
        Ok(with_it.map(|it| Offer { project: name.clone(), rule: it.rule }).collect())
    }

    /// Adds an allow rule to a project's delegation.
    pub async fn accept_offer(&self, caller: &Caller, offer: Offer) -> Result<Project> {
        caller.owner()?;
        self.edit_project(&offer.project, |project| {
            let delegation = project.delegation.with_rules(Verdict::Allow, [offer.rule]);
            Ok(Project { delegation: delegation.map_err(kedalio_core::Refusal::from)?, ..project })
        })
        .await
    }

    /// What stands above the teams of a project, or above those with none.
    pub(crate) async fn governance(
        &self,
        project: Option<&str>,
        host: Option<&str>,
    ) -> Result<Governance> {
        let everywhere = self.rules_everywhere().await?;
        let Some(name) = project else {
            return Ok(Governance { restrictions: vec![everywhere], ..Governance::default() });
        };
        let project = self.project_of_team(name).await?;
        Ok(self.fleet().await?.governance(&project, everywhere, host))
    }

    /// Refuses a team that its host could not give a working tree.
    pub(crate) async fn check_repository(&self, project: &str, start: Option<&str>) -> Result<()> {
        let project = self.project_named(project).await?;
        let survey = self.survey(&project, Access::Write).await?;
        survey.check_start(&project, start).await?;
        self.keep_default_branch(project, survey.default_branch).await.map(drop)
    }

    pub(crate) async fn project_of(&self, run: &RunId) -> Result<Project> {
        let name = self.read_team(run.team(), |team| Ok(team.project().map(str::to_owned))).await?;
        self.project_of_team(&name.ok_or_else(|| Error::damaged("a hosted run has no project"))?)
            .await
    }

    pub(crate) async fn project_named(&self, name: &str) -> Result<Project> {
        self.store().setting(name).await?.ok_or_else(|| no_project(name))
    }

    /// Changes something that stands above teams. Each live team takes it up at its next
    /// command; those with a pending request do so now.
    pub(crate) async fn change_setting<T: Setting>(
        &self,
        name: &str,
        change: impl FnOnce(Option<T>) -> Result<T>,
    ) -> Result<T> {
        let setting = self.store().change_setting(name, change).await?;
        self.govern_waiting_teams().await?;
        Ok(setting)
    }

    pub(crate) async fn govern_waiting_teams(&self) -> Result<()> {
        self.try_to_bring_up_to_date(&self.store().teams_with_pending_requests().await?).await;
        Ok(())
    }

    /// Saves what `edit` makes of a project, unless that must wait for the owner.
    async fn save_project(
        &self,
        caller: &Caller,
        operation: Operation,
        name: &str,
        edit: impl FnOnce(Option<Project>) -> Result<Project>,
    ) -> Result<()> {
        let mut settings = self.store().lock_settings().await?;
        let projects: Vec<Project> = settings.all().await?;
        let new = edit(projects.iter().find(|it| it.name == name).cloned())?.among(&projects);
        let preview = Preview::of_project(&new, &projects)?;
        let mut settings = self.admit(caller, settings, operation, preview).await?;
        settings.put(name, &new).await?;
        settings.commit().await?;
        self.govern_waiting_teams().await
    }

    /// Only for what gets round no passkey. Anything else goes through [`Self::save_project`].
    async fn edit_project(
        &self,
        name: &str,
        edit: impl FnOnce(Project) -> Result<Project>,
    ) -> Result<Project> {
        self.change_setting(name, |old| edit(old.ok_or_else(|| no_project(name))?)).await
    }

    /// Comes before a preview. A project that was saved while its repository could not be read
    /// does not know the default branch that it protects, and neither may its siblings.
    pub(crate) async fn learn_protected_branches(&self, project: &Project) -> Result<()> {
        let saved = self.store().settings::<Project>().await?;
        let projects: Vec<Project> = saved.into_iter().map(|(_, it)| it).collect();
        let unsure: Vec<String> = projects
            .iter()
            .filter(|it| it.name == project.name)
            .chain(project.siblings(&projects))
            .filter(|it| it.protects_unseen_branch())
            .map(|it| it.name.clone())
            .collect();
        for name in unsure {
            self.learn_default_branch(&name).await?;
        }
        Ok(())
    }

    /// A repository that cannot be read now keeps the branch last seen.
    async fn learn_default_branch(&self, name: &str) -> Result<Project> {
        let project = self.project_named(name).await?;
        let seen = self.survey(&project, Access::Read).await.ok().and_then(|it| it.default_branch);
        self.keep_default_branch(project, seen).await
    }

    async fn keep_default_branch(&self, project: Project, seen: Option<String>) -> Result<Project> {
        if seen.is_none() || seen == project.default_branch {
            return Ok(project);
        }
        // What was seen says nothing about a repository that the project has moved to meanwhile.
        self.edit_project(&project.name, |it| match it.repository == project.repository {
            true => Ok(Project { default_branch: seen, ..it }),
            false => Ok(it),
        })
        .await
    }

    /// A project can be saved before its forge, but not with a forge that cannot be its own.
    async fn check_named_forge(&self, project: &Project) -> Result<()> {
        if project.forge.is_some() {
            project.forge_among(&self.all_forges().await?)?;
        }
        Ok(())
    }

    async fn rules_everywhere(&self) -> Result<Restrictions> {
        Ok(self.store().setting(EVERYWHERE).await?.unwrap_or_default())
    }
}

pub(crate) fn no_project(name: &str) -> Error {
    Error::NotFound(format!("there is no project {name:?}; `kedalio project add` makes one"))
}
