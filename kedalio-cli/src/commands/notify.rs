//! `kedalio notify`: lists, saves, tests and removes notification channels.

use anyhow::Result;
use kedalio_api::notifications::NtfyTopic;
use kedalio_api::{ChannelView, NewNtfy};
use serde_json::json;

use crate::arguments::Subcommands;
use crate::secret;
use crate::session::{OwnerSession, url_encode};
use crate::terminal::{Format, Text, Tone};

#[derive(Debug, clap::Subcommand)]
pub(crate) enum NotifyCommand {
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
    session: &mut OwnerSession,
    args: Subcommands<NotifyCommand>,
    format: Format,
) -> Result<()> {
    let path = |channel: &str| format!("/channels/{}", url_encode(channel));
    let (channel, done): (ChannelView, _) = match args.command.unwrap_or(NotifyCommand::List) {
        NotifyCommand::List => {
            let if_empty =
                "Notifications go nowhere yet. `kedalio notify ntfy ADDRESS` names a topic.";
            return format.print_items(session.list("/channels").await?, if_empty, describe);
        }
        NotifyCommand::Ntfy { address, token } => {
            let new = new_ntfy(address, token)?;
            let saved = session.client().await?.put("/ntfy", &new).await?;
            (saved, "saved. To try it: kedalio notify test")
        }
        NotifyCommand::Test { channel } => {
            let test = format!("{}/test", path(&channel));
            (session.post(&test, &json!({})).await?, "took a test notification.")
        }
        NotifyCommand::Remove { channel } => (session.delete(&path(&channel)).await?, "removed."),
    };
    format.print_line(&channel, format_args!("{}: {done}", channel.address))
}

fn new_ntfy(url: String, has_token: bool) -> Result<NewNtfy> {
    let new = NewNtfy { url, topic: None, token: None };
    // A bad address is reported before the token is asked for.
    let NtfyTopic { url, .. } = NtfyTopic::new(&new)?;
    let token = has_token.then(|| secret::read(&format!("token for {url}"))).transpose()?;
    Ok(NewNtfy { token, ..new })
}

fn describe(text: &mut Text, ChannelView { id, address, waiting, problem, .. }: &ChannelView) {
    text.styled(Tone::Strong, id).line(format_args!("  {address}"));
    text.list("waiting", Some(waiting).filter(|count| **count > 0)).list("problem", problem);
}
