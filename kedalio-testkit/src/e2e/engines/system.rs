//! Helpers that inspect the fixture's git repository, files and processes.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use rustix::process::{Pid, Signal};

use super::EngineFixture;
use crate::e2e::process::link_or_copy;
use crate::e2e::{CommandOutcome, git, installed};

#[derive(Debug)]
pub struct ProcessInfo {
    pub id: i32,
    pub cwd: PathBuf,
    pub command: String,
    pub environment: String,
}

impl EngineFixture {
    /// Runs git in the project's repository.
    #[track_caller]
    pub fn git(&self, arguments: &str) -> String {
        git(&self.repository, arguments).unwrap()
    }

    /// Runs a script as the owner, in the project's repository.
    #[track_caller]
    pub fn sh(&self, script: &str) -> String {
        self.command(Path::new("sh")).args(["-ec", script]).succeeds()
    }

    /// Gives the owner a name for git, and the project the rules of a new one.
    pub fn with_defaults(mut self) -> Self {
        self.project.as_object_mut().unwrap().remove("delegation");
        self.write_at_home(
            ".gitconfig",
            "[user]\nname = The Owner\nemail = owner@example.test\n[protocol \"file\"]\nallow = always\n",
        );
        self
    }

    /// Installs the pinned Git LFS for the owner.
    pub fn with_git_lfs(mut self) -> Self {
        let program =
            installed::in_repository("target/git-lfs/bin/git-lfs", "scripts/install-git-lfs");
        let folder = self.home.join("bin");
        fs::create_dir_all(&folder).unwrap();
        link_or_copy(&program, &folder.join("git-lfs"));
        self.variables
            .push(("PATH", format!("{}:{}", folder.display(), std::env::var("PATH").unwrap())));
        self.sh("git lfs install --skip-repo");
        self
    }

    /// Commits these files, and whatever else has changed.
    pub fn commit(&self, files: &[(&str, &str)]) {
        for (name, content) in files {
            let path = self.repository.join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, content).unwrap();
        }
        self.git("add --all");
        self.git("commit --quiet --message Prepare");
    }

    pub fn write_at_home(&self, name: &str, content: &str) {
        let path = self.home.join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    /// How many `sleep` commands of agents are running.
    pub fn sleep_count(&self) -> usize {
        self.processes().iter().filter(|process| process.command.starts_with("sleep")).count()
    }

    /// Kills a run's engine, as the kernel does when memory runs out. Says whether it had one.
    pub fn kill_engine(&self, run: &kedalio_core::RunId) -> bool {
        let is_engine = |process: &ProcessInfo| {
            let (program, rest) = process.command.split_once('\0').unwrap_or_default();
            process.cwd.starts_with(self.worktree(run))
                && (program.ends_with("claude") && rest.starts_with("-p")
                    || program.ends_with("codex") && rest.starts_with("app-server"))
        };
        let kill = |process: ProcessInfo| {
            rustix::process::kill_process(Pid::from_raw(process.id)?, Signal::KILL).ok()
        };
        self.processes().into_iter().filter(is_engine).filter_map(kill).count() > 0
    }

    /// The branches that Kedalio has made, in order.
    pub fn branches(&self) -> Vec<String> {
        let names = self.git("for-each-ref --format=%(refname:short) refs/heads/kedalio");
        names.lines().map(str::to_owned).collect()
    }

    /// The processes that work in a run's folder: reapers, engines and their commands.
    pub fn processes(&self) -> Vec<ProcessInfo> {
        let process = |entry: fs::DirEntry| {
            let cwd = entry.path().join("cwd").read_link().ok()?;
            let read = |name| fs::read(entry.path().join(name)).ok();
            let text = |name| read(name).map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
            let is_in_a_run = cwd.components().any(|part| part.as_os_str() == "runs");
            (cwd.starts_with(self.root.path()) && is_in_a_run).then_some(())?;
            Some(ProcessInfo {
                id: entry.file_name().to_str()?.parse().ok()?,
                cwd,
                command: text("cmdline")?,
                environment: text("environ")?,
            })
        };
        fs::read_dir("/proc").unwrap().flatten().filter_map(process).collect()
    }

    /// The fixture's files that contain `text`, including the server's log and database.
    pub fn files_containing(&self, text: &str) -> Vec<PathBuf> {
        let mut grep = Command::new("grep");
        let found = grep.args(["-rlF", "-D", "skip", text]).arg(self.root.path()).output().unwrap();
        String::from_utf8_lossy(&found.stdout).lines().map(PathBuf::from).collect()
    }
}
