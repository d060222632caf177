//! `kedalio token`: creates, lists and revokes API tokens.

use anyhow::Result;
use kedalio_api::TokenView;
use kedalio_api::connector::Connection;
use secrecy::ExposeSecret;
use serde::Serialize;
use serde::de::IgnoredAny;

use crate::arguments::OwnerArgs;
use crate::data_folder::{DataOption, DatabaseOption};
use crate::render;
use crate::session::{OwnerSession, url_encode};
use crate::terminal::{Text, Tone, print_line};

#[derive(Debug, clap::Subcommand)]
pub(crate) enum TokenCommand {
    /// Print a new owner's token. Only its hash is kept, so it is shown just this once
    Create {
        /// What it is for, as shown in the list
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
    List(OwnerArgs<()>),
    /// Revoke a token or a connection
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

pub(crate) async fn run(command: TokenCommand) -> Result<()> {
    match command {
        TokenCommand::Create { name, propose, data, database } => {
            data.refuse_remote("token create")?;
            let service = data.folder()?.service_on(database.url()?.as_ref()).await?;
            let name = name.as_deref();
            let token = if propose {
                service.connector().create_agent_token(name.unwrap_or("Agent")).await?
            } else {
                service.auth().create_api_token(name).await?
            };
            print_line(token.expose_secret())
        }
        TokenCommand::List(OwnerArgs { data, format, .. }) => {
            let tokens = OwnerSession::with(&data.installation()?, async |session| {
                let items = session.list("/tokens").await?;
                Ok(Tokens { items, connections: session.list("/connections").await? })
            })
            .await?;
            format.print(&tokens, list)
        }
        TokenCommand::Revoke { id, data } => {
            OwnerSession::with(&data.installation()?, async |session| {
                let connections: Vec<Connection> = session.list("/connections").await?;
                let is_connection = connections.iter().any(|connection| connection.id == id);
                let kind = if is_connection { "connections" } else { "tokens" };
                let path = format!("/{kind}/{}", url_encode(&id));
                session.delete::<IgnoredAny>(&path).await
            })
            .await?;
            print_line(format_args!("Revoked the token {id}."))
        }
    }
}

fn list(text: &mut Text, Tokens { items, connections }: &Tokens) {
    if items.is_empty() && connections.is_empty() {
        text.line("There is no token. `kedalio token create` makes one.");
    }
    for TokenView { id, name, created_at } in items {
        let (name, made) = (name.as_deref().unwrap_or("(no name)"), render::utc_time(*created_at));
        text.styled(Tone::Strong, id).line(format_args!("  {made}  {name}"));
    }
    for Connection { id, name, scope, created_at, used_at, .. } in connections {
        let (scope, made) = (scope.name(), render::utc_time(*created_at));
        let used = render::last_use(*used_at);
        text.styled(Tone::Strong, id);
        text.line(format_args!("  {made}  {used}  connector, to {scope}: {name}"));
    }
}
