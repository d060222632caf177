//! `kedalio token`.

use std::process::ExitCode;

use secrecy::ExposeSecret;

use crate::data::DataOption;

#[derive(Debug, clap::Subcommand)]
pub(crate) enum Command {
    /// Print a new owner's token. Only its hash is kept, so it is shown just this once
    Create(DataOption),
}

pub(crate) async fn run(Command::Create(data): Command) -> anyhow::Result<ExitCode> {
    let token = data.folder()?.service().await?.create_owner_token(None).await?;
    println!("{}", token.expose_secret());
    Ok(ExitCode::SUCCESS)
}
