//! Asks the package managers of the host's user which indexes they use.
//!
//! Each runs outside any project and with no network, and keeps its files in a scratch folder.

use std::fs;
use std::path::Path;
use std::process::Stdio;
use std::time::Duration;

use kedalio_api::packages::IndexKind;
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::net::TcpListener;
use tokio::process::Command;

use super::formats::{self, Sources, maven};
use super::{JAVA_OPTIONS, owner};
use crate::sandbox::{environment, locate};

const TIMEOUT: Duration = Duration::from_secs(40);
/// Keeps the tools, and the version managers that start them, from downloading anything.
const OFFLINE: [(&str, &str); 5] = [
    ("COREPACK_ENABLE_NETWORK", "0"),
    ("GOTOOLCHAIN", "local"),
    ("NPM_CONFIG_UPDATE_NOTIFIER", "false"),
    ("PIP_DISABLE_PIP_VERSION_CHECK", "1"),
    ("RUSTUP_AUTO_INSTALL", "0"),
];
const EMPTY_POM: &str = "<project><modelVersion>4.0.0</modelVersion><groupId>a</groupId>\
    <artifactId>a</artifactId><version>1</version><packaging>pom</packaging></project>";

#[derive(Clone, Copy, Debug)]
pub(super) enum Tool {
    Npm,
    Pnpm,
    Pip,
    Uv,
    Cargo,
    Go,
    Maven,
}

impl Tool {
    pub(super) const ALL: [Self; 7] =
        [Self::Npm, Self::Pnpm, Self::Pip, Self::Uv, Self::Cargo, Self::Go, Self::Maven];

    /// A tool that is missing or fails names nothing.
    pub(super) async fn sources(self) -> Sources {
        let mut sources = Sources::default();
        if let Ok(scratch) = tempfile::tempdir()
            && tokio::time::timeout(TIMEOUT, self.ask(&mut sources, scratch.path())).await.is_err()
        {
            tracing::warn!(tool = ?self, "a package manager did not name its index in time");
        }
        sources
    }

    async fn ask(self, sources: &mut Sources, scratch: &Path) -> Option<()> {
        match self {
            Self::Npm | Self::Pnpm => {
                let name = if matches!(self, Self::Npm) { "npm" } else { "pnpm" };
                let mut npm = command(name, "config list --json")?;
                formats::npm_json(sources, &output(npm.env("NPM_CONFIG_CACHE", scratch)).await?);
            }
            Self::Pip => ask_pip(sources, scratch).await?,
            Self::Uv => {
                let arguments =
                    "pip compile --offline --no-cache --emit-index-url --emit-find-links -";
                formats::requirements(sources, &output(&mut command("uv", arguments)?).await?);
            }
            Self::Cargo => ask_cargo(sources, scratch).await?,
            Self::Go => {
                let names = ["GOPROXY", "GOSUMDB"];
                let values = output(command("go", "env")?.args(names)).await?;
                let settings = names.into_iter().zip(values.lines());
                settings.for_each(|(name, value)| sources.read_variable(name, value));
            }
            Self::Maven => {
                let (mut maven, pom) = (command("mvn", "-B -o -X validate")?, scratch.join("pom"));
                fs::write(&pom, EMPTY_POM).ok()?;
                maven.arg(format!("-Dmaven.repo.local={}", scratch.display())).arg("-f").arg(pom);
                let options = format!("-XX:TieredStopAtLevel=1 {}", owner::java_home_option());
                maven::debug_log(sources, &output(maven.env(JAVA_OPTIONS, options)).await?);
            }
        }
        Some(())
    }
}

async fn ask_pip(sources: &mut Sources, scratch: &Path) -> Option<()> {
    let installed = ["pip3", "pip"].into_iter().find_map(|name| locate(Path::new(name)).ok());
    let pip = match installed {
        Some(pip) => pip,
        // Some systems have pip only inside virtual environments.
        None => {
            output(command("python3", "-m venv")?.arg(scratch)).await?;
            scratch.join("bin/pip")
        }
    };
    // Only the help names the default. It is wrapped at the terminal's width.
    let help = output(command(&pip, "install --help")?.env("COLUMNS", "10000")).await?;
    let line = help.lines().find(|line| line.trim_start().starts_with("-i, --index-url"))?;
    sources.add_index(IndexKind::Python, line.split_once("(default ")?.1.split_once(')')?.0);
    Some(())
}

/// Cargo prints its default index nowhere, so it gets a proxy that only notes where it would go.
async fn ask_cargo(sources: &mut Sources, scratch: &Path) -> Option<()> {
    let proxy = TcpListener::bind("127.0.0.1:0").await.ok()?;
    let mut cargo = command("cargo", "info --registry crates-io a")?;
    cargo.env("CARGO_HOME", scratch).env("CARGO_HTTP_PROXY", proxy.local_addr().ok()?.to_string());
    let first_line =
        async { BufReader::new(proxy.accept().await.ok()?.0).lines().next_line().await.ok()? };
    let request = tokio::select! {
        line = first_line => line?,
        _ = output(cargo.env_remove("NO_PROXY").env_remove("no_proxy")) => return None,
    };
    let host = request.strip_prefix("CONNECT ")?.split(' ').next()?;
    sources.add_index(IndexKind::Cargo, &format!("https://{host}"));
    Some(())
}

fn command(program: impl AsRef<Path>, arguments: &str) -> Option<Command> {
    let mut command = Command::new(locate(program.as_ref()).ok()?);
    command.args(arguments.split(' ')).current_dir("/").stdin(Stdio::null()).kill_on_drop(true);
    command.env_clear().envs(environment::inherited()).envs(owner::index_variables()).envs(OFFLINE);
    Some(command)
}

async fn output(command: &mut Command) -> Option<String> {
    Some(String::from_utf8_lossy(&command.output().await.ok()?.stdout).into_owned())
}
