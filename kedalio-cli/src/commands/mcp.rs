//! `kedalio mcp`: serves the connector to a local MCP client over standard input and output.

use anyhow::Result;
use kedalio_api::connector::Scope;

use crate::data_folder::DataOption;
use crate::terminal;

#[derive(Debug, clap::Args)]
pub(crate) struct McpArgs {
    /// Let the client only read and propose
    #[arg(long)]
    propose: bool,
    #[command(flatten)]
    data: DataOption,
}

pub(crate) async fn run(McpArgs { propose, data }: McpArgs) -> Result<()> {
    data.refuse_remote("mcp")?;
    let folder = data.folder()?;
    if folder.server().await?.is_none() {
        terminal::print_stderr(format_args!(
            "Nothing starts until `kedalio serve` runs on {folder}."
        ));
    }
    let scope = if propose { Scope::Propose } else { Scope::Work };
    kedalio_server::serve_stdio(folder.service().await?.connector().local_chat(scope)).await?;
    Ok(())
}
