//! `kedalio token`.

use std::process::ExitCode;

use kedalio_api::TokenView;
use kedalio_api::connector::Connection;
use secrecy::ExposeSecret;
use serde::Serialize;
use serde::de::IgnoredAny;

use super::in_path;
use crate::data::{DataOption, DatabaseOption};
use crate::link::Link;
use crate::show;
use crate::terminal::{Format, Text, Tone};

#[derive(Debug, clap::Subcommand)]
pub(crate) enum Command {
    /// Print a new owner's token. Only its hash is kept, so it is shown just this once
    Create {
        /// What it is for, to know it in the list
        #[arg(long)]
        name: Option<String>,
        /// Make it for your own agent instead: it works only at /mcp, to read and propose
        #[arg(long)]
        propose: bool,
        #[command(flatten)]
        data: DataOption,
        #[command(flatten)]
        database: DatabaseOption,
    },
    /// List the tokens, and the clients and agents that can use the connector
    List {
        #[command(flatten)]
        data: DataOption,
        #[command(flatten)]
        format: Format,
    },
    /// Make a token or a connection good for nothing
    Revoke {
        /// Its id, as `kedalio token list` shows it
        id: String,
        #[command(flatten)]
        data: DataOption,
    },
}

#[derive(Serialize)]
struct Tokens {
    items: Vec<TokenView>,
    connections: Vec<Connection>,
}

pub(crate) async fn run(command: Command) -> anyhow::Result<ExitCode> {
    match command {
        Command::Create { name, propose, data, database } => {
            let service = data.folder()?.service_on(database.url()?.as_ref()).await?;
            let name = name.as_deref();
            let token = match propose {
                true => service.create_agent_token(name.unwrap_or("Agent")).await?,
                false => service.create_api_token(name).await?,
            };
            Text::new().line(token.expose_secret()).print()?;
        }
        Command::List { data, format } => {
            let tokens = Link::with(&data.folder()?, async |link| {
                let items = link.list("/tokens").await?;
                Ok(Tokens { items, connections: link.list("/connections").await? })
            })
            .await?;
            format.print(&tokens, list)?;
        }
        Command::Revoke { id, data } => {
            Link::with(&data.folder()?, async |link| {
                let connections: Vec<Connection> = link.list("/connections").await?;
                let kind =
                    if connections.iter().any(|it| it.id == id) { "connections" } else { "tokens" };
                let path = format!("/{kind}/{}", in_path(&id));
                Ok(link.client().await?.delete::<IgnoredAny>(&path).await?)
            })
            .await?;
            Text::new().line(format_args!("Revoked the token {id}.")).print()?;
        }
    }
    Ok(ExitCode::SUCCESS)
}

fn list(text: &mut Text, Tokens { items, connections }: &Tokens) {
    if items.is_empty() && connections.is_empty() {
        text.line("There is no token. `kedalio token create` makes one.");
    }
    for TokenView { id, name, created_at } in items {
        let (name, made) = (name.as_deref().unwrap_or("(no name)"), show::time(*created_at));
        text.toned(Tone::Strong, id).line(format_args!("  {made}  {name}"));
    }
    for Connection { id, name, scope, created_at, .. } in connections {
        let (scope, made) = (scope.name(), show::time(*created_at));
        text.toned(Tone::Strong, id).line(format_args!("  {made}  connector, to {scope}: {name}"));
    }
}
