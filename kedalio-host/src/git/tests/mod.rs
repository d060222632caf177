//! Tests of working trees, saving and pushing, with real git and local repositories.

mod checkouts;
mod edits;
mod forges;
mod generated;
mod saving;
mod secrets;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Arc, LazyLock};

use kedalio_core::{Call, Context, RunId};
use tempfile::TempDir;

use super::{CommitFilter, Destination, GitStore, Remote, WorkTree};
use crate::error::{HostError, Result};
use crate::redactor::Redactor;

static NONE: LazyLock<Redactor> = LazyLock::new(Redactor::default);

/// Withholds files named `.env`.
struct NoSecrets;

impl CommitFilter for NoSecrets {
    fn secrets(&self) -> &Redactor {
        &NONE
    }

    async fn may_read(&self, files: &[PathBuf]) -> Result<Vec<bool>> {
        Ok(files.iter().map(|file| !file.ends_with(".env")).collect())
    }
}

/// Runs a script as a user with no git configuration would.
fn sh(folder: &Path, script: &str) -> String {
    let mut shell = Command::new("sh");
    shell
        .env_clear()
        .env("PATH", std::env::var_os("PATH").unwrap())
        .env("GIT_CONFIG_NOSYSTEM", "1");
    let output = shell.current_dir(folder).args(["-ec", script]).output().unwrap();
    assert!(output.status.success(), "{script}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8_lossy(&output.stdout).trim().to_owned()
}

fn id(run: &str) -> RunId {
    run.parse().unwrap()
}

/// What came of saving a tree and publishing its work.
#[derive(Debug, Default, PartialEq)]
struct Saved {
    diverted: Option<String>,
    left_out: Vec<PathBuf>,
}

fn remote(store: &Arc<GitStore>) -> Remote {
    Remote::new(store.clone(), None).unwrap()
}

impl Remote {
    async fn publish_all(&self, tree: &WorkTree) -> Result<Option<Destination>> {
        let mut destination = None;
        for commit in tree.unpublished().await? {
            destination = destination.or(self.publish_saved(&tree.run, &commit).await?);
        }
        Ok(destination)
    }

    async fn check_out(&self, tree: &WorkTree, start: Option<&str>) -> Result<()> {
        let commit = self.begin(&tree.run, "dev", start).await?;
        let checkout =
            self.complete(&commit, Some(&self.team_start(&tree.run, None).await?)).await?;
        tree.create("dev", &checkout, &checkout).await
    }
}

async fn save(tree: &WorkTree) -> Result<Saved> {
    let left_out = tree.save(&NoSecrets).await?.into_keys().collect();
    let diverted = match remote(&tree.store).publish_all(tree).await?.unwrap() {
        Destination::OtherBranch(branch) => Some(branch),
        Destination::OwnBranch(_) => None,
    };
    Ok(Saved { diverted, left_out })
}

/// What the host does every two minutes.
async fn push_periodically(tree: &WorkTree) -> Option<Destination> {
    tree.has_moved().await.unwrap().then_some(())?;
    let commit = tree.branch_commit().await.unwrap();
    Some(remote(&tree.store).publish_tip(&tree.run, &commit).await.unwrap())
}

struct Project {
    root: TempDir,
    store: Arc<GitStore>,
}

impl Project {
    fn new() -> Self {
        Self::after("")
    }

    /// A repository at `repo`, changed by `script` before the host first sees it.
    fn after(script: &str) -> Self {
        let root = TempDir::new().unwrap();
        let first = "git init -q -b dev repo; cd repo; git config user.name A; \
                     git config user.email a@example.test; mkdir src; echo one >a; echo one >src/b; \
                     echo built >.gitignore; git add .; git commit -qm first; git tag v1";
        sh(root.path(), &format!("{first}\n{script}"));
        let repository = root.path().join("repo").display().to_string();
        let store = GitStore::new(root.path().join("store.git"), repository, None);
        Self { store: Arc::new(store), root }
    }

    /// A new project, and the tree of its run `t-1`.
    async fn with_tree() -> (Self, WorkTree) {
        let project = Self::new();
        let tree = project.tree("t-1", None).await;
        (project, tree)
    }

    async fn tree(&self, run: &str, start: Option<&str>) -> WorkTree {
        self.try_tree(run, start).await.unwrap()
    }

    async fn try_tree(&self, run: &str, start: Option<&str>) -> Result<WorkTree> {
        let tree =
            WorkTree::new(self.store.clone(), id(run), self.root.path().join(run).join("work"));
        remote(&self.store).check_out(&tree, start).await.map(|()| tree)
    }

    /// Runs `script` in the tree of a new run `t-1`, and saves its work.
    async fn work(&self, script: &str) -> (WorkTree, Saved) {
        let tree = self.tree("t-1", None).await;
        sh(tree.path(), script);
        let saved = save(&tree).await.unwrap();
        (tree, saved)
    }

    fn sh(&self, script: &str) -> String {
        sh(&self.root.path().join("repo"), script)
    }

    fn branches(&self) -> String {
        self.sh("git for-each-ref --format='%(refname:lstrip=3)' refs/heads/kedalio | xargs")
    }
}

#[tokio::test]
async fn a_tree_has_tags_and_the_base_but_no_upstream_and_no_history_of_its_own() {
    let (_project, tree) = Project::with_tree().await;
    let seen = sh(tree.path(), "git status -sb; git describe --tags origin/dev; git remote");
    assert_eq!(seen, "## kedalio/t-1\nv1");
    assert_eq!(sh(tree.path(), "find .git/objects -type f"), ".git/objects/info/alternates");
}

#[tokio::test]
async fn whatever_was_left_uncommitted_is_saved_and_the_checkout_is_untouched() {
    let project = Project::after("echo mine >a");
    let script = r#"echo c >c; git add c; git commit -qm c; echo two >a; rm -r src; ln -s a src
                    echo x >built; echo new >"$(printf -- '-odd\n\377*')""#;
    let (_, saved) = project.work(script).await;
    assert_eq!(saved, Saved::default());
    let changes = project.sh("git diff --no-renames --name-status dev kedalio/t-1");
    assert_eq!(changes, "A\t\"-odd\\n\\377*\"\nM\ta\nA\tc\nA\tsrc\nD\tsrc/b");
    assert_eq!(project.sh("git status -sb; cat a"), "## dev\n M a\nmine");
}

#[tokio::test]
async fn the_work_of_an_engine_that_cannot_use_git_is_committed_with_no_write_to_its_folder() {
    let (project, tree) = Project::with_tree().await;
    let fingerprint = "find .git -type f | sort | xargs cksum";
    let before = sh(tree.path(), &format!("echo notes >notes.md; {fingerprint}"));
    save(&tree).await.unwrap();
    assert_eq!(project.sh("git show kedalio/t-1:notes.md"), "notes");
    assert_eq!(sh(tree.path(), fingerprint), before);
}

#[tokio::test]
async fn a_run_that_changed_nothing_gets_no_commit() {
    let project = Project::new();
    project.work("git branch spare").await;
    assert_eq!(project.branches(), "t-1");
    assert_eq!(project.sh("git rev-parse kedalio/t-1"), project.sh("git rev-parse dev"));
}

#[tokio::test]
async fn other_branches_stashes_and_a_detached_head_are_saved_aside_once() {
    let project = Project::new();
    let script = "echo stash1 >a; git stash -q; echo stash2 >a; git stash -q
                  git checkout -qb side; echo side >a; git commit -qam side
                  git checkout -q --detach kedalio/t-1; echo detached >a";
    let (tree, _) = project.work(script).await;
    save(&tree).await.unwrap();
    assert_eq!(project.branches(), "t-1 t-1-saved-1 t-1-saved-2 t-1-saved-3 t-1-saved-4");
    let saved =
        project.sh("for n in 1 2 3 4; do git show kedalio/t-1-saved-$n:a; done | sort | xargs");
    assert_eq!(saved, "detached side stash1 stash2");
    assert_eq!(project.sh("git show kedalio/t-1:a"), "one");
}

#[tokio::test]
async fn conflict_markers_never_reach_the_runs_branch() {
    for unfinished in ["merge side", "merge --squash side", "rebase side", "cherry-pick side"] {
        let project = Project::new();
        let script = format!(
            "git checkout -qb side; echo side >a; git commit -qam side; git checkout -q kedalio/t-1
             echo ours >a; git commit -qam ours; ! git {unfinished}"
        );
        project.work(&script).await;
        assert_eq!(project.sh("git show kedalio/t-1:a"), "ours", "{unfinished}");
        assert!(project.sh("git show kedalio/t-1-saved-1:a").contains("<<<<<<<"), "{unfinished}");
    }
}

#[tokio::test]
async fn changes_that_an_unfinished_rebase_set_aside_are_saved() {
    let project = Project::new();
    let script = "git checkout -qb side; echo side >a; git commit -qam side; git checkout -q -
                  echo ours >a; git commit -qam ours; echo aside >src/b; ! git rebase --autostash side";
    project.work(script).await;
    assert_eq!(project.sh("git show kedalio/t-1-saved-2:src/b"), "aside");
}

#[tokio::test]
async fn a_submodule_that_is_not_checked_out_stays_as_it_is() {
    let project = Project::after(
        "git update-index --add --cacheinfo 160000,$(git rev-parse HEAD),lib; git commit -qm lib",
    );
    let (_, saved) = project.work("echo c >c").await;
    assert_eq!(saved, Saved::default());
    assert_eq!(project.sh("git diff --name-only dev kedalio/t-1"), "c");
}

#[tokio::test]
async fn withheld_files_and_inner_repositories_are_named_and_not_committed() {
    let project = Project::new();
    let (tree, saved) = project.work("echo key >.env; git init -q inner; echo c >c").await;
    assert_eq!(saved.left_out, [tree.path().join(".env"), tree.path().join("inner")]);
    assert_eq!(project.sh("git diff --name-only dev kedalio/t-1"), "c");
}

#[tokio::test]
async fn an_amend_replaces_what_the_host_published() {
    let project = Project::new();
    let (tree, _) = project.work("echo two >a; git commit -qam draft").await;
    sh(tree.path(), "git commit -q --amend -m final");
    assert_eq!(save(&tree).await.unwrap(), Saved::default());
    assert_eq!(project.sh("git log --format=%s kedalio/t-1"), "final\nfirst");
}

#[tokio::test]
async fn the_owners_commits_on_a_runs_branch_are_never_overwritten() {
    let project = Project::new();
    let (tree, _) = project.work("echo two >a").await;
    project
        .sh("git checkout -q kedalio/t-1; echo owner >a; git commit -qam fix; git checkout -q dev");
    sh(tree.path(), "echo three >a");
    let saved = save(&tree).await.unwrap();
    assert_eq!(saved.diverted.as_deref(), Some("kedalio/t-1-saved-1"));
    assert_eq!(project.sh("git show kedalio/t-1:a kedalio/t-1-saved-1:a"), "owner\nthree");
}

#[tokio::test]
async fn a_repository_that_is_away_fails_the_save_and_takes_it_later() {
    let (project, tree) = Project::with_tree().await;
    sh(tree.path(), "echo two >a");
    sh(project.root.path(), "mv repo away");
    assert!(matches!(save(&tree).await, Err(HostError::Git { .. })));
    sh(project.root.path(), "mv away repo");
    save(&tree).await.unwrap();
    assert_eq!(project.sh("git show kedalio/t-1:a"), "two");
}

#[tokio::test]
async fn a_child_starts_at_its_parents_commit_and_comes_back_as_a_local_branch() {
    let project = Project::new();
    let parent = project.tree("t-1", None).await;
    sh(parent.path(), "echo api >api; git add api; git commit -qm api");
    let child = project.tree("t-2", Some(&parent.current_commit().await.unwrap())).await;
    sh(child.path(), "echo more >>api");
    save(&child).await.unwrap();
    child.remove().await.unwrap();
    parent.receive(&id("t-2")).await.unwrap();
    assert_eq!(sh(parent.path(), "git show kedalio/t-2:api"), "api\nmore");
    save(&parent).await.unwrap();
    assert_eq!(project.branches(), "t-1 t-2");
}

#[tokio::test]
async fn the_hosts_git_runs_no_hook_or_command_that_a_tree_configures() {
    let project = Project::new();
    let trace = project.root.path().join("trace");
    let script = format!(
        r#"git init -q inner; git -C inner -c user.name=A -c user.email=a@b commit -q --allow-empty -m i
           git add inner; git commit -qm inner; echo two >a; echo x >inner/x
           echo 'src/* filter=own' >.gitattributes; touch src/b src/c; mkdir .git/hooks; hook=$PWD/.git/hooks/pre-commit
           printf '#!/bin/sh\ntouch {}\n' >$hook; chmod +x $hook
           for name in reference-transaction pre-push post-index-change; do cp $hook .git/hooks/$name; done
           for key in core.fsmonitor filter.own.clean uploadpack.packObjectsHook core.alternateRefsCommand
           do git config $key $hook; git -C inner config $key $hook; done"#,
        trace.display()
    );
    let (tree, _) = project.work(&script).await;
    project.tree("t-2", Some(&tree.current_commit().await.unwrap())).await;
    tree.receive(&id("t-2")).await.unwrap();
    assert_eq!(project.sh("git show kedalio/t-1:a"), "two");
    assert!(!trace.exists());
    sh(tree.path(), "git status");
    assert!(trace.exists(), "the agent's own git runs them");
}

#[tokio::test]
async fn a_shallow_repository_and_a_commit_on_no_branch_both_work() {
    let project = Project::after(
        "echo two >a; git commit -qam second; cd ..; mv repo full
         git clone -q --depth 1 file://$PWD/full repo",
    );
    project.tree("t-3", None).await;
    let start = project.sh("git checkout -q --detach; echo three >a
         git -c user.name=A -c user.email=a@b commit -qam third; git rev-parse HEAD");
    let tree = project.tree("t-1", Some(&start)).await;
    fs::write(tree.path().join("c"), "c").unwrap();
    save(&tree).await.unwrap();
    assert_eq!(project.sh("git rev-list --count kedalio/t-1; git show kedalio/t-1:a"), "3\nthree");
}

#[tokio::test]
async fn a_missing_base_branch_is_named() {
    let project = Project::new();
    let error = remote(&project.store).begin(&id("t-1"), "trunk", None).await.unwrap_err();
    assert!(error.to_string().contains("refs/heads/trunk"), "{error}");
}

#[tokio::test]
async fn a_branch_is_pushed_only_when_it_has_moved_and_never_back_over_a_save() {
    let (project, tree) = Project::with_tree().await;
    assert_eq!(push_periodically(&tree).await, None);
    let commit = sh(tree.path(), "echo two >a; git commit -qam two; git rev-parse HEAD");
    assert_eq!(push_periodically(&tree).await, Some(Destination::OwnBranch(commit)));
    assert_eq!(push_periodically(&tree).await, None);

    sh(tree.path(), "echo three >a");
    save(&tree).await.unwrap();
    assert_eq!(push_periodically(&tree).await, None);
    assert_eq!(project.sh("git show kedalio/t-1:a"), "three");
}

#[tokio::test]
async fn commits_that_the_runs_branch_refuses_share_one_other_branch() {
    let (project, tree) = Project::with_tree().await;
    project.sh("git checkout -qb kedalio/t-1");
    for step in ["two", "three"] {
        sh(tree.path(), &format!("echo {step} >a; git commit -qam {step}"));
        assert_eq!(
            push_periodically(&tree).await,
            Some(Destination::OtherBranch("kedalio/t-1-saved-1".into()))
        );
    }
    assert_eq!(push_periodically(&tree).await, None);
    assert_eq!(project.sh("git show kedalio/t-1-saved-1:a"), "three");
}

#[tokio::test]
async fn an_amend_replaces_a_push_whose_answer_was_lost() {
    let project = Project::after(
        "printf '#!/bin/sh\\nrm $0; kill -9 0' >.git/hooks/post-receive; chmod +x .git/hooks/post-*",
    );
    let tree = project.tree("t-1", None).await;
    sh(tree.path(), "echo two >a; git commit -qam draft");
    save(&tree).await.unwrap_err();
    assert_eq!(project.sh("git log -1 --format=%s kedalio/t-1"), "draft");
    sh(tree.path(), "git commit -q --amend -m final");
    assert_eq!(save(&tree).await.unwrap(), Saved::default());
    assert_eq!(project.sh("git log --format=%s kedalio/t-1"), "final\nfirst");
}

#[tokio::test]
async fn the_refs_that_a_typed_push_names_are_looked_up() {
    let (project, tree) = Project::with_tree().await;
    let commit = project.sh("git rev-parse dev");
    let context = Context { branch: tree.branch(), ..Context::new("/work") };
    let call = Call::bash("git push -f; git push origin HEAD:a v1 +origin/dev:b :c HEAD~1:d $x");
    let updates = tree.resolve(call.refspecs(&context)).await;
    let updates: Vec<_> =
        updates.iter().map(|update| update.to_string().replace(&commit, "C")).collect();
    let expected = [
        "forces refs/heads/kedalio/t-1 to C",
        "moves refs/heads/a to C",
        "moves refs/tags/v1 to C",
        "forces refs/heads/b to C",
        "deletes refs/heads/c",
    ];
    assert_eq!(updates, expected);
}
