//! Predicts what a command prints, for the few whose output the line spells out. That is the value
//! of a `$(…)` around the command, or the script of a shell after it.

use super::{Exec, NUMBER, Stdin, Walker};
use crate::programs::{Arg, Kind, SafetyClass};

impl<'a> Walker<'a, '_> {
    #[inline(never)]
    pub(super) fn printed(&self, exec: &Exec<'a>) -> Option<Arg<'a>> {
        let (args, invocation) = (&exec.argv.words[1..], &exec.invocation);
        if exec.safety != SafetyClass::ReadOnly || args.len() > 3 {
            return None;
        }
        let is_literal = |arg: &Arg<'_>| arg.kind == Kind::Literal;
        let is_plain = |arg: &Arg<'_>| {
            is_literal(arg) && !arg.text.starts_with('-') && !arg.text.contains('\\')
        };
        let counts = || invocation.flags.len() == 1 && invocation.has_flag("c");
        match (exec.name, args, self.scope.stdin) {
            ("cat", [], Stdin::Text(text)) => Some(text),
            ("pwd", [], _) => Some(self.current_directory()),
            ("echo", [only], _) if is_plain(only) => Some(*only),
            ("date", [only], _) if only.text == "+%s" => Some(NUMBER),
            ("wc", [only], _) if matches!(only.text, "-l" | "-c" | "-w") => Some(NUMBER),
            ("grep", [_, _, file @ ..], _) if counts() && file.iter().all(is_literal) => {
                Some(NUMBER)
            }
            ("git", ..) => self.printed_by_git(args),
            _ => None,
        }
    }

    fn printed_by_git(&self, args: &[Arg<'a>]) -> Option<Arg<'a>> {
        match [0, 1, 2].map(|at| args.get(at).map(|arg| arg.text)) {
            [Some("branch"), Some("--show-current"), None]
            | [Some("rev-parse"), Some("--abbrev-ref"), Some("HEAD")] => {
                self.only_branch().map(Arg::literal)
            }
            // Like a number, a commit's id can be no option and can leave no folder.
            [Some("merge-base"), ..]
            | [Some("rev-parse"), Some("HEAD"), None]
            | [Some("rev-parse"), Some("--short"), Some("HEAD")] => Some(NUMBER),
            _ => None,
        }
    }
}
