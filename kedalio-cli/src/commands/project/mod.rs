//! `kedalio project`: lists, shows, adds, changes and removes projects.

mod changes;
mod mcp;
mod offers;
mod sandbox;
mod secrets;

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use kedalio_api::{Items, Project, ProjectChange, ProjectSecrets};
use kedalio_core::Restrictions;

use self::changes::{Changes, RuleChanges};
use self::secrets::{InProject, RegistryCommand, SecretCommand};
use crate::arguments::Subcommands;
use crate::checkout::Checkout;
use crate::render;
use crate::session::{OwnerSession, url_encode};
use crate::terminal::{Format, Text, Tone, print_stderr};

#[derive(Debug, clap::Subcommand)]
pub(crate) enum ProjectCommand {
    /// List the projects
    List,
    /// Show a project, its sandbox and its rules
    Show {
        /// [default: this repository's project]
        name: Option<String>,
    },
    /// Add a project. `kedalio run` does so by itself
    Add {
        /// A name like a folder's, such as personal/site [default: the repository's folder]
        name: Option<String>,
        /// An https address or a local path [default: this repository]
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
    /// Keep secret variables for a project's commands in the vault
    Secret(InProject<SecretCommand>),
    /// Keep the tokens of a project's private package registries in the vault
    Registry(InProject<RegistryCommand>),
    /// Give a project's agents MCP servers
    Mcp(InProject<mcp::McpCommand>),
    /// Show or change your rules for everything, which apply to all projects
    Rules(RuleChanges),
    /// Show rules for the calls that you keep allowing, and add those that you confirm
    Offers(offers::OffersArgs),
}

pub(crate) async fn run(
    session: &mut OwnerSession,
    args: Subcommands<ProjectCommand>,
    format: Format,
) -> Result<()> {
    let projects: Vec<Project> = session.list("/projects").await?;
    let project = match args.command.unwrap_or(ProjectCommand::List) {
        ProjectCommand::List => return format.print(&Items { items: projects }, list),
        ProjectCommand::Rules(changes) => {
            return rules_for_everything(session, &changes, format).await;
        }
        ProjectCommand::Offers(args) => return offers::run(session, args, format).await,
        ProjectCommand::Secret(args) => {
            return secrets::run_secret(session, &projects, args, format).await;
        }
        ProjectCommand::Registry(args) => {
            return secrets::run_registry(session, &projects, args, format).await;
        }
        ProjectCommand::Mcp(args) => return mcp::run(session, &projects, args, format).await,
        ProjectCommand::Remove { name } => {
            let project: Project =
                session.delete(&format!("/projects/{}", url_encode(&name))).await?;
            let removed = format!("Removed {name}. Its repository and its past teams stay.");
            return format.print_line(&project, removed);
        }
        ProjectCommand::Show { name } => find(session, &projects, name)?.clone(),
        ProjectCommand::Add { name, repository, changes } => {
            let project = add_named(session, &projects, name, repository, &changes).await?;
            warn_if_missing(session, &project).await;
            project
        }
        ProjectCommand::Set { name, repository, changes } => {
            let mut change = changes.for_project(find(session, &projects, name)?)?;
            change.repository = repository.map(|it| resolve_repository(session, it)).transpose()?;
            let project = session.client().await?.change_project(&change).await?;
            if change.repository.is_some() || change.base_branch.is_some() {
                warn_if_missing(session, &project).await;
            }
            project
        }
    };
    let secrets = secrets::of(session, &project).await?;
    format.print(&project, |text, project| describe(text, project, &secrets))
}

/// A project can be saved before its repository or its base branch is there.
async fn warn_if_missing(session: &mut OwnerSession, project: &Project) {
    let problem = match branches(session, project).await {
        Ok(branches) => project.branch_problem(&branches, true).map(|problem| problem.to_string()),
        Err(error) => Some(error.to_string()),
    };
    if let Some(problem) = problem {
        print_stderr(format_args!("warning: no team can start yet: {problem}"));
    }
}

/// The branches of a project's repository, its default one first.
async fn branches(session: &mut OwnerSession, project: &Project) -> Result<Vec<String>> {
    let mut path = format!("/branches?repository={}", url_encode(&project.repository));
    path.extend(project.forge.iter().map(|forge| format!("&forge={}", url_encode(forge))));
    session.list(&path).await
}

async fn add_named(
    session: &mut OwnerSession,
    projects: &[Project],
    name: Option<String>,
    repository: Option<String>,
    changes: &Changes,
) -> Result<Project> {
    // An address in the name's place may contain a password, which the name's error would print.
    ensure!(!name.as_deref().is_some_and(is_address), "give the project's name, then its address");
    let defaults = match (name, repository) {
        (Some(name), Some(repository)) => {
            let repository = Some(resolve_repository(session, repository)?);
            ProjectChange { name, repository, ..ProjectChange::default() }
        }
        (name, _) => {
            ensure!(
                !session.is_remote(),
                "the server cannot read a checkout on this machine; give the project's name, then \
                 its address or its path on the server"
            );
            let checkout = Checkout::find(Path::new("."))?;
            if let (None, Some(project)) = (&name, checkout.project_among(projects)) {
                bail!("this repository has the project {}; use `project set`", project.name);
            }
            let defaults = settings_for(&checkout, projects);
            ProjectChange { name: name.unwrap_or(defaults.name), ..defaults }
        }
    };
    let mut settings = changes.for_project(&Project::new(defaults.clone())?)?;
    settings.repository = defaults.repository;
    add(session, projects, settings).await
}

/// An address as it is, or the repository that contains a local path. With a remote server, a
/// path is one on that server's machine.
fn resolve_repository(session: &OwnerSession, repository: String) -> Result<String> {
    if session.is_remote() || is_address(&repository) {
        return Ok(repository);
    }
    Ok(Checkout::find(Path::new(&repository))?.repository)
}

fn is_address(text: &str) -> bool {
    text.contains([':', '@']) && !Path::new(text).exists()
}

/// The settings of a new project on a checkout's repository.
pub(super) fn settings_for(checkout: &Checkout, projects: &[Project]) -> ProjectChange {
    ProjectChange {
        name: checkout.free_name(projects),
        repository: Some(checkout.repository.clone()),
        ..ProjectChange::default()
    }
}

/// Adds a project. With no base branch named, it takes `dev`, or else the default branch.
pub(super) async fn add(
    session: &mut OwnerSession,
    projects: &[Project],
    mut settings: ProjectChange,
) -> Result<Project> {
    let new = Project::new(settings.clone())?;
    if settings.base_branch.is_none() && projects.iter().all(|project| project.name != new.name) {
        // A project can be saved before its repository is reachable.
        let branches = branches(session, &new).await.unwrap_or_default();
        settings.base_branch = Some(new.base_among(&branches).to_owned());
    }
    Ok(session.client().await?.add_project(&settings).await?)
}

pub(super) fn find<'a>(
    session: &OwnerSession,
    projects: &'a [Project],
    name: Option<String>,
) -> Result<&'a Project> {
    let (found, missing) = match name {
        Some(name) => {
            (projects.iter().find(|project| project.name == name), format!("named {name}"))
        }
        None => {
            let here = Checkout::find(Path::new(".")).context("no project is named")?;
            let whose = if session.is_remote() { "the `origin` of " } else { "" };
            (session.project_of(&here, projects), format!("for {whose}{}", here.repository))
        }
    };
    found.with_context(|| format!("there is no project {missing}; `kedalio project add` makes one"))
}

async fn rules_for_everything(
    session: &mut OwnerSession,
    changes: &RuleChanges,
    format: Format,
) -> Result<()> {
    let mut rules: Restrictions = session.get("/rules").await?;
    let edit = changes.edit(|list| rules.rules(list).to_vec())?;
    if !edit.is_empty() {
        rules = session.client().await?.edit_rules(&edit).await?;
    }
    format.print(&rules, |text, rules| {
        render::rules::restrictions(text, "Your rules for everything", rules);
        if rules.is_empty() {
            text.line(
                "You have no rules for everything. Add some with --ask, --serious or --deny.",
            );
        }
    })
}

fn list(text: &mut Text, Items { items: projects }: &Items<Project>) {
    if projects.is_empty() {
        text.line("There is no project yet. `kedalio run` or `kedalio project add` makes one.");
    }
    let width = projects.iter().map(|project| project.name.chars().count()).max().unwrap_or(0);
    for Project { name, repository, base_branch, .. } in projects {
        text.styled(Tone::Strong, format_args!("{name:<width$}"));
        text.line(format_args!("  {repository} ({base_branch})"));
    }
}

fn describe(text: &mut Text, project: &Project, secrets: &ProjectSecrets) {
    text.styled_line(Tone::Strong, format_args!("Project {}", project.name));
    text.field("repository", &project.repository).field("base", &project.base_branch);
    text.list("protected", project.protected_branches()).list("engine", project.engines());
    text.list("forge", &project.forge).field("data class", project.data_class);
    text.list("accounts", &project.accounts).list("models", &project.models);
    if let Some(setup) = project.setup() {
        text.field("set-up", format_args!("{} (within {})", setup.command, setup.timeout));
    }
    if let Some(command) = &project.check_command {
        text.field("check", format_args!("{command} (within {})", project.check_time()));
    }
    text.list("fallback", &project.fallback_account);
    sandbox::describe(text, &project.sandbox, secrets);
    render::rules::of_project(text, project);
}
