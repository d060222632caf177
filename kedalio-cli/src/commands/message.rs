//! `kedalio message`: writes to a live agent.

use anyhow::{Result, bail};
use kedalio_api::{ClientError, NewMessage};
use kedalio_core::{RunId, RunView};

use crate::arguments::run_or_team;
use crate::session::OwnerSession;
use crate::terminal::Format;
use crate::typed_text;

#[derive(Debug, clap::Args)]
pub(crate) struct MessageArgs {
    /// A run, or a team for its lead
    #[arg(value_name = "ID", value_parser = run_or_team)]
    run: RunId,
    /// What to tell it, or - to read that from standard input
    text: String,
}

pub(crate) async fn run(
    session: &mut OwnerSession,
    args: MessageArgs,
    format: Format,
) -> Result<()> {
    let run = send(session, &args.run, typed_text::of_argument(args.text)?).await?;
    format.print_line(&run, format_args!("{} reads it at its next step.", run.id))
}

pub(super) async fn send(session: &mut OwnerSession, run: &RunId, text: String) -> Result<RunView> {
    let message = NewMessage { text, key: None };
    match session.post(&format!("/runs/{run}/messages"), &message).await {
        Err(error) if error.downcast_ref().and_then(ClientError::code) == Some("ended") => {
            bail!(
                "{run} has ended. To continue it with these words: kedalio run --continue {run} TEXT"
            )
        }
        sent => sent,
    }
}
