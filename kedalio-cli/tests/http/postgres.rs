//! A PostgreSQL of a test's own, which it can crash.
#![allow(clippy::unwrap_used, reason = "a failure here should fail the test")]

use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use rustix::process::{Pid, Signal, kill_process};
use tempfile::TempDir;

use crate::outside::installed;
use crate::support::{Scratch, eventually};

pub(crate) struct Postgres {
    process: Child,
    programs: PathBuf,
    folder: TempDir,
}

impl Postgres {
    pub(crate) fn start() -> Option<Self> {
        let programs = installed("target/postgresql/bin", "scripts/install-postgres")?;
        let folder = tempfile::tempdir().unwrap();
        let postgres = Self { process: spawn(folder.path()), programs, folder };
        postgres.await_ready();
        Some(postgres)
    }

    /// A data folder that has a new database here.
    pub(crate) fn scratch(&self) -> Scratch {
        Scratch::on(Some(self.folder.path()))
    }

    /// The file of its socket.
    pub(crate) fn socket(&self) -> PathBuf {
        self.folder.path().join(".s.PGSQL.5432")
    }

    /// The address of the database that a new PostgreSQL has.
    pub(crate) fn url(&self) -> String {
        format!("postgres:///postgres?user=kedalio&host={}", self.folder.path().display())
    }

    /// Runs a file of SQL in that database.
    pub(crate) fn load(&self, file: &Path) {
        let mut psql = Command::new(self.programs.join("psql"));
        let ran = psql.args([&self.url(), "--set=ON_ERROR_STOP=1", "--file"]).arg(file).output();
        assert!(ran.as_ref().unwrap().status.success(), "{ran:?}");
    }

    /// With no checkpoint, so that the next start recovers from its log.
    pub(crate) fn crash(&mut self) {
        let _ = kill_process(Pid::from_child(&self.process), Signal::QUIT);
        self.process.wait().unwrap();
    }

    pub(crate) fn restart(&mut self) {
        self.process = spawn(self.folder.path());
        self.await_ready();
    }

    fn await_ready(&self) {
        eventually("PostgreSQL is ready", || {
            let mut ask = Command::new(self.programs.join("pg_isready"));
            ask.args(["--quiet", "--dbname", &self.url()]).status().unwrap().success()
        });
    }
}

fn spawn(folder: &Path) -> Child {
    let script = Path::new(env!("CARGO_MANIFEST_DIR")).join("../scripts/postgres");
    // The machine does not crash, so nothing need reach its disk.
    Command::new(script)
        .arg(folder)
        .args(["-c", "fsync=off"])
        .stdout(Stdio::null())
        .spawn()
        .unwrap()
}

impl Drop for Postgres {
    fn drop(&mut self) {
        if let Ok(None) = self.process.try_wait() {
            self.crash();
        }
    }
}
