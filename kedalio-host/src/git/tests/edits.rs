//! Tests of finding the paths that a push changes, and whose they are.

use kedalio_api::EditScope;

use super::*;
use crate::git::{Outgoing, Paths};

fn scope(lineage: &[&str]) -> EditScope {
    let lineage = lineage.iter().map(|run| id(run)).collect();
    EditScope { base_branch: "dev".into(), start: None, lineage, askers: Default::default() }
}

/// Runs `script`, and returns the edits of the commit that it leaves, by author.
async fn edits_after(tree: &WorkTree, scope: &EditScope, script: &str) -> String {
    sh(tree.path(), script);
    let (store, object) = (&tree.store, tree.current_commit().await.unwrap());
    let edits = store.edits(scope, &Outgoing { object: object.clone(), replaces: None }).await;
    let authors = store.attribute(scope, &object, edits.unwrap()).await.unwrap();
    let line = |(run, paths): &(RunId, Paths)| {
        format!("{run}: {}", Vec::from_iter(paths.clone()).join(" "))
    };
    Vec::from_iter(authors.iter().filter(|(_, paths)| !paths.is_empty()).map(line)).join("; ")
}

/// Moves the base branch on, and gives the tree `origin/dev` as a fetch through the gate would.
async fn advance_base(project: &Project, tree: &WorkTree, script: &str) {
    let commit = project.sh(&format!("{script}; git add .; git commit -qm on; git rev-parse HEAD"));
    remote(&project.store).refresh_mirror().await.unwrap();
    sh(tree.path(), &format!("git update-ref refs/remotes/origin/dev {commit}"));
}

#[tokio::test]
async fn every_kind_of_change_is_an_edit_and_one_that_was_undone_is_not() {
    for (script, edits) in [
        ("git mv a c", "t-1: a c"),
        ("git rm -q src/b", "t-1: src/b"),
        ("chmod +x a", "t-1: a"),
        ("rm -r src; ln -s elsewhere src", "t-1: src/ src/b"),
        (
            "git update-index --add --cacheinfo 160000,$(git rev-parse HEAD),lib; mkdir lib",
            "t-1: lib/",
        ),
        (r#"echo x >"$(printf -- '-o\nd\377')""#, "t-1: -o\u{fffd}d\u{fffd}"),
        ("echo two >a; git commit -qam two; echo one >a", ""),
        ("git checkout -q --orphan other; git rm -qf a", "t-1: a"),
    ] {
        let (_project, tree) = Project::with_tree().await;
        let script = format!("{script}; git add -A; git commit -qm work");
        assert_eq!(edits_after(&tree, &scope(&["t-1"]), &script).await, edits, "{script}");
    }
}

#[tokio::test]
async fn what_came_from_the_base_is_no_edit_but_undoing_it_is() {
    for (script, edits) in [
        ("true", "t-1: c"),
        ("git merge -q --no-edit origin/dev", "t-1: c"),
        ("git rebase -q origin/dev", "t-1: c"),
        ("git merge -q --squash origin/dev; git commit -qm squashed", "t-1: c"),
        ("git merge -q --no-edit -s ours origin/dev", "t-1: a c"),
    ] {
        let (project, tree) = Project::with_tree().await;
        advance_base(&project, &tree, "echo newer >a").await;
        let script = format!("echo c >c; git add c; git commit -qm c; {script}");
        assert_eq!(edits_after(&tree, &scope(&["t-1"]), &script).await, edits, "{script}");
    }
}

#[tokio::test]
async fn the_commit_that_the_owner_started_from_is_no_edit_even_when_merged_with_the_base() {
    for (script, edits) in [
        ("true", ""),
        ("git merge -q --no-edit origin/dev", ""),
        ("git merge -q --no-edit -s ours origin/dev", "t-1: a"),
    ] {
        let project = Project::new();
        let start = project.sh("git checkout -qb mine; echo mine >src/b; git commit -qam mine
                                git rev-parse HEAD; git checkout -q dev");
        let tree = project.tree("t-1", Some(&start)).await;
        advance_base(&project, &tree, "echo newer >a").await;
        let scope = EditScope { start: Some(start), ..scope(&["t-1"]) };
        assert_eq!(edits_after(&tree, &scope, script).await, edits, "{script}");
    }
}

#[tokio::test]
async fn an_edit_belongs_to_the_run_that_made_it_even_after_a_resume() {
    let (project, mut tree) = Project::with_tree().await;
    for (run, script) in [("t-2", "echo 1 >one; echo 1 >a"), ("t-3", "echo 2 >two")] {
        sh(tree.path(), &format!("{script}; git add .; git commit -qm work"));
        tree = project.tree(run, Some(&tree.current_commit().await.unwrap())).await;
    }
    let (scope, expected) = (scope(&["t-3", "t-2", "t-1"]), "t-3: a; t-2: two; t-1: one");
    assert_eq!(edits_after(&tree, &scope, "echo 3 >a; git commit -qam a").await, expected);

    let saved = tree.current_commit().await.unwrap();
    tree.remove().await.unwrap();
    let resumed = project.tree("t-3", Some(&saved)).await;
    assert_eq!(edits_after(&resumed, &scope, "true").await, expected);
}

#[tokio::test]
async fn a_runs_work_is_recognised_after_a_merge_or_a_squash_and_not_otherwise() {
    for (script, has_it) in [
        ("git merge -q kedalio/t-2; echo more >>a", true),
        ("git merge -q --squash kedalio/t-2", true),
        ("echo other >a", false),
    ] {
        let (project, parent) = Project::with_tree().await;
        let child = project.tree("t-2", None).await;
        sh(child.path(), "echo child >a");
        child.save(&NoSecrets).await.unwrap();
        parent.receive(&child.run).await.unwrap();
        sh(parent.path(), &format!("{script}; git commit -qam work"));
        let (commit, paths) = (parent.current_commit().await.unwrap(), ["a".to_owned()].into());
        assert_eq!(project.store.has_work_of(&child.run, &commit, &paths).await.unwrap(), has_it);
    }
}

#[tokio::test]
async fn a_childs_unpushed_branch_is_not_pushed_as_its_parents() {
    let (project, parent) = Project::with_tree().await;
    let child = project.tree("t-2", None).await;
    sh(child.path(), "echo child >a");
    child.save(&NoSecrets).await.unwrap();
    parent.receive(&child.run).await.unwrap();
    save(&parent).await.unwrap();
    assert_eq!(project.branches(), "t-1");
}
