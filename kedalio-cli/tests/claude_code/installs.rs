//! Tests that `kedalio engines install` fetches the tested version with the real npm.
//!
//! Its registry is on loopback, and has a stand-in for the engine that only tells its version.

use std::fs;

use axum::routing::get;
use axum::{Json, Router};
use kedalio_core::Engine;
use kedalio_testkit::e2e::{CommandOutcome, EngineFixture, assert_has, write_script};
use serde_json::{Value, json};
use tokio::net::TcpListener;

const PACKAGE: &str = "@anthropic-ai/claude-code";

#[test]
fn the_tested_versions_are_the_ones_that_the_tests_use() {
    let pinned: Value = include_str!("../../../engines/package.json").parse().unwrap();
    for (engine, package) in [(Engine::ClaudeCode, PACKAGE), (Engine::Codex, "@openai/codex")] {
        assert_eq!(kedalio_host::tested_version(engine), pinned["dependencies"][package].as_str());
    }
}

#[test]
fn doctor_offers_the_tested_version_and_a_host_then_uses_it() {
    let mut env = EngineFixture::new();
    let version = kedalio_host::tested_version(Engine::ClaudeCode).unwrap();
    let (bin, package) = (env.home.join("bin"), env.home.join("package"));
    write_script(&bin.join("claude"), "echo 9.0.0");
    write_script(
        &package.join("cli"),
        &format!("test -e \"$(readlink -f \"$0\").linked\" && echo {version}"),
    );
    let mut manifest = json!({ "name": PACKAGE, "version": version, "bin": { "claude": "cli" } });
    fs::write(package.join("package.json"), manifest.to_string()).unwrap();
    fs::write(
        package.join("install.cjs"),
        "require('fs').writeFileSync(__dirname + '/cli.linked', '')",
    )
    .unwrap();
    env.sh("cd; tar czf package.tgz package");

    let listener = env.block_on(TcpListener::bind("127.0.0.1:0")).unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    manifest["dist"] = json!({ "tarball": format!("{url}/package.tgz") });
    let listing = json!({ "name": PACKAGE, "versions": { version: manifest } });
    let archive = fs::read(env.home.join("package.tgz")).unwrap();
    let routes = Router::new()
        .route("/package.tgz", get(async move || archive))
        .route("/@anthropic-ai%2fclaude-code", get(async move || Json(listing)));
    env.runtime.spawn(axum::serve(listener, routes).into_future());
    env.variables.extend([
        ("KEDALIO_CLAUDE_CODE", String::new()),
        ("KEDALIO_CODEX", env.home.join("none").display().to_string()),
        ("npm_config_registry", url),
        ("PATH", format!("{}:{}", bin.display(), std::env::var("PATH").unwrap())),
    ]);

    let doctor = || env.kedalio(&["doctor"]).succeeds();
    assert_has(&doctor(), &["claude-code: 9.0.0", "kedalio engines install claude-code"]);
    let install = |engine| {
        let mut command = env.command(&kedalio_testkit::e2e::installed::kedalio());
        command.args(["engines", "install", engine]);
        command
    };
    install("codex").fails("npm failed");
    install("claude-code").succeeds();
    assert_has(&doctor(), &[&format!("claude-code: {version}")]);
    assert_eq!(fs::read_dir(env.home.join(".local/share/kedalio-engines")).unwrap().count(), 1);
}
