//! For generated repositories and kinds of clone: a run's branch differs from its start by what the
//! agent did, and by nothing else.

use std::collections::BTreeSet;

use kedalio_testkit::simulator::Dice;
use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};

use super::checkouts::{SUBMODULES, cloned};
use super::*;

const NAMES: [&str; 9] = [
    "a",
    "src/b",
    "src/c d.txt",
    "src/deep/é",
    "docs/-x.txt",
    "docs/y.id",
    "z.bat",
    "out/kept",
    "k.secret",
];
const CONTENTS: [&str; 6] =
    ["", "plain\\n", "a\\r\\nb\\r\\n", "a\\r\\nb\\n", "\\0\\377", "$Id: old $\\n"];
const ATTRIBUTES: [&str; 6] = [
    "* text=auto",
    "*.txt text",
    "*.bat eol=crlf",
    "*.id ident",
    "*.secret filter=crypt",
    "* -text",
];
const SETTINGS: [&str; 5] = [
    "git config core.autocrlf true",
    "git config core.autocrlf input",
    "git config core.fileMode false",
    "echo out >>.git/info/exclude",
    "echo uncommitted >a",
];
const CLONES: [&str; 8] = [
    "",
    "--depth 1",
    "--sparse",
    "--filter=blob:none",
    "--filter=blob:none --sparse",
    "--filter=tree:0 --no-checkout",
    "--recurse-submodules --shallow-submodules",
    "--bare",
];

/// A script that makes a repository, and the files in it that an agent may change.
fn repository(dice: &mut Dice) -> (String, Vec<&'static str>) {
    let (mut script, mut files) = (String::new(), vec!["a", "src/b"]);
    for name in NAMES {
        if dice.one_in(3) {
            continue;
        }
        script += &format!("mkdir -p \"$(dirname '{name}')\"; rm -f '{name}'\n");
        script += &match dice.below(6) {
            0 => format!("ln -s nowhere '{name}'\n"),
            1 => format!("echo run >'{name}'; chmod +x '{name}'\n"),
            _ => format!("printf '{}' >'{name}'\n", CONTENTS[dice.below(CONTENTS.len())]),
        };
        files.extend((!name.ends_with(".secret") && !files.contains(&name)).then_some(name));
    }
    script += "git add -A; git commit -q --allow-empty -m files\n";
    // They come after the files, which are thus committed against them.
    for line in ATTRIBUTES.into_iter().filter(|_| dice.one_in(2)) {
        script += &format!(
            "echo '{line}' >>.gitattributes; git add .gitattributes; git commit -qm more\n"
        );
    }
    if dice.one_in(3) {
        script += &format!("{SUBMODULES}\n");
    }
    let clone = CLONES[dice.below(CLONES.len())];
    script += &cloned(clone);
    for setting in SETTINGS.into_iter().filter(|_| clone != "--bare" && dice.one_in(3)) {
        script += &format!("\n{setting}");
    }
    (script, files)
}

/// A script for an agent, and the paths that it changes.
fn work(dice: &mut Dice, files: &[&str]) -> (String, BTreeSet<String>) {
    let (mut script, mut changed) = (String::new(), BTreeSet::new());
    for name in files.iter().copied().chain(["new", "src/new"]) {
        let exists = files.contains(&name);
        script += &match dice.below(6) {
            0 if exists => format!("rm '{name}'\n"),
            1 | 2 => format!("rm -f '{name}'; echo edited >'{name}'\n"),
            _ => continue,
        };
        if dice.one_in(2) {
            script += &format!("git add -f -- '{name}'; git commit -qm step\n");
        }
        changed.insert(name.to_owned());
    }
    (script, changed)
}

#[tokio::test]
async fn a_branch_differs_from_its_start_only_by_what_the_agent_did() {
    let setting = |name, default| std::env::var(name).map_or(default, |it| it.parse().unwrap());
    let first = setting("KEDALIO_SEED", 0);
    for seed in first..first + setting("KEDALIO_CASES", 24) {
        let mut random =
            TestRng::from_seed(RngAlgorithm::ChaCha, &u64::to_le_bytes(seed).repeat(4));
        let mut dice = Dice::new(std::iter::repeat_with(move || random.next_u32() as u16));
        let (script, files) = repository(&mut dice);
        let project = Project::after(&script);
        let start = project.sh("git rev-parse dev");

        let (tree, saved) =
            project.work("ls -R; git status; find . -name '*.*' -exec touch -h {} +").await;
        assert_eq!(saved, Saved::default(), "seed {seed}:\n{script}");
        assert_eq!(project.sh("git rev-parse kedalio/t-1"), start, "seed {seed}:\n{script}");

        let (steps, expected) = work(&mut dice, &files);
        sh(tree.path(), &steps);
        assert_eq!(save(&tree).await.unwrap(), Saved::default(), "seed {seed}:\n{script}\n{steps}");
        let listed = project.sh("git diff-tree -r -z --name-only --no-renames dev kedalio/t-1");
        let changed = BTreeSet::from_iter(listed.split_terminator('\0').map(str::to_owned));
        assert_eq!(changed, expected, "seed {seed}:\n{script}\n{steps}");
    }
}
