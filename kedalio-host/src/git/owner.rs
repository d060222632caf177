//! The owner's own git settings: those of their checkout, or for a forge's repository the user's.

use std::path::{Path, PathBuf};
use std::{env, fs};

use kedalio_api::git::{Environment, listed_setting, listed_settings};

use super::command::{Git, quoted};
use super::store::GitStore;
use crate::error::Result;
use crate::fs_util::write_atomically;

/// The settings with which the owner's git reaches other repositories.
const LOGIN_SETTINGS: [&str; 5] = ["credential.", "url.", "http.", "core.sshcommand", "ssh."];
const LOGIN_VARIABLES: [&str; 7] = [
    "HOME",
    "XDG_CONFIG_HOME",
    "XDG_RUNTIME_DIR",
    "DBUS_SESSION_BUS_ADDRESS",
    "SSH_AUTH_SOCK",
    "GIT_SSH",
    "GIT_SSH_COMMAND",
];
/// The settings that change a file on its way into a commit.
const LINE_ENDINGS: [&str; 2] = ["autocrlf", "eol"];
/// The attributes of lowest rank, in a git folder.
pub(super) const USER_ATTRIBUTES: &str = "info/user-attributes";

/// It may hold logins, so it has no `Debug`.
pub(super) struct OwnerSettings {
    /// As `git config --list -z` prints them.
    listed: String,
    /// The folder of a local repository, and its git folder.
    pub(super) local: Option<(PathBuf, PathBuf)>,
}

impl OwnerSettings {
    /// Those of a repository that git cannot read are the user's alone.
    pub(super) async fn read(repository: Option<&Path>) -> Result<Self> {
        let folder = repository.filter(|folder| folder.is_dir());
        let git = |subcommand| Git::as_user(folder.unwrap_or(Path::new("/")), subcommand);
        let local = async {
            // The usual checkout needs no git to say so.
            let usual = folder?.join(".git");
            if usual.join("objects").is_dir() && !usual.join("commondir").exists() {
                return Some((folder?.to_owned(), usual.canonicalize().ok()?));
            }
            let find = git("rev-parse").args(["--path-format=absolute", "--git-common-dir"]);
            Some((folder?.to_owned(), find.text().await.ok()?.into()))
        };
        let (listed, local) = tokio::join!(git("config").args(["--list", "-z"]).text(), local);
        Ok(Self { listed: listed?, local })
    }

    pub(super) fn get(&self, key: &str) -> Option<&str> {
        listed_setting(&self.listed, key)
    }

    /// A setting that names a path. A relative one stays so.
    pub(super) fn path(&self, key: &str) -> Option<PathBuf> {
        let value = self.get(key)?;
        match value.strip_prefix("~/") {
            Some(rest) => Some(env::home_dir()?.join(rest)),
            None => Some(value.into()),
        }
    }

    /// The name and the address that the owner commits under.
    pub(super) fn author(&self) -> Option<[&str; 2]> {
        let part = |name| {
            let value = self.get(&format!("author.{name}")).or(self.get(&format!("user.{name}")));
            value.filter(|value| !value.trim().is_empty())
        };
        Some([part("name")?, part("email")?])
    }

    /// The address of a local repository's `origin`.
    pub(super) fn origin(&self) -> Option<&str> {
        self.local.as_ref().and(self.get("remote.origin.url"))
    }

    /// The addresses from which a partial clone fetches what it lacks.
    pub(super) fn promisors(&self) -> Vec<&str> {
        let remotes = listed_settings(&self.listed).filter_map(|(key, value)| match key {
            "extensions.partialclone" => Some(value),
            _ => key.strip_prefix("remote.")?.strip_suffix(".promisor").filter(|_| value == "true"),
        });
        let mut addresses: Vec<_> =
            remotes.filter_map(|name| self.get(&format!("remote.{name}.url"))).collect();
        addresses.dedup();
        addresses
    }

    /// What lets git log in as the owner's own would, without a prompt.
    pub(super) fn login(&self) -> Environment {
        let mut login = Environment::for_network(false);
        let is_wanted = |key: &str| LOGIN_SETTINGS.iter().any(|start| key.starts_with(start));
        let settings = listed_settings(&self.listed).filter(|(key, _)| is_wanted(key));
        login.settings.extend(settings.map(|(key, value)| (key.to_owned(), value.into())));
        let inherited = |name: &str| Some((name.to_owned(), env::var_os(name)?));
        login.variables.extend(LOGIN_VARIABLES.into_iter().filter_map(inherited));
        let no_prompt = [("SSH_ASKPASS_REQUIRE", "force"), ("SSH_ASKPASS", "false")];
        login.variables.extend(no_prompt.map(|(name, value)| (name.into(), value.into())));
        login
    }

    /// Gives a git folder the owner's ignore files and attributes, and returns the settings that go
    /// with them. `folder` is where that git folder will be when it is used.
    pub(super) fn copy_into(&self, git_folder: &Path, folder: &Path) -> Result<String> {
        let ignored = [self.users_file("core.excludesfile", "ignore"), self.info("exclude")];
        write_atomically(&git_folder.join("info/exclude"), ignored.join("\n").as_bytes())?;
        write_atomically(&git_folder.join("info/attributes"), self.info("attributes").as_bytes())?;
        write_atomically(&git_folder.join(USER_ATTRIBUTES), self.attributes()[0].as_bytes())?;
        let attributes = quoted(&folder.join(USER_ATTRIBUTES).to_string_lossy());
        let mut settings = format!("[core]\nattributesFile = {attributes}\n");
        for key in LINE_ENDINGS {
            let value = self.get(&format!("core.{key}"));
            settings.extend(value.map(|value| format!("{key} = {}\n", quoted(value))));
        }
        Ok(settings)
    }

    /// The user's attributes, and the checkout's own.
    pub(super) fn attributes(&self) -> [String; 2] {
        [self.users_file("core.attributesfile", "attributes"), self.info("attributes")]
    }

    fn users_file(&self, key: &str, name: &str) -> String {
        let named = env::var_os("XDG_CONFIG_HOME").filter(|folder| !folder.is_empty());
        let folder = named.map(PathBuf::from).or_else(|| Some(env::home_dir()?.join(".config")));
        let file = self.path(key).or_else(|| Some(folder?.join("git").join(name)));
        let top = self.local.as_ref().map_or(Path::new("/"), |(top, _)| top);
        text_of(file.map(|file| top.join(file)))
    }

    fn info(&self, name: &str) -> String {
        text_of(self.local.as_ref().map(|(_, git_folder)| git_folder.join("info").join(name)))
    }
}

/// Git takes a file that it cannot read for an empty one.
fn text_of(file: Option<PathBuf>) -> String {
    let bytes = file.and_then(|file| fs::read(file).ok()).unwrap_or_default();
    encoding_rs::UTF_8.decode(&bytes).0.into_owned()
}

impl GitStore {
    /// The owner's settings as they are now.
    pub(super) async fn owner(&self) -> Result<OwnerSettings> {
        OwnerSettings::read(self.local_path()).await
    }
}
