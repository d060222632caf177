//! Guesses at the commands that a program may run: those that its arguments or its code spell.
//!
//! A guess only restricts. It needs no rule, touches no file and changes no state.

use super::code::commands_in;
use super::{Action, Exec, Hazard, Interest, Mentions, Scope, Stdin, Walker};
use crate::Uncertainty;
use crate::bytes::has_any;
use crate::path::base_name;
use crate::programs::tools::{NAMING_SUBCOMMANDS, TEXT_OPTIONS, TEXT_PROGRAMS, is_interpreter};
use crate::programs::{Arg, Grammar, Kind, Operands, Role, SafetyClass, Special};
use crate::syntax::{HOLE, assigned_name};

impl<'a, 's> Walker<'a, 's> {
    /// Makes the walk guess too. `is_watched` says whether a program matters, by its name.
    pub(crate) fn guessing(&mut self, is_watched: &'s dyn Fn(&str) -> bool) -> &mut Self {
        self.is_watched = Some(is_watched);
        self
    }

    #[inline(never)]
    pub(super) fn guess(&mut self, exec: &Exec<'a>) {
        if self.is_watched.is_none()
            || self.scope.is_respelled
            || exec.safety == SafetyClass::ReadOnly
        {
            return;
        }
        let (invocation, args) = (&exec.invocation, &exec.argv.words[1..]);
        let special = invocation.program().special;
        let takes_code = special == Special::Awk || is_interpreter(exec.name);
        if takes_code {
            let input = if let Stdin::Text(code) = self.scope.stdin { Some(code) } else { None };
            // JavaScript's backquotes are only quotes.
            let runs_backquotes =
                ["perl", "ruby", "php"].iter().any(|name| exec.name.starts_with(name));
            for code in args.iter().chain(&input) {
                commands_in(code.text, runs_backquotes, |words| self.guess_from_code(words));
            }
        }
        match special {
            Special::Awk => {}
            Special::Sed => {
                let operands = invocation.operands.iter().map(|operand| operand.arg).take(1);
                for script in operands.chain(invocation.values(Role::Pattern)) {
                    let action =
                        script.text.trim_start_matches(|ch: char| ch.is_ascii_digit() || ch == '$');
                    action.strip_prefix("e ").inspect(|command| self.guess_script(command, true));
                }
            }
            _ if !self.scope.may_be_prose && invocation.command.is_empty() => {
                self.guess_from_arguments(exec, takes_code);
            }
            _ => {}
        }
    }

    fn guess_from_arguments(&mut self, exec: &Exec<'a>, takes_code: bool) {
        let (invocation, words) = (&exec.invocation, exec.argv.words);
        let first = invocation.operands.first();
        if TEXT_PROGRAMS.contains(exec.name)
            || first
                .is_some_and(|first| !first.optional && NAMING_SUBCOMMANDS.contains(first.arg.text))
        {
            return;
        }
        // The first word of a known tool is its own, and a last one is a script's or a test's name.
        let is_known = !invocation.program().names.is_empty();
        let is_own = |at: usize| {
            at + 1 == words.len()
                || first.is_some_and(|first| std::ptr::eq(first.arg.text, words[at].text))
        };
        for (at, word) in words.iter().enumerate().skip(1) {
            if !has_any(word.text, b" \t\n;") {
                if !(is_known && is_own(at))
                    && (!word.text.starts_with('-') || has_any(word.text, b"="))
                    && self.may_matter(word.text)
                {
                    self.suppose(false, |walker| walker.run_inner(&words[at..], None));
                }
                continue;
            }
            let (option, text) = match word.text.split_once('=') {
                Some((name, value)) if name.starts_with('-') && !name.contains(' ') => {
                    (name, value)
                }
                _ => (words[at - 1].text, word.text),
            };
            let is_value = option.starts_with('-') && option != "--";
            let is_data = is_value && (takes_code || TEXT_OPTIONS.contains(&option));
            if !is_data && self.starts_command(text) {
                self.guess_script(text, false);
            }
        }
    }

    /// Whether some command of a text would be worth walking, were the text a script.
    fn starts_command(&self, text: &str) -> bool {
        text.split([';', '&', '|', '(', '\n']).any(|command| {
            let is_before = |word: &&str| {
                matches!(*word, "do" | "then" | "else" | "if" | "{" | "!")
                    || assigned_name(word).is_some()
            };
            command
                .split_ascii_whitespace()
                .find(|word| !is_before(word))
                .is_some_and(|word| self.may_matter(word))
        })
    }

    /// Whether a word could be a program that is watched or guarded, or that leads to one.
    fn may_matter(&self, word: &str) -> bool {
        let name = base_name(word);
        // Any other path is far more often a folder than a program.
        let is_program = name.len() == word.len()
            || name.contains('.')
            || word.len() == name.len() + 2
            || word.contains("bin/");
        if !is_program || name.is_empty() || name.starts_with(['-', HOLE]) {
            return false;
        }
        let name = self.lowercase(name);
        let grammar = Grammar::of(name);
        let program = grammar.program;
        program.is_runner()
            || grammar.has_subcommands()
            || grammar.has_aliases
            || program.operands == Operands::Removed
            || matches!(program.special, Special::Agent | Special::Finds | Special::Awk)
            || is_interpreter(name)
            || self.is_watched.is_some_and(|is_watched| is_watched(name))
    }

    /// The strings that code hands to a call such as `system`: a script, or a command's words.
    fn guess_from_code(&mut self, strings: &[&str]) {
        let mut words = self.list(strings.len());
        words.extend(strings.iter().map(|string| {
            let text = string.replace("\\\"", "\"").replace("\\'", "'").replace("\\n", "\n");
            let kind = if text.contains(HOLE) { Kind::Unknown } else { Kind::Literal };
            Arg { kind, ..Arg::literal(self.arena.alloc_str(&text)) }
        }));
        match words.into_bump_slice() {
            [script, ..] if script.text.contains(' ') => self.guess_script(script.text, true),
            words => self.suppose(true, |walker| walker.run_inner(words, None)),
        }
    }

    fn guess_script(&mut self, script: &'a str, is_command: bool) {
        if self.spend_on_text(script) {
            self.suppose(is_command, |walker| {
                walker.forget_values();
                walker.deeper(walker.scope, |walker| walker.source(script));
            });
        }
    }

    /// Walks a guess, and reports only what rules and guards would stop. Unless it surely
    /// `is_command` it may be prose, and then its own arguments are not guessed at in turn.
    #[cold]
    fn suppose(&mut self, is_command: bool, walk: impl FnOnce(&mut Walker<'a, '_>)) {
        let sink = &mut *self.sink;
        let mut report = |action: Action<'_>| match action {
            Action::Exec(_) | Action::Push { .. } => sink(action),
            Action::Hazard { hazard: Hazard::Unknown(why), .. }
                if why != Uncertainty::TooManyExpansions => {}
            Action::Hazard { .. } => sink(action),
            _ => {}
        };
        let interest = Interest { mentions: Mentions::None, covered_reads: false, ..self.interest };
        let mut walker = Walker::new(self.arena, self.context, self.places, interest, &mut report);
        walker.scope =
            Scope { covered: true, is_guess: true, may_be_prose: !is_command, ..self.scope };
        (walker.state, walker.is_watched) = (self.state, self.is_watched);
        (walker.fuel, walker.fuel_reserve, walker.pipelines) =
            (self.fuel, self.fuel_reserve, self.pipelines);
        walk(&mut walker);
        (self.fuel, self.pipelines) = (walker.fuel, walker.pipelines);
    }
}
