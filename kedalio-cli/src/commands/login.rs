//! `kedalio login`: prints a one-time link that signs a browser in to the app.

use std::process::ExitCode;

use anyhow::Context;
use secrecy::ExposeSecret;

use crate::data_folder::DataOption;
use crate::terminal::Text;

pub(crate) async fn run(data: DataOption) -> anyhow::Result<ExitCode> {
    let folder = data.folder()?;
    let missing = || format!("no server runs on {folder}; start one with `kedalio serve`");
    let server = folder.server().await?.with_context(missing)?;
    let service = folder.service().await?;
    if let Some(url) = server.temporary_url() {
        service.set_temporary_url(url);
    }
    let url = service.sign_in_link().await?;
    Text::new().line(url.expose_secret()).print()?;
    Ok(ExitCode::SUCCESS)
}
