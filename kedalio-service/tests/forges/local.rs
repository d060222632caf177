//! Tests of browsing a local repository's history.

use std::path::Path;
use std::process::Command;

use serde_json::json;

use crate::support::{Installation, body, fails};

fn shell(folder: &Path, script: &str) {
    let mut shell = Command::new("sh");
    shell.args(["-ec", script]).current_dir(folder).env("GIT_CONFIG_GLOBAL", "/dev/null");
    let output = shell.output().unwrap();
    assert!(output.status.success(), "{output:?}");
}

#[tokio::test]
async fn a_local_branch_shows_its_own_changes_whatever_the_repositorys_settings() {
    let Installation { folder, service, owner } = &Installation::new().await;
    shell(
        folder.path(),
        "git init -q site && cd site && git symbolic-ref HEAD refs/heads/main
         git config user.name Owner && git config user.email owner@example.test
         git commit -q --allow-empty -m Start && git checkout -qb a/topic
         echo pane > 'menù del giorno' && git add . && git commit -qm 'Add the menu' -m Why
         git checkout -q main && echo later > later && git add . && git commit -qm Later
         git tag a/topic && git config diff.external false && git config diff.noprefix true",
    );
    let repository = folder.path().join("site").display().to_string();
    let names = service.forges().repository_branches(owner, &repository, None).await.unwrap();
    assert_eq!(names, ["main", "a/topic"]);
    service
        .projects()
        .add(owner, body(json!({"name": "site", "repository": repository})))
        .await
        .unwrap();

    let ahead = service.forges().compare(owner, "site", "main", "a/topic").await.unwrap();
    let [commit] = &ahead.commits[..] else { panic!("{ahead:?}") };
    assert_eq!([&commit.author, &commit.message], ["Owner", "Add the menu\n\nWhy\n"]);
    assert_eq!(ahead.files, ["menù del giorno"]);
    assert_eq!(service.forges().branches(owner, "site").await.unwrap()[0].commit, commit.id);

    let whole = service.forges().branch_diff(owner, "site", "main", "a/topic").await.unwrap();
    let diff = service.forges().commit_diff(owner, "site", &commit.id).await.unwrap().diff;
    assert!(diff.starts_with("diff --git a/menù del giorno b/") && diff.ends_with("+pane\n"));
    assert_eq!(whole.patches[0].diff, diff);

    let log = service.forges().commits(owner, "site", "main", 1).await.unwrap();
    assert_eq!((log.items.len(), log.next), (2, None));
    fails(
        service.forges().commits(owner, "site", "--all", 1).await,
        "invalid",
        "no name for a git branch",
    );
    fails(service.forges().branch_diff(owner, "site", "main", "gone").await, "repository", "gone");
    fails(service.forges().pulls(owner, "site", false, 1).await, "forge", "on no forge");
}
