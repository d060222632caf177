//! Tests `kedalio hook` inside plain Claude Code, with no server.

use std::fs;

use kedalio_testkit::e2e::{CommandOutcome, EngineFixture, LEAD, Script, installed};
use serde_json::json;

/// Has Claude Code try these commands, and returns the model's last prompt.
fn attempt(env: &EngineFixture, commands: &[&str]) -> String {
    let script = commands.iter().fold(Script::new(), |script, command| script.bash(command));
    env.model.set_script(LEAD, script.say("Done."));
    env.claude("Publish").succeeds();
    env.model.latest(LEAD).prompt()
}

#[test]
fn the_hook_refuses_a_push_that_claude_code_alone_lets_through() {
    let env = EngineFixture::new();
    env.git("init --quiet --bare ../remote.git");
    env.git("remote add origin ../remote.git");
    let branches =
        |place| env.git(&format!("-C {place} for-each-ref --format=%(refname:short) refs/heads"));
    let rules = json!({ "allow": ["Bash(git:*)"], "deny": ["Bash(git push:*)"] });
    env.write_at_home(".claude/settings.json", &json!({ "permissions": rules }).to_string());

    attempt(&env, &["git -C . push origin dev:unhooked", "(git branch unhooked)"]);
    assert_eq!([branches("../remote.git"), branches(".")], ["unhooked", "dev"]);

    env.command(&installed::kedalio()).args(["hook", "install"]).succeeds();
    let prompt = attempt(&env, &["git -C . push origin dev:hooked", "(git branch hooked)"]);
    assert_eq!([branches("../remote.git"), branches(".")], ["unhooked", "dev\nhooked"]);
    assert!(prompt.contains("Bash(git push:*)"), "{prompt}");

    fs::create_dir(env.repository.join(".claude")).unwrap();
    fs::write(env.repository.join(".claude/settings.json"), "<<<<<<< HEAD").unwrap();
    let prompt = attempt(&env, &["git branch unjudged"]);
    assert_eq!(branches("."), "dev\nhooked");
    assert!(prompt.contains("merge-conflict"), "{prompt}");
}
