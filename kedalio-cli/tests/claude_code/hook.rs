//! Plain Claude Code, with no server, and `kedalio hook` in its settings.

use std::fs;
use std::process::{Command, Stdio};

use serde_json::json;

use crate::scripted_model::{LEAD, Script};
use crate::world::{World, world};

/// Has Claude Code try these commands, and gives what the model heard back.
fn attempt(world: &World, commands: &[&str]) -> String {
    let script = commands.iter().fold(Script::new(), |script, command| script.bash(command));
    world.model.cast(LEAD, script.say("Done."));
    let environment = world.kedalio();
    let mut claude = Command::new(&world.engine);
    claude.env_clear().envs(environment.get_envs().filter_map(|(name, it)| Some((name, it?))));
    claude.env("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1").env("DISABLE_TELEMETRY", "1");
    claude.env("DISABLE_AUTOUPDATER", "1").current_dir(&world.repository).stdin(Stdio::null());
    let output = claude.args(["-p", "Publish", "--permission-mode", "manual"]).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    world.model.latest(LEAD).heard()
}

#[test]
fn the_hook_refuses_a_push_that_claude_code_alone_lets_through() {
    let world = world!();
    world.git("init --quiet --bare ../remote.git");
    world.git("remote add origin ../remote.git");
    let branches =
        |place| world.git(&format!("-C {place} for-each-ref --format=%(refname:short) refs/heads"));
    let rules = json!({ "allow": ["Bash(git:*)"], "deny": ["Bash(git push:*)"] });
    fs::create_dir(world.home.join(".claude")).unwrap();
    fs::write(
        world.home.join(".claude/settings.json"),
        json!({ "permissions": rules }).to_string(),
    )
    .unwrap();

    attempt(&world, &["git -C . push origin dev:unhooked", "(git branch unhooked)"]);
    assert_eq!([branches("../remote.git"), branches(".")], ["unhooked", "dev"]);

    assert!(world.kedalio().args(["hook", "install"]).output().unwrap().status.success());
    let heard = attempt(&world, &["git -C . push origin dev:hooked", "(git branch hooked)"]);
    assert_eq!([branches("../remote.git"), branches(".")], ["unhooked", "dev\nhooked"]);
    assert!(heard.contains("Bash(git push:*)"), "{heard}");

    fs::create_dir(world.repository.join(".claude")).unwrap();
    fs::write(world.repository.join(".claude/settings.json"), "<<<<<<< HEAD").unwrap();
    let heard = attempt(&world, &["git branch unjudged"]);
    assert_eq!(branches("."), "dev\nhooked");
    assert!(heard.contains("merge-conflict"), "{heard}");
}
