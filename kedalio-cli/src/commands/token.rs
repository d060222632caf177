//! `kedalio token`.

use std::process::ExitCode;

use secrecy::ExposeSecret;

use crate::data::DataOption;
use crate::terminal::Text;

#[derive(Debug, clap::Subcommand)]
pub(crate) enum Command {
    /// Print a new owner's token. Only its hash is kept, so it is shown just this once
    Create(DataOption),
}

pub(crate) async fn run(Command::Create(data): Command) -> anyhow::Result<ExitCode> {
    let token = data.folder()?.service().await?.create_owner_token(None).await?;
    Text::new().line(token.expose_secret()).print()?;
    Ok(ExitCode::SUCCESS)
}
