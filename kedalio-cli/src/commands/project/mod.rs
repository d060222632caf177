//! `kedalio project`.

mod changes;
mod offers;

use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context, bail, ensure};
use kedalio_api::{Items, Project, ProjectChange};
use kedalio_core::Restrictions;

use self::changes::{Changes, RuleChanges};
use super::in_path;
use crate::checkout::Checkout;
use crate::data::DataOption;
use crate::link::Link;
use crate::show;
use crate::terminal::{Format, Text, Tone};

#[derive(Debug, clap::Args)]
pub(crate) struct Arguments {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    data: DataOption,
    #[command(flatten)]
    format: Format,
}

#[derive(Debug, clap::Subcommand)]
enum Command {
    /// List the projects
    List,
    /// Show a project and its rules
    Show {
        /// [default: this repository's project]
        name: Option<String>,
    },
    /// Add a project. `kedalio run` does so by itself
    Add {
        /// A name like a folder's, such as personal/site [default: the repository's folder]
        name: Option<String>,
        /// An https address or a local path [default: this repository, on its current branch]
        repository: Option<String>,
        #[command(flatten)]
        changes: Changes,
    },
    /// Change a project. Live teams get its new rules at once
    Set {
        /// [default: this repository's project]
        name: Option<String>,
        /// An https address or a local path
        #[arg(long)]
        repository: Option<String>,
        #[command(flatten)]
        changes: Changes,
    },
    /// Remove a project that has no live team, follow-up or open assignment. Its repository stays
    Remove { name: String },
    /// Show or change your rules for everything
    Rules(RuleChanges),
    /// Show rules for the calls that you keep allowing, and add those that you confirm
    Offers(offers::Arguments),
}

pub(crate) async fn run(
    Arguments { command, data, format }: Arguments,
) -> anyhow::Result<ExitCode> {
    Link::with(&data.folder()?, async |link| {
        let projects: Vec<Project> = link.list("/projects").await?;
        let project = match command.unwrap_or(Command::List) {
            Command::List => return Ok(format.print(&Items { items: projects }, list)?),
            Command::Rules(changes) => return rules_for_everything(link, &changes, format).await,
            Command::Offers(arguments) => return offers::run(link, arguments, format).await,
            Command::Remove { name } => return remove(link, &name, format).await,
            Command::Show { name } => find(&projects, name)?.clone(),
            Command::Add { name, repository, changes } => {
                add_named(link, &projects, name, repository, &changes).await?
            }
            Command::Set { name, repository, changes } => {
                let mut change = changes.for_project(find(&projects, name)?)?;
                change.repository = repository.map(located).transpose()?;
                link.client().await?.patch("/projects", &change).await?
            }
        };
        Ok(format.print(&project, describe)?)
    })
    .await?;
    Ok(ExitCode::SUCCESS)
}

async fn add_named(
    link: &mut Link,
    projects: &[Project],
    name: Option<String>,
    repository: Option<String>,
    changes: &Changes,
) -> anyhow::Result<Project> {
    // What was meant as an address may hold a password, which an error about a name would show.
    ensure!(!name.as_deref().is_some_and(is_address), "give the project's name, then its address");
    let is_here = repository.is_none();
    let defaults = match (name, repository) {
        (Some(name), Some(repository)) => {
            ProjectChange { name, repository: Some(located(repository)?), ..Default::default() }
        }
        (name, _) => {
            let checkout = Checkout::find(Path::new("."))?;
            if let (None, Some(project)) = (&name, checkout.project_among(projects)) {
                bail!("this repository has the project {}; use `project set`", project.name);
            }
            let defaults = settings_for(&checkout, projects);
            ProjectChange { name: name.unwrap_or(defaults.name), ..defaults }
        }
    };
    let new = Project::new(defaults.clone())?;
    let mut settings = changes.for_project(&new)?;
    settings.repository = defaults.repository;
    settings.base_branch = settings.base_branch.or(defaults.base_branch);
    if is_here {
        return add(link, &settings).await;
    }
    if settings.base_branch.is_none() && projects.iter().all(|it| it.name != new.name) {
        let forge = settings.forge.as_deref().map(|it| format!("&forge={}", in_path(it)));
        let path = format!(
            "/branches?repository={}{}",
            in_path(&new.repository),
            forge.unwrap_or_default()
        );
        // A project can be saved before its repository answers.
        let branches = link.list(&path).await.unwrap_or_default();
        settings.base_branch = Some(new.base_among(&branches).to_owned());
    }
    Ok(link.client().await?.add_project(&settings).await?)
}

async fn remove(link: &mut Link, name: &str, format: Format) -> anyhow::Result<()> {
    let project = link.client().await?.delete(&format!("/projects/{}", in_path(name))).await?;
    Ok(format.print(&project, |text, Project { name, .. }| {
        text.line(format_args!("Removed {name}. Its repository and its past teams stay."));
    })?)
}

/// An address as it is, or the repository that holds a local path.
fn located(repository: String) -> anyhow::Result<String> {
    match is_address(&repository) {
        true => Ok(repository),
        false => Ok(Checkout::find(Path::new(&repository))?.repository),
    }
}

fn is_address(text: &str) -> bool {
    text.contains([':', '@']) && !Path::new(text).exists()
}

/// The settings of a new project on a checkout's repository.
pub(super) fn settings_for(checkout: &Checkout, projects: &[Project]) -> ProjectChange {
    ProjectChange {
        name: checkout.free_name(projects),
        repository: Some(checkout.repository.clone()),
        base_branch: checkout.branch.clone(),
        ..ProjectChange::default()
    }
}

/// Adds a project. With no base branch named, it takes the repository's default branch.
pub(super) async fn add(link: &mut Link, settings: &ProjectChange) -> anyhow::Result<Project> {
    let client = link.client().await?;
    let project = client.add_project(settings).await?;
    if settings.base_branch.is_some() {
        return Ok(project);
    }
    let Project { name, default_branch: base_branch, .. } = project;
    Ok(client
        .patch("/projects", &ProjectChange { name, base_branch, ..Default::default() })
        .await?)
}

pub(super) fn find(projects: &[Project], name: Option<String>) -> anyhow::Result<&Project> {
    let (found, missing) = match name {
        Some(name) => (projects.iter().find(|it| it.name == name), format!("named {name}")),
        None => {
            let here = Checkout::find(Path::new(".")).context("no project is named")?;
            (here.project_among(projects), format!("for {}", here.repository))
        }
    };
    found.with_context(|| format!("there is no project {missing}; `kedalio project add` makes one"))
}

async fn rules_for_everything(
    link: &mut Link,
    changes: &RuleChanges,
    format: Format,
) -> anyhow::Result<()> {
    let old: Restrictions = link.get("/rules").await?;
    let mut rules = changes.for_everything(&old)?;
    if rules != old {
        rules = link.client().await?.put("/rules", &rules).await?;
    }
    Ok(format.print(&rules, |text, rules| {
        show::rules::restrictions(text, "Your rules for everything", rules);
        if rules.is_empty() {
            text.line(
                "You have no rules for everything. Add some with --ask, --serious or --deny.",
            );
        }
    })?)
}

fn list(text: &mut Text, Items { items: projects }: &Items<Project>) {
    if projects.is_empty() {
        text.line("There is no project yet. `kedalio run` or `kedalio project add` makes one.");
    }
    let width = projects.iter().map(|it| it.name.chars().count()).max().unwrap_or(0);
    for Project { name, repository, base_branch, .. } in projects {
        text.toned(Tone::Strong, format_args!("{name:<width$}"));
        text.line(format_args!("  {repository} ({base_branch})"));
    }
}

fn describe(text: &mut Text, project: &Project) {
    text.toned(Tone::Strong, format_args!("Project {}", project.name)).end_line();
    text.field("repository", &project.repository).field("base", &project.base_branch);
    text.list("protected", project.protected_branches()).list("engine", project.engines());
    text.list("forge", &project.forge).field("data class", project.data_class);
    text.list("accounts", &project.accounts).list("models", &project.models);
    if let Some(setup) = project.setup() {
        text.field("set-up", format_args!("{} (within {})", setup.command, setup.timeout));
    }
    show::rules::of_project(text, project);
}
