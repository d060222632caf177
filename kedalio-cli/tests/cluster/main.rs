//! Tests of teams as jobs, on a real Nomad and a real API server of Kubernetes. Each runs in a
//! network namespace that has only loopback. Only the model is scripted.
#![cfg(test)]

mod kubernetes;
mod nomad;

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

use kedalio_testkit::e2e::{ChildGuard, SECRET, installed};
use serde_json::{Value, json};

fn shipped(path: &str) -> PathBuf {
    installed::repository_root().join("deploy").join(path)
}

fn shipped_settings(kind: &str) -> Value {
    serde_json::from_slice(&fs::read(shipped(kind).join("cluster.json")).unwrap()).unwrap()
}

/// Saves a cluster's settings, and returns their file.
fn save(folder: &Path, settings: &Value) -> String {
    let file = folder.join("cluster.json");
    fs::write(&file, settings.to_string()).unwrap();
    file.display().to_string()
}

fn vault_account() -> Value {
    json!({ "name": "work", "engine": "claude-code", "key": SECRET })
}

fn spawn_logged(command: &mut Command, log: &Path) -> ChildGuard {
    let log = File::create(log).unwrap();
    ChildGuard::spawn(command.stdout(log.try_clone().unwrap()).stderr(log))
}

/// Whether a text holds any token of Kedalio's.
fn has_token(text: &str) -> bool {
    text.split("kdl_")
        .skip(1)
        .any(|rest| rest.bytes().take_while(u8::is_ascii_hexdigit).count() > 8)
}
