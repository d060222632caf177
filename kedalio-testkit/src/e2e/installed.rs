//! Paths of the programs that tests run.
//!
//! A missing program fails the test with a message that says how to install it. `scripts/test`
//! filters such tests out, so that they count as skipped and never as passed.

use std::env;
use std::path::{Path, PathBuf};

pub fn repository_root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

/// The `kedalio` binary that cargo built for a test or benchmark of `kedalio-cli`.
pub fn kedalio() -> PathBuf {
    let path = ["NEXTEST_BIN_EXE_kedalio", "CARGO_BIN_EXE_kedalio"].iter().find_map(env::var_os);
    // A test that is started by hand has neither. Cargo puts it in `deps`, below the binary.
    path.map_or_else(|| env::current_exe().unwrap().with_file_name("../kedalio"), PathBuf::from)
}

/// A pinned engine: `claude` or `codex`.
pub fn engine(name: &str) -> PathBuf {
    in_repository(&format!("engines/node_modules/.bin/{name}"), "scripts/install-engines")
}

/// The copy that `scripts/install-bubblewrap` fetched, or else the system's.
pub fn bubblewrap() -> PathBuf {
    let fetched = repository_root().join("target/bubblewrap/bin/bwrap");
    if fetched.exists() { fetched } else { on_path(&["bwrap"], "scripts/install-bubblewrap") }
}

/// The library that sets a program's clock.
pub fn faketime() -> PathBuf {
    let folders = std::fs::read_dir("/usr/lib").unwrap().map(|entry| entry.unwrap().path());
    let mut libraries = folders.map(|folder| folder.join("faketime/libfaketimeMT.so.1"));
    let found = libraries.find(|library| library.exists());
    found.expect("libfaketime is not installed: run scripts/install-faketime")
}

pub fn in_repository(path: &str, installer: &str) -> PathBuf {
    let found = repository_root().join(path);
    assert!(found.exists(), "{path} is not installed: run {installer}");
    found
}

/// The first of `names` that is on `PATH`.
pub fn on_path(names: &[&str], installer: &str) -> PathBuf {
    let path = env::var_os("PATH").unwrap();
    let candidates = |name| env::split_paths(&path).map(move |folder| folder.join(name));
    let found = names.iter().flat_map(candidates).find(|program| program.exists());
    found.unwrap_or_else(|| panic!("{} is not installed: run {installer}", names[0]))
}
