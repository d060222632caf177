//! Analyses one simple command: its assignments, its program, and what that program does.

use super::state::State;
use super::{AccessMode, Action, Argv, Exec, Stdin, UNKNOWN, Walker};
use crate::Uncertainty;
use crate::glob::has_glob;
use crate::path::base_name;
use crate::programs::tools::is_interpreter;
use crate::programs::variables::{is_run_as_command, is_sensitive};
use crate::programs::{Arg, FLAGS_MAX, Invocation, Kind, Operand, Role, SafetyClass, Special};
use crate::syntax::{HOLE, Piece, Redirect, Word, assigned_name};

/// What is followed of a command that has too many words to fit in memory.
const FIRST_WORDS: usize = 1024;
/// The most that following one word takes, when its program copies it.
const COPIED_BYTES_PER_WORD: usize = 256;

impl<'a> Walker<'a, '_> {
    pub(super) fn simple(
        &mut self,
        (prefix, words): (&'a [Word<'a>], &'a [Word<'a>]),
        redirects: &'a [Redirect<'a>],
    ) -> State<'a> {
        let declares = words.first().is_some_and(|first| {
            matches!(first.raw, "export" | "local" | "declare" | "typeset" | "readonly")
        });
        let words = self.fitting(words, size_of::<Arg<'_>>() + size_of::<Operand<'_>>());
        let mut args = self.list(words.len());
        for word in words {
            let has_braces =
                |piece: &Piece<'_>| matches!(piece, Piece::Bare(text) if text.contains('{'));
            if declares && assigned_name(word.raw).is_some() && !word.pieces.iter().any(has_braces)
            {
                args.push(self.assignment(word));
            } else {
                self.expand(word, &mut args);
            }
        }
        let prints_elsewhere = self.redirect(redirects);

        let outer = self.state.variables;
        let prefix = self.fitting(prefix, size_of::<Arg<'_>>());
        let mut assignments = self.list(prefix.len());
        for word in prefix {
            let assignment = self.assignment(word);
            self.assign(assignment);
            assignments.push(assignment);
        }
        let (assignments, words) = (assignments.into_bump_slice(), args.into_bump_slice());
        let argv = Argv { assignments, words, outer: None };
        self.output = None;
        if words.is_empty() {
            if !assignments.is_empty() {
                let is_plain = !assignments.iter().any(|arg| is_sensitive(name_of(*arg)));
                let safety = if is_plain { SafetyClass::Free } else { SafetyClass::Ordinary };
                self.report_assignments(argv, safety);
            }
            return self.state;
        }

        let inner = self.state.variables;
        let mut failed = self.exec(argv);
        if !assignments.is_empty() {
            // A prefix lasts only for its command, unless that is one of a few builtins.
            let is_unchanged = self.state.variables.is_identical(inner);
            let lasts = matches!(words[0].text, ":" | "." | "eval" | "export" | "set");
            self.state.variables = if is_unchanged && !lasts {
                outer
            } else {
                self.without_prefix(outer, assignments)
            };
            failed.variables = self.state.variables;
        }
        if prints_elsewhere {
            self.output = None;
        }
        failed
    }

    /// The words, if each has room for `bytes`. Otherwise the call is not understood, and the first
    /// words may still show that it is restricted.
    #[inline]
    fn fitting<'w, T>(&mut self, words: &'w [T], bytes: usize) -> &'w [T] {
        let fits = words.len() <= FIRST_WORDS || self.fits(words.len() * bytes);
        if fits { words } else { &words[..FIRST_WORDS] }
    }

    /// Runners, and programs that take more than a table to follow, copy their words.
    #[cold]
    fn has_room_for_copies(&mut self, invocation: &Invocation<'a>, words: usize) -> bool {
        let copies = invocation.root.has_aliases
            || !invocation.command.is_empty()
            || invocation.root.program.special != Special::None
            || invocation.program().special != Special::None;
        !copies || self.fits(words * COPIED_BYTES_PER_WORD)
    }

    #[cold]
    pub(super) fn report_assignments(&mut self, argv: Argv<'a>, safety: SafetyClass) {
        let exec = self.describe(argv, "", Invocation::scan(self.arena, "", &[]), safety);
        (self.sink)(Action::Exec(&exec));
    }

    /// Follows one `NAME=value`.
    #[cold]
    pub(super) fn assign(&mut self, assignment: Arg<'a>) {
        let name = name_of(assignment);
        let rest = &assignment.text[name.len()..];
        let value = match (rest.strip_prefix('='), rest.strip_prefix("+=")) {
            (Some(value), _) => assignment.part(value),
            (_, Some(more)) => self.appended(name, assignment.part(more)),
            _ => UNKNOWN,
        };
        if let Some(inside) = rest.strip_prefix('[')
            && let Some((index, _)) = inside.rsplit_once("]=").or(inside.rsplit_once("]+="))
        {
            self.calculate(index);
        }
        if is_run_as_command(name) {
            self.run_script(value);
        }
        // The shell takes these for arithmetic.
        if matches!(name, "RANDOM" | "SRANDOM" | "OPTIND" | "HISTCMD") {
            self.calculate(value.text);
        }
        // Bash also expands a `~` after a colon.
        self.bind(name, if value.text.contains(":~") { UNKNOWN } else { value });
    }

    /// What a variable contains after `NAME+=more`.
    fn appended(&mut self, name: &str, more: Arg<'a>) -> Arg<'a> {
        let old = self.variable(name);
        if old.kind.max(more.kind) != Kind::Literal {
            return UNKNOWN;
        }
        Arg::literal(self.concat(&[old.text, more.text]))
    }

    /// A variable that a program is given may name a file for it.
    #[cold]
    pub(super) fn mention_value(&mut self, assignment: Arg<'a>) {
        let value = assignment.text.split_once('=').map_or("", |(_, value)| value);
        self.mention(assignment.part(value));
    }

    /// Walks a command whose words are known, and returns the state after its failure.
    pub(super) fn exec(&mut self, mut argv: Argv<'a>) -> State<'a> {
        argv.words = self.fitting(argv.words, size_of::<Operand<'_>>());
        let Some((&program, args)) = argv.words.split_first() else { return self.state };
        let written = base_name(program.text);
        let is_path = written.len() < program.text.len();
        // On macOS `GIT` runs git, and so does `=git` in its shell.
        let name = self.lowercase(written.strip_prefix('=').unwrap_or(written));
        let is_plain = std::ptr::eq(name, program.text);
        let is_unknown = match program.kind {
            Kind::Literal => false,
            Kind::Glob | Kind::Unknown => name.contains(HOLE) || has_glob(name),
            Kind::Words => true,
        };
        if is_unknown {
            self.unknown(Uncertainty::DynamicProgram);
        } else if program.raw.len() != program.text.len() && assigned_name(program.text).is_some() {
            // After a continued line, bash may take this for an assignment after all.
            self.run_inner(argv.words, None);
        }

        let mut invocation = Invocation::scan(self.arena, name, args);
        if invocation.flags.len() == FLAGS_MAX {
            self.give_up();
        }
        if args.len() > FIRST_WORDS && !self.has_room_for_copies(&invocation, args.len()) {
            return self.exec(Argv { words: &argv.words[..FIRST_WORDS], ..argv });
        }
        let mut safety = self.safety(argv, is_plain, &invocation);
        let before = self.state;
        let has_global = invocation.flags.first().is_some_and(|first| first.global);
        let moves = invocation.roles.has(Role::Directory);
        let plain =
            if has_global || moves { self.enter_directories(argv, &invocation) } else { None };
        if invocation.program().special == Special::Pushes {
            invocation = self.spell_out_push(invocation);
        }
        if has_global && plain.is_none() && invocation.subcommands > 0 {
            safety = SafetyClass::Ordinary;
        }
        let exec = Exec { plain, ..self.describe(argv, name, invocation, safety) };
        (self.sink)(Action::Exec(&exec));

        if let Some(&(sudo, depth)) = self.scope.sudo
            && (!is_plain || self.scope.depth > depth)
        {
            self.report_under(sudo, name, args);
            if name != written {
                self.report_under(sudo, written, args);
            }
        }
        if is_path {
            self.mention_as(program, AccessMode::NAME_READ);
        }
        for &assignment in argv.assignments.iter().filter(|_| argv.outer.is_none()) {
            self.mention_value(assignment);
        }
        let mut failed = self.effects(&exec);
        if moves {
            (self.state.directories, failed.directories) = (before.directories, before.directories);
        }
        if !is_plain {
            self.merge_in(before);
        }
        if !self.functions.is_empty() {
            self.merge_in(failed);
            self.merge_in(before);
            self.call_functions(program);
            self.output = None;
            return self.state;
        }
        failed
    }

    /// Reports a command as if `sudo` ran it directly, so that a rule that names both matches.
    #[cold]
    fn report_under(&mut self, sudo: &'a str, name: &'a str, args: &[Arg<'a>]) {
        if !self.spend(size_of_val(args)) {
            return;
        }
        let words = self.chained(&[sudo, name].map(Arg::literal), args);
        let argv = Argv { assignments: &[], words, outer: None };
        let invocation = Invocation::scan(self.arena, sudo, &argv.words[1..]);
        let exec =
            Exec { covered: true, ..self.describe(argv, sudo, invocation, SafetyClass::Ordinary) };
        (self.sink)(Action::Exec(&exec));
    }

    fn describe(
        &self,
        argv: Argv<'a>,
        name: &'a str,
        invocation: Invocation<'a>,
        safety: SafetyClass,
    ) -> Exec<'a> {
        Exec {
            source: self.scope.text,
            argv,
            plain: None,
            name,
            invocation,
            safety,
            covered: self.scope.covered || safety == SafetyClass::Transparent,
            is_guess: self.scope.is_guess,
            pipeline: self.scope.pipeline.unwrap_or(0),
            directories: self.state.directories,
            variables: self.state.variables,
        }
    }

    /// On macOS and the BSDs options end at the first operand, so a later one's value is a file.
    fn late_values(&mut self, invocation: &Invocation<'a>) {
        let late = invocation.flags.iter().filter(|flag| !flag.leading && !flag.has(Role::Pattern));
        for value in late.filter_map(|flag| flag.value).filter(|value| !value.raw.starts_with('-'))
        {
            self.touch(value, AccessMode::READ);
        }
    }

    fn effects(&mut self, exec: &Exec<'a>) -> State<'a> {
        let invocation = &exec.invocation;
        let special = invocation.program().special;
        self.option_effects(invocation);
        if self.follows_searches() {
            self.search_by_command(exec);
        }
        match special {
            Special::Finds => self.find(exec),
            _ => self.operand_effects(exec),
        }
        if invocation.program().options_first {
            self.late_values(invocation);
        }
        if invocation.program().may_run {
            self.guess(exec);
        }
        self.agent(invocation);
        if let Stdin::Text(code) = self.scope.stdin
            && (is_interpreter(exec.name) || special == Special::Awk && invocation.has_flag("f"))
        {
            self.mention_guarded(code);
        }
        let failed = match (invocation.root.program.special, special) {
            (Special::Git, _) => self.git(invocation),
            (_, Special::None) if !invocation.roles.has(Role::Assigns) => self.state,
            _ => self.builtin(exec),
        };
        let failed = if invocation.program().is_runner() || !invocation.command.is_empty() {
            self.runner(exec)
        } else {
            failed
        };
        if invocation.root.has_aliases {
            self.respell(exec);
        }
        if special == Special::LosesBranch && exec.safety != SafetyClass::ReadOnly {
            self.state.branches = &[UNKNOWN];
            return self.state;
        }
        self.output = if self.scope.is_captured { self.printed(exec) } else { None };
        failed
    }
}

/// The name that an assignment sets.
pub(crate) fn name_of(assignment: Arg<'_>) -> &str {
    assigned_name(assignment.text).unwrap_or_default()
}
