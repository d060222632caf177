//! Tests that a team's runs get copies of one set-up.

use kedalio_core::RunState;
use kedalio_testkit::e2e::{EngineFixture, LEAD, Script, assert_has};
use serde_json::json;

use super::CLASSIFIED;

/// Each time it runs, it leaves another `made/id`.
const SETUP: &str = r#"mkdir -p made/fixed; cat /proc/sys/kernel/random/uuid >made/id
echo first | tee made/file ~/file ~/.npm/_cacache/new >/tmp/file; ln made/file made/again
printf '%s/own\0' $PWD >made/compiled; ln -s $PWD/own made/link; chmod 555 made/fixed
rm -r gone ~/.npm/_cacache/old; cp ~/lib/key made || true; git config setup.tree $PWD"#;
const LOOK: &str = r#"echo $1 >own; exec >seen-$1 2>&1; cp made/id id-$1
echo files: $(cat made/file made/again ~/file ~/.npm/_cacache/new /tmp/file) $(ls ~/.npm/_cacache)
echo paths: $(xargs -0 cat <made/compiled) $(cat made/link $(git config setup.tree)/own)
echo git: $(git config user.name) $(git status --short gone); cat made/key
echo $1 | tee made/file ~/file ~/.npm/_cacache/new >/tmp/file; echo again: $(cat made/again)"#;

#[test]
fn a_child_gets_its_own_copy_of_the_set_up_unless_it_may_see_less() {
    for mut env in EngineFixture::of_each_user() {
        env.write_at_home("lib/key", CLASSIFIED);
        env.write_at_home(".npm/_cacache/old/file", "the owner's");
        env.commit(&[("look.sh", LOOK), ("gone", ""), (".gitignore", "made\nown")]);
        env.project["setup_command"] = json!(SETUP);
        env.project["delegation"] = json!({ "allow": ["Bash", "Read(~/lib/**)"] });
        env.project["check_command"] = json!("cmp made/id id-lead && grep first made/file");
        let narrow = json!({ "allow": ["Bash", "Read(~/lib/**)"], "deny": ["Read(~/lib/key)"] });
        let toolchain = env.home.join(".rustup");
        let lead = Script::new()
            .call_with("Bash", move |_| {
                // The owner installs something meanwhile.
                std::fs::create_dir_all(&toolchain).unwrap();
                json!({ "command": "sh look.sh lead" })
            })
            .start("[child]", json!({}))
            .start("[narrow]", json!({ "delegation": narrow }))
            .until(2, "ended as done")
            .bash("cat made/file ~/file own >after");
        env.model.set_script("child", Script::new().bash("sh look.sh child"));
        env.model.set_script("narrow", Script::new().bash("sh look.sh narrow"));
        let team = env.serve_lead(lead, json!({}));

        let lead = team.end_of(1);
        assert_eq!(lead.state, RunState::Done, "{lead:#?}");
        let seen = team.file(2, "seen-child").unwrap();
        let git = format!("git: Kedalio {} D gone\n", team.id(2));
        let files = "files: first first first first first new\n";
        assert_has(&seen, &[files, "paths: child child child\n", &git, CLASSIFIED, "again: child"]);
        assert_eq!(team.file(2, "id-child").unwrap(), team.file(1, "id-lead").unwrap());
        assert_eq!(team.file(1, "after").unwrap(), "lead\nlead\nlead");
        assert!(!env.model.latest("child").prompt().contains("may be out of date"));

        let seen = team.file(3, "seen-narrow").unwrap();
        assert!(seen.contains(files) && !seen.contains(CLASSIFIED), "{seen}");
    }
}

#[test]
fn an_environment_that_is_kept_under_the_trees_path_is_made_for_each_run() {
    let mut env = EngineFixture::new();
    let folder = "~/.cache/pypoetry/virtualenvs/app-$(pwd | cksum | tr -d ' ')";
    env.project["setup_command"] = json!(format!("mkdir -p {folder}"));
    env.model.set_script("child", Script::new().bash(&format!("ls {folder} && touch found")));
    env.model.set_script(LEAD, Script::new().start("[child]", json!({})));
    let team = env.serve().start(json!({}));

    team.end_of(2);
    assert!(team.file(2, "found").is_some());
}
