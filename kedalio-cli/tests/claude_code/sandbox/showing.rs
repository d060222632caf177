//! Tests that the owner's files are hidden by default, and of the ways to show them.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;

use kedalio_core::{Request, RunState};
use kedalio_testkit::e2e::{EngineFixture, LEAD, Script, assert_has, write_script};
use serde_json::json;
use tempfile::TempDir;

use super::CLASSIFIED;

const SEARCH: &str = "grep -rhs -D skip -e CLASS''IFIED -e PUB''LIC";

/// A folder that is neither in the home nor in a temporary folder, as `/srv` is.
fn elsewhere() -> TempDir {
    TempDir::new_in(env!("CARGO_TARGET_TMPDIR")).unwrap()
}

fn write(folder: &Path, name: &str, content: &str) {
    fs::create_dir_all(folder.join(name).parent().unwrap()).unwrap();
    fs::write(folder.join(name), content).unwrap();
}

#[test]
fn a_script_finds_none_of_the_owners_files() {
    for mut env in EngineFixture::of_each_user() {
        let other = elsewhere();
        write(other.path(), "notes", CLASSIFIED);
        env.write_at_home("Documents/letter", CLASSIFIED);
        let places = format!("~/ {} {}", env.repository.display(), other.path().display());
        let script = format!(
            "exec >seen; {SEARCH} {places}; find /etc /usr/local /var -type f ! -perm -o=r ! -path '/var/tmp*'
             ls -d /srv /mnt /opt/* /home/* /var/log /var/lib/dpkg /usr/src /etc/fstab /etc/profile /sys/class
             id -un"
        );
        env.commit(&[("probe.sh", &script), (".gitignore", ".env")]);
        write(&env.repository, ".env", CLASSIFIED);
        env.variables.push(("PATH", "/usr/local/bin:/usr/bin:/bin".into()));
        let team = env.serve_lead(Script::new().bash("sh probe.sh"), json!({}));

        assert_eq!(team.end_of(1).state, RunState::Done);
        let seen = team.file(1, "seen").unwrap();
        // The folders on the way to the engine are there, with nothing else in them.
        let unexpected = seen.lines().filter(|line| !env.engine.starts_with(line));
        assert_eq!(unexpected.count(), 1, "only the user's name: {seen}");
    }
}

#[test]
fn of_the_folders_on_path_a_run_gets_the_programs_but_not_the_owners_projects() {
    let mut env = EngineFixture::new();
    let files = "code/app/.git/HEAD code/app/lib/source code/app/bin/notes scripts/.env \
                 scripts/notes lib/book .local/share/app/login tool/config code/cli/.git/HEAD \
                 code/cli/lib/source";
    files.split_whitespace().for_each(|name| env.write_at_home(name, CLASSIFIED));
    ["tool/lib/words", "bin/words", ".local/bin/words"]
        .iter()
        .for_each(|name| env.write_at_home(name, "PUBLIC\n"));
    for program in ["scripts/loose", "tool/bin/linked", "code/cli/bin/built"] {
        write_script(&env.home.join(program), &format!("echo {program}"));
    }
    symlink("../tool/bin/linked", env.home.join("bin/linked")).unwrap();
    symlink(env.home.join("code/cli/bin/built"), env.home.join(".local/bin/built")).unwrap();
    let path = ["code/app/bin", "scripts", "bin", ".local/bin"].map(|name| env.home.join(name));
    let path = std::env::join_paths(path).unwrap();
    env.variables.push(("PATH", format!("{}:/usr/local/bin:/usr/bin:/bin", path.display())));
    env.commit(&[("probe.sh", &format!("exec >seen; loose; linked; built; {SEARCH} ~/"))]);
    let team = env.serve_lead(Script::new().bash("sh probe.sh"), json!({}));

    team.end_of(1);
    let expected = "scripts/loose\ntool/bin/linked\ncode/cli/bin/built\nPUBLIC\nPUBLIC\nPUBLIC";
    assert_eq!(team.file(1, "seen").unwrap(), expected);
}

#[test]
fn rules_and_the_hosts_variable_show_more_but_an_agent_shows_its_child_nothing_new() {
    let (mut env, other) = (EngineFixture::new(), elsewhere());
    for name in ["added/a", "notes/b.md", "named/c", ".config/tool/d"] {
        env.write_at_home(name, &format!("PUBLIC {name}\n"));
    }
    ["notes/b.txt", "diary/e", "added/key"]
        .iter()
        .for_each(|name| env.write_at_home(name, CLASSIFIED));
    symlink("../diary", env.home.join("added/link")).unwrap();
    write(other.path(), "data", "PUBLIC data\n");
    env.variables.push(("KEDALIO_SANDBOX_SHOW", env.home.join("named").display().to_string()));
    let data = format!("Read(/{}/**)", other.path().display());
    env.project["delegation"] = json!({
        "allow": ["Bash", "Read", "Read(//tmp/**)", "Read(~/notes/*.md)", "Read(~/.config/tool)", data],
        "additionalDirectories": ["~/added"],
        "deny": ["Read(~/added/key)"],
    });
    let script = format!("{SEARCH} ~/ ~/added/link/ {} | sort >seen", other.path().display());
    env.commit(&[("probe.sh", &script)]);
    let childs = json!({ "allow": ["Bash", "Read(~/diary/**)", "Read(~/notes/**)"] });
    let lead = Script::new().bash("sh probe.sh").start("[child]", json!({ "delegation": childs }));
    env.model.set_script("child", Script::new().bash("sh probe.sh"));
    let team = env.serve_lead(lead, json!({}));

    team.end_of(1);
    let expected =
        "PUBLIC .config/tool/d\nPUBLIC added/a\nPUBLIC data\nPUBLIC named/c\nPUBLIC notes/b.md";
    assert_eq!(team.file(1, "seen").unwrap(), expected);
    assert_eq!(team.file(2, "seen").unwrap(), "PUBLIC named/c\nPUBLIC notes/b.md");
}

#[test]
fn a_rule_for_the_whole_home_or_machine_shows_no_login() {
    for rule in ["Read(~/**)", "Read(//**)"] {
        let mut env = EngineFixture::new();
        env.write_at_home("Documents/letter", "PUBLIC");
        [".ssh/id", ".config/new-tool/login"]
            .iter()
            .for_each(|name| env.write_at_home(name, CLASSIFIED));
        env.project["delegation"] = json!({ "allow": ["Bash", "Read(~/Documents)", rule] });
        env.commit(&[(
            "probe.sh",
            &format!("{SEARCH} ~/ >seen; touch ~/new /tmp/new || echo no >>seen"),
        )]);
        let team = env.serve_lead(Script::new().bash("sh probe.sh"), json!({}));

        team.end_of(1);
        assert_eq!(team.file(1, "seen").unwrap(), "PUBLIC", "{rule}");
    }
}

#[test]
fn a_file_tool_is_told_that_a_path_is_hidden_and_opens_no_request() {
    let mut env = EngineFixture::new();
    ["Documents/letter", "denied"].iter().for_each(|name| env.write_at_home(name, CLASSIFIED));
    env.project["delegation"] = json!({ "allow": ["Bash"], "deny": ["Read(~/denied)"] });
    let owners_home = env.home.clone();
    let at_home = |name: &str| owners_home.join(name).display().to_string();
    let (letter, documents, home) =
        (at_home("Documents/letter"), at_home("Documents"), at_home(""));
    let lead = Script::new()
        .call("Read", json!({ "file_path": letter }))
        .write(&at_home("Documents/new"), "new")
        .call("Grep", json!({ "pattern": "C", "path": home }))
        .call("Read", json!({ "file_path": "/srv/www/index.html" }))
        .write("/usr/bin/new", "new")
        .call("Read", json!({ "file_path": at_home("denied") }))
        .call("Grep", json!({ "pattern": "C", "path": documents }))
        .call("Edit", json!({ "file_path": letter, "old_string": "C", "new_string": "D" }))
        .bash("cat ~/Documents/letter");
    let team = env.serve_lead(lead, json!({}));

    assert_eq!(team.end_of(1).state, RunState::Done);
    let prompt = env.model.latest(LEAD).prompt();
    let hidden =
        [&letter, &at_home("Documents/new"), home.trim_end_matches('/'), "/srv/www/index.html"];
    for path in hidden {
        assert_has(&prompt, &[&format!("{path} is not in your sandbox")]);
    }
    let others =
        ["additionalDirectories", "/usr/bin/new is read-only", "Read(~/denied)", "No such file"];
    assert_has(&prompt, &others);
    assert!(!prompt.contains(CLASSIFIED));
    let requests: Vec<Request> = env.block_on(env.owner().pending_requests()).unwrap();
    assert!(requests.is_empty());
    eprintln!("{}", prompt.split("Do the work").last().unwrap());
}

#[test]
fn a_deny_of_the_whole_home_leaves_a_run_its_tree_and_its_toolchains() {
    for mut env in EngineFixture::of_each_user() {
        env.data = env.home.join(".local/share/kedalio");
        write_script(&env.home.join(".cargo/bin/tool"), "echo built");
        ["notes", ".cargo/bin/key"].iter().for_each(|name| env.write_at_home(name, CLASSIFIED));
        let path = format!("{}/.cargo/bin:/usr/local/bin:/usr/bin:/bin", env.home.display());
        env.variables.push(("PATH", path));
        env.project["sandbox"] = json!({ "are_files_open": true });
        env.project["rules"] = json!({ "deny": ["Read(~/**)", "Read(~/.cargo/bin/key)"] });
        env.commit(&[("probe.sh", "cat ~/notes ~/.cargo/bin/key; tool")]);
        let lead = Script::new()
            .call("Read", json!({ "file_path": "README.md" }))
            .write("written", "mine")
            .bash("cat README.md >copy; sh probe.sh >seen");
        let team = env.serve_lead(lead, json!({}));

        assert_eq!(team.end_of(1).problem, None);
        assert_has(&env.model.requests(LEAD)[1].prompt(), &["An app."]);
        let files = ["written", "copy", "seen"].map(|name| team.file(1, name).unwrap());
        assert_eq!(files, ["mine", "An app.", "built"]);
    }
}
