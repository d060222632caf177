//! Whether a command keeps the standing that the tables give its program.

use super::variables::is_numeric;
use super::{Face, Walker, name_of};
use crate::programs::variables::{is_harmless, is_plain_shell_option, is_sensitive, is_volatile};
use crate::programs::{Arg, Invocation, Kind, Operands, Role, Special, Standing};
use crate::syntax::{HOLE, assigned_name, leading_name};

impl<'a> Walker<'a, '_> {
    pub(super) fn standing(
        &self,
        face: Face<'a>,
        is_path: bool,
        invocation: &Invocation<'a>,
    ) -> Standing {
        // Only a program that is named plainly is surely the one in the tables.
        let [program, args @ ..] = face.words else { return Standing::Ordinary };
        let is_expanded =
            !std::ptr::eq(program.raw, program.text) && program.raw.contains(['$', '`']);
        if is_path || is_expanded {
            return Standing::Ordinary;
        }
        match self.own_standing(args, invocation) {
            Standing::Transparent => Standing::Transparent,
            standing if has_harmless_prefix(face, invocation) => standing,
            _ => Standing::Ordinary,
        }
    }

    /// What the program's standing comes to with these arguments.
    fn own_standing(&self, args: &[Arg<'a>], invocation: &Invocation<'a>) -> Standing {
        let (program, roles) = (invocation.program(), invocation.roles);
        let may_hide = invocation.may_hide_option || invocation.may_shift;
        let all_listed = || invocation.own_flags().iter().all(|it| it.global || it.known.is_some());
        let is_safe = !roles.has(Role::Unsafe);
        let keeps = match program.standing {
            _ if program.special == Special::Sed => return super::sed::standing(invocation),
            Standing::Ordinary | Standing::Editing => true,
            // Any operand but a format sets the clock.
            _ if program.special == Special::Dates => {
                is_safe
                    && !invocation.may_shift
                    && invocation.operands.iter().all(|it| it.arg.text.starts_with('+'))
            }
            _ if matches!(program.special, Special::Jq | Special::Ps)
                && super::environment::is_printed(invocation) =>
            {
                false
            }
            Standing::Free => self.is_free(invocation),
            Standing::ReadOnly => {
                let is_open = program.operands == Operands::Tracked
                    || (may_hide && invocation.grammar.offers(Role::Unsafe));
                is_safe && !(is_open && args.iter().any(|arg| self.may_be_crafted(*arg)))
            }
            Standing::Listing(operands_max) => {
                let lists =
                    roles.has(Role::Lists) || invocation.own_operands().len() <= operands_max;
                is_safe && !may_hide && lists && all_listed()
            }
            Standing::VersionOnly => {
                roles.has(Role::Lists)
                    && invocation.flags.len() == 1
                    && invocation.operands.is_empty()
            }
            Standing::Transparent => {
                let runs =
                    invocation.command.first().is_some_and(|it| assigned_name(it.text).is_none());
                is_safe && !may_hide && runs && !roles.has(Role::Lists) && all_listed()
            }
        };
        match program.standing {
            _ if !keeps => Standing::Ordinary,
            Standing::Listing(_) | Standing::VersionOnly => Standing::ReadOnly,
            standing => standing,
        }
    }

    /// Whether a builtin that needs no rule still needs none with these arguments.
    #[inline(never)]
    fn is_free(&self, invocation: &Invocation<'a>) -> bool {
        let args = || invocation.operands.iter().map(|operand| operand.arg);
        let names = || args().map(|arg| assigned_name(arg.text).unwrap_or(arg.text));
        match invocation.program().special {
            Special::Exports => !invocation.operands.is_empty() && names().all(is_harmless),
            Special::Declares => {
                let is_local =
                    invocation.flags.iter().all(|flag| matches!(flag.name, "a" | "A" | "r"));
                is_local && !invocation.operands.is_empty() && !names().any(is_sensitive)
            }
            Special::SetsOptions => {
                args().all(|it| is_plain_shell_option(it.text) || is_numeric(it))
            }
            // Split into `-v` and a subscript, such text would run a command.
            Special::Tests => {
                !args().any(|arg| arg.kind == Kind::Words && self.may_be_crafted(arg))
            }
            _ => true,
        }
    }

    /// Whether the line itself could choose what an argument is, out of sight. A variable from the
    /// environment is unknown too, but it is not the agent's to choose.
    #[cold]
    pub(super) fn may_be_crafted(&self, arg: Arg<'a>) -> bool {
        let is_inherited = |after_dollar: &str| {
            let inside = after_dollar.strip_prefix('{');
            let name = leading_name(inside.unwrap_or(after_dollar));
            !name.is_empty()
                && !is_volatile(name)
                && inside.is_none_or(|it| it[name.len()..].starts_with('}'))
        };
        match arg.kind {
            Kind::Literal => false,
            Kind::Glob => arg.text.starts_with('-'),
            Kind::Unknown | Kind::Words => {
                let is_plain = arg.raw.contains('$')
                    && !arg.raw.contains(['`', ',', '~'])
                    && arg.raw.split('$').skip(1).all(is_inherited);
                // An empty variable leaves what follows it at the start.
                let known = arg.text.trim_start_matches(HOLE);
                !is_plain
                    || known.starts_with(['-', '/'])
                    || known.contains("/..")
                    || known.starts_with("../")
                    || self.state.variables.hold_unknown_text()
            }
        }
    }
}

fn has_harmless_prefix(face: Face<'_>, invocation: &Invocation<'_>) -> bool {
    let splits_input =
        |name| name == "IFS" && invocation.program().special == Special::ReadsVariables;
    face.assignments
        .iter()
        .map(|it| name_of(*it))
        .all(|name| is_harmless(name) || splits_input(name))
}
