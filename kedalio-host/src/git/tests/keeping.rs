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
