//! Lint checks for `allow` rules that let through far more than they name.

use serde_json::json;

use super::samples::{self, HOME, Probe, WORD};
use super::{Finding, LintKind, Rule};
use crate::programs::tools;
use crate::{Call, Effect, Hint, RuleFault, Verdict};

const ANY_PROGRAM: &str = "any-program";
/// What may stand between a program and another that it runs, with `@` for the other.
const WAYS_TO_RUN: [&str; 8] =
    ["@", "x @", "-c @", "exec @", "exec x @", "run @", "submodule foreach @", r". -exec @ \;"];

pub(super) fn fault(rule: &Rule<'_>) -> Option<Finding> {
    if rule.list != Verdict::Allow {
        return None;
    }
    let (probe, context) = (Probe::of(rule), samples::context());
    let allows = |call: &Call| probe.chain.check(call, &context).verdict() == Verdict::Allow;
    let broad = |cause, fix| Some(Finding(LintKind::TooBroad, cause, fix));
    match rule.parts() {
        ("Bash", None | Some("*")) => {
            broad(RuleFault::AllowsEveryCommand, Hint::NameCommandsInFull)
        }
        ("Bash", Some(pattern)) if is_interpreter(pattern) => {
            broad(RuleFault::AllowsAnyScript, Hint::NameCommandsInFull)
        }
        ("Bash", Some(pattern)) => {
            let runs_any = |call: &Call| {
                let is_any =
                    |effect| matches!(effect, Effect::Run { words, .. } if words[0] == ANY_PROGRAM);
                call.effects(&context).into_iter().any(is_any)
            };
            let call = extended(pattern).filter(runs_any).find(allows)?;
            let example = call.subject()?.replace(WORD, "x");
            broad(RuleFault::AllowsAnyProgram { example }, Hint::NameCommandsInFull)
        }
        (tool @ ("Read" | "Edit"), Some(pattern)) if pattern.contains('*') => {
            let file = Call::new(tool, json!({ "file_path": format!("{HOME}/.{WORD}/{WORD}") }));
            broad(RuleFault::CoversHomeFolder, Hint::NameNeededFolders).filter(|_| allows(&file))
        }
        _ => None,
    }
}

/// Whether an `allow` rule for some commands lets a program of anyone's choosing run.
pub(crate) fn allows_any_program(rule: &str) -> bool {
    let (written, text) = (rule.to_owned(), rule.to_owned());
    let rule = Rule { file: "", line: 0, list: Verdict::Allow, written, text };
    rule.parts().0 == "Bash" && fault(&rule).is_some()
}

/// The pattern with each way to run a program in the place of its wildcards.
fn extended(pattern: &str) -> impl Iterator<Item = Call> {
    let (stem, is_open) = samples::stem(pattern);
    let is_open = is_open && !stem.ends_with("--version") && !stem.ends_with("--help");
    let endings = WAYS_TO_RUN.iter().map(|ending| ending.replace('@', ANY_PROGRAM));
    endings.flat_map(move |ending| {
        let inside =
            [ending.clone(), format!(" {ending}")].map(|filling| stem.replace('*', &filling));
        let after = is_open.then(|| format!("{} {ending}", stem.replace('*', WORD)));
        after.into_iter().chain(inside).map(Call::bash)
    })
}

/// Whether the pattern names an interpreter, and no script or module for it.
fn is_interpreter(pattern: &str) -> bool {
    let stem = samples::stem(pattern).0;
    let mut words = stem.trim_end_matches('*').split_whitespace();
    let program = words.next().and_then(|path| path.rsplit('/').next()).unwrap_or_default();
    pattern.ends_with('*')
        && tools::is_interpreter(program)
        && words.all(|word| ["-c", "-e", "-p", "-m", "--eval", "eval", "run", "-"].contains(&word))
}
