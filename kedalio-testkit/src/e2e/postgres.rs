//! A real PostgreSQL for one test, which the test can crash and restart.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use rustix::process::Signal;
use tempfile::TempDir;

use super::{ChildGuard, CommandOutcome, eventually, installed};
use crate::scratch::Scratch;

pub struct Postgres {
    process: ChildGuard,
    programs: PathBuf,
    folder: TempDir,
}

impl Postgres {
    pub fn start() -> Self {
        let programs =
            installed::in_repository("target/postgresql/bin", "scripts/install-postgres");
        let folder = tempfile::tempdir().unwrap();
        let postgres = Self { process: spawn(folder.path()), programs, folder };
        postgres.await_ready();
        postgres
    }

    /// A data folder that has a new database here.
    pub fn scratch(&self) -> Scratch {
        Scratch::on(Some(self.folder.path()))
    }

    /// The file of its socket.
    pub fn socket(&self) -> PathBuf {
        self.folder.path().join(".s.PGSQL.5432")
    }

    /// The URL of its default database.
    pub fn url(&self) -> String {
        format!("postgres:///postgres?user=kedalio&host={}", self.folder.path().display())
    }

    /// Runs a file of SQL in the default database.
    pub fn load(&self, file: &Path) {
        let mut psql = Command::new(self.programs.join("psql"));
        psql.args([&self.url(), "--set=ON_ERROR_STOP=1", "--file"]).arg(file).succeeds();
    }

    /// Stops it without a checkpoint, so that the next start recovers from its log.
    pub fn crash(&mut self) {
        self.process.stop(Signal::QUIT);
    }

    pub fn restart(&mut self) {
        self.process = spawn(self.folder.path());
        self.await_ready();
    }

    fn await_ready(&self) {
        eventually("PostgreSQL is ready", || {
            let mut probe = Command::new(self.programs.join("pg_isready"));
            probe.args(["--quiet", "--dbname", &self.url()]).status().unwrap().success()
        });
    }
}

fn spawn(folder: &Path) -> ChildGuard {
    let mut script = Command::new(installed::repository_root().join("scripts/postgres"));
    // Only the process crashes, not the machine, so nothing needs to reach the disk.
    ChildGuard::spawn(script.arg(folder).args(["-c", "fsync=off"]).stdout(Stdio::null()))
}

impl Drop for Postgres {
    fn drop(&mut self) {
        self.crash();
    }
}
