//! `kedalio project secret` and `kedalio project registry`: what the vault holds for a project.

use anyhow::Result;
use kedalio_api::{
    NewSecret, Project, ProjectSecrets, Registry, RegistryAccess, check_variable_name,
};

use super::find;
use crate::secret;
use crate::session::{OwnerSession, url_encode};
use crate::terminal::Format;

#[derive(Debug, clap::Args)]
pub(crate) struct InProject<C: clap::Subcommand> {
    #[command(subcommand)]
    pub(super) command: Option<C>,
    /// [default: this repository's project]
    #[arg(long, value_name = "NAME", global = true)]
    pub(super) project: Option<String>,
}

#[derive(Debug, clap::Subcommand)]
pub(crate) enum SecretCommand {
    /// List the secrets' names
    List,
    /// Save a secret, or replace it. Its value is asked for, or read from standard input
    Set {
        /// The variable that commands get
        #[arg(value_parser = variable_name)]
        name: String,
    },
    /// Remove a secret
    Remove {
        #[arg(value_parser = variable_name)]
        name: String,
    },
}

#[derive(Debug, clap::Subcommand)]
pub(crate) enum RegistryCommand {
    /// List the private registries
    List,
    /// Save a registry's token, or replace it. It is asked for, or read from standard input
    Set {
        /// The token is sent only with downloads below this address
        url: String,
        /// Send the token as this user's password [default: as a bearer token]
        #[arg(long, value_name = "NAME")]
        user: Option<String>,
    },
    /// Remove a registry and its token
    Remove { url: String },
}

pub(super) async fn of(session: &mut OwnerSession, project: &Project) -> Result<ProjectSecrets> {
    session.get(&format!("/projects/{}/secrets", url_encode(&project.name))).await
}

pub(super) async fn run_secret(
    session: &mut OwnerSession,
    projects: &[Project],
    args: InProject<SecretCommand>,
    format: Format,
) -> Result<()> {
    let project = find(session, projects, args.project)?;
    let path = format!("/projects/{}/secrets", url_encode(&project.name));
    let (left, done): (ProjectSecrets, _) = match args.command.unwrap_or(SecretCommand::List) {
        SecretCommand::List => {
            let if_empty = "There is no secret yet. `kedalio project secret set NAME` saves one.";
            let names = of(session, project).await?.variables;
            return format.print_items(names, if_empty, |text, name| _ = text.line(name));
        }
        SecretCommand::Set { name } => {
            let done = format!("Saved {name} in {}, for runs that start from now.", project.name);
            let value = secret::read_value(&format!("value of {name}"))?;
            (session.post(&path, &NewSecret { name, value }).await?, done)
        }
        SecretCommand::Remove { name } => {
            let left = session.delete(&format!("{path}/{name}")).await?;
            (left, format!("Removed {name} from {}.", project.name))
        }
    };
    format.print_line(&left, done)
}

pub(super) async fn run_registry(
    session: &mut OwnerSession,
    projects: &[Project],
    args: InProject<RegistryCommand>,
    format: Format,
) -> Result<()> {
    let project = find(session, projects, args.project)?;
    let path = format!("/projects/{}/registries", url_encode(&project.name));
    let (left, done): (ProjectSecrets, _) = match args.command.unwrap_or(RegistryCommand::List) {
        RegistryCommand::List => {
            let if_empty =
                "There is no private registry yet. `kedalio project registry set URL` saves one.";
            let all = of(session, project).await?.registries;
            return format.print_items(all, if_empty, |text, it| _ = text.line(registry_text(it)));
        }
        RegistryCommand::Set { url, user } => {
            // A bad address is reported before the token is asked for.
            let Registry { url, user } = Registry::new(&url, user.as_deref())?;
            let done = format!("Saved {url} in {}, for runs that start from now.", project.name);
            let token = secret::read(&format!("token for {url}"))?;
            (session.post(&path, &RegistryAccess { url, user, token }).await?, done)
        }
        RegistryCommand::Remove { url } => {
            let Registry { url, .. } = Registry::new(&url, None)?;
            let left = session.delete(&format!("{path}?url={}", url_encode(&url))).await?;
            (left, format!("Removed {url} and its token from {}.", project.name))
        }
    };
    format.print_line(&left, done)
}

pub(super) fn registry_text(Registry { url, user }: &Registry) -> String {
    user.as_ref().map_or_else(|| url.clone(), |user| format!("{url} (as {user})"))
}

fn variable_name(typed: &str) -> Result<String> {
    check_variable_name(typed)?;
    Ok(typed.to_owned())
}
