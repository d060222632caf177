//! Whatever a tree holds is in the repository, or is named so that the tree is kept.

use super::*;

#[tokio::test]
async fn a_tree_that_cannot_be_read_at_the_end_leaves_its_pushed_commits_on_the_branch() {
    let project = Project::new();
    let tree = project.tree("t-1", None).await;
    sh(tree.path(), "echo two >a; git commit -qam two");
    keep_up(&tree).await.unwrap();
    sh(tree.path(), "rm -rf .git");
    tree.save(&NoSecrets).await.unwrap_err();
    remote(&project.store).publish_saved(&tree).await.unwrap();
    assert_eq!(project.sh("git show kedalio/t-1:a"), "two");
}

#[tokio::test]
async fn a_store_that_cannot_be_read_is_not_taken_for_a_run_with_nothing_to_push() {
    let project = Project::new();
    let tree = project.tree("t-1", None).await;
    sh(project.root.path(), "mv store.git away");
    remote(&project.store).publish_saved(&tree).await.unwrap_err();
    tree.remove().await.unwrap();
    assert_eq!(remote(&project.store).publish_saved(&tree).await.unwrap(), None);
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
        assert_eq!(keep_up(&tree).await, Some(Arrival::Diverted(branch.into())));
        project.sh(&format!("git checkout -q {branch}"));
    }
    assert_eq!(project.sh("git show kedalio/t-1-saved-1:a"), "earlier");
}
