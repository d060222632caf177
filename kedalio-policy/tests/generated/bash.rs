//! Runs generated lines in real bash, and checks that the analysis found all that they do.
//!
//! It runs in a scratch folder with a cleared environment, where `PATH` contains only programs that
//! record their arguments.

use std::fs;
use std::os::unix::fs::PermissionsExt as _;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use kedalio_policy::{Call, Context, Effect};
use proptest::prop_assert;
use tempfile::TempDir;

use crate::dice::check;
use crate::lines;

/// What each program does once it has recorded itself.
const RECORDERS: [(&str, &str); 5] = [
    ("one", ":"),
    ("two", ":"),
    ("fails", "exit 1"),
    ("says", r#"printf '%s\n' "$*""#),
    ("reads", r#"read -r line; case $line in '<'*) printf '<\037%s\036' "${line#?}" >&9; esac"#),
];
/// Real programs that record themselves, and then run a recorder.
const WRAPPERS: [&str; 7] = ["bash", "env", "find", "nice", "nohup", "timeout", "xargs"];
/// Each contains a file `in`, whose text is `<` and its own path.
const FOLDERS: [&str; 5] = ["", "/a", "/a/a", "/a/b", "/b"];

#[derive(Debug, PartialEq)]
enum Observed {
    Ran(Vec<String>),
    Read(String),
    Wrote(String),
}

struct Scratch {
    _folder: TempDir,
    programs: PathBuf,
    worktree: String,
    bash: PathBuf,
}

impl Scratch {
    fn new() -> Self {
        let folder = TempDir::new().expect("there is a scratch folder");
        let root = folder.path().canonicalize().expect("it exists");
        let (programs, worktree) = (root.join("bin"), format!("{}/work", root.display()));
        fs::create_dir(&programs).expect("the folder is made");
        let install = |name: &str, then: &str| {
            let record = format!("IFS='\x1f'; set -- {name} \"$@\"; printf '%s\\036' \"$*\" >&9");
            let (path, script) = (programs.join(name), format!("{record}; shift; IFS=' '; {then}"));
            fs::write(&path, format!("#!/bin/sh\n{script}\n")).expect("the program is written");
            fs::set_permissions(&path, fs::Permissions::from_mode(0o755)).expect("it may run");
        };
        RECORDERS.iter().for_each(|(name, then)| install(name, then));
        for name in WRAPPERS {
            install(name, &format!("exec '{}' \"$@\"", real(name).display()));
        }
        for folder in FOLDERS {
            let input = format!("{worktree}{folder}/in");
            fs::create_dir(format!("{worktree}{folder}")).expect("the folder is made");
            fs::write(&input, format!("<{input}\n")).expect("the file is written");
        }
        Self { _folder: folder, programs, worktree, bash: real("bash") }
    }

    fn effects(&self, line: &str) -> Vec<Effect> {
        let home = Some(self.worktree.clone());
        Call::bash(line).effects(&Context { home, ..Context::new(&self.worktree) })
    }

    /// Runs a line, and removes what it wrote.
    fn run(&self, line: &str) -> Vec<Observed> {
        // Records go to a pipe, which ends only when every background job has ended too.
        let output = Command::new(&self.bash)
            .args(["--norc", "-c", &format!("exec 9>&1 >/dev/null\n{line}"), "bash"])
            .current_dir(&self.worktree)
            .env_clear()
            .env("PATH", &self.programs)
            .env("HOME", &self.worktree)
            .stdin(Stdio::null())
            .stderr(Stdio::null())
            .output()
            .expect("bash runs");
        let seen = |record: &str| match record.strip_prefix("<\x1f") {
            Some(path) => Observed::Read(path.to_owned()),
            None => Observed::Ran(record.split('\x1f').map(str::to_owned).collect()),
        };
        let mut observed: Vec<_> =
            String::from_utf8_lossy(&output.stdout).split_terminator('\x1e').map(seen).collect();
        for folder in FOLDERS {
            for entry in fs::read_dir(format!("{}{folder}", self.worktree)).expect("it exists") {
                let path = entry.expect("it can be listed").path();
                if path.is_file() && !path.ends_with("in") {
                    fs::remove_file(&path).expect("the file is removed");
                    observed.push(Observed::Wrote(path.display().to_string()));
                }
            }
        }
        observed
    }
}

fn real(name: &str) -> PathBuf {
    let path = std::env::var_os("PATH").unwrap_or_default();
    let found =
        std::env::split_paths(&path).map(|folder| folder.join(name)).find(|file| file.is_file());
    found.unwrap_or_else(|| {
        panic!("`{name}` is not installed: install it with your system's package manager")
    })
}

/// Whether an effect stands for what was observed, and if so, whether it gives it exactly.
fn predicts(effect: &Effect, seen: &Observed) -> Option<bool> {
    match (effect, seen) {
        (Effect::Run { words, exact: true }, Observed::Ran(own)) => (words == own).then_some(true),
        (Effect::Run { words, .. }, Observed::Ran(own)) => {
            (words[0] == own[0] && fits(words, own)).then_some(false)
        }
        (Effect::Read { path, exact }, Observed::Read(own))
        | (Effect::Write { path, exact }, Observed::Wrote(own)) => {
            (path == own || !exact).then_some(*exact)
        }
        _ => None,
    }
}

/// Whether the known words are all there, in order. Any other may have become any words, or none.
fn fits(words: &[String], own: &[String]) -> bool {
    match words {
        [] => own.is_empty(),
        [first, rest @ ..] if first.contains(['…', '*', '?', '[']) => {
            (0..=own.len()).any(|taken| fits(rest, &own[taken..]))
        }
        [first, rest @ ..] => own.first() == Some(first) && fits(rest, &own[1..]),
    }
}

#[test]
fn all_that_bash_runs_or_redirects_is_found_unless_the_line_is_marked_as_not_knowable() {
    let scratch = Scratch::new();
    let tally = check(400, |dice, tally| {
        let line = lines::line(dice);
        let effects = scratch.effects(&line);
        if effects.iter().any(|effect| matches!(effect, Effect::Unknown { .. })) {
            tally.add("lines not knowable");
            return Ok(());
        }
        tally.add("lines run");
        for seen in scratch.run(&line) {
            let is_exact = effects.iter().filter_map(|effect| predicts(effect, &seen)).max();
            prop_assert!(is_exact.is_some(), "{seen:?} is not found in\n{line}\n{effects:?}");
            tally.add(match (seen, is_exact) {
                (Observed::Ran(_), Some(true)) => "programs found exactly",
                (Observed::Ran(_), _) => "programs found in part",
                (_, Some(true)) => "files found exactly",
                (_, _) => "files found in part",
            });
        }
        Ok(())
    });
    let count = |outcome| tally.count(outcome);
    assert!(count("lines run") > 2 * count("lines not knowable"), "{tally:?}");
    assert!(count("programs found exactly") > count("programs found in part"), "{tally:?}");
    assert!(count("programs found exactly") > count("lines run"), "{tally:?}");
    assert!(count("files found exactly") > count("files found in part"), "{tally:?}");
}

#[test]
fn the_comparison_notices_what_was_not_found() {
    let scratch = Scratch::new();
    let effects = scratch.effects("one w > f; reads < in");
    let is_missed = |seen: &Observed| effects.iter().all(|effect| predicts(effect, seen).is_none());
    let mut observed = scratch.run("one w > f; reads < a/in; one v > a/f &");
    observed.retain(is_missed);
    let path = |name| format!("{}/a/{name}", scratch.worktree);
    let ran = Observed::Ran(vec!["one".into(), "v".into()]);
    assert_eq!(observed, [Observed::Read(path("in")), ran, Observed::Wrote(path("f"))]);
}
