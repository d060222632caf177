//! A temporary data folder for one test.
//!
//! It stores in SQLite. If `KEDALIO_TEST_POSTGRES` names the socket folder of a PostgreSQL server,
//! it gets a new database there instead, so that the same tests run on both.

use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

#[derive(Debug)]
pub struct Scratch {
    path: PathBuf,
    database: Option<(String, String)>,
    _parent: TempDir,
}

impl Default for Scratch {
    fn default() -> Self {
        Self::new()
    }
}

impl Scratch {
    pub fn new() -> Self {
        let socket = std::env::var("KEDALIO_TEST_POSTGRES").ok();
        Self::on(socket.as_deref().map(Path::new))
    }

    /// Uses the PostgreSQL server whose socket is in this folder, or SQLite if there is none.
    pub fn on(socket: Option<&Path>) -> Self {
        let parent = tempfile::tempdir().unwrap();
        // A name that would break a database's address or a command line built from it.
        let path = parent.path().join("my data?#%41");
        std::fs::create_dir(&path).unwrap();
        let database = socket.map(|socket| {
            let name = parent.path().file_name().unwrap().to_str().unwrap().replace('.', "");
            let socket = socket.to_str().unwrap().to_owned();
            assert!(client("createdb", &socket).arg(&name).status().unwrap().success());
            let url = format!("postgres:///{name}?user=kedalio&host={socket}");
            std::fs::write(path.join("database.url"), url).unwrap();
            (socket, name)
        });
        Self { path, database, _parent: parent }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Whether this text is anywhere in the folder's files, or in its database.
    pub fn contains(&self, text: &str) -> bool {
        let found = Command::new("grep").args(["-rqFe", text]).arg(&self.path).status().unwrap();
        assert_ne!(found.code(), Some(2), "the folder cannot be read");
        let is_in_database = |(socket, name): &(String, String)| {
            let dump = client("pg_dump", socket).arg(name).output().unwrap();
            assert!(dump.status.success());
            String::from_utf8(dump.stdout).unwrap().contains(text)
        };
        found.success() || self.database.as_ref().is_some_and(is_in_database)
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        if let Some((socket, name)) = &self.database {
            // This only saves space: the whole server is discarded after the tests.
            let _ = client("dropdb", socket).args(["--force", name]).output();
        }
    }
}

fn client(program: &str, socket: &str) -> Command {
    let programs = Path::new(env!("CARGO_MANIFEST_DIR")).join("../target/postgresql/bin");
    let mut command = Command::new(programs.join(program));
    command.env_clear().args(["--username", "kedalio", "--host", socket]);
    command
}
