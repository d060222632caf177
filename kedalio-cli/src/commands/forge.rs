//! `kedalio forge`.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Context;
use kedalio_api::{Forge, ForgeKind, ForgeRepository, Items, NewForge};

use super::{in_path, one_of, secret};
use crate::data::DataOption;
use crate::link::Link;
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
    /// List the forges
    List,
    /// Save a forge, or replace its token. The token is asked for, or read from standard input
    Add(Settings),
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
struct Settings {
    /// What projects call it
    #[arg(value_parser = secret::name)]
    name: String,
    /// The program that it runs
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
    Arguments { command, data, format }: Arguments,
) -> anyhow::Result<ExitCode> {
    Link::with(&data.folder()?, async |link| match command.unwrap_or(Command::List) {
        Command::List => Ok(format.print(&link.get("/forges").await?, list)?),
        Command::Add(settings) => {
            Ok(format.print(&add(link, settings).await?, |text, forge| {
                let Forge { name, url, .. } = forge;
                text.line(format_args!(
                    "Saved {name}, at {url}. To try its token: kedalio forge repos {name}"
                ));
            })?)
        }
        Command::Repos { name } => {
            let path = format!("/forges/{}/repositories", in_path(&name));
            Ok(format.print(&link.get(&path).await?, repositories)?)
        }
        Command::Remove { name } => {
            let forge = link.client().await?.delete(&format!("/forges/{}", in_path(&name))).await?;
            Ok(format.print(&forge, |text, Forge { name, .. }| {
                text.line(format_args!("Removed {name} and its token."));
            })?)
        }
    })
    .await?;
    Ok(ExitCode::SUCCESS)
}

async fn add(link: &mut Link, settings: Settings) -> anyhow::Result<Forge> {
    let Settings { name, kind, url, ca_file } = settings;
    let saved = link.list::<Forge>("/forges").await?.into_iter().find(|forge| forge.name == name);
    let (kind, url) = (kind.or(saved.as_ref().map(|it| it.kind)), url.or(saved.map(|it| it.url)));
    let (kind, url) = kind.zip(url).context("a new forge needs --kind and --url")?;
    let ca = ca_file.map(|file| {
        std::fs::read_to_string(&file).with_context(|| format!("{} cannot be read", file.display()))
    });
    // What is wrong with the settings shows before the token is asked for.
    let Forge { name, kind, url, ca } = Forge::new(name, kind, &url, ca.transpose()?)?;
    let new = NewForge { token: secret::read(&format!("token for {url}"))?, name, kind, url, ca };
    Ok(link.client().await?.post("/forges", &new).await?)
}

fn list(text: &mut Text, Items { items: forges }: &Items<Forge>) {
    if forges.is_empty() {
        text.line("There is no forge yet. `kedalio forge add` saves one.");
    }
    let width = forges.iter().map(|it| it.name.chars().count()).max().unwrap_or(0);
    for Forge { name, kind, url, ca } in forges {
        let ca = if ca.is_some() { " (private authority)" } else { "" };
        text.toned(Tone::Strong, format_args!("{name:<width$}"));
        text.line(format_args!("  {:<7}  {url}{ca}", kind.to_string()));
    }
}

fn repositories(text: &mut Text, Items { items }: &Items<ForgeRepository>) {
    if items.is_empty() {
        text.line("Its token can push to no repository.");
    }
    for ForgeRepository { url, default_branch, .. } in items {
        text.add(url)
            .add("  ")
            .toned(Tone::Quiet, default_branch.as_deref().unwrap_or(""))
            .end_line();
    }
}
