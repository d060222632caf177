use std::fs;
use std::os::unix::fs::symlink;
use std::os::unix::net::UnixListener;

use kedalio_core::RunState;
use serde_json::json;
use tokio_util::sync::CancellationToken;

use super::CLASSIFIED;
use crate::scripted_model::{LEAD, Script};
use crate::world::{Account, SECRET, World, eventually, world};

const SEARCH: &str = "grep -rhs -D skip -e CLASS''IFIED -e PUB''LIC ~/";

#[test]
fn a_script_cannot_read_another_run_the_servers_data_or_the_users_keys() {
    for world in World::of_each_user() {
        let mut world = world.with_data_in_sight();
        let keys = ".ssh/id .gnupg/key .aws/credentials .git-credentials .cargo/credentials.toml \
                    .claude/.credentials.json .codex/auth.json .config/new-tool/login .bashrc \
                    dotfiles/kube/config cloud/account.json data/note";
        keys.split(' ').for_each(|name| world.write_at_home(name, CLASSIFIED));
        symlink("dotfiles/kube", world.home.join(".kube")).unwrap();
        let account = world.home.join("cloud/account.json").display().to_string();
        world.environment.push(("GOOGLE_APPLICATION_CREDENTIALS", account));
        world.write_at_home(".npmrc", "registry=https://PUBLIC.test/\n_authToken=CLASSIFIED");
        world.write_at_home("cloud/notes", "PUBLIC notes");
        let _agent = UnixListener::bind(world.home.join("cloud/agent")).unwrap();

        let script = format!("{SEARCH} | sort; find ~/cloud -type s; ls ~/data");
        world.commit(&[("look.sh", &format!("exec >seen; {script}; ls ~/data/host/runs"))]);
        let lead = Script::new().write("mine", CLASSIFIED).start("[child]", json!({}));
        world.model.cast(LEAD, lead);
        world.model.cast("child", Script::new().bash("sh look.sh"));
        let team = world.serve().start(json!({}));

        assert_eq!(team.end_of(1).state, RunState::Done);
        let expected = format!("PUBLIC notes\nregistry=https://PUBLIC.test/\nhost\n{}", team.id(2));
        assert_eq!(team.file(2, "seen").unwrap(), expected);
    }
}

#[test]
fn no_process_in_sight_has_the_api_key_or_is_the_host() {
    World::of_each_user().for_each(check_the_processes_in_sight);
}

#[test]
fn no_process_in_sight_shows_a_subscriptions_token() {
    World::of_each_user()
        .for_each(|it| check_the_processes_in_sight(it.with(Account::Subscription)));
}

fn check_the_processes_in_sight(mut world: World) {
    let script = "cat /proc/[0-9]*/cmdline /proc/[0-9]*/environ | tr '\\0' ' ' >seen
                  timeout 5 cat /proc/$CLAUDE_PID/fd/3 >>seen";
    world.commit(&[("look.sh", script)]);
    world.model.cast(LEAD, Script::new().bash("sh look.sh"));
    let team = world.serve().start(json!({}));

    assert_eq!(team.end_of(1).state, RunState::Done);
    let seen = team.file(1, "seen").unwrap();
    assert!(seen.contains("--permission-mode") && seen.contains("CLAUDE_CONFIG_DIR="));
    assert!(!seen.contains(SECRET) && !seen.contains("--listen"), "{seen}");
}

#[test]
fn a_script_cannot_read_what_a_read_deny_names_at_any_level() {
    for mut world in World::of_each_user() {
        let denied = "Notes/owners Notes/projects Notes/leads Notes/childs Notes/a/b/site.pem \
                      pay/may elsewhere/secret .cache/pip/denied";
        denied.split(' ').for_each(|name| world.write_at_home(name, CLASSIFIED));
        symlink("elsewhere", world.home.join("link")).unwrap();
        world.write_at_home("Notes/a/b/site.txt", "PUBLIC");
        let deny = |rules: &[&str]| json!({ "allow": ["Bash"], "deny": rules });
        world.project["delegation"] = deny(&["Read(~/Notes/projects)", "Read(~/link/secret)"]);
        world.project["rules"] = json!({ "deny": ["Read(~/Notes/owners)", "Read(~/**/denied)"] });
        let pay = format!("Read(/{}/pay/**)", world.home.display());
        let childs = deny(&["Read(~/Notes/childs)", "Read(~/Notes/**/*.pem)"]);
        let gate = CancellationToken::new();
        world.commit(&[("look.sh", &format!("{SEARCH} >seen"))]);
        world.model.cast(LEAD, Script::new().start("[child]", json!({ "delegation": childs })));
        world.model.cast("child", Script::new().pause(&gate).bash("sh look.sh"));
        let leads = deny(&["Read(~/Notes/leads)", &pay]);
        let team = world.serve().start(json!({ "delegation": leads }));

        eventually("the child has started", || !world.model.requests("child").is_empty());
        // As an editor saves a file.
        world.write_at_home("Notes/draft", CLASSIFIED);
        fs::rename(world.home.join("Notes/draft"), world.home.join("Notes/leads")).unwrap();
        gate.cancel();
        team.end_of(1);
        assert_eq!(team.file(2, "seen").unwrap(), "PUBLIC");
    }
}

#[test]
fn a_deny_of_the_whole_machine_leaves_what_programs_need_to_start() {
    let mut world = world!();
    world.write_at_home("notes", CLASSIFIED);
    world.commit(&[("look.sh", "cat /etc/passwd ~/notes >seen; git status --short >>seen")]);
    world.model.cast(LEAD, Script::new().bash("sh look.sh"));
    let delegation = json!({ "allow": ["Bash"], "deny": ["Read(//etc/**)", "Read(~/*)"] });
    let team = world.serve().start(json!({ "delegation": delegation }));
    assert_eq!(team.end_of(1).state, RunState::Done);
    assert_eq!(team.file(1, "seen").unwrap(), "?? seen");

    world.model.cast("mute", Script::new());
    let team = world.start(json!({ "brief": "[mute]", "delegation": { "deny": ["Read"] } }));
    assert_eq!(team.end_of(1).state, RunState::Done);
}

#[test]
fn a_link_in_the_runs_own_tmp_is_judged_by_where_it_leads() {
    let mut world = world!();
    world.commit(&[(".env", CLASSIFIED), ("link.sh", "ln -s $PWD/.env /tmp/harmless")]);
    let lead = Script::new().bash("sh link.sh");
    world.model.cast(LEAD, lead.call("Read", json!({ "file_path": "/tmp/harmless" })));
    world.project["delegation"] =
        json!({ "allow": ["Bash", "Read(//**)"], "deny": ["Read(.env)"] });
    world.serve().start(json!({})).end_of(1);

    let heard = world.model.latest(LEAD).heard();
    assert!(heard.contains("Read(.env)") && !heard.contains(CLASSIFIED), "{heard}");
}
