use std::fs;

use kedalio_core::RunState;
use serde_json::json;
use tokio_util::sync::CancellationToken;

use super::CLASSIFIED;
use crate::scripted_model::{LEAD, Script};
use crate::world::{World, eventually, world};

#[test]
fn a_script_writes_only_to_its_own_folders_and_the_sandbox_leaves_no_trace() {
    for world in World::of_each_user() {
        let mut world = world.with_data_in_sight();
        world.write_at_home("notes/old", "old");
        world.write_at_home(".bashrc", "# old");
        let moved = world.home.join("app");
        fs::rename(&world.repository, &moved).unwrap();
        (world.project["repository"], world.repository) = (json!(moved), moved);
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
        world.commit(&[("write.sh", script)]);
        let gate = CancellationToken::new();
        world.model.cast(LEAD, Script::new().bash("sh write.sh").pause(&gate));
        world.serve();
        let before = world.home_as_it_is();
        let team = world.start(json!({}));
        eventually("the script has run", || world.model.requests(LEAD).len() == 2);
        assert_eq!(world.home_as_it_is(), before);
        assert_eq!(world.files_holding("TAMPERED").len(), 3);
        gate.cancel();

        assert_eq!(team.end_of(1).problem, None);
        assert_eq!(team.file(1, "written").unwrap(), "home\ntmp\nlocked");
        assert_eq!(world.git(&format!("diff --name-only dev {}", team.id(1).branch())), "written");
        assert!(world.files_holding("TAMPERED").is_empty(), "its folders end with it");
    }
}

#[test]
fn the_host_takes_no_commit_from_a_hidden_repository_that_a_tree_points_at() {
    let by_alternates = "echo $hidden/objects >>.git/objects/info/alternates
                         echo $commit >.git/refs/heads/taken";
    for plant in [by_alternates, "rm -r .git; ln -s $hidden .git", "echo $hidden >.git/commondir"] {
        let mut world = world!();
        world.write_at_home("private/file", CLASSIFIED);
        for words in ["init -q", "add .", "commit -qm Private"] {
            world.git(&format!("-C ../home/private {words}"));
        }
        let commit = world.git("-C ../home/private rev-parse HEAD");
        let script = format!("hidden=~/private/.git commit={commit}\n{plant}");
        world.commit(&[("plant.sh", &script)]);
        world.model.cast(LEAD, Script::new().bash("sh plant.sh"));
        let delegation = json!({ "allow": ["Bash"], "deny": ["Read(~/private)"] });
        world.serve().start(json!({ "delegation": delegation })).end_of(1);

        assert!(!world.git("log --all --format=%H").contains(&commit), "{plant}");
        let stores = fs::read_dir(world.data.join("host/repositories")).unwrap();
        let store = stores.map(|it| it.unwrap().path()).find(|it| it.is_dir()).unwrap();
        let list = format!("-C {} cat-file --batch-all-objects --batch-check", store.display());
        assert!(!world.git(&list).contains(&commit), "{plant}");
    }
}

#[test]
fn the_host_writes_through_no_link_that_a_run_has_planted() {
    let mut world = world!();
    world.write_at_home("notes/old", "old");
    world.write_at_home(".tools/bin/tool", "");
    let path = format!("{}/.tools/bin:{}", world.home.display(), std::env::var("PATH").unwrap());
    world.environment.push(("PATH", path));
    let script = "ln -s ~/notes/old .git/origin.lock; git pack-refs --all
        rm -rf .git/refs/heads/kedalio; ln -s ~/notes .git/refs/heads/kedalio
        mv ~/.tools ~/.moved; ln -s /oldroot$HOME/notes ~/.tools";
    world.commit(&[("plant.sh", script)]);
    let gate = CancellationToken::new();
    let lead = Script::new().bash("sh plant.sh").pause(&gate).start("[child]", json!({}));
    world.model.cast(LEAD, lead);
    world.model.cast("child", Script::new().write("work", "w"));
    let before = world.home_as_it_is();
    let team = world.serve().start(json!({}));
    eventually("the script has run", || world.model.requests(LEAD).len() == 2);

    // The next host writes the tree's `origin`, and mounts the toolchain, once more.
    world.shut_down_server();
    gate.cancel();
    world.serve();
    assert_eq!(team.end_of(2).state, RunState::Done);
    assert_eq!(team.end_of(1).state, RunState::Done);
    assert_eq!(world.home_as_it_is(), before);
}
