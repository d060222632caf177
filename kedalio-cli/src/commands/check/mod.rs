//! `kedalio check`.

mod batch;

use std::process::ExitCode;

#[derive(Debug, clap::Args)]
pub(crate) struct Arguments {
    /// Read calls as JSON Lines, and print one line for each
    #[arg(long, required = true)]
    batch: bool,
}

pub(crate) fn run(_: Arguments) -> anyhow::Result<ExitCode> {
    batch::run()?;
    Ok(ExitCode::SUCCESS)
}
