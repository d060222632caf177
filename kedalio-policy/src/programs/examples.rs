//! Holds each entry of the tables to the examples beside it.
//!
//! An example lists what its line does. A command that needs allowing is given by its standing and
//! its program, and one that another command covers as `inner`, in full. `?` is unknown text.

use std::collections::HashSet;

use super::{Program, Standing, TABLES};
use crate::effect::visit;
use crate::effects::{Act, Hazard, Mentions, Origin};
use crate::syntax::HOLE;
use crate::{Call, Context};

fn describe(act: Act<'_>) -> Option<String> {
    Some(match act {
        Act::Run(run) => {
            let words = run.face.assignments.iter().chain(run.face.words).map(|word| word.text);
            let first = run.face.words.first().or(run.face.assignments.first())?.text;
            match run.standing {
                Standing::Transparent => format!("transparent {first}"),
                _ if run.covered => format!("inner {}", words.collect::<Vec<_>>().join(" ")),
                Standing::ReadOnly => format!("read-only {first}"),
                Standing::Editing => format!("editing {first}"),
                Standing::Free => format!("free {first}"),
                _ => format!("run {first}"),
            }
        }
        Act::File(access) => {
            let verb = match access.how.origin {
                Origin::Mention => "name",
                _ if access.how.writes => "write",
                _ => "read",
            };
            let path =
                if access.path == "/w" { "." } else { access.path.trim_start_matches("/w/") };
            format!("{verb} {path}{}", if access.how.tree { "/**" } else { "" })
        }
        Act::Push { branch, .. } => format!("push {}", branch.unwrap_or("?")),
        Act::Hazard { hazard: Hazard::Unknown(_), .. } => "unknown".to_owned(),
        Act::Hazard { hazard, .. } => format!("{hazard:?}"),
        Act::Clause(_) => return None,
    })
}

fn effects(line: &str) -> String {
    let mut found = Vec::new();
    let note = |act: Act<'_>| found.extend(describe(act));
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
    let names = TABLES.into_iter().flatten().flat_map(|it| it.names.split_ascii_whitespace());
    assert_eq!(names.filter(|name| !listed.contains(name)).collect::<Vec<_>>(), [""; 0]);
}
