//! Tests that a tree is a whole checkout, with the owner's settings, whatever their clone is like.

use super::secrets::findings_after;
use super::*;

/// Gives the repository the submodule `lib`, which has the submodule `deep`.
pub(super) const SUBMODULES: &str = r#"
    git() { command git -c protocol.file.allow=always -c user.name=A -c user.email=a@b "$@"; }
    for name in deep lib; do
        git init -q -b dev ../$name; echo $name >../$name/file; git -C ../$name add .
        git -C ../$name commit -qm $name
    done
    git -C ../lib submodule -q add ../deep deep; git -C ../lib commit -qm deep
    git submodule -q add ../lib lib; git commit -qm lib"#;

/// Replaces the repository with a clone of it, made with these options.
pub(super) fn cloned(options: &str) -> String {
    format!(
        "git config uploadpack.allowFilter true; cd ..; mv repo full
         git -c protocol.file.allow=always clone -q {options} file://$PWD/full repo; cd repo
         git config user.name A; git config user.email a@example.test"
    )
}

#[tokio::test]
async fn a_partial_clone_gives_a_whole_tree_with_its_history_also_after_it_moves_on() {
    for filter in ["blob:none --sparse", "tree:0 --sparse", "blob:none --no-checkout"] {
        let history = "echo two >src/b; git commit -qam two";
        let project =
            Project::after(&format!("{history}; {}", cloned(&format!("--filter={filter}"))));
        let (tree, saved) = project.work("ls").await;
        assert_eq!(sh(tree.path(), "cat src/b; git show v1:src/b"), "two\none", "{filter}");
        assert_eq!(saved, Saved::default());
        assert_eq!(project.sh("git rev-parse kedalio/t-1"), project.sh("git rev-parse dev"));

        project.sh("(cd ../full; echo three >src/b; git commit -qam three); git fetch -q
                    git update-ref refs/heads/dev $(git commit-tree -p origin/dev -m mine origin/dev^{tree})");
        let later = project.tree("u-1", None).await;
        assert_eq!(sh(later.path(), "cat src/b; git log -1 --format=%s"), "three\nmine");
        sh(later.path(), "echo four >>src/b");
        save(&later).await.unwrap();
        assert_eq!(project.sh("git show kedalio/u-1:src/b"), "three\nfour");
    }
}

#[tokio::test]
async fn a_run_that_cannot_have_every_file_does_not_start_and_says_why() {
    let object = "git rev-parse dev:src/b | sed 's|..|.git/objects/&/|'";
    for (script, why) in [
        (cloned("--filter=blob:none --sparse") + "; rm -rf ../full", "is a partial clone"),
        (format!("rm -f $({object})"), "src/b"),
        (format!("{SUBMODULES}; rm -rf ../deep"), "the submodule deep is incomplete"),
    ] {
        let project = Project::after(&format!("echo two >src/b; git commit -qam two\n{script}"));
        let error = project.try_tree("t-1", None).await.unwrap_err().to_string();
        assert!(error.contains(why), "{error}");
    }
}

#[tokio::test]
async fn the_first_clone_outlasts_the_owners_gc() {
    let many = "for n in $(seq 400); do echo $n >src/$n; done; git add .; git commit -qm many";
    let project = Project::after(many);
    // Each round makes loose objects, packs them, and deletes the earlier pack.
    let churn =
        "while [ ! -e ../stop ]; do for n in $(seq 100); do echo $$ $n $(date +%N) >src/$n; done
                 git commit -qam more; git repack -qad; git prune-packed; done";
    let repository = project.root.path().join("repo");
    let folder = repository.clone();
    let owner = std::thread::spawn(move || sh(&folder, churn));
    let mut outcomes = Vec::new();
    for round in 0..12 {
        let folder = project.root.path().join(round.to_string());
        let store = GitStore::new(folder.join("store.git"), repository.display().to_string(), None);
        let tree = WorkTree::new(Arc::new(store), id("t-1"), folder.join("work"));
        outcomes.push(remote(&tree.store).check_out(&tree, None).await.map(|()| tree));
    }
    project.sh("touch ../stop");
    owner.join().unwrap();
    for tree in outcomes {
        sh(tree.unwrap().path(), "git rev-list --objects --quiet HEAD");
    }
}

#[tokio::test]
async fn submodules_come_from_the_owners_copies_or_else_from_their_addresses() {
    let offline = "git submodule -q update --init --recursive; echo mine >lib/file
                   git -C lib commit -qam mine; git commit -qam bump; rm -rf ../lib ../deep";
    for (script, expected) in [(cloned(""), "lib\ndeep"), (offline.to_owned(), "mine\ndeep")] {
        let project = Project::after(&format!("{SUBMODULES}\n{script}"));
        let (tree, saved) = project.work("git submodule update --init --recursive").await;
        assert_eq!(sh(tree.path(), "git status -s; cat lib/file lib/deep/file"), expected);
        assert_eq!(saved, Saved::default());
        assert_eq!(project.sh("git rev-parse kedalio/t-1"), project.sh("git rev-parse dev"));
    }
}

#[tokio::test]
async fn work_in_a_submodule_keeps_the_tree_and_moves_no_submodule_on_the_branch() {
    for (script, folder) in [
        ("echo x >lib/deep/new", "lib/deep"),
        ("cd lib; echo x >file; git stash -q", "lib"),
        ("cd lib; git commit -q --allow-empty -m mine", "lib"),
    ] {
        let project = Project::after(SUBMODULES);
        let (tree, saved) = project.work(script).await;
        assert_eq!(saved.left_out, [tree.path().join(folder)], "{script}");
        assert_eq!(project.sh("git rev-parse kedalio/t-1"), project.sh("git rev-parse dev"));
    }
}

#[tokio::test]
async fn a_submodule_may_move_only_to_a_commit_that_its_repository_has() {
    let project = Project::after(SUBMODULES);
    let tree = project.tree("t-1", None).await;
    let back = "rm -rf lib/deep; git -C lib checkout -q HEAD~; git commit -qam back";
    assert_eq!(findings_after(&tree, back).await, [""; 0]);
    let own = "git -C lib commit -q --allow-empty -m mine; git commit -qam own";
    let found = findings_after(&tree, own).await;
    assert!(
        matches!(&found[..], [only] if only.starts_with("the submodule lib is at")),
        "{found:?}"
    );
}

#[tokio::test]
async fn an_agent_cannot_change_where_a_submodule_comes_from() {
    let project = Project::after(&format!("{SUBMODULES}; git clone -q ../deep ../private"));
    let parent = project.tree("t-1", None).await;
    let private = project.root.path().join("private").display().to_string();
    let commit = sh(
        Path::new(&private),
        "git -c user.name=A -c user.email=a@b commit -q --allow-empty -m p; git rev-parse HEAD",
    );
    let point = |name| {
        format!(
            "git config -f .gitmodules submodule.{name}.url {private}
             git config -f .gitmodules submodule.{name}.path {name}; git add .gitmodules
             git update-index --add --cacheinfo 160000,{commit},{name}; git commit -qm {name}"
        )
    };
    sh(parent.path(), &point("added"));
    let child = project.tree("t-2", Some(&parent.current_commit().await.unwrap())).await;
    assert_eq!(sh(child.path(), "ls -A added; cat lib/file"), "lib");

    sh(parent.path(), &point("lib"));
    let start = parent.current_commit().await.unwrap();
    let error = project.try_tree("t-3", Some(&start)).await.unwrap_err().to_string();
    assert!(error.contains("the submodule lib is incomplete"), "{error}");
    assert!(project.store.commit(&commit).await.is_none());
}

#[tokio::test]
async fn a_tree_that_is_set_up_at_the_teams_start_moves_its_submodules_too() {
    let project = Project::after(SUBMODULES);
    let (parent, remote) = (project.tree("t-1", None).await, remote(&project.store));
    let first = parent.current_commit().await.unwrap();
    sh(parent.path(), "rm -rf lib/deep; git -C lib checkout -q HEAD~; git commit -qam back");
    let own = remote.begin(&id("t-2"), "dev", Some(&parent.current_commit().await.unwrap())).await;
    let current = remote.complete(&first, Some(&first)).await.unwrap();
    let own = remote.complete(&own.unwrap(), Some(&first)).await.unwrap();
    let child = WorkTree::new(project.store.clone(), id("t-2"), project.root.path().join("child"));
    child.create("dev", &current, &own).await.unwrap();
    child.advance(&current, &own).await.unwrap();
    assert_eq!(sh(child.path(), "git status -s; ls lib"), "file");
}

#[tokio::test]
async fn the_owners_ignore_files_and_name_count_for_the_agent_and_for_the_host() {
    let project = Project::after(
        "echo notes >.git/info/exclude; printf '\\357\\273\\277*.swp\\r\\n' >../ignored
         git config core.excludesFile $PWD/../ignored; git config user.name 'The \"Owner\" Jr'",
    );
    let script = "touch notes a.swp one; git add -A; git commit -qm one
                  echo scratch >>.git/info/exclude; touch scratch two";
    assert_eq!(project.work(script).await.1, Saved::default());
    assert_eq!(project.sh("git diff --name-only dev kedalio/t-1 | xargs"), "one two");
    let authors = project.sh("git log --format='%an, %cn' dev..kedalio/t-1");
    assert_eq!(authors, "The \"Owner\" Jr, Kedalio\nThe \"Owner\" Jr, Kedalio t-1");
}

#[tokio::test]
async fn the_owners_commit_hooks_run_for_the_agent_wherever_they_are_kept() {
    let hook = |path: &str| {
        format!(
            "mkdir -p $(dirname {path}); printf '#!/bin/sh\\necho checked; exit 1' >{path}; chmod +x {path}"
        )
    };
    let commit = "git add -A; git commit -qnm hooks";
    for script in [
        hook(".git/hooks/pre-commit") + "; cp .git/hooks/pre-commit .git/hooks/post-checkout",
        hook("check") + &format!("; ln -s ../../check .git/hooks/commit-msg; {commit}"),
        hook("hooks/pre-commit") + &format!("; git config core.hooksPath hooks; {commit}"),
        hook(".husky/_/pre-commit") + "; git config core.hooksPath .husky/_",
        hook("../mine/pre-commit") + "; git config core.hooksPath $PWD/../mine",
    ] {
        let project = Project::after(&script);
        let tree = project.tree("t-1", None).await;
        let seen = sh(
            tree.path(),
            "git checkout -q -- .; git status -s; ! git commit --allow-empty -m x 2>&1",
        );
        assert_eq!(seen, "checked", "{script}");
    }
}

#[tokio::test]
async fn a_new_gate_replaces_every_earlier_one_and_keeps_the_agents_settings() {
    let (_project, tree) = Project::with_tree().await;
    let included = "git config -f .git/origin remote.origin.url http://127.0.0.1:1/a
                    git config include.path origin";
    sh(tree.path(), included);
    tree.set_origin("http://127.0.0.1:2/b").unwrap();
    sh(tree.path(), "git config alias.s status");
    tree.set_origin("http://127.0.0.1:3/c").unwrap();
    let read =
        "git config --get-all remote.origin.url; git config -l | grep -c 127; git config alias.s";
    assert_eq!(sh(tree.path(), read), "http://127.0.0.1:3/c\n2\nstatus");
}
