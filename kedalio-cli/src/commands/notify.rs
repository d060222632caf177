//! `kedalio notify`.

use std::process::ExitCode;

use kedalio_api::notifications::NtfyTopic;
use kedalio_api::{ChannelView, Items, NewNtfy};
use serde_json::json;

use super::{in_path, secret};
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
    /// List the channels, and what waits for each
    List,
    /// Send notifications to an ntfy topic, in place of any other
    Ntfy {
        /// The topic's address, such as https://ntfy.sh/TOPIC
        address: String,
        /// Ask for an access token, or read one from standard input
        #[arg(long)]
        token: bool,
    },
    /// Send a test notification at once
    Test {
        #[arg(default_value = "ntfy")]
        channel: String,
    },
    /// Remove a channel, and the notifications that wait for it
    Remove { channel: String },
}

pub(crate) async fn run(
    Arguments { command, data, format }: Arguments,
) -> anyhow::Result<ExitCode> {
    Link::with(&data.folder()?, async |link| {
        let path = |channel: &str| format!("/channels/{}", in_path(channel));
        let (channel, done): (ChannelView, _) = match command.unwrap_or(Command::List) {
            Command::List => return Ok(format.print(&link.get("/channels").await?, list)?),
            Command::Ntfy { address, token } => {
                let new = new_ntfy(address, token)?;
                let saved = link.client().await?.put("/ntfy", &new).await?;
                (saved, "saved. To try it: kedalio notify test")
            }
            Command::Test { channel } => {
                let test = format!("{}/test", path(&channel));
                (link.client().await?.post(&test, &json!({})).await?, "took a test notification.")
            }
            Command::Remove { channel } => {
                (link.client().await?.delete(&path(&channel)).await?, "removed.")
            }
        };
        Ok(format.print(&channel, |text, ChannelView { address, .. }| {
            text.line(format_args!("{address}: {done}"));
        })?)
    })
    .await?;
    Ok(ExitCode::SUCCESS)
}

fn new_ntfy(url: String, has_token: bool) -> anyhow::Result<NewNtfy> {
    let new = NewNtfy { url, topic: None, token: None };
    // What is wrong with the address shows before the token is asked for.
    let NtfyTopic { url, .. } = NtfyTopic::new(&new)?;
    let token = has_token.then(|| secret::read(&format!("token for {url}"))).transpose()?;
    Ok(NewNtfy { token, ..new })
}

fn list(text: &mut Text, Items { items: channels }: &Items<ChannelView>) {
    if channels.is_empty() {
        text.line("Notifications go nowhere yet. `kedalio notify ntfy ADDRESS` names a topic.");
    }
    for ChannelView { id, address, waiting, problem, .. } in channels {
        text.toned(Tone::Strong, id).line(format_args!("  {address}"));
        text.list("waiting", Some(waiting).filter(|it| **it > 0)).list("problem", problem);
    }
}
