//! What a test needs to run an outside program.
#![allow(clippy::unwrap_used, reason = "a helper that fails should fail its test")]

use std::env;
use std::net::TcpListener;
use std::path::{Path, PathBuf};

/// A program in the project's folder. Without it the test is skipped aloud, or fails in CI.
pub(crate) fn installed(program: &str, installer: &str) -> Option<PathBuf> {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(program);
    if path.exists() {
        return Some(path);
    }
    let missing = format!("{program} is not installed: run {installer}");
    assert!(env::var("CI").as_deref() != Ok("true"), "{missing}");
    // Unlike `eprintln!`, this is not captured.
    std::io::Write::write_all(&mut std::io::stderr(), format!("SKIPPED: {missing}\n").as_bytes())
        .unwrap();
    None
}

/// An address that stays free across a restart. The system hands out ports of 127.0.0.1 to anyone,
/// so each test takes a loopback address of its own.
pub(crate) fn unused_address() -> String {
    let [_, a, b, c] = std::process::id().to_be_bytes();
    let listener = TcpListener::bind(format!("127.{}.{b}.{c}:0", a + 1)).unwrap();
    listener.local_addr().unwrap().to_string()
}
