//! `kedalio mcp`.

use std::process::ExitCode;

use kedalio_api::connector::Scope;

use crate::data::DataOption;
use crate::terminal;

#[derive(Debug, clap::Args)]
pub(crate) struct Arguments {
    /// Let the client only read and propose
    #[arg(long)]
    propose: bool,
    #[command(flatten)]
    data: DataOption,
}

pub(crate) async fn run(Arguments { propose, data }: Arguments) -> anyhow::Result<ExitCode> {
    let folder = data.folder()?;
    if folder.server().await?.is_none() {
        terminal::complain(format_args!("Nothing starts until `kedalio serve` runs on {folder}."));
    }
    let scope = if propose { Scope::Propose } else { Scope::Work };
    kedalio_server::serve_stdio(folder.service().await?.local_chat(scope)).await?;
    Ok(ExitCode::SUCCESS)
}
