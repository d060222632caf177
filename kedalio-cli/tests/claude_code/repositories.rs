//! Tests with default settings on the kinds of repository that people have, and of reviewing a
//! team's work there.

use kedalio_core::RunState;
use kedalio_testkit::e2e::{CommandOutcome, EngineFixture, LEAD, Script, assert_has};
use serde_json::{Value, json};

const COMMIT: &str = "git add -A && git commit -qm work";

fn changes(env: &EngineFixture, branch: &str) -> String {
    env.sh(&format!("git diff --name-status dev {branch} | xargs"))
}

#[track_caller]
fn check_asked_nothing(env: &EngineFixture) {
    assert_eq!(env.get::<Value>("/requests")["items"], json!([]));
}

#[test]
fn a_sparse_partial_clone_with_a_submodule_is_whole_and_stays_as_it_was() {
    let mut env = EngineFixture::new().with_defaults();
    env.commit(&[("src/far", "out of sight")]);
    env.sh(&format!(
        "git init -q ../lib; (cd ../lib; echo from lib >file; {COMMIT})
         git submodule -q add ../lib vendor/lib; {COMMIT}; git config uploadpack.allowFilter true
         cd ..; mv app full; git clone -q --filter=blob:none --sparse file://$PWD/full app"
    ));
    let team =
        env.serve_lead(Script::new().bash("cat src/far vendor/lib/file; git status -s"), json!({}));

    let lead = team.end_of(1);
    assert_eq!((lead.state, lead.problem), (RunState::Done, None));
    assert_has(&env.model.latest(LEAD).prompt(), &["out of sight", "from lib"]);
    assert_eq!(lead.pushed.unwrap(), env.git("rev-parse dev"));
}

#[test]
fn what_an_agent_leaves_lying_about_is_named_and_not_pushed() {
    let mut env = EngineFixture::new().with_defaults();
    env.write_at_home(".config/git/ignore", "*.swp\n");
    env.sh(&format!(
        "echo /scratch >>.git/info/exclude; echo '*.secret filter=git-crypt' >.gitattributes; {COMMIT}"
    ));
    let script = Script::new()
        .bash(&format!("touch a.swp scratch; echo fix >fix; {COMMIT}"))
        .write("b.secret", "the plain text")
        .bash("git add b.secret")
        .bash("echo TOKEN=hunter2 >.env; mkdir -p node_modules/a; touch node_modules/a/b notes");
    let team = env.serve_lead(script, json!({}));

    let lead = team.end_of(1);
    assert_eq!(changes(&env, &lead.id.branch()), "A fix A notes");
    let named =
        [".env (may hold a secret)", "b.secret (needs the filter git-crypt)", "node_modules ("];
    assert_has(&lead.problem.unwrap(), &named);
    assert_has(
        &env.model.latest(LEAD).prompt(),
        &["b.secret must go through the filter git-crypt"],
    );
    assert!(env.worktree(&lead.id).join("b.secret").exists());
    check_asked_nothing(&env);
}

#[test]
fn an_agents_commits_arrive_whatever_the_repository_says_to_the_rest() {
    let dump = |name: &str| format!("head -c 12000000 /dev/urandom >{name}");
    for (name, problem) in [("dump", "dump (over 5 MiB)"), ("README.md", "but not what it left")] {
        let mut env = EngineFixture::new().with_defaults();
        env.git("config receive.maxInputSize 10000000");
        let script = Script::new().bash(&format!("echo fix >fix; {COMMIT}; {}", dump(name)));
        let lead = env.serve_lead(script, json!({})).end_of(1);

        assert_eq!(changes(&env, &lead.id.branch()), "A fix");
        assert_has(&lead.problem.unwrap(), &[problem, "kept at"]);
        assert!(!env.data.join(format!("host/unpushed/{}", lead.id)).exists(), "it is not retried");
    }
}

#[test]
fn lfs_files_are_read_written_handed_to_a_child_and_pushed() {
    let mut env = EngineFixture::new().with_defaults().with_git_lfs();
    env.sh(&format!("git lfs track '*.bin'; echo large old >old.bin; {COMMIT}"));
    env.model.set_script("child", Script::new().bash("cat new.bin old.bin >both.bin"));
    let script = Script::new()
        .bash(&format!("echo large new >new.bin; {COMMIT}; git push -q origin HEAD; git status -s"))
        .start("[child]", json!({}))
        .until(1, "ended as done")
        .merge(0)
        .bash("cat both.bin >copy; head -c 6000000 /dev/zero >big.bin");
    let team = env.serve_lead(script, json!({}));

    let lead = team.end_of(1);
    assert_eq!((&lead.problem, &team.end_of(2).problem), (&None, &None));
    assert_eq!(team.file(1, "copy").unwrap(), "large new\nlarge old");
    for name in ["new.bin", "both.bin", "big.bin"] {
        assert!(team.file(1, name).unwrap().starts_with("version https://git-lfs"), "{name}");
    }
    let merged =
        env.sh(&format!("git merge -q {}; cat both.bin; wc -c <big.bin", lead.id.branch()));
    assert_eq!(merged, "large new\nlarge old\n6000000");
    check_asked_nothing(&env);
}

#[test]
fn lfs_files_that_the_checkout_lacks_come_from_its_origin_or_the_run_does_not_start() {
    let mut env = EngineFixture::new().with_defaults().with_git_lfs();
    env.sh(&format!(
        "git lfs track '*.bin'; echo large >a.bin; {COMMIT}
         cd ..; mv app full; GIT_LFS_SKIP_SMUDGE=1 git clone -q file://$PWD/full app; mv full away"
    ));
    let lead = env.serve_lead(Script::new().bash("cp a.bin copy"), json!({})).end_of(1);
    assert_eq!(lead.state, RunState::Failed);
    assert_has(&lead.summary.unwrap(), &["Git LFS files could not be fetched"]);

    env.sh("mv ../away ../full");
    let team = env.start(json!({}));
    team.end_of(1);
    assert_eq!(team.file(1, "copy").unwrap(), "large");
}

#[test]
fn a_teams_changes_are_shown_and_its_merged_branches_alone_are_pruned() {
    let env = EngineFixture::new().with_defaults();
    env.sh(&format!(
        "git branch -m dev main; git branch kedalio/mine-1; git checkout -qb topic; echo mine >mine; {COMMIT}"
    ));
    env.model.set_script("child", Script::new().write("part", "of the child\n"));
    env.model
        .set_script(LEAD, Script::new().start("[child]", json!({})).until(1, "as done").merge(0));
    let said = env.kedalio(&["run", "Work"]).succeeds();
    let id = said.split("kedalio teams diff ").nth(1).unwrap().lines().next().unwrap();
    assert_has(&said, &["changes 1 file, in 1 commit", &format!("git merge kedalio/{id}-1")]);
    assert_has(&env.kedalio(&["project", "list"]).succeeds(), &["(main)"]);
    let diff = env.kedalio(&["teams", "diff", id]).succeeds();
    assert!(diff.contains("+of the child") && !diff.contains("mine"), "{diff}");

    assert_has(&env.kedalio(&["prune"]).succeeds(), &["No ended team has a branch"]);
    env.sh(&format!("git checkout -q main; git merge -q kedalio/{id}-1; git worktree add -q ../other kedalio/{id}-2"));
    assert_has(
        &env.kedalio(&["prune", "--dry-run"]).succeeds(),
        &[&format!("Would delete kedalio/{id}-1")],
    );
    assert_eq!(env.branches().len(), 3);
    env.kedalio(&["prune"]).succeeds();
    let mut kept = vec![format!("kedalio/{id}-2"), "kedalio/mine-1".to_owned()];
    kept.sort();
    assert_eq!(env.branches(), kept);
    assert_eq!(env.kedalio(&["teams", "diff", id]).succeeds(), diff);
}

#[test]
fn the_report_names_the_branch_that_holds_a_stash() {
    let env = EngineFixture::new().with_defaults();
    env.model.set_script(LEAD, Script::new().bash("echo x >x; git stash -qu"));
    assert_has(&env.kedalio(&["run", "Work"]).succeeds(), &["are saved on:", "-1-saved-1"]);
}
