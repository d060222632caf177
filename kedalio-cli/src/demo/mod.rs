//! `kedalio serve --demo`: the real server and app, with scripted agents on a scratch repository.

mod agent;
mod repository;
mod script;

use std::fs;

use anyhow::{Context, Result};
use kedalio_api::{HostChange, NewHost};
use kedalio_host::{Host, HostConfig};
use kedalio_service::{Caller, Service};
use secrecy::ExposeSecret;
use tokio_util::sync::CancellationToken;

use self::agent::ScriptedDriver;
use crate::data_folder::{DataFolder, DataOption};
use crate::server::{Server, ServerOptions};
use crate::terminal::{Text, Tone};

/// Not the server's own host, so that real agents keep their sandbox if the folder is used again.
const HOST: &str = "demo";

/// Works in the folder that `--data` names if that is empty, and otherwise in a scratch one.
pub(crate) async fn serve(
    data: &DataOption,
    options: &ServerOptions,
    shutdown: CancellationToken,
) -> Result<()> {
    let scratch = tempfile::Builder::new().prefix("kedalio-demo-").tempdir()?;
    let is_unused =
        |path: &&_| fs::read_dir(path).map_or(true, |mut entries| entries.next().is_none());
    let named = data.explicit().filter(is_unused);
    let folder = DataFolder::create(named.unwrap_or(scratch.path()))?;
    let lock = folder.try_lock()?.context("another server has just taken the demo's folder")?;
    // Opened without the user's settings of Claude Code, whose rules could stop the script.
    let service = Service::open(folder.path()).await?;
    let server = Server::start(&folder, service.clone(), Some(lock), options, host).await?;

    as_owner(&service, async |owner| {
        service.projects().add(owner, script::project(folder.path()).await?).await?;
        let has_sandbox = service
            .settings()
            .fleet()
            .await?
            .hosts
            .iter()
            .all(|host| host.report.sandbox_problem.is_none());
        service.teams().start(owner, script::team(has_sandbox)).await?;
        for assignment in script::assignments() {
            service.assignments().add(owner, assignment).await?;
        }
        Ok(())
    })
    .await?;

    let mut text = Text::new();
    text.styled_line(Tone::Strong, "Kedalio's demo is ready. Open this link to sign in:");
    text.end_line().add("  ").line(service.auth().sign_in_link().await?.expose_secret()).end_line();
    text.line("Six scripted agents are at work on a bakery's site, and three will soon need you.");
    text.line("No model is called, and no money is spent.");
    text.line(format_args!("The link works once. For another: kedalio login --data {folder}"));
    text.line(match named {
        Some(_) => "Ctrl-C ends the demo.",
        None => "Ctrl-C ends the demo, and deletes that folder. Your own data is not touched.",
    });
    // A closed standard output must not stop the server.
    let _ = text.print();
    server.run(shutdown).await
}

/// A host that needs no sandbox, since its agents run only the script's own commands.
async fn host(service: &Service, folder: &DataFolder, url: &str) -> Result<Host> {
    let added = as_owner(service, async |owner| {
        let added = service.hosts().add(owner, NewHost { name: HOST.into() }).await?;
        let unconfined = HostChange { is_sandboxed: Some(false), ..HostChange::default() };
        service.hosts().change(owner, HOST, unconfined).await?;
        Ok(added)
    });
    let config =
        HostConfig::from_env(url, added.await?.token.expose().into(), folder.host_folder());
    Ok(Host::connect(config.with_drivers(vec![Box::new(ScriptedDriver)])).await?)
}

async fn as_owner<T>(service: &Service, act: impl AsyncFnOnce(&Caller) -> Result<T>) -> Result<T> {
    let token = service.auth().create_owner_token(None).await?;
    let done = act(&service.auth().authenticate(token.clone()).await?).await;
    service.auth().revoke_token(&token).await?;
    done
}
