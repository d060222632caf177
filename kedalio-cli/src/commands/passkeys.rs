//! `kedalio passkeys`: lists the owner's passkeys, or removes them all.

use anyhow::Result;
use kedalio_api::{Items, PasskeyView};

use crate::arguments::{OwnerArgs, Subcommands};
use crate::render;
use crate::session::OwnerSession;
use crate::terminal::{Text, Tone};

#[derive(Debug, clap::Subcommand)]
pub(crate) enum PasskeysCommand {
    /// List the passkeys
    List,
    /// Start over after losing them: remove every passkey, and sign every browser out
    Reset,
}

pub(crate) async fn run(
    OwnerArgs { args, data, format }: OwnerArgs<Subcommands<PasskeysCommand>>,
) -> Result<()> {
    match args.command.unwrap_or(PasskeysCommand::List) {
        PasskeysCommand::List => {
            let list = async |session: &mut OwnerSession| session.list("/passkeys").await;
            let passkeys = OwnerSession::with(&data.installation()?, list).await?;
            let if_empty =
                "There is no passkey. Sign in with `kedalio login`, and add one under System.";
            format.print_items(passkeys, if_empty, describe)
        }
        // The API has no such call, since a stolen token could then remove the passkeys.
        PasskeysCommand::Reset => {
            data.refuse_remote("passkeys reset")?;
            let items = data.folder()?.service().await?.auth().reset_passkeys().await?;
            format.print(&Items { items }, |text, Items { items }| {
                let removed = render::count(items.len(), "passkey");
                text.line(format_args!(
                    "Removed {removed}, and signed every browser and chat out."
                ));
                text.line("Sign in with `kedalio login`, and add a passkey under System.");
                text.line("API tokens still work. `kedalio token list` shows them.");
            })
        }
    }
}

fn describe(text: &mut Text, PasskeyView { name, site, used_at, .. }: &PasskeyView) {
    let used = render::last_use(*used_at);
    text.styled(Tone::Strong, name).line(format_args!("  for {site}, {used}"));
}
