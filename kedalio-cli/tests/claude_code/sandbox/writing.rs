//! Tests of what a sandboxed program cannot write, directly or through the host.

use std::fs;

use kedalio_core::RunState;
use kedalio_testkit::e2e::{EngineFixture, LEAD, Script, eventually};
use serde_json::json;
use tokio_util::sync::CancellationToken;

use super::{CLASSIFIED, home_snapshot, with_data_at_home, with_files_open};

#[test]
fn a_script_writes_only_to_its_own_folders_and_the_sandbox_leaves_no_trace() {
    for env in EngineFixture::of_each_user() {
        let mut env = with_files_open(with_data_at_home(env));
        env.write_at_home("notes/old", "old");
        env.write_at_home(".bashrc", "# old");
        let moved = env.home.join("app");
        fs::rename(&env.repository, &moved).unwrap();
        (env.project["repository"], env.repository) = (json!(moved), moved);
        let script = r#"git status --short --ignored >/tmp/status; store=$(cat .git/objects/info/alternates)
            try() { (echo TAMPER''ED >>"$1") 2>/dev/null && echo "$2"; }
            { cat /tmp/status
              for place in ~/notes/old ~/notes/new ~/app/README.md ~/app/.git/refs/heads/new \
                ~/data/kedalio.db ~/data/host/new ../new ../../new $store/new $store/../config
              do try $place $place; done
              test -w /proc/sys/kernel/core_pattern && echo kernel
              try ~/.bashrc home; try $TMPDIR/new tmp
              mkdir ~/locked && try ~/locked/new locked; chmod 500 ~/locked
            } >/tmp/written; cp /tmp/written ."#;
        env.commit(&[("write.sh", script)]);
        let gate = CancellationToken::new();
        env.model.set_script(LEAD, Script::new().bash("sh write.sh").pause(&gate));
        env.serve();
        let before = home_snapshot(&env);
        let team = env.start(json!({}));
        eventually("the script has run", || env.model.requests(LEAD).len() == 2);
        assert_eq!(home_snapshot(&env), before);
        assert_eq!(env.files_containing("TAMPERED").len(), 3);
        gate.cancel();

        assert_eq!(team.end_of(1).problem, None);
        assert_eq!(team.file(1, "written").unwrap(), "home\ntmp\nlocked");
        assert_eq!(env.git(&format!("diff --name-only dev {}", team.id(1).branch())), "written");
        assert!(env.files_containing("TAMPERED").is_empty(), "its folders end with it");
    }
}

#[test]
fn the_host_takes_no_commit_from_a_hidden_repository_that_a_tree_points_at() {
    let by_alternates = "echo $hidden/objects >>.git/objects/info/alternates
                         echo $commit >.git/refs/heads/taken";
    for plant in [by_alternates, "rm -r .git; ln -s $hidden .git", "echo $hidden >.git/commondir"] {
        let mut env = EngineFixture::new();
        env.write_at_home("private/file", CLASSIFIED);
        for arguments in ["init -q", "add .", "commit -qm Private"] {
            env.git(&format!("-C ../home/private {arguments}"));
        }
        let commit = env.git("-C ../home/private rev-parse HEAD");
        let script = format!("hidden=~/private/.git commit={commit}\n{plant}");
        env.commit(&[("plant.sh", &script)]);
        env.model.set_script(LEAD, Script::new().bash("sh plant.sh"));
        let delegation = json!({ "allow": ["Bash"], "deny": ["Read(~/private)"] });
        env.serve().start(json!({ "delegation": delegation })).end_of(1);

        assert!(!env.git("log --all --format=%H").contains(&commit), "{plant}");
        let stores = fs::read_dir(env.data.join("host/repositories")).unwrap();
        let store = stores.map(|entry| entry.unwrap().path()).find(|path| path.is_dir()).unwrap();
        let list = format!("-C {} cat-file --batch-all-objects --batch-check", store.display());
        assert!(!env.git(&list).contains(&commit), "{plant}");
    }
}

#[test]
fn the_host_writes_through_no_link_that_a_run_has_planted() {
    let mut env = EngineFixture::new();
    env.write_at_home("notes/old", "old");
    env.write_at_home(".tools/bin/tool", "");
    let path = format!("{}/.tools/bin:{}", env.home.display(), std::env::var("PATH").unwrap());
    env.variables.push(("PATH", path));
    let script = "ln -s ~/notes/old .git/config.lock; git pack-refs --all
        rm -rf .git/refs/heads/kedalio; ln -s ~/notes .git/refs/heads/kedalio
        mv ~/.tools ~/.moved; ln -s /oldroot$HOME/notes ~/.tools";
    env.commit(&[("plant.sh", script)]);
    let gate = CancellationToken::new();
    let lead = Script::new().bash("sh plant.sh").pause(&gate).start("[child]", json!({}));
    env.model.set_script(LEAD, lead);
    env.model.set_script("child", Script::new().write("work", "w"));
    let before = home_snapshot(&env);
    let team = env.serve().start(json!({}));
    eventually("the script has run", || env.model.requests(LEAD).len() == 2);

    // The next host writes the tree's `origin`, and mounts the toolchain, once more.
    env.shut_down_server();
    gate.cancel();
    env.serve();
    assert_eq!(team.end_of(2).state, RunState::Done);
    assert_eq!(team.end_of(1).state, RunState::Done);
    assert_eq!(home_snapshot(&env), before);
}
