//! The driver for a built-in engine: finds its program and accounts, and starts it.

use std::ops::Range;
use std::path::{self, Path, PathBuf};
use std::process::Stdio;
use std::sync::Arc;
use std::time::Duration;

use futures_util::future::BoxFuture;
use kedalio_api::{Account, EngineReport, EnvAccount, parse_web_url};
use kedalio_core::Engine;
use secrecy::SecretString;
use tokio::process::Command;
use url::Url;

use crate::config::setting;
use crate::driver::{EngineDriver, Launch, RunHandle, Session};
use crate::error::{HostError, Result};
use crate::meter::{Api, Meter, Provider};
use crate::platform::check_linux;
use crate::sandbox::environment;

const PROBE_TIMEOUT: Duration = Duration::from_secs(30);

pub(super) type Started = Result<Box<dyn Session>>;

/// What the host knows about one built-in engine.
#[derive(Debug)]
pub(super) struct EngineSpec {
    pub(super) engine: Engine,
    /// The program's name on `PATH`.
    pub(super) command: &'static str,
    /// The variable that names another program.
    pub(super) variable: &'static str,
    /// Its package on npm, and the version that Kedalio is tested with.
    pub(super) package: &'static str,
    pub(super) version: &'static str,
    /// The one script of that package which must run when it is installed.
    pub(super) install_script: Option<&'static str>,
    pub(super) known_versions: Range<[u32; 3]>,
    /// Variables that keep `--version` from using the network or the user's files.
    pub(super) probe_variables: &'static [(&'static str, &'static str)],
    /// The API in which it calls its model.
    pub(super) api: Api,
    /// The variable that names another provider than the one at `default_url`.
    pub(super) url_variable: &'static str,
    pub(super) default_url: &'static str,
    /// Where it writes the files from which it resumes, below its run's folder.
    pub(super) transcripts: &'static str,
    /// See [`EngineDriver::instructions`].
    pub(super) instructions: &'static str,
    /// Completes "A child on this engine …" in the description of the `start` tool.
    pub(super) limits: Option<&'static str>,
    pub(super) start: fn(&Program, Launch, Meter, Arc<dyn RunHandle>) -> Started,
}

/// An engine's program on this host.
#[derive(Clone, Debug)]
pub(super) struct Program {
    pub(super) spec: &'static EngineSpec,
    pub(super) path: PathBuf,
}

#[derive(Debug)]
pub(super) struct ProgramDriver {
    program: Program,
    provider_url: Result<Url, String>,
    /// Those in the host's environment, with their keys.
    accounts: Vec<(Account, SecretString)>,
}

impl EngineSpec {
    /// The command that installs the tested version.
    pub(super) fn install(&self) -> String {
        format!("kedalio engines install {}", self.engine)
    }

    /// The folder that this version is installed in. It is outside the data folder, which no
    /// sandbox shows.
    pub(super) fn folder(&self) -> Option<PathBuf> {
        let data = setting("XDG_DATA_HOME").map(PathBuf::from).filter(|it| it.is_absolute());
        let data = data.or_else(|| Some(std::env::home_dir()?.join(".local/share")))?;
        Some(data.join(format!("kedalio-engines/{}-{}", self.engine, self.version)))
    }

    pub(super) fn program_in(&self, folder: &Path) -> PathBuf {
        folder.join("node_modules/.bin").join(self.command)
    }
}

impl ProgramDriver {
    pub(super) fn from_env(spec: &'static EngineSpec) -> Self {
        let installed = || spec.folder().map(|it| spec.program_in(&it)).filter(|it| it.exists());
        let named = setting(spec.variable).map(PathBuf::from);
        let mut path = named.or_else(installed).unwrap_or(spec.command.into());
        // An engine starts in its working tree, where a relative path would name an agent's file.
        if path.components().count() > 1 {
            path = path::absolute(&path).unwrap_or(path);
        }
        let &EngineSpec { engine, url_variable, default_url, .. } = spec;
        let url = parse_web_url(setting(url_variable).as_deref().unwrap_or(default_url));
        let provider_url = url.ok_or_else(|| {
            format!("{url_variable} is no web address. Write it like {default_url}, or unset it.")
        });
        let find = |&EnvAccount { name, variable, metered }| {
            Some((Account::new(name, engine, metered), setting(variable)?.into()))
        };
        let accounts = EnvAccount::of(engine).iter().filter_map(find).collect();
        Self { program: Program { spec, path }, provider_url, accounts }
    }
}

impl EngineDriver for ProgramDriver {
    fn engine(&self) -> Engine {
        self.program.spec.engine
    }

    fn probe(&self) -> BoxFuture<'_, EngineReport> {
        Box::pin(async {
            let version = match &self.provider_url {
                Ok(_) => self.program.version().await,
                Err(problem) => Err(problem.clone()),
            };
            let problem = version.as_ref().err().cloned();
            EngineReport { engine: self.engine(), problem, version: version.ok() }
        })
    }

    fn accounts(&self) -> Vec<Account> {
        self.accounts.iter().map(|(account, _)| account.clone()).collect()
    }

    fn instructions(&self) -> &str {
        self.program.spec.instructions
    }

    /// Takes the key from the vault if the run has one there, and otherwise from the environment.
    fn start(&self, launch: Launch, run: Arc<dyn RunHandle>) -> Started {
        let (engine, name) = (self.engine(), launch.account.as_deref());
        let saved =
            launch.key.iter().map(|saved| (saved.account.clone(), saved.key.expose().into()));
        // A name can be saved again for another engine, whose key must not go to this provider.
        let found = saved.chain(self.accounts.clone()).find(|(account, _)| {
            account.engine == engine && name.is_none_or(|name| name == account.name)
        });
        let (account, key) = found.ok_or_else(|| {
            HostError::Run(format!(
                "neither the vault nor the host has the account {}. Save it with `kedalio account \
                 add --engine {engine}`, or start the host with {} set as when the team started",
                name.unwrap_or("of this run"),
                EnvAccount::variables(engine).join(" or ")
            ))
        })?;
        let url =
            account.url.map_or_else(|| self.provider_url.clone(), Ok).map_err(HostError::Run)?;
        let provider = if account.metered {
            Provider::with_key_header(self.program.spec.api, url, &key, account.key_header)?
        } else {
            Provider::for_subscription(url, &key)?
        };
        let meter = launch.meter(provider)?;
        (self.program.spec.start)(&self.program, launch, meter, run)
    }
}

impl Program {
    pub(super) async fn version(&self) -> Result<String, String> {
        check_linux()?;
        let mut command = Command::new(&self.path);
        command.arg("--version").stdin(Stdio::null()).kill_on_drop(true).env_clear();
        command.envs(environment::inherited()).envs(self.spec.probe_variables.iter().copied());
        let output = tokio::time::timeout(PROBE_TIMEOUT, command.output())
            .await
            .map_err(|_| self.unusable("it does not answer"))?
            .map_err(|error| self.unusable(&error.to_string()))?;
        self.known_version(&String::from_utf8_lossy(&output.stdout))
    }

    /// Finds the version in the program's `output`, and checks that Kedalio supports it.
    pub(super) fn known_version(&self, output: &str) -> Result<String, String> {
        let mut words = output.split_whitespace().flat_map(|word| word.split('/'));
        let version = words.find(|word| word.starts_with(|first: char| first.is_ascii_digit()));
        let version = version.ok_or_else(|| self.unusable("it does not tell its version"))?;
        let parts: Option<Vec<u32>> = version.split('.').map(|part| part.parse().ok()).collect();
        let known = &self.spec.known_versions;
        let cause = match parts.and_then(|parts| <[u32; 3]>::try_from(parts).ok()) {
            Some(parts) if known.contains(&parts) => return Ok(version.to_owned()),
            Some(parts) if parts < known.start => "is too old to be governed",
            _ => "is not one that Kedalio knows how to govern",
        };
        Err(self.unusable(&format!("version {version} {cause}")))
    }

    fn unusable(&self, cause: &str) -> String {
        let (EngineSpec { engine, variable, package, version, .. }, install) =
            (self.spec, self.spec.install());
        let title = engine.info().title.unwrap_or(engine.info().name);
        format!(
            "{title} cannot be run as `{}`: {cause}. Install it with `{install}` or \
             `npm install -g {package}@{version}`, or name its program in {variable}.",
            self.path.display()
        )
    }
}
