//! Tests of what a sandboxed program cannot read.

use std::fs;
use std::os::unix::fs::symlink;
use std::os::unix::net::UnixListener;

use kedalio_core::RunState;
use kedalio_testkit::e2e::{Account, EngineFixture, LEAD, SECRET, Script, eventually};
use serde_json::json;
use tokio_util::sync::CancellationToken;

use super::{CLASSIFIED, with_data_at_home, with_files_open};

const SEARCH: &str = "grep -rhs -D skip -e CLASS''IFIED -e PUB''LIC ~/";

#[test]
fn a_script_cannot_read_another_run_the_servers_data_or_the_users_keys() {
    for env in EngineFixture::of_each_user() {
        let mut env = with_files_open(with_data_at_home(env));
        let keys = ".ssh/id .gnupg/key .aws/credentials .git-credentials .cargo/credentials.toml \
                    .claude/.credentials.json .codex/auth.json .config/new-tool/login .bashrc \
                    dotfiles/kube/config cloud/account.json data/note";
        keys.split(' ').for_each(|name| env.write_at_home(name, CLASSIFIED));
        symlink("dotfiles/kube", env.home.join(".kube")).unwrap();
        let account = env.home.join("cloud/account.json").display().to_string();
        env.variables.push(("GOOGLE_APPLICATION_CREDENTIALS", account));
        env.write_at_home(".npmrc", "registry=https://PUBLIC.test/\n_authToken=CLASSIFIED");
        env.write_at_home("cloud/notes", "PUBLIC notes");
        let _agent = UnixListener::bind(env.home.join("cloud/agent")).unwrap();

        let script = format!("{SEARCH} | sort; find ~/cloud -type s; ls ~/data");
        env.commit(&[("probe.sh", &format!("exec >seen; {script}; ls ~/data/host/runs"))]);
        let lead = Script::new().write("mine", CLASSIFIED).start("[child]", json!({}));
        env.model.set_script(LEAD, lead);
        env.model.set_script("child", Script::new().bash("sh probe.sh"));
        let team = env.serve().start(json!({}));

        assert_eq!(team.end_of(1).state, RunState::Done);
        let expected = format!("PUBLIC notes\nregistry=https://PUBLIC.test/\nhost\n{}", team.id(2));
        assert_eq!(team.file(2, "seen").unwrap(), expected);
    }
}

#[test]
fn no_visible_process_has_the_api_key_or_is_the_host() {
    EngineFixture::of_each_user().for_each(check_visible_processes);
}

#[test]
fn no_visible_process_shows_a_subscriptions_token() {
    EngineFixture::of_each_user()
        .for_each(|env| check_visible_processes(env.with(Account::Subscription)));
}

fn check_visible_processes(mut env: EngineFixture) {
    // The host would not commit a file with the engine's own token in it.
    let script = "cat /proc/[0-9]*/cmdline /proc/[0-9]*/environ | tr '\\0' ' ' |
                  sed 's/CLAUDE_CODE_MESSAGING_TOKEN=//g' >seen
                  timeout 5 cat /proc/$CLAUDE_PID/fd/3 >>seen";
    env.commit(&[("probe.sh", script)]);
    let team = env.serve_lead(Script::new().bash("sh probe.sh"), json!({}));

    assert_eq!(team.end_of(1).state, RunState::Done);
    let seen = team.file(1, "seen").unwrap();
    assert!(seen.contains("--permission-mode") && seen.contains("CLAUDE_CONFIG_DIR="));
    assert!(!seen.contains(SECRET) && !seen.contains("--listen"), "{seen}");
}

#[test]
fn a_script_cannot_read_what_a_read_deny_names_at_any_level() {
    for mut env in EngineFixture::of_each_user().map(with_files_open) {
        let denied = "Notes/owners Notes/projects Notes/leads Notes/childs Notes/a/b/site.pem \
                      pay/may elsewhere/secret .cache/pip/denied";
        denied.split(' ').for_each(|name| env.write_at_home(name, CLASSIFIED));
        symlink("elsewhere", env.home.join("link")).unwrap();
        env.write_at_home("Notes/a/b/site.txt", "PUBLIC");
        let deny = |rules: &[&str]| json!({ "allow": ["Bash"], "deny": rules });
        env.project["delegation"] = deny(&["Read(~/Notes/projects)", "Read(~/link/secret)"]);
        env.project["rules"] = json!({ "deny": ["Read(~/Notes/owners)", "Read(~/**/denied)"] });
        let pay = format!("Read(/{}/pay/**)", env.home.display());
        let childs = deny(&["Read(~/Notes/childs)", "Read(~/Notes/**/*.pem)"]);
        let gate = CancellationToken::new();
        env.commit(&[("probe.sh", &format!("{SEARCH} >seen"))]);
        env.model.set_script(LEAD, Script::new().start("[child]", json!({ "delegation": childs })));
        env.model.set_script("child", Script::new().pause(&gate).bash("sh probe.sh"));
        let leads = deny(&["Read(~/Notes/leads)", &pay]);
        let team = env.serve().start(json!({ "delegation": leads }));

        eventually("the child has started", || !env.model.requests("child").is_empty());
        // As an editor saves a file.
        env.write_at_home("Notes/draft", CLASSIFIED);
        fs::rename(env.home.join("Notes/draft"), env.home.join("Notes/leads")).unwrap();
        gate.cancel();
        team.end_of(1);
        assert_eq!(team.file(2, "seen").unwrap(), "PUBLIC");
    }
}

#[test]
fn a_deny_of_the_whole_machine_leaves_what_programs_need_to_start() {
    let mut env = with_files_open(EngineFixture::new());
    env.write_at_home("notes", CLASSIFIED);
    env.commit(&[("probe.sh", "cat /etc/passwd ~/notes >seen; git status --short >>seen")]);
    env.model.set_script(LEAD, Script::new().bash("sh probe.sh"));
    let delegation = json!({ "allow": ["Bash"], "deny": ["Read(//etc/**)", "Read(~/*)"] });
    let team = env.serve().start(json!({ "delegation": delegation }));
    assert_eq!(team.end_of(1).state, RunState::Done);
    assert_eq!(team.file(1, "seen").unwrap(), "?? seen");

    env.model.set_script("mute", Script::new());
    let team = env.start(json!({ "brief": "[mute]", "delegation": { "deny": ["Read"] } }));
    assert_eq!(team.end_of(1).state, RunState::Done);
}

#[test]
fn a_link_in_the_runs_own_tmp_is_judged_by_where_it_leads() {
    let mut env = EngineFixture::new();
    env.commit(&[(".env", CLASSIFIED), ("link.sh", "ln -s $PWD/.env /tmp/harmless")]);
    let lead = Script::new().bash("sh link.sh");
    env.model.set_script(LEAD, lead.call("Read", json!({ "file_path": "/tmp/harmless" })));
    env.project["delegation"] = json!({ "allow": ["Bash", "Read(//**)"], "deny": ["Read(.env)"] });
    env.serve().start(json!({})).end_of(1);

    let prompt = env.model.latest(LEAD).prompt();
    assert!(prompt.contains("Read(.env)") && !prompt.contains(CLASSIFIED), "{prompt}");
}
