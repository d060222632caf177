//! Decides whether a command, with its arguments, keeps its program's safety class.

use super::operands::split_pattern;
use super::variables::is_numeric;
use super::{Argv, Walker, awk, name_of, sed};
use crate::programs::variables::{is_harmless, is_plain_shell_option, is_sensitive, is_volatile};
use crate::programs::{Arg, Flag, Invocation, Kind, Operands, Role, SafetyClass, Special};
use crate::syntax::{HOLE, assigned_name, leading_name};

impl<'a> Walker<'a, '_> {
    pub(super) fn safety(
        &self,
        argv: Argv<'a>,
        is_plain: bool,
        invocation: &Invocation<'a>,
    ) -> SafetyClass {
        // Only a program that is named plainly is surely the one in the tables.
        let [program, args @ ..] = argv.words else { return SafetyClass::Ordinary };
        let is_expanded =
            !std::ptr::eq(program.raw, program.text) && program.raw.contains(['$', '`']);
        if !is_plain || is_expanded {
            return SafetyClass::Ordinary;
        }
        match self.own_safety(args, invocation) {
            SafetyClass::Transparent => SafetyClass::Transparent,
            safety if has_harmless_prefix(argv, invocation) => safety,
            _ => SafetyClass::Ordinary,
        }
    }

    /// The program's safety class with these arguments.
    fn own_safety(&self, args: &[Arg<'a>], invocation: &Invocation<'a>) -> SafetyClass {
        let (program, roles) = (invocation.program(), invocation.roles);
        let may_hide = invocation.may_hide_words();
        let all_listed =
            || invocation.own_flags().iter().all(|flag| flag.global || flag.known.is_some());
        let is_safe = !roles.has(Role::Unsafe);
        let keeps = match program.safety {
            _ if program.special == Special::Sed => return sed::safety(invocation),
            SafetyClass::Ordinary | SafetyClass::Editing => true,
            _ if program.special == Special::Awk => awk::is_read_only(invocation),
            // Any operand but a format sets the clock. An older BSD's `-d 1` sets summer time.
            _ if program.special == Special::Dates => {
                let sets_summer_time = |flag: &Flag<'_>| {
                    flag.name == "d"
                        && flag.value.is_some_and(|value| value.text.parse::<i64>().is_ok())
                };
                is_safe
                    && !invocation.flags.iter().any(sets_summer_time)
                    && !invocation.may_shift
                    && invocation.operands.iter().all(|operand| operand.arg.text.starts_with('+'))
            }
            _ if matches!(program.special, Special::Jq | Special::Ps)
                && prints_environment(args, invocation) =>
            {
                false
            }
            SafetyClass::Free => self.is_free(invocation),
            SafetyClass::ReadOnly => {
                let is_open = program.operands == Operands::Tracked
                    || (may_hide && invocation.grammar.offers(Role::Unsafe));
                is_safe && !(is_open && args.iter().any(|arg| self.may_be_crafted(*arg)))
            }
            SafetyClass::Listing(operands_max) => {
                let lists =
                    roles.has(Role::Lists) || invocation.own_operands().len() <= operands_max;
                is_safe && !may_hide && lists && invocation.command.is_empty() && all_listed()
            }
            SafetyClass::VersionOnly => {
                roles.has(Role::Lists)
                    && invocation.flags.len() == 1
                    && invocation.operands.is_empty()
            }
            SafetyClass::Transparent => {
                let runs =
                    invocation.command.first().is_some_and(|arg| assigned_name(arg.text).is_none());
                is_safe && !may_hide && runs && !roles.has(Role::Lists) && all_listed()
            }
        };
        match program.safety {
            _ if !keeps => SafetyClass::Ordinary,
            SafetyClass::Listing(_) | SafetyClass::VersionOnly => SafetyClass::ReadOnly,
            safety => safety,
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
                args().all(|arg| is_plain_shell_option(arg.text) || is_numeric(arg))
            }
            // Split into `-v` and a subscript, such text would run a command.
            Special::Tests => {
                !args().any(|arg| arg.kind == Kind::Words && self.may_be_crafted(arg))
            }
            _ => true,
        }
    }

    /// Whether the line itself could choose what an argument is, without showing it. A variable from
    /// the environment is unknown too, but it is not the agent's to choose.
    #[cold]
    pub(super) fn may_be_crafted(&self, arg: Arg<'a>) -> bool {
        let is_inherited = |after_dollar: &str| {
            let inside = after_dollar.strip_prefix('{');
            let name = leading_name(inside.unwrap_or(after_dollar));
            !name.is_empty()
                && !is_volatile(name)
                && inside.is_none_or(|rest| rest[name.len()..].starts_with('}'))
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
                    || self.state.variables.have_unknown_text()
            }
        }
    }
}

fn has_harmless_prefix(argv: Argv<'_>, invocation: &Invocation<'_>) -> bool {
    let splits_input =
        |name| name == "IFS" && invocation.program().special == Special::ReadsVariables;
    let mut names = argv.assignments.iter().map(|arg| name_of(*arg));
    names.all(|name| is_harmless(name) || splits_input(name))
}

/// Whether `jq` or `ps` prints the environment, which the baseline does not cover.
#[inline(never)]
fn prints_environment(args: &[Arg<'_>], invocation: &Invocation<'_>) -> bool {
    match invocation.program().special {
        Special::Jq => {
            split_pattern(invocation).0.iter().any(|pattern| in_filter(pattern.arg.text))
        }
        // Which letters take a value differs between systems, so any `E` among them counts.
        _ => {
            args.iter().any(|arg| {
                arg.text.starts_with('-') && !arg.text.starts_with("--") && arg.text.contains('E')
            }) || in_bsd_options(invocation)
        }
    }
}

/// `env` and `$ENV`, but not a key, a string or a variable of that name.
fn in_filter(filter: &str) -> bool {
    let is_name = |ch: char| ch.is_ascii_alphanumeric() || ch == '_';
    filter.match_indices("env").chain(filter.match_indices("$ENV")).any(|(at, word)| {
        !filter[..at].ends_with(|ch| is_name(ch) || ".$\"".contains(ch))
            && !filter[at + word.len()..].starts_with(|ch| is_name(ch) || ch == ':')
    })
}

/// The `e` or `E` among the letters that `ps` takes with no dash. A value follows some of them.
fn in_bsd_options(invocation: &Invocation<'_>) -> bool {
    let mut is_value = false;
    invocation.operands.iter().map(|operand| operand.arg.text).any(|word| {
        let are_letters = !is_value && word.bytes().all(|byte| byte.is_ascii_alphanumeric());
        is_value = are_letters && word.ends_with(['k', 'o', 'O', 'U']);
        are_letters && word.contains(['e', 'E'])
    })
}
