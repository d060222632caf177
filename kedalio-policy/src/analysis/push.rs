//! Works out which branches a `git push` updates.

use super::{Action, Hazard, UNKNOWN, Walker};
use crate::Uncertainty;
use crate::programs::{Arg, Flag, Invocation, Kind, Operand};

const WIDE_OPTIONS: [&str; 4] = ["all", "mirror", "tags", "follow-tags"];

/// The marks at the start of a refspec, and the options that they stand for.
pub(crate) const REFSPEC_OPTIONS: [(char, &str); 2] = [('+', "force"), (':', "delete")];

/// The branch or other ref that a refspec updates, without `refs/heads/`.
pub(crate) fn destination(refspec: &str) -> &str {
    let refspec = refspec.trim_start_matches('+');
    let name = match refspec.rsplit_once(':') {
        Some((source, "")) => source,
        Some((_, name)) => name,
        None => refspec,
    };
    name.strip_prefix("refs/heads/").or(name.strip_prefix("heads/")).unwrap_or(name)
}

/// Whether a destination stands for every branch, or for tags in bulk.
pub(super) fn is_wide(destination: &str) -> bool {
    matches!(destination, "" | "*" | "refs/*")
        || (destination.starts_with("refs/tags/") && destination.contains('*'))
}

fn is_current(name: &str) -> bool {
    name == "@" || name.eq_ignore_ascii_case("HEAD")
}

impl<'a> Walker<'a, '_> {
    #[inline(never)]
    pub(super) fn push(&mut self, invocation: &Invocation<'a>) {
        let operands = invocation.own_operands();
        let has_wide_option = WIDE_OPTIONS.iter().any(|option| invocation.has_flag(option));
        if has_wide_option || self.state.git.widens_pushes {
            return self.hazard(Hazard::WidePush);
        }
        if invocation.may_hide_words() {
            self.unknown(Uncertainty::MayPushAllRefs);
        }
        let hides_refspec = invocation.may_shift
            || invocation.has_flag("stdin")
            || operands.iter().any(|operand| operand.arg.kind == Kind::Words);
        if hides_refspec || self.state.git.redirects_pushes {
            self.pushes_to(UNKNOWN, None);
        }
        let forces = invocation.has_flag("force") || invocation.has_flag("force-with-lease");
        let mut refspecs = operands.iter().skip(1).map(|operand| operand.arg);
        if operands.len() < 2 {
            self.pushes_current(forces);
        }
        while let Some(refspec) = refspecs.next() {
            if refspec.text == "tag"
                && let Some(tag) = refspecs.next()
            {
                let name = self.concat(&["refs/tags/", tag.text]);
                let source = if invocation.has_flag("delete") { "" } else { name };
                self.pushes_to(tag.part(name), Some((source, forces)));
                continue;
            }
            let name = destination(refspec.text);
            let forced = forces || refspec.text.starts_with('+');
            let written = refspec.text.trim_start_matches('+');
            let source = written.rsplit_once(':').map_or(written, |(source, _)| source);
            let source = if invocation.has_flag("delete") { "" } else { source };
            match name {
                _ if is_wide(name) => self.hazard(Hazard::WidePush),
                _ if refspec.kind != Kind::Literal
                    || name.contains('*')
                    || if refspec.text.contains(':') {
                        is_current(name)
                    } else {
                        name.contains("@{")
                    } =>
                {
                    self.pushes_to(UNKNOWN, None);
                }

                _ if is_current(name) => self.pushes_current(forced),
                _ => self.pushes_to(refspec.part(name), Some((source, forced))),
            }
        }
    }

    fn pushes_current(&mut self, forced: bool) {
        let branches = if self.is_in_own_repository() { self.state.branches } else { &[UNKNOWN] };
        branches.iter().for_each(|&branch| self.pushes_to(branch, Some((branch.text, forced))));
    }

    /// `from` is what is pushed there, and whether by force.
    fn pushes_to(&mut self, branch: Arg<'a>, from: Option<(&'a str, bool)>) {
        let branch = (!branch.has_holes()).then_some(branch.text);
        (self.sink)(Action::Push { text: self.scope.text, branch, from });
    }

    /// Spells out what a push's refspecs imply, so that a rule that names `--force`, `--delete` or
    /// a branch matches `+dev`, `:dev`, `HEAD:main` and a bare `git push` too.
    #[inline(never)]
    pub(super) fn spell_out_push(&self, invocation: Invocation<'a>) -> Invocation<'a> {
        let current = self.only_branch();
        let (mut flags, mut operands) = (self.list(invocation.flags.len() + 1), self.list(4));
        flags.extend(invocation.flags);
        operands.extend(invocation.operands);
        for operand in operands.iter_mut().skip(invocation.subcommands + 1) {
            let Operand { arg, alias, .. }: &mut Operand<'a> = operand;
            let name = destination(arg.text);
            *alias = if is_current(name) { current } else { Some(name) };
            let marked = REFSPEC_OPTIONS.iter().filter(|(mark, _)| arg.text.starts_with(*mark));
            flags.extend(marked.map(|(_, option)| Flag::implied(invocation.grammar, option)));
        }
        let implied = ["origin"].into_iter().chain(current).skip(invocation.own_operands().len());
        let optional = |text| Operand { arg: Arg::literal(text), alias: None, optional: true };
        operands.extend(implied.filter(|_| current.is_some()).map(optional));
        let (flags, operands) = (flags.into_bump_slice(), operands.into_bump_slice());
        Invocation { flags, operands, ..invocation }
    }
}
