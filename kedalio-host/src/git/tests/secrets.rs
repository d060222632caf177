//! Tests of keeping the values of secrets out of what is saved and pushed.

use super::*;

const VALUE: &str = "tok-5f2c91e7";

struct Secrets(Redactor);

impl CommitFilter for Secrets {
    fn secrets(&self) -> &Redactor {
        &self.0
    }

    async fn may_commit(&self, files: &[PathBuf]) -> Result<Vec<bool>> {
        Ok(vec![true; files.len()])
    }
}

fn secrets() -> Secrets {
    Secrets(Redactor::of(&[("TOKEN", VALUE)]))
}

/// Runs `script`, and searches what a push of the object `name` would send.
async fn leak_after(tree: &WorkTree, script: &str, name: &str) -> Option<String> {
    let object = sh(tree.path(), &format!("S={VALUE}; {script}; git rev-parse {name}"));
    tree.copy_out([&object]).await.unwrap();
    let mut leaks = remote(&tree.store).find_leaks(&[&object], &secrets().0).await.unwrap();
    leaks.remove(0).map(|leak| leak.to_string())
}

#[tokio::test]
async fn a_secret_is_found_in_any_new_object_and_named_without_its_value() {
    let commit = "git add -A; git commit -q --allow-empty -m work";
    for (script, place) in [
        (format!("echo $S >src/c; {commit}; rm src/c; {commit}"), "the file src/c"),
        (format!("(head -c 3000000 /dev/zero; echo $S) >big; {commit}"), "the file big"),
        (format!("ln -s $S link; {commit}"), "the file link"),
        (format!("touch src/$S.log; {commit}"), "the name src/[secret:TOKEN].log"),
        (format!("touch \"$(printf 'src/a\\n%s' $S)\"; {commit}"), "the name src/…"),
        (format!("git commit -q --allow-empty -m $S; {commit}"), "the message or author of "),
        (format!("export GIT_AUTHOR_NAME=$S; {commit}"), "the message or author of "),
    ] {
        let (_project, tree) = Project::with_tree().await;
        let leak = leak_after(&tree, &script, "HEAD").await.expect(&script);
        assert!(
            leak.starts_with(&format!("the value of the secret TOKEN is in {place}")),
            "{leak}"
        );
        assert!(!leak.contains(VALUE));
    }
    let (_project, tree) = Project::with_tree().await;
    assert!(leak_after(&tree, "git tag -am $S v2", "v2").await.unwrap().contains("the message"));
}

#[tokio::test]
async fn what_the_repository_has_is_not_searched_until_it_is_deleted_there() {
    let project = Project::after(&format!("echo {VALUE} >old; git add old; git commit -qm old"));
    let (tree, _) =
        project.work(&format!("echo new {VALUE} >c; git add c; git commit -qm c")).await;
    project.sh("git commit -q --allow-empty -m newer");
    // More than fits in a pipe, in either direction.
    let many =
        "mkdir many; for n in $(seq 3000); do echo $n >many/$n; done; git add .; git commit -qm m";
    assert_eq!(leak_after(&tree, many, "HEAD").await, None);
    project.sh("git branch -qD kedalio/t-1");
    assert!(leak_after(&tree, "true", "HEAD").await.unwrap().ends_with("the file c"));
}

#[tokio::test]
async fn uncommitted_changes_with_a_secret_are_left_out_and_the_rest_is_saved() {
    let project = Project::after(&format!("echo {VALUE} >old; git add old; git commit -qm old"));
    let tree = project.tree("t-1", None).await;
    sh(
        tree.path(),
        &format!("S={VALUE}; echo $S >.env; echo $S >>a; touch $S; echo c >c; rm src/b"),
    );
    let left_out = tree.save(&secrets()).await.unwrap();
    assert_eq!(left_out, [".env", "a", VALUE].map(|name| tree.path().join(name)));
    remote(&project.store).publish_all(&tree).await.unwrap();
    assert_eq!(project.sh("git diff --name-status dev kedalio/t-1"), "A\tc\nD\tsrc/b");
}
