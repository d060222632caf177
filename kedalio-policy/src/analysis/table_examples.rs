//! Tests each entry in the tables of programs against the examples beside it.
//!
//! An example lists what its line does. A command that needs allowing is given by its safety class
//! and its program, and one that another command covers as `inner`, in full. `?` is unknown text.

use std::collections::HashSet;

use super::{Action, Hazard, Mentions, visit};
use crate::programs::{Program, SafetyClass, TABLES};
use crate::syntax::HOLE;
use crate::{Call, Context};

fn describe(action: Action<'_>) -> Option<String> {
    Some(match action {
        Action::Exec(exec) => {
            let words = exec.argv.assignments.iter().chain(exec.argv.words).map(|word| word.text);
            let first = exec.argv.words.first().or(exec.argv.assignments.first())?.text;
            match exec.safety {
                SafetyClass::Transparent => format!("transparent {first}"),
                _ if exec.covered => format!("inner {}", words.collect::<Vec<_>>().join(" ")),
                SafetyClass::ReadOnly => format!("read-only {first}"),
                SafetyClass::Editing => format!("editing {first}"),
                SafetyClass::Free => format!("free {first}"),
                _ => format!("run {first}"),
            }
        }
        Action::File(access) => {
            let path =
                if access.path == "/w" { "." } else { access.path.trim_start_matches("/w/") };
            format!("{} {path}{}", access.mode.verb(), if access.mode.tree { "/**" } else { "" })
        }
        Action::Push { branch, .. } => format!("push {}", branch.unwrap_or("?")),
        Action::Hazard { hazard: Hazard::Unknown(_), .. } => "unknown".to_owned(),
        Action::Hazard { hazard, .. } => format!("{hazard:?}"),
        Action::Clause(_) => return None,
    })
}

fn effects(line: &str) -> String {
    let mut found = Vec::new();
    let note = |action: Action<'_>| found.extend(describe(action));
    visit(&Call::bash(line), &Context::new("/w"), Mentions::All, note).unwrap();
    found.join("; ").replace(HOLE, "?")
}

fn with_subcommands(program: &'static Program) -> Vec<&'static Program> {
    [program].into_iter().chain(program.subcommands.iter().flat_map(with_subcommands)).collect()
}

#[test]
fn every_entry_does_what_its_examples_say() {
    let programs = TABLES.into_iter().flatten().flat_map(with_subcommands);
    let wrong: Vec<_> = (programs.flat_map(|program| program.examples))
        .filter(|(line, expected)| effects(line) != *expected)
        .map(|(line, expected)| format!("{line:?} does {:?}, not {expected:?}", effects(line)))
        .collect();
    assert!(wrong.is_empty(), "\n{}", wrong.join("\n"));
}

#[test]
fn every_program_has_one_entry_and_an_example() {
    let mut seen = HashSet::new();
    for program in TABLES.into_iter().flatten() {
        assert!(!program.examples.is_empty(), "{} has no example", program.names);
        for name in program.names.split_ascii_whitespace() {
            assert!(seen.insert(name), "{name} has two entries");
        }
    }
}

#[test]
fn the_manual_lists_every_program() {
    let manual = std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/rules.md"));
    let manual = manual.unwrap();
    let listed: HashSet<_> = manual.split(['`', ' ', '\n']).collect();
    let names = TABLES.into_iter().flatten().flat_map(|entry| entry.names.split_ascii_whitespace());
    assert_eq!(names.filter(|name| !listed.contains(name)).collect::<Vec<_>>(), [""; 0]);
}
