//! Analyses `find`: the folders that it searches, and what it deletes or runs.

use super::operands::HERE;
use super::{AccessMode, Argv, Exec, UNKNOWN, Walker};
use crate::Uncertainty;
use crate::programs::{Arg, Kind, Role};

/// No file has a longer name.
const NAME_BYTES_MAX: usize = 255;

impl<'a> Walker<'a, '_> {
    #[inline(never)]
    pub(super) fn find(&mut self, exec: &Exec<'a>) {
        let (mut args, mut roots) = (&exec.argv.words[1..], self.list(0));
        while let [option, rest @ ..] = args
            && let Some(letters) = option.text.strip_prefix('-')
        {
            // BSD's switches cluster, and its `-f` names a folder to search.
            let other = letters.trim_start_matches(['H', 'L', 'P', 'E', 'X', 'x', 's', 'd']);
            args = match (other, rest) {
                ("f", [root, rest @ ..]) => {
                    roots.push(*root);
                    rest
                }
                ("D", [_, rest @ ..]) => rest,
                _ if other.starts_with('f') && other.contains(['/', '.']) => {
                    roots.push(option.part(&other[1..]));
                    rest
                }
                _ if matches!(other, "" | "-") || other.starts_with('O') => rest,
                _ => break,
            };
        }
        let is_root = |arg: &&Arg<'_>| !arg.text.starts_with('-') && !matches!(arg.text, "(" | "!");
        let (named, expression) = args.split_at(args.iter().take_while(is_root).count());
        let roots = match (roots.as_slice(), named) {
            ([], []) => &[HERE],
            ([], _) => named,
            (given, _) => self.chained(given, named),
        };
        let deletes = exec.invocation.roles.has(Role::InPlace);
        let name = only_name(expression).filter(|name| name.text.len() <= NAME_BYTES_MAX);
        for &root in roots {
            self.touch(root, AccessMode::READ.tree(true));
            if deletes && self.fits(0) {
                let found = self.found(root, name);
                self.touch(found, AccessMode::WRITE.tree(name.is_none()));
            }
        }

        let mut rest = expression;
        while let Some(start) =
            rest.iter().position(|arg| matches!(arg.text, "-exec" | "-execdir" | "-ok" | "-okdir"))
        {
            let is_end = |at: &usize| {
                rest[*at].text == ";" || (rest[*at].text == "+" && rest[at - 1].text == "{}")
            };
            let end = (start + 1..rest.len()).find(is_end).unwrap_or(rest.len());
            for &root in roots {
                if self.fuel.is_none() {
                    return;
                }
                let found = self.found(root, name);
                self.execute(&rest[start + 1..end], found, rest[start].text.ends_with("dir"));
            }
            rest = &rest[end..];
        }
        if exec.invocation.may_shift || expression.iter().any(|arg| arg.kind == Kind::Words) {
            self.unknown(Uncertainty::MayAddCommand);
        }
    }

    /// A glob that stands for what is found under a root.
    fn found(&self, root: Arg<'a>, name: Option<Arg<'a>>) -> Arg<'a> {
        let text = self.concat(&[root.text, "/", name.map_or("*", |name| name.text)]);
        Arg { text, raw: root.raw, kind: root.kind.max(Kind::Glob) }
    }

    /// A rule for `find` does not cover what it runs, so that command needs one of its own.
    fn execute(&mut self, command: &'a [Arg<'a>], found: Arg<'a>, moves: bool) {
        if !self.spend(8 * size_of_val(command) + found.text.len()) {
            return;
        }
        let mut words = self.list(command.len());
        words.extend(command.iter().map(|&word| match word.text {
            "{}" => self.replace(word, "{}", found),
            _ => self.replace(word, "{}", UNKNOWN),
        }));
        let argv = Argv { assignments: &[], words: words.into_bump_slice(), outer: None };
        let scope = self.scope;
        self.optionally(|walker| {
            walker.subshell(|walker| {
                if moves {
                    walker.state.directories = walker.unknown_directory();
                }
                walker.deeper(scope, |walker| walker.exec(argv))
            })
        });
    }
}

/// The pattern that every file found must match, when the expression plainly has one.
fn only_name<'a>(expression: &[Arg<'a>]) -> Option<Arg<'a>> {
    let is_plain =
        !expression.iter().any(|arg| matches!(arg.text, "-o" | "-or" | "!" | "-not" | ","));
    let acts = |arg: &Arg<'_>| {
        matches!(arg.text, "-delete" | "-rm")
            || arg.text.starts_with("-exec")
            || arg.text.starts_with("-ok")
    };
    let tests = &expression[..expression.iter().position(acts).unwrap_or(expression.len())];
    let name = tests.windows(2).find(|pair| matches!(pair[0].text, "-name" | "-iname"))?[1];
    (is_plain && !name.has_holes() && !name.text.contains('/')).then_some(name)
}
