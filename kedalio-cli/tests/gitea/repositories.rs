//! Tests of submodules, Git LFS and size limits on a forge, of a checkout whose `origin` is there,
//! and of reviewing and pruning branches.

use std::fs;

use kedalio_testkit::e2e::{
    CommandOutcome, EngineFixture, Gitea, LEAD, Script, assert_has, eventually,
};
use reqwest::Method;
use serde_json::{Value, json};

const COMMIT: &str = "git add -A && git commit -qm work";

#[test]
fn private_submodules_and_lfs_files_go_both_ways_and_the_token_stays_with_the_host() {
    let mut env = EngineFixture::new().with_defaults().with_git_lfs();
    let gitea = Gitea::start_for(&mut env);
    let login = gitea.log_in(&env);
    ["lib", "deep"].iter().for_each(|name| gitea.create(name, true));
    env.sh(&format!(
        "{login}; for name in deep lib app; do git clone -q $FORGE/$name.git; done
         (cd deep; git lfs track '*.bin'; echo deep and large >d.bin; {COMMIT}; git push -q)
         (cd lib; git submodule -q add ../deep.git deep; {COMMIT}; git push -q)
         cd app; git submodule -q add $FORGE/lib.git lib; git lfs track '*.bin'
         git config -f .gitmodules submodule.lib.url git@$(echo $FORGE | cut -d/ -f3 | cut -d: -f1):owner/lib.git
         echo large >a.bin; echo '*.secret filter=git-crypt' >>.gitattributes; {COMMIT}; git push -q"
    ));
    let script = Script::new()
        .bash(&format!("cat a.bin lib/deep/d.bin >both.bin; env; {COMMIT}"))
        .bash("echo plain >b.secret; echo A=1 >.env; head -c 12000000 /dev/urandom >dump; echo late >late.bin");
    let lead = env.serve_lead(script, json!({})).end_of(1);

    assert_eq!(lead.push_problem, None);
    assert_has(&lead.problem.unwrap(), &[".env (", "b.secret (", "dump ("]);
    let branch = lead.id.branch();
    assert_eq!(env.git(&format!("diff --name-only dev {branch}")), "both.bin\nlate.bin");
    assert!(env.git(&format!("show {branch}:both.bin")).starts_with("version https://git-lfs"));
    let fresh =
        env.sh(&format!("{login}; git clone -qb {branch} $FORGE/app.git fresh; cat fresh/*.bin"));
    assert_eq!(fresh, "large\nlarge\ndeep and large\nlate");
    assert!(env.files_containing(&gitea.token).is_empty());
    assert!(!env.model.latest(LEAD).prompt().contains(&gitea.token));
}

#[test]
fn a_checkout_opens_a_pull_request_at_its_origin_whose_branch_goes_once_it_is_merged() {
    let mut env = EngineFixture::new().with_defaults().with_git_lfs();
    let checkout = env.repository.clone();
    let gitea = Gitea::start_for(&mut env);
    let (login, bare) = (gitea.log_in(&env), std::mem::replace(&mut env.repository, checkout));
    fs::remove_dir_all(env.repository.join(".git")).unwrap();
    let host = gitea.url.trim_start_matches("https://").split(':').next().unwrap();
    env.sh(&format!(
        "rm README.md; here=$PWD; {login}; git clone -q --filter=blob:none $FORGE/app.git $here; cd $here
         git lfs track '*.bin'; {COMMIT}; git push -q; echo mine >mine.bin; {COMMIT}
         git remote set-url origin git@{host}:owner/app.git"
    ));
    env.project["repository"] = json!(env.repository);
    let script = Script::new()
        .bash(&format!("echo one >one.bin; {COMMIT}"))
        .call("mcp__kedalio__pull_request", json!({ "title": "One" }))
        .write("later", "two");
    env.model.set_script(LEAD, script);
    env.serve().kedalio(&["run", "Work"]).succeeds();

    assert_has(&env.model.latest(LEAD).prompt(), &["Pull request 1 into dev is open"]);
    assert_eq!(env.get::<Value>("/projects")["items"].as_array().unwrap().len(), 1);
    let tip = env.git(&format!("rev-parse {}", env.branches()[0]));
    eventually("the pull request has the last commit", || {
        env.get::<Value>("/projects/app/pulls/1")["commit"] == tip
    });
    env.kedalio(&["pulls", "merge", "1", "--commit", &tip, "--method", "squash"]).succeeds();
    let fresh =
        env.sh(&format!("{login}; git clone -q $FORGE/app.git fresh; cat fresh/*.bin fresh/later"));
    assert_eq!(fresh, "mine\none\ntwo");
    assert!(env.branches().is_empty());
    env.repository = bare;
    assert!(env.branches().is_empty());
}

#[test]
fn a_branch_shows_its_own_changes_and_its_comments_and_is_pruned_once_merged() {
    let mut env = EngineFixture::new().with_defaults();
    let gitea = Gitea::start_for(&mut env);
    let login = gitea.log_in(&env);
    env.model.set_script(LEAD, Script::new().write("one", "first\nsecond\n"));
    env.serve();
    let [merged, squashed, open] = [(); 3].map(|()| env.start(json!({})).end_of(1).id.branch());
    env.sh(&format!(
        "{login}; git clone -q $FORGE/app.git; cd app; git branch kedalio/mine-1
         for name in a b; do git checkout -q dev; echo $name >$name; {COMMIT}; git checkout -q {open}; git merge -q --no-edit dev; done
         git checkout -q dev; echo c >c; {COMMIT}; git push -q origin dev {open} kedalio/mine-1"
    ));
    let get = |path: &str| env.get::<Value>(&format!("/projects/app/{path}"));
    assert_eq!(get(&format!("compare?base=dev&head={open}"))["files"], json!(["one"]));
    let diff = &get(&format!("compare/diff?base=dev&head={open}"))["patches"][0]["diff"];
    assert_eq!(diff.as_str().unwrap().trim_end(), env.git(&format!("diff dev...{open}")));

    let run = merged.strip_prefix("kedalio/").unwrap();
    assert_has(&env.kedalio(&["teams", "diff", run]).succeeds(), &["+second"]);

    let tip = |branch: &str| json!({ "commit": env.git(&format!("rev-parse {branch}")) });
    env.post("/projects/app/pulls", json!({ "head": open, "title": "WIP: Not yet" }));
    let refusal = env.try_post("/projects/app/pulls/1/merge", tip(&open)).unwrap_err();
    assert_has(&refusal.to_string(), &["it is a draft"]);
    let comment = json!({ "path": "one", "new_position": 2, "body": "Why second?" });
    let review = json!({ "event": "COMMENT", "comments": [comment] });
    gitea.call(Method::POST, "/repos/owner/app/pulls/1/reviews", review);
    let remarks = get("pulls/1/comments")["items"].as_array().unwrap().clone();
    let shown: Vec<_> =
        remarks.iter().map(|it| json!([it["path"], it["line"], it["body"]])).collect();
    assert_eq!(shown, [json!(["one", 2, "Why second?"])]);
    let again = env.kedalio(&["pulls", "open", &open, "--title", "Other"]).output().unwrap();
    assert_has(&String::from_utf8_lossy(&again.stderr), &["was open already"]);

    // Both are merged on the forge itself, which leaves their branches.
    env.post("/projects/app/pulls", json!({ "head": squashed, "title": "Squashed" }));
    eventually("it can be merged", || get("pulls/2")["mergeable"] == true);
    gitea.call(Method::POST, "/repos/owner/app/pulls/2/merge", json!({ "Do": "squash" }));
    env.sh(&format!(
        "{login}; cd app; git pull -q; git merge -q --no-edit origin/{merged}; git push -q"
    ));
    env.kedalio(&["prune", "--project", "app"]).succeeds();
    let mut kept = vec![open, "kedalio/mine-1".to_owned()];
    kept.sort();
    assert_eq!(env.branches(), kept);

    let page = format!("{}/owner/app/src/branch/dev", gitea.url);
    let project = env.post("/projects", json!({ "name": "pasted", "repository": page }));
    assert_eq!(project["repository"], format!("{}/owner/app", gitea.url));
}
