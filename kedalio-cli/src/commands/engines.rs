//! `kedalio engines`: fetches the versions of the engines that Kedalio is tested with.

use anyhow::Result;
use kedalio_core::Engine;

use crate::arguments::engine_among;
use crate::terminal::Text;

#[derive(Debug, clap::Subcommand)]
pub(crate) enum EnginesCommand {
    /// Fetch an engine's tested version with npm. Kedalio then prefers it to the one on PATH
    Install {
        /// [default: all]
        #[arg(value_parser = engine_among(Engine::hosted()))]
        engine: Option<Engine>,
    },
}

pub(crate) async fn run(EnginesCommand::Install { engine }: EnginesCommand) -> Result<()> {
    for engine in Engine::hosted().filter(|it| engine.is_none_or(|named| named == *it)) {
        let version = kedalio_host::tested_version(engine).unwrap_or_default();
        Text::new().line(format_args!("Installing {engine} {version}…")).print()?;
        let program = kedalio_host::install_engine(engine).await?;
        Text::new().field("program", program.display()).print()?;
    }
    Ok(Text::new()
        .line("A server or a host that is running must be restarted to use it.")
        .print()?)
}
