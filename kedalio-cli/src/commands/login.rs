//! `kedalio login`: prints a one-time link that signs a browser in to the app.

use anyhow::{Context, Result};
use secrecy::ExposeSecret;

use crate::data_folder::DataOption;
use crate::terminal::print_line;

pub(crate) async fn run(data: DataOption) -> Result<()> {
    data.refuse_remote("login")?;
    let folder = data.folder()?;
    let missing = || format!("no server runs on {folder}; start one with `kedalio serve`");
    let server = folder.server().await?.with_context(missing)?;
    let service = folder.service().await?;
    if let Some(url) = server.temporary_url() {
        service.settings().set_temporary_url(url);
    }
    print_line(service.auth().sign_in_link().await?.expose_secret())
}
