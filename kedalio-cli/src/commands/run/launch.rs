//! Validates the options of `kedalio run` before anything is stored, and then starts the team.

use std::path::Path;

use anyhow::Result;
use kedalio_api::{ApiRefusal, Fleet, NewTeam, Project};
use kedalio_core::{
    EngineConfig, EngineSelector, Governance, Restrictions, Team, TeamId, TeamSpec, TeamView,
    Timestamp,
};
use kedalio_service::settings_files::rules_on_disk;

use super::display::RunDisplay;
use super::local::LocalSource;
use super::{StartOptions, temporary_server};
use crate::arguments::{Finishing, RestrictiveRules};
use crate::commands::project;
use crate::render;
use crate::session::OwnerSession;
use crate::settings;
use crate::signals::Signals;
use crate::terminal::{Text, Tone};

pub(super) struct Launch {
    start: StartOptions,
    brief: String,
    finishing: Finishing,
    /// None when a project is named instead.
    local: Option<LocalSource>,
    /// The restrictive rules of the options.
    rules: Restrictions,
    /// Those of the settings files as this command sees them, which a running server may not.
    settings_rules: Vec<Restrictions>,
}

impl Launch {
    pub(super) fn new(
        start: StartOptions,
        finishing: Finishing,
        extra: &RestrictiveRules,
    ) -> Result<Self> {
        let brief = start.read_brief()?;
        try_team(&start, &brief, EngineConfig::default(), Governance::default())?;
        let folder = start.repo.as_deref().unwrap_or(Path::new("."));
        let local =
            start.project.is_none().then(|| LocalSource::find(folder, start.engine)).transpose()?;
        let root = local.as_ref().map(LocalSource::root);
        let settings_rules = rules_on_disk(settings::user_folder().as_deref(), root)?;
        let rules = extra.edit().apply_to_rules(&Restrictions::default())?;
        Ok(Self { start, brief, finishing, local, rules, settings_rules })
    }

    pub(super) async fn start(
        self,
        session: &mut OwnerSession,
        display: &mut RunDisplay,
    ) -> Result<(TeamId, Signals)> {
        let projects: Vec<Project> = session.list("/projects").await?;
        let mut project = match &self.local {
            Some(local) => local.expected_project(session, &projects)?,
            None => project::find(session, &projects, self.start.project.clone())?.clone(),
        };
        // A new server's host looks for the engines itself. If it found them the last time, this
        // command need not look too.
        let could_start = |last: Fleet| {
            last.hosts.iter().all(|host| !host.report.engines.is_empty())
                && self.check_engine(&last, &project).is_ok()
        };
        let is_likely = session.server().is_none() && could_start(session.last_own_fleet().await?);
        let fleet = match is_likely && temporary_server::start_if_idle(session).await? {
            true => session.last_own_fleet().await?,
            false => session.fleet().await?,
        };
        self.check_engine(&fleet, &project)?;
        let is_trusted = self.start.trust_settings;
        let confirmed =
            self.local.as_ref().map(|local| local.confirm(&project, is_trusted, display));

        temporary_server::ensure(session, None, display).await?;
        if let Some((local, confirmed)) = self.local.as_ref().zip(confirmed) {
            project = local.store_project(session, confirmed).await?;
        }
        let new = NewTeam {
            brief: self.brief.clone(),
            effort: self.start.effort,
            project: Some(project.name.clone()),
            engine: self.start.engine,
            model: self.start.model.clone(),
            rules: Some(self.rules.clone()),
            settings_rules: self.settings_rules.clone(),
            budget: Some(self.start.budget()),
            answer_within: self.start.answer_within,
            owner_answer_within: self.start.owner_answer_within,
            start: self.local.as_ref().map(|local| local.head.clone()),
            folder: self.local.as_ref().and_then(LocalSource::folder),
            host: self.start.host.clone(),
            check: self.finishing.check.clone(),
            pull_request: self.finishing.pull_request,
            ..NewTeam::default()
        };
        let everywhere = session.get("/rules").await?;
        let signals = Signals::catch()?;
        let client = session.client().await?;
        let team = client.team(&client.start_team(&new).await?.id).await?;
        display.print(&self.introduction(&team, &project, &everywhere));
        Ok((team.id, signals))
    }

    fn check_engine(&self, fleet: &Fleet, project: &Project) -> Result<()> {
        let selector = EngineSelector {
            engine: self.start.engine,
            model: self.start.model.as_deref(),
            account: None,
        };
        let config = fleet.lead_engine_config(project, selector, self.start.host.as_deref())?;
        let host = fleet.required_host(project, self.start.host.as_deref());
        fleet.check_can_start(&config, host.as_deref())?;
        let governance = fleet.governance(project, Restrictions::default(), host.as_deref());
        try_team(&self.start, &self.brief, config, governance)
    }

    fn introduction(&self, team: &TeamView, project: &Project, everywhere: &Restrictions) -> Text {
        let mut text = Text::new();
        text.styled_line(Tone::Strong, format_args!("Team {}", team.id));
        text.field("project", format_args!("{} ({})", project.name, project.repository));
        text.field(
            "start",
            self.local.as_ref().map_or(project.base_branch.clone(), LocalSource::start),
        );
        render::team::limits(&mut text, team);
        text.field("protected", project.protected_branches().join(", "));

        render::rules::of_project(&mut text, project);
        render::rules::restrictions(&mut text, "Your rules for everything", everywhere);
        for rules in &self.settings_rules {
            render::rules::restrictions(&mut text, "From a settings file of Claude Code", rules);
        }
        render::rules::restrictions(&mut text, "This team's rules, from the options", &self.rules);
        let engine = self.start.engine.unwrap_or(project.engine).info();
        let outcome = if engine.can_ask {
            "becomes a request".to_owned()
        } else {
            format!("is refused, since {} never asks", engine.title.unwrap_or(engine.name))
        };
        text.line(format_args!("Reading the working tree needs no rule. Anything else {outcome}."));
        if let Some(local) = &self.local {
            local.left_out(&mut text, project);
            if team.check.is_none() && self.finishing.check.is_none() {
                local.propose_check(&mut text, project);
            }
        }
        text.end_line();
        text
    }
}

/// The team machine is pure, so a team started here shows what the server would refuse.
fn try_team(
    start: &StartOptions,
    brief: &str,
    config: EngineConfig,
    governance: Governance,
) -> Result<()> {
    let trial = TeamSpec { engine_config: config, budget: start.budget(), ..TeamSpec::new(brief) };
    Team::start(Timestamp::UNIX_EPOCH, "trial".parse()?, trial, governance)
        .map_err(ApiRefusal::from)?;
    Ok(())
}
