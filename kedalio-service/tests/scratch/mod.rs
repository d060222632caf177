//! A scratch data folder. Its store is SQLite, or a new database of the PostgreSQL whose socket is
//! in the folder `KEDALIO_TEST_POSTGRES`, so that the same tests run on both.
#![allow(clippy::unwrap_used, reason = "a helper that fails should fail its test")]

use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

pub(crate) struct Scratch {
    path: PathBuf,
    database: Option<(String, String)>,
    _parent: TempDir,
}

impl Scratch {
    pub(crate) fn new() -> Self {
        let socket = std::env::var("KEDALIO_TEST_POSTGRES").ok();
        Self::on(socket.as_deref().map(Path::new))
    }

    /// On the PostgreSQL that has its socket in this folder, or else on SQLite.
    pub(crate) fn on(socket: Option<&Path>) -> Self {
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

    pub(crate) fn path(&self) -> &Path {
        &self.path
    }

    /// Whether these words are anywhere in the folder's files, or in its database.
    #[allow(dead_code, reason = "not every suite that shares this file looks for secrets")]
    pub(crate) fn holds(&self, words: &str) -> bool {
        let found = Command::new("grep").args(["-rqFe", words]).arg(&self.path).status().unwrap();
        assert_ne!(found.code(), Some(2), "the folder cannot be read");
        let is_in_database = |(socket, name): &(String, String)| {
            let dump = client("pg_dump", socket).arg(name).output().unwrap();
            assert!(dump.status.success());
            String::from_utf8(dump.stdout).unwrap().contains(words)
        };
        found.success() || self.database.as_ref().is_some_and(is_in_database)
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        if let Some((socket, name)) = &self.database {
            // It only saves room: the whole server is thrown away in the end.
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
