//! Effects on the machine: git, files and processes.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use super::World;

#[derive(Debug)]
pub(crate) struct Process {
    pub(crate) cwd: PathBuf,
    pub(crate) command: String,
    pub(crate) environment: String,
}

pub(super) fn git(repository: &Path, words: &str) -> Result<String, String> {
    let mut git = Command::new("git");
    git.env_clear().env("PATH", env::var_os("PATH").unwrap()).env("GIT_CONFIG_NOSYSTEM", "1");
    // The repository may be a forge's, which has a user of its own.
    git.args(["-c", "safe.directory=*"]);
    git.args(["-c", "user.name=Owner", "-c", "user.email=owner@example.test"]);
    let output = git.args(words.split(' ')).current_dir(repository).output().unwrap();
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).trim_end().to_owned();
    if output.status.success() { Ok(text(&output.stdout)) } else { Err(text(&output.stderr)) }
}

impl World {
    /// Runs git in the project's repository.
    #[track_caller]
    pub(crate) fn git(&self, words: &str) -> String {
        git(&self.repository, words).unwrap()
    }

    /// Commits these files, and whatever else has changed.
    pub(crate) fn commit(&self, files: &[(&str, &str)]) {
        for (name, content) in files {
            let path = self.repository.join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, content).unwrap();
        }
        self.git("add --all");
        self.git("commit --quiet --message Prepare");
    }

    /// The branches that Kedalio has made, in order.
    pub(crate) fn branches(&self) -> Vec<String> {
        let names = self.git("for-each-ref --format=%(refname:short) refs/heads/kedalio");
        names.lines().map(str::to_owned).collect()
    }

    /// The processes that work in a run's folder: keepers, engines and their commands.
    pub(crate) fn processes(&self) -> Vec<Process> {
        let process = |entry: fs::DirEntry| {
            let cwd = entry.path().join("cwd").read_link().ok()?;
            let read = |name| fs::read(entry.path().join(name)).ok();
            let text = |name| read(name).map(|it| String::from_utf8_lossy(&it).into_owned());
            let is_in_a_run = cwd.components().any(|it| it.as_os_str() == "runs");
            (cwd.starts_with(self.root.path()) && is_in_a_run).then_some(())?;
            Some(Process { cwd, command: text("cmdline")?, environment: text("environ")? })
        };
        fs::read_dir("/proc").unwrap().flatten().filter_map(process).collect()
    }

    /// The files of this world, the server's log and database among them, that hold `words`.
    pub(crate) fn files_holding(&self, words: &str) -> Vec<PathBuf> {
        let mut grep = Command::new("grep");
        let found =
            grep.args(["-rlF", "-D", "skip", words]).arg(self.root.path()).output().unwrap();
        String::from_utf8_lossy(&found.stdout).lines().map(PathBuf::from).collect()
    }
}
