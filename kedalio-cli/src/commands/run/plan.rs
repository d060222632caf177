//! From a checkout to a started team. Whatever can be refused is refused before anything is stored.

use std::path::Path;

use kedalio_core::api::NewTeam;
use kedalio_core::{
    Delegation, Governance, Project, ProjectChange, Restrictions, Seat, SeatChoice, Team, TeamId,
    TeamSpec, TeamView, Timestamp, Verdict,
};
use kedalio_host::ClientError;

use super::screen::Screen;
use super::{Interruptions, Start, own_server};
use crate::checkout::Checkout;
use crate::commands::{RestrictiveRules, project};
use crate::link::Link;
use crate::settings::{PROJECT_FILE, SettingsFile};
use crate::show::{self, count};
use crate::terminal::{Text, Tone, complain};

const FILES_SHOWN: usize = 10;

pub(super) struct Plan {
    start: Start,
    checkout: Checkout,
    head: String,
    uncommitted: Vec<String>,
    /// The repository's own settings.
    settings: Delegation,
    /// Their restrictive rules, and those of the command line.
    rules: Restrictions,
}

impl Plan {
    pub(super) fn new(start: Start, extra: &RestrictiveRules) -> anyhow::Result<Self> {
        try_team(&start, Seat::default(), Governance::default())?;
        let checkout = Checkout::find(start.repo.as_deref().unwrap_or(Path::new(".")))?;
        let (head, uncommitted) = (checkout.head()?, checkout.uncommitted()?);
        let file = SettingsFile::read(&checkout.root.join(PROJECT_FILE))?;
        let settings = file.map(|file| file.load()).transpose()?.unwrap_or_default();
        for warning in settings.warnings() {
            complain(format_args!("warning: {PROJECT_FILE}: {warning}"));
        }
        let rules = extra.added_to(&settings.restrictions())?;
        Ok(Self { start, checkout, head, uncommitted, settings, rules })
    }

    pub(super) async fn start(
        self,
        link: &mut Link,
        screen: &mut Screen,
    ) -> anyhow::Result<(TeamId, Interruptions)> {
        let projects: Vec<Project> = link.list("/projects").await?;
        let expected = match self.checkout.project_among(&projects) {
            Some(project) => project.clone(),
            None => Project::new(project::settings_for(&self.checkout, &projects))?,
        };
        let capacity = link.capacity().await?;
        let accounts = capacity.accounts();
        let choice = SeatChoice { model: self.start.model.as_deref(), ..SeatChoice::default() };
        let seat = expected.lead_seat(choice, &accounts)?;
        capacity.check_fills(&seat)?;
        try_team(&self.start, seat, expected.governance(Restrictions::default(), &accounts))?;
        let confirmed = self.confirm_allow_rules(&expected, screen);

        own_server::ensure(link, None, screen).await?;
        let project = self.project(link, confirmed).await?;
        let new = NewTeam {
            brief: self.start.brief.clone(),
            project: Some(project.name.clone()),
            model: self.start.model.clone(),
            rules: Some(self.rules.clone()),
            budget: Some(self.start.budget()),
            answer_within: self.start.answer_within,
            start: Some(self.head.clone()),
            ..NewTeam::default()
        };
        let everywhere = link.get("/rules").await?;
        let interruptions = Interruptions::catch()?;
        let client = link.client().await?;
        let team = client.team(&client.start_team(&new).await?.id).await?;
        screen.print(&self.opening(&team, &project, &everywhere));
        Ok((team.id, interruptions))
    }

    /// The settings' allow rules that mean something, and that the project does not have.
    fn unconfirmed(&self, project: &Project) -> Vec<String> {
        let broken = self.settings.warnings().iter().filter_map(|it| it.rule.as_ref());
        let known: Vec<_> = project.delegation.rules(Verdict::Allow).iter().chain(broken).collect();
        let rules = self.settings.rules(Verdict::Allow).iter();
        rules.filter(|rule| !known.contains(rule)).cloned().collect()
    }

    fn confirm_allow_rules(&self, project: &Project, screen: &mut Screen) -> Vec<String> {
        let rules = self.unconfirmed(project);
        if rules.is_empty() || self.start.trust_settings {
            return rules;
        }
        if screen.keyboard.is_terminal() {
            let mut text = Text::new();
            text.toned(Tone::Strong, format_args!("{PROJECT_FILE} would also allow")).end_line();
            screen.keyboard.show(text.list("allow", &rules));
        }
        let question = format!("Add {} to the project, for good?", count(rules.len(), "rule"));
        if screen.keyboard.confirm(&question) { rules } else { Vec::new() }
    }

    /// Finds or adds the repository's project, and lets it allow `confirmed`.
    async fn project(&self, link: &mut Link, confirmed: Vec<String>) -> anyhow::Result<Project> {
        let project = loop {
            let projects: Vec<Project> = link.list("/projects").await?;
            if let Some(project) = self.checkout.project_among(&projects) {
                break project.clone();
            }
            match project::add(link, &project::settings_for(&self.checkout, &projects)).await {
                // Another command took the name meanwhile.
                Err(it) if it.downcast_ref().and_then(ClientError::code) == Some("conflict") => {}
                added => break added?,
            }
        };
        if confirmed.is_empty() {
            return Ok(project);
        }
        let delegation = Some(project.delegation.with_rules(Verdict::Allow, confirmed)?);
        let change = ProjectChange { name: project.name, delegation, ..ProjectChange::default() };
        Ok(link.client().await?.patch("/projects", &change).await?)
    }

    fn opening(&self, team: &TeamView, project: &Project, everywhere: &Restrictions) -> Text {
        let mut text = Text::new();
        text.toned(Tone::Strong, format_args!("Team {}", team.id)).end_line();
        text.field("project", format_args!("{} ({})", project.name, project.repository));
        let branch = self.checkout.branch.as_deref().unwrap_or("a detached HEAD");
        text.field("start", format_args!("{:.10}, on {branch}", self.head));
        show::team::limits(&mut text, team);
        text.field("protected", project.protected_branches().join(", "));

        show::rules::of_project(&mut text, project);
        show::rules::restrictions(&mut text, "Your rules for everything", everywhere);
        let heading = format!("This team's rules, from {PROJECT_FILE} and the options");
        show::rules::restrictions(&mut text, &heading, &self.rules);
        text.line("Reading the working tree needs no rule. Anything else becomes a request.");

        let unconfirmed = self.unconfirmed(project);
        if !unconfirmed.is_empty() {
            let heading =
                format!("Not in force from {PROJECT_FILE}; --trust-settings confirms them");
            text.toned(Tone::Caution, heading).end_line().list("allow", unconfirmed);
        }
        if !self.uncommitted.is_empty() {
            text.toned(Tone::Caution, "The agents will not see these uncommitted files").end_line();
            text.list("", self.uncommitted.iter().take(FILES_SHOWN));
            let more = self.uncommitted.len().saturating_sub(FILES_SHOWN);
            text.list("", (more > 0).then(|| format!("… and {more} more")));
        }
        text.end_line();
        text
    }
}

/// The team machine is pure, so a team started here shows what the server would refuse.
fn try_team(start: &Start, seat: Seat, governance: Governance) -> anyhow::Result<()> {
    let trial = TeamSpec { seat, budget: start.budget(), ..TeamSpec::new(&start.brief) };
    Team::start(Timestamp::UNIX_EPOCH, "trial".parse()?, trial, governance)?;
    Ok(())
}
