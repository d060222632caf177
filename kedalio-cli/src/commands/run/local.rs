//! What `kedalio run` takes from the user's checkout: the project, start commit and settings.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use kedalio_api::{ClientError, Project, ProjectChange, RuleEdit, checks};
use kedalio_core::{Delegation, Engine, Verdict, Warning};

use super::display::RunDisplay;
use crate::checkout::Checkout;
use crate::commands::project;
use crate::render::count;
use crate::session::OwnerSession;
use crate::settings::{PROJECT_FILE, SettingsFile};
use crate::terminal::{Text, Tone};
use crate::unused;

const FILES_SHOWN: usize = 10;

pub(super) struct LocalSource {
    checkout: Checkout,
    pub(super) head: String,
    uncommitted: Vec<String>,
    /// The repository's own settings.
    settings: Delegation,
    /// The engine of its project, if that is new.
    engine: Option<Engine>,
}

impl LocalSource {
    pub(super) fn find(folder: &Path, engine: Option<Engine>) -> Result<Self> {
        let checkout = Checkout::find(folder)?;
        let (head, uncommitted) = (checkout.head()?, checkout.uncommitted()?);
        let file = SettingsFile::read(&checkout.root.join(PROJECT_FILE))?;
        let settings = file.map(|file| file.load_with_warnings()).transpose()?.unwrap_or_default();
        Ok(Self { checkout, head, uncommitted, settings, engine })
    }

    pub(super) fn root(&self) -> &Path {
        &self.checkout.root
    }

    pub(super) fn folder(&self) -> Option<String> {
        self.checkout.folder.clone()
    }

    /// The repository's project, or the one that it would get.
    pub(super) fn expected_project(
        &self,
        session: &OwnerSession,
        projects: &[Project],
    ) -> Result<Project> {
        match session.project_to_start_in(&self.checkout, projects)? {
            Some(project) => Ok(project.clone()),
            None => Ok(Project::new(self.new_project(projects))?),
        }
    }

    fn new_project(&self, projects: &[Project]) -> ProjectChange {
        ProjectChange { engine: self.engine, ..project::settings_for(&self.checkout, projects) }
    }

    /// The settings' new allow rules, if the owner has confirmed them or does so now.
    pub(super) fn confirm(
        &self,
        project: &Project,
        is_trusted: bool,
        display: &mut RunDisplay,
    ) -> Vec<String> {
        let rules = self.unconfirmed(project);
        if rules.is_empty() || is_trusted {
            return rules;
        }
        if display.keyboard.is_terminal() {
            let mut text = Text::new();
            text.styled_line(Tone::Strong, format_args!("{PROJECT_FILE} would also allow"));
            display.keyboard.show(text.list("allow", &rules));
        }
        let question = format!("Add {} to the project, for good?", count(rules.len(), "rule"));
        if display.keyboard.confirm(&question) { rules } else { Vec::new() }
    }

    /// Finds or adds the repository's project, and lets it allow `confirmed`.
    pub(super) async fn store_project(
        &self,
        session: &mut OwnerSession,
        confirmed: Vec<String>,
    ) -> Result<Project> {
        let project = loop {
            let projects: Vec<Project> = session.list("/projects").await?;
            if let Some(project) = session.project_to_start_in(&self.checkout, &projects)? {
                break project.clone();
            }
            match project::add(session, &projects, self.new_project(&projects)).await {
                // Another command took the name meanwhile.
                Err(error)
                    if error.downcast_ref().and_then(ClientError::code) == Some("conflict") => {}
                added => break added?,
            }
        };
        if confirmed.is_empty() {
            return Ok(project);
        }
        let add = [(Verdict::Allow, confirmed)].into();
        let delegation_edit = RuleEdit { add, ..RuleEdit::default() };
        let change =
            ProjectChange { name: project.name, delegation_edit, ..ProjectChange::default() };
        Ok(session.client().await?.change_project(&change).await?)
    }

    pub(super) fn start(&self) -> String {
        let branch = self.checkout.branch.as_deref().unwrap_or("a detached HEAD");
        let folder = self.folder().map(|folder| format!(", in {folder}")).unwrap_or_default();
        format!("{:.10}, on {branch}{folder}", self.head)
    }

    /// Names the test command that the repository seems to have, if it has one.
    pub(super) fn propose_check(&self, text: &mut Text, project: &Project) {
        let propose = |folder: PathBuf| {
            let read = |name: &str| fs::read(folder.join(name)).ok();
            checks::propose(|name| Some(encoding_rs::UTF_8.decode(&read(name)?).0.into_owned()))
        };
        let here = self.folder().and_then(|folder| propose(self.root().join(folder)));
        let is_for_top = here.is_none();
        let Some(command) = here.or_else(|| propose(self.root().to_owned())) else { return };
        text.styled_line(Tone::Caution, "No check decides when this team is done");
        let name = shlex::try_quote(&project.name).unwrap_or_default();
        let how = if is_for_top { format!("project set {name}") } else { "run BRIEF".to_owned() };
        text.line(format_args!("To have one from now on: kedalio {how} --check '{command}'"));
    }

    /// Lists what the team does not get: unconfirmed rules, parts of the set-up, uncommitted files.
    pub(super) fn left_out(&self, text: &mut Text, project: &Project) {
        let unconfirmed = self.unconfirmed(project);
        if !unconfirmed.is_empty() {
            let heading =
                format!("Not in force from {PROJECT_FILE}; --trust-settings confirms them");
            text.styled_line(Tone::Caution, heading).list("allow", unconfirmed);
        }
        let unused = unused::find(&self.checkout, project);
        if !unused.is_empty() {
            text.styled_line(Tone::Caution, "Found, and not used").list("", unused);
        }
        if !self.uncommitted.is_empty() {
            text.styled_line(Tone::Caution, "The agents will not see these uncommitted files");
            text.list("", self.uncommitted.iter().take(FILES_SHOWN));
            let more = self.uncommitted.len().saturating_sub(FILES_SHOWN);
            text.list("", (more > 0).then(|| format!("… and {more} more")));
        }
    }

    /// The settings' allow rules that are valid, and that the project does not have.
    fn unconfirmed(&self, project: &Project) -> Vec<String> {
        let broken = self.settings.warnings().iter().filter_map(Warning::rule);
        let written = project.delegation_in_any_sandbox();
        let allowed = written.rules(Verdict::Allow).iter().map(String::as_str);
        let known: HashSet<_> = allowed.chain(broken).collect();
        let rules = self.settings.rules(Verdict::Allow).iter();
        rules.filter(|rule| !known.contains(rule.as_str())).cloned().collect()
    }
}
