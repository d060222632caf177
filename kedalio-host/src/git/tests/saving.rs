//! Tests that a tree's work is either pushed, or reported so that the tree is kept.

use super::*;

#[tokio::test]
async fn a_tree_that_cannot_be_read_at_the_end_leaves_its_pushed_commits_on_the_branch() {
    let (project, tree) = Project::with_tree().await;
    sh(tree.path(), "echo two >a; git commit -qam two");
    push_periodically(&tree).await.unwrap();
    sh(tree.path(), "rm -rf .git");
    tree.save(&NoSecrets).await.unwrap_err();
    remote(&project.store).publish_all(&tree).await.unwrap();
    assert_eq!(project.sh("git show kedalio/t-1:a"), "two");
}

#[tokio::test]
async fn a_store_that_cannot_be_read_is_not_taken_for_a_run_with_nothing_to_push() {
    let (project, tree) = Project::with_tree().await;
    sh(project.root.path(), "mv store.git away");
    remote(&project.store).publish_all(&tree).await.unwrap_err();
    tree.remove().await.unwrap();
    assert_eq!(remote(&project.store).publish_all(&tree).await.unwrap(), None);
}

#[tokio::test]
async fn a_side_branch_does_not_rest_on_the_branch_of_a_child_that_can_still_amend_it() {
    let project = Project::new();
    let parent = project.tree("t-1", None).await;
    sh(parent.path(), "git checkout -qb side; echo side >a; git commit -qam side");
    let child = project.tree("t-2", Some(&parent.current_commit().await.unwrap())).await;
    save(&child).await.unwrap();
    save(&parent).await.unwrap();
    sh(child.path(), "git reset -q --hard HEAD~");
    save(&child).await.unwrap();
    assert_eq!(project.sh("git show kedalio/t-1-saved-1:a kedalio/t-2:a"), "side\none");
}

#[tokio::test]
async fn a_saved_branch_that_is_taken_or_in_use_gives_way_to_the_next() {
    let project = Project::after(
        "git checkout -qb kedalio/t-1-saved-1; echo earlier >a; git commit -qam earlier
         git checkout -qb kedalio/t-1",
    );
    let tree = project.tree("t-1", None).await;
    for branch in ["kedalio/t-1-saved-2", "kedalio/t-1-saved-3"] {
        sh(tree.path(), &format!("echo {branch} >a; git commit -qam more"));
        assert_eq!(push_periodically(&tree).await, Some(Destination::OtherBranch(branch.into())));
        project.sh(&format!("git checkout -q {branch}"));
    }
    assert_eq!(project.sh("git show kedalio/t-1-saved-1:a"), "earlier");
}

#[tokio::test]
async fn commits_that_only_a_tag_or_another_ref_holds_are_saved_and_the_projects_tags_are_not() {
    let project = Project::after(
        "git checkout -q --detach; git commit -q --allow-empty -m old; git tag -am old v0
         git checkout -q dev",
    );
    let script = "for keep in 'tag plain' 'tag -am note noted' 'update-ref refs/wip'; do
                    echo $keep >a; git commit -qam try; git $keep HEAD; git reset -q --hard HEAD~
                  done; git tag blob HEAD:a";
    project.work(script).await;
    assert_eq!(project.branches(), "t-1 t-1-saved-1 t-1-saved-2 t-1-saved-3");
    let saved = project.sh("for n in 1 2 3; do git show kedalio/t-1-saved-$n:a; done");
    assert_eq!(saved, "tag -am note noted\ntag plain\nupdate-ref refs/wip");
}

#[tokio::test]
async fn an_ignored_file_that_the_agent_staged_is_saved() {
    let project = Project::new();
    let script =
        "mkdir gone; echo x | tee built gone/built src/built; git add -f built gone; rm -r gone";
    assert_eq!(project.work(script).await.1, Saved::default());
    assert_eq!(project.sh("git diff --name-only dev kedalio/t-1"), "built");
}

#[tokio::test]
async fn files_outside_a_sparse_checkout_are_not_committed_as_deleted() {
    let project = Project::new();
    project.work("git sparse-checkout init --cone; test ! -e src; rm a").await;
    assert_eq!(project.sh("git diff --name-status dev kedalio/t-1"), "D\ta");
}

#[tokio::test]
async fn work_that_no_push_can_carry_is_named() {
    let too_deep = "name=$(printf %0200d 0); mkdir deep; cd deep
                    for _ in $(seq 24); do mkdir $name; cd -P $name; done; echo x >x";
    let cases = [
        ("git worktree add -q --detach ../linked; echo two >../linked/a", ".git/worktrees"),
        ("echo x >lib/x", "lib"),
        (too_deep, "deep"),
    ];
    for (script, name) in cases {
        let project = Project::after(
            "git update-index --add --cacheinfo 160000,$(git rev-parse HEAD),lib; git commit -qm lib",
        );
        let (tree, Saved { left_out, .. }) = project.work(script).await;
        let is_named = matches!(&left_out[..], [only] if only.starts_with(tree.path().join(name)));
        assert!(is_named, "{name}: {left_out:?}");
    }
}

#[tokio::test]
async fn commits_are_saved_also_when_the_uncommitted_files_cannot_be() {
    struct Unreachable;
    impl CommitFilter for Unreachable {
        fn secrets(&self) -> &Redactor {
            &NONE
        }

        async fn may_read(&self, _: &[PathBuf]) -> Result<Vec<bool>> {
            Err(HostError::Run("the server is away".into()))
        }
    }
    let (project, tree) = Project::with_tree().await;
    sh(tree.path(), "echo two >a; git commit -qam two; echo stash >a; git stash -q; echo c >c");
    tree.save(&Unreachable).await.unwrap_err();
    remote(&project.store).publish_all(&tree).await.unwrap();
    assert_eq!(project.sh("git show kedalio/t-1:a kedalio/t-1-saved-1:a"), "two\nstash");

    save(&tree).await.unwrap();
    tree.save(&Unreachable).await.unwrap_err();
    remote(&project.store).publish_all(&tree).await.unwrap();
    assert_eq!(project.sh("git show kedalio/t-1:c"), "c");
}

#[tokio::test]
async fn a_file_that_moved_to_a_path_that_is_left_out_is_not_saved_as_deleted() {
    for script in [
        "mv d/e/list .env",
        "mv d/e/list .env; echo more >>.env",
        "mv d/e/list list.secret",
        "git init -q inner; mv d/e inner",
        "mv d inner; git init -q inner",
    ] {
        let project = Project::after(
            "mkdir -p d/e; seq 99 >d/e/list; echo '*.secret filter=crypt' >.gitattributes
             git config filter.crypt.clean cat; git add -A; git commit -qm list",
        );
        let (tree, saved) = project.work(&format!("{script}; rm a")).await;
        assert_eq!(project.sh("git diff --name-status dev kedalio/t-1"), "D\ta", "{script}");
        assert!(saved.left_out.contains(&tree.path().join("d/e/list")), "{script}");
    }
}
