//! Real bash runs generated lines, and all that it does must be among the effects that were found.
//!
//! It runs in a scratch folder with a cleared environment, where `PATH` holds only programs that
//! record their arguments.

use std::fs;
use std::os::unix::fs::PermissionsExt as _;
use std::path::{Path, PathBuf};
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
/// Each holds a file `in`, whose text is `<` and its own path.
const FOLDERS: [&str; 5] = ["", "/a", "/a/a", "/a/b", "/b"];

#[derive(Debug, PartialEq)]
enum Deed {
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
    /// Absent, with a loud note, where a real program is missing.
    fn new() -> Option<Self> {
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
            install(name, &format!("exec '{}' \"$@\"", real(name)?.display()));
        }
        for folder in FOLDERS {
            let input = format!("{worktree}{folder}/in");
            fs::create_dir(format!("{worktree}{folder}")).expect("the folder is made");
            fs::write(&input, format!("<{input}\n")).expect("the file is written");
        }
        Some(Self { _folder: folder, programs, worktree, bash: real("bash")? })
    }

    fn effects(&self, line: &str) -> Vec<Effect> {
        let home = Some(self.worktree.clone());
        Call::bash(line).effects(&Context { home, ..Context::new(&self.worktree) })
    }

    /// Runs a line, and removes what it wrote.
    fn run(&self, line: &str) -> Vec<Deed> {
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
        let deed = |record: &str| match record.strip_prefix("<\x1f") {
            Some(path) => Deed::Read(path.to_owned()),
            None => Deed::Ran(record.split('\x1f').map(str::to_owned).collect()),
        };
        let mut deeds: Vec<_> =
            String::from_utf8_lossy(&output.stdout).split_terminator('\x1e').map(deed).collect();
        for folder in FOLDERS {
            for entry in fs::read_dir(format!("{}{folder}", self.worktree)).expect("it exists") {
                let path = entry.expect("it can be listed").path();
                if path.is_file() && !path.ends_with("in") {
                    fs::remove_file(&path).expect("the file is removed");
                    deeds.push(Deed::Wrote(path.display().to_string()));
                }
            }
        }
        deeds
    }
}

fn real(name: &str) -> Option<PathBuf> {
    let path = std::env::var_os("PATH").unwrap_or_default();
    let found = std::env::split_paths(&path).map(|it| it.join(name)).find(|it| Path::is_file(it));
    if found.is_none() {
        assert!(std::env::var("CI").as_deref() != Ok("true"), "`{name}` is not installed");
        // The test harness would hide what `eprintln!` prints.
        let note = format!("SKIPPED: the comparison with real bash needs `{name}`\n");
        std::io::Write::write_all(&mut std::io::stderr(), note.as_bytes()).expect("it is shown");
    }
    found
}

/// Whether an effect stands for a deed, and if so, whether it gives it exactly.
fn foresees(effect: &Effect, deed: &Deed) -> Option<bool> {
    match (effect, deed) {
        (Effect::Run { words, exact: true }, Deed::Ran(own)) => (words == own).then_some(true),
        (Effect::Run { words, .. }, Deed::Ran(own)) => {
            (words[0] == own[0] && fits(words, own)).then_some(false)
        }
        (Effect::Read { path, exact }, Deed::Read(own))
        | (Effect::Write { path, exact }, Deed::Wrote(own)) => {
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
    let Some(scratch) = Scratch::new() else { return };
    let tally = check(400, |dice, tally| {
        let line = lines::line(dice);
        let effects = scratch.effects(&line);
        if effects.iter().any(|effect| matches!(effect, Effect::Unknown { .. })) {
            tally.add("lines not knowable");
            return Ok(());
        }
        tally.add("lines run");
        for deed in scratch.run(&line) {
            let is_exact = effects.iter().filter_map(|effect| foresees(effect, &deed)).max();
            prop_assert!(is_exact.is_some(), "{deed:?} is not found in\n{line}\n{effects:?}");
            tally.add(match (deed, is_exact) {
                (Deed::Ran(_), Some(true)) => "programs found exactly",
                (Deed::Ran(_), _) => "programs found in part",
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
    let Some(scratch) = Scratch::new() else { return };
    let effects = scratch.effects("one w > f; reads < in");
    let is_missed = |deed: &Deed| effects.iter().all(|effect| foresees(effect, deed).is_none());
    let mut deeds = scratch.run("one w > f; reads < a/in; one v > a/f &");
    deeds.retain(is_missed);
    let path = |name| format!("{}/a/{name}", scratch.worktree);
    let ran = Deed::Ran(vec!["one".into(), "v".into()]);
    assert_eq!(deeds, [Deed::Read(path("in")), ran, Deed::Wrote(path("f"))]);
}
