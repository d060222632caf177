//! Finding an engine's program, and whether its version can be governed.

use std::env;
use std::ops::Range;
use std::path::{self, Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;

use kedalio_api::EngineReport;
use tokio::process::Command;

use crate::sandbox::environment;

const PROBE_TIMEOUT: Duration = Duration::from_secs(30);

/// What Kedalio knows of an engine's releases.
#[derive(Debug)]
pub(super) struct Product {
    pub(super) title: &'static str,
    /// The program's name on `PATH`.
    pub(super) command: &'static str,
    /// The variable that names another program.
    pub(super) variable: &'static str,
    /// How to get the version that the recipe was measured with.
    pub(super) install: &'static str,
    pub(super) known_versions: Range<[u32; 3]>,
    /// Variables that keep it to itself while it tells its version.
    pub(super) quiet: &'static [(&'static str, &'static str)],
}

#[derive(Clone, Debug)]
pub(super) struct Program {
    product: &'static Product,
    path: PathBuf,
}

/// A variable of the host's, unless it is blank.
pub(super) fn setting(name: &str) -> Option<String> {
    env::var(name).ok().map(|it| it.trim().to_owned()).filter(|it| !it.is_empty())
}

impl Program {
    pub(super) fn from_env(product: &'static Product) -> Self {
        let mut path = PathBuf::from(setting(product.variable).unwrap_or(product.command.into()));
        // An engine starts in its working tree, where a relative path would name an agent's file.
        if path.components().count() > 1 {
            path = path::absolute(&path).unwrap_or(path);
        }
        Self { product, path }
    }

    pub(super) fn path(&self) -> &Path {
        &self.path
    }

    /// Looks for the program, unless the engine's other settings already have a `problem`.
    pub(super) async fn report(
        &self,
        engine: kedalio_core::Engine,
        problem: Option<String>,
    ) -> EngineReport {
        let version = match problem {
            Some(problem) => Err(problem),
            None => self.version().await,
        };
        EngineReport { engine, problem: version.as_ref().err().cloned(), version: version.ok() }
    }

    async fn version(&self) -> Result<String, String> {
        if !cfg!(target_os = "linux") {
            return Err("Agents run only on Linux. Start the host on a Linux machine.".into());
        }
        let mut command = Command::new(&self.path);
        command.arg("--version").env_clear().envs(environment::inherited());
        command.envs(self.product.quiet.iter().copied()).stdin(Stdio::null()).kill_on_drop(true);
        let output = tokio::time::timeout(PROBE_TIMEOUT, command.output())
            .await
            .map_err(|_| self.unusable("it does not answer"))?
            .map_err(|error| self.unusable(&error.to_string()))?;
        self.known_version(&String::from_utf8_lossy(&output.stdout))
    }

    /// The version in what the program says of itself, if it can be governed.
    pub(super) fn known_version(&self, said: &str) -> Result<String, String> {
        let mut words = said.split(|it: char| it.is_whitespace() || it == '/');
        let version = words.find(|word| word.starts_with(|it: char| it.is_ascii_digit()));
        let version = version.ok_or_else(|| self.unusable("it does not tell its version"))?;
        let parts: Option<Vec<u32>> = version.split('.').map(|it| it.parse().ok()).collect();
        let known = &self.product.known_versions;
        let fault = match parts.and_then(|it| <[u32; 3]>::try_from(it).ok()) {
            Some(parts) if known.contains(&parts) => return Ok(version.to_owned()),
            Some(parts) if parts < known.start => "is too old to be governed",
            _ => "is not one that Kedalio knows how to govern",
        };
        Err(self.unusable(&format!("version {version} {fault}")))
    }

    fn unusable(&self, cause: &str) -> String {
        let Product { title, variable, install, .. } = self.product;
        format!(
            "{title} cannot be run as `{}`: {cause}. Install it with `{install}`, \
             or name its program in {variable}.",
            self.path.display()
        )
    }
}
