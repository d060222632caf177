//! Tests of keeping secrets, and files that missed their filter, out of what is saved and pushed.

use super::*;

const VALUE: &str = "tok-5f2c91e7";

struct Secrets(Redactor);

impl CommitFilter for Secrets {
    fn secrets(&self) -> &Redactor {
        &self.0
    }

    async fn may_read(&self, files: &[PathBuf]) -> Result<Vec<bool>> {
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
    let mut found = remote(&tree.store).screen(&[object], &secrets().0).await.unwrap();
    found.remove(0).leak.map(|leak| leak.to_string())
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
    let left_out = Vec::from_iter(tree.save(&secrets()).await.unwrap().into_keys());
    assert_eq!(left_out, [".env", "a", VALUE].map(|name| tree.path().join(name)));
    remote(&project.store).publish_all(&tree).await.unwrap();
    assert_eq!(project.sh("git diff --name-status dev kedalio/t-1"), "A\tc\nD\tsrc/b");
}

/// Sets `$K` and `$L` to two made-up tokens. They are put together, so that this file holds none.
const TOKENS: &str = "R=q7Zx2Kv9Wd4Jb6Hn8T; K=ghp_$R$R; L=ghp_g3Yf5Lm1Rc0Pz4Ns8V$R";
const COMMIT: &str = "git add -A; git commit -q --allow-empty -m work";

/// Runs `script`, and screens the tree's `HEAD`.
pub(super) async fn findings_after(tree: &WorkTree, script: &str) -> Vec<String> {
    sh(tree.path(), &format!("{TOKENS}; {script}"));
    let head = tree.current_commit().await.unwrap();
    let found = remote(&tree.store).screen(&[head], &NONE).await.unwrap().remove(0);
    assert!(!format!("{found:?}").contains("q7Zx"));
    found.findings.iter().map(ToString::to_string).collect()
}

#[tokio::test]
async fn a_token_is_found_at_its_line_in_any_commit_and_however_the_file_is_saved() {
    for (script, place) in [
        ("printf 'a\\r\\nb\\r\\nkey: %s\\r\\n' $K >src/c", "src/c:3"),
        (&format!("echo $K >c; {COMMIT}; rm c"), "c:1"),
        ("printf 'a\\n%s\\n' $K | iconv -t UTF-16 >c", "c:2"),
        ("printf 'caf\\351\\n%s' $K >c", "c:2"),
        // Across two chunks, and past several.
        ("(yes | head -n 524280; echo $K; yes | head -n 9) >c", "c:524281"),
        ("(yes | head -n 1500000; echo $K) >c", "c:1500001"),
    ] {
        let (_project, tree) = Project::with_tree().await;
        let found = findings_after(&tree, &format!("{script}; {COMMIT}")).await;
        assert_eq!(found, [format!("{place} seems to hold a secret (github-pat)")], "{script}");
    }
    let (_project, tree) = Project::with_tree().await;
    let found = findings_after(&tree, "git commit -q --allow-empty -m \"Use $K\"").await;
    assert!(matches!(&found[..], [only] if only.starts_with("the message of ")), "{found:?}");
}

#[tokio::test]
async fn a_token_that_the_repository_has_already_is_not_added_by_an_edit_or_a_move() {
    let project = Project::after(&format!("{TOKENS}; echo $K >old; {COMMIT}"));
    let tree = project.tree("t-1", None).await;
    let moved = format!("echo more >>old; git mv old new; {COMMIT}");
    assert_eq!(findings_after(&tree, &moved).await, [""; 0]);
    let added = findings_after(&tree, &format!("echo $L >>new; {COMMIT}")).await;
    assert_eq!(added, ["new:3 seems to hold a secret (github-pat)"]);
}

#[tokio::test]
async fn the_last_save_leaves_out_secrets_dependencies_and_large_files_and_says_why() {
    let project =
        Project::after(&format!("mkdir -p lib/node_modules; echo x >lib/node_modules/x; {COMMIT}"));
    let tree = project.tree("t-1", None).await;
    let script =
        "mkdir -p web/node_modules/a target env; echo x | tee web/node_modules/a/b web/kept \
                  target/CACHEDIR.TAG env/pyvenv.cfg lib/node_modules/y .env.local .env.example
                  echo $K | tee notes >>a; head -c 6000000 /dev/zero >dump; git add dump";
    sh(tree.path(), &format!("{TOKENS}; {script}"));
    let left_out = tree.save(&NoSecrets).await.unwrap();
    let named = left_out
        .iter()
        .map(|(path, why)| format!("{}: {why}", path.strip_prefix(tree.path()).unwrap().display()));
    let expected = [
        ".env.local: may hold a secret",
        "a: may hold a secret",
        "dump: over 5 MiB",
        "env: dependencies or a cache",
        "notes: may hold a secret",
        "target: dependencies or a cache",
        "web/node_modules: dependencies or a cache",
    ];
    assert_eq!(Vec::from_iter(named), expected);
    remote(&project.store).publish_all(&tree).await.unwrap();
    let saved = project.sh("git diff --name-only dev kedalio/t-1 | xargs");
    assert_eq!(saved, ".env.example lib/node_modules/y web/kept");
}

#[tokio::test]
async fn a_file_under_a_filter_that_the_run_lacks_is_not_committed_or_pushed_raw() {
    let filter = "git config filter.crypt.clean 'tr a-z n-za-m'; git config filter.crypt.smudge 'tr a-z n-za-m'";
    for attributes in [".gitattributes", "src/.gitattributes", ".git/info/attributes"] {
        let project = Project::after(&format!(
            "{filter}; echo '*.secret filter=crypt' >{attributes}; echo plain >src/a.secret; {COMMIT}"
        ));
        let tree = project.tree("t-1", None).await;
        assert_eq!(sh(tree.path(), "touch src/*; git status -s; cat src/a.secret"), "cynva");
        let refusal =
            sh(tree.path(), "echo new | tee src/a.secret src/b.secret c; ! git add -A 2>&1");
        assert!(refusal.contains("src/a.secret must go through the filter crypt"), "{refusal}");
        let left_out = save(&tree).await.unwrap().left_out;
        assert_eq!(left_out, ["src/a.secret", "src/b.secret"].map(|name| tree.path().join(name)));
        assert_eq!(project.sh("git diff --name-only dev kedalio/t-1"), "c");

        let forced = format!(
            "git checkout src; echo raw >src/b.secret; rm c {attributes}; git rm -q --cached --ignore-unmatch '*.gitattributes'; {COMMIT}"
        );
        let found = findings_after(&tree, &forced).await;
        assert_eq!(found, ["src/b.secret has not been through git's filter crypt"], "{attributes}");
    }
}

#[tokio::test]
async fn a_new_env_file_is_found_whatever_it_holds_and_an_edit_of_a_tracked_one_is_not() {
    let project = Project::after(&format!("echo A=1 >.env; {COMMIT}"));
    let tree = project.tree("t-1", None).await;
    let script =
        "for name in .env src/.env .env.test .env.test.local; do echo B=$name >>$name; done";
    let mut found = findings_after(&tree, &format!("{script}; {COMMIT}")).await;
    found.sort();
    let names = [".env.test.local", "src/.env"];
    assert_eq!(found, names.map(|name| format!("{name}:1 seems to hold a secret (env-file)")));
}

#[tokio::test]
async fn a_filtered_file_that_was_checked_out_with_other_line_endings_is_unchanged() {
    let project = Project::after(&format!(
        "echo '*.secret filter=crypt eol=crlf' >.gitattributes; echo plain >a.secret; {COMMIT}"
    ));
    let tree = project.tree("t-1", None).await;
    assert_eq!(sh(tree.path(), "touch -d yesterday a.secret; git status -s"), "");
}
