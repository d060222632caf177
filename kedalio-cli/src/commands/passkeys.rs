//! `kedalio passkeys`.

use std::process::ExitCode;

use kedalio_api::{Items, PasskeyView};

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
    /// List the passkeys
    List,
    /// Start over after losing them: remove every passkey, and sign every browser out
    Reset,
}

pub(crate) async fn run(
    Arguments { command, data, format }: Arguments,
) -> anyhow::Result<ExitCode> {
    let folder = data.folder()?;
    match command.unwrap_or(Command::List) {
        Command::List => {
            let passkeys = Link::with(&folder, async |link| link.get("/passkeys").await).await?;
            format.print(&passkeys, list)?;
        }
        // Not through the API, where a token would be enough.
        Command::Reset => {
            let items = folder.service().await?.reset_passkeys().await?;
            format.print(&Items { items }, |text, Items { items }| {
                let removed = show::count(items.len(), "passkey");
                text.line(format_args!(
                    "Removed {removed}, and signed every browser and chat out."
                ));
                text.line("Sign in with `kedalio login`, and add a passkey under System.");
                text.line("API tokens still work. `kedalio token list` shows them.");
            })?;
        }
    }
    Ok(ExitCode::SUCCESS)
}

fn list(text: &mut Text, Items { items }: &Items<PasskeyView>) {
    if items.is_empty() {
        text.line("There is no passkey. Sign in with `kedalio login`, and add one under System.");
    }
    for PasskeyView { name, site, used_at, .. } in items {
        let used = used_at.map_or("never used".to_owned(), |at| format!("used {}", show::time(at)));
        text.toned(Tone::Strong, name).line(format_args!("  for {site}, {used}"));
    }
}
