//! `kedalio forge`: saves forges such as GitHub with their tokens, and lists their repositories.

use std::path::PathBuf;

use anyhow::{Context, Result};
use kedalio_api::{Forge, ForgeKind, ForgeRepository, Items, NewForge};

use crate::arguments::{Subcommands, one_of};
use crate::secret;
use crate::session::{OwnerSession, url_encode};
use crate::terminal::{Format, Text, Tone};

#[derive(Debug, clap::Subcommand)]
pub(crate) enum ForgeCommand {
    /// List the forges
    List,
    /// Save a forge, or replace its token. The token is asked for, or read from standard input
    Add(NewForgeArgs),
    /// List the repositories that a forge's token can push to
    Repos {
        #[arg(value_parser = secret::name)]
        name: String,
    },
    /// Remove a forge that no project uses, and its token
    Remove {
        #[arg(value_parser = secret::name)]
        name: String,
    },
}

#[derive(Debug, clap::Args)]
pub(crate) struct NewForgeArgs {
    /// What projects call it
    #[arg(value_parser = secret::name)]
    name: String,
    /// The software that it runs
    #[arg(long, value_parser = one_of::<ForgeKind>(&["forgejo", "gitea", "github", "gitlab"]))]
    kind: Option<ForgeKind>,
    /// Its address, such as https://github.com
    #[arg(long)]
    url: Option<String>,
    /// The certificate of a private authority to trust for it, in PEM
    #[arg(long, value_name = "FILE")]
    ca_file: Option<PathBuf>,
}

pub(crate) async fn run(
    session: &mut OwnerSession,
    args: Subcommands<ForgeCommand>,
    format: Format,
) -> Result<()> {
    match args.command.unwrap_or(ForgeCommand::List) {
        ForgeCommand::List => format.print(&session.get("/forges").await?, list),
        ForgeCommand::Add(settings) => {
            let forge @ Forge { name, url, .. } = &add(session, settings).await?;
            let saved =
                format!("Saved {name}, at {url}. To try its token: kedalio forge repos {name}");
            format.print_line(forge, saved)
        }
        ForgeCommand::Repos { name } => {
            let path = format!("/forges/{}/repositories", url_encode(&name));
            let if_empty = "Its token can push to no repository.";
            format.print_items(session.list(&path).await?, if_empty, repository)
        }
        ForgeCommand::Remove { name } => {
            let path = format!("/forges/{}", url_encode(&name));
            let forge: Forge = session.delete(&path).await?;
            format.print_line(&forge, format_args!("Removed {name} and its token."))
        }
    }
}

async fn add(session: &mut OwnerSession, settings: NewForgeArgs) -> Result<Forge> {
    let NewForgeArgs { name, kind, url, ca_file } = settings;
    let saved =
        session.list::<Forge>("/forges").await?.into_iter().find(|forge| forge.name == name);
    let (kind, url) =
        (kind.or(saved.as_ref().map(|forge| forge.kind)), url.or(saved.map(|forge| forge.url)));
    let (kind, url) = kind.zip(url).context("a new forge needs --kind and --url")?;
    let ca = ca_file.map(|file| {
        std::fs::read_to_string(&file).with_context(|| format!("{} cannot be read", file.display()))
    });
    // Bad settings are reported before the token is asked for.
    let Forge { name, kind, url, ca } = Forge::new(name, kind, &url, ca.transpose()?)?;
    let new = NewForge { token: secret::read(&format!("token for {url}"))?, name, kind, url, ca };
    session.post("/forges", &new).await
}

fn list(text: &mut Text, Items { items: forges }: &Items<Forge>) {
    if forges.is_empty() {
        text.line("There is no forge yet. `kedalio forge add` saves one.");
    }
    let width = forges.iter().map(|forge| forge.name.chars().count()).max().unwrap_or(0);
    for Forge { name, kind, url, ca } in forges {
        let ca = if ca.is_some() { " (private authority)" } else { "" };
        text.styled(Tone::Strong, format_args!("{name:<width$}"));
        text.line(format_args!("  {:<7}  {url}{ca}", kind.to_string()));
    }
}

fn repository(text: &mut Text, ForgeRepository { url, default_branch, .. }: &ForgeRepository) {
    let branch = default_branch.as_deref().unwrap_or_default();
    text.add(url).add("  ").styled_line(Tone::Quiet, branch);
}
