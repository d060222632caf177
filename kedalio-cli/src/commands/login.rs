//! `kedalio login`.

use std::process::ExitCode;

use anyhow::ensure;
use secrecy::ExposeSecret;

use crate::data::DataOption;
use crate::terminal::Text;

pub(crate) async fn run(data: DataOption) -> anyhow::Result<ExitCode> {
    let folder = data.folder()?;
    let is_served = folder.server().await?.is_some();
    ensure!(is_served, "no server runs on {folder}; start one with `kedalio serve`");
    let link = folder.service().await?.sign_in_link().await?;
    Text::new().line(link.expose_secret()).print()?;
    Ok(ExitCode::SUCCESS)
}
