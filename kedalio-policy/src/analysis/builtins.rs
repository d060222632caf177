//! Analyses the shell's builtins, such as `cd`, `export` and `trap`, which change its state.

use super::expand::PIPE_PATH;
use super::state::State;
use super::{AccessMode, Exec, Origin, Scope, Stdin, UNKNOWN, Variables, Walker, name_of};
use crate::Uncertainty;
use crate::path::below;
use crate::programs::variables::changes_meaning;
use crate::programs::{Arg, Kind, Role, Special};
use crate::syntax::{Piece, Word, assigned_name, is_name};

impl<'a> Walker<'a, '_> {
    /// Follows a command that changes the shell, and returns the state after its failure.
    #[inline(never)]
    pub(super) fn builtin(&mut self, exec: &Exec<'a>) -> State<'a> {
        let (invocation, args) = (&exec.invocation, &exec.argv.words[1..]);
        let operands = || invocation.operands.iter().map(|operand| operand.arg);
        for name in invocation.values(Role::Assigns) {
            self.set(name.text, UNKNOWN);
        }
        match invocation.program().special {
            Special::ChangesDirectory => {
                let failed = self.change_directory(exec);
                self.revisit_deferred_scripts();
                return failed;
            }
            Special::ForgetsDirectory => {
                self.state.directories = self.unknown_directory();
                self.revisit_deferred_scripts();
            }
            Special::Exports | Special::Declares => self.declare(exec),
            Special::ReadsVariables => {
                let skipped = usize::from(exec.name == "getopts");
                operands().skip(skipped).for_each(|name| self.set(name.text, UNKNOWN));
            }
            Special::Formats => match args {
                [option, name, ..] if option.text == "-v" => self.set(name.text, UNKNOWN),
                [first, ..] if first.text.starts_with("-v") => self.set(&first.text[2..], UNKNOWN),
                [first, _, ..] if first.may_be_option() => self.set(first.text, UNKNOWN),
                _ => {}
            },
            Special::Calculates => args.iter().for_each(|arg| self.calculate(arg.text)),
            Special::Tests => self.test(args),
            Special::Exits | Special::Jumps => {
                self.jumped =
                    Some(self.jumped.map_or(self.state, |old| self.merge(old, self.state)));
                let exits = invocation.program().special == Special::Exits && args.len() <= 1;
                self.state.ended |= exits;
            }
            Special::RunsEach => {
                invocation.own_operands().iter().for_each(|operand| self.run_script(operand.arg))
            }
            Special::Redefines
                if invocation.roles.has(Role::Unsafe) || invocation.may_hide_option =>
            {
                self.unknown(Uncertainty::RedefinesCommand);
            }
            Special::ChangesShell
                if operands().any(|arg| arg.kind != Kind::Literal || changes_meaning(arg.text)) =>
            {
                self.unknown(Uncertainty::ChangesLaterCommands);
            }
            Special::Sources => self.source_file(args),
            Special::Traps => operands()
                .take(1)
                .filter(|arg| arg.text != "-")
                .for_each(|script| self.defer_script(script)),
            Special::Aliases => {
                for alias in operands() {
                    let value = alias.text.split_once('=').map_or("", |(_, value)| value);
                    self.defer_script(alias.part(self.concat(&[value, " \"$@\""])));
                }
            }
            _ => {}
        }
        self.state
    }

    fn change_directory(&mut self, exec: &Exec<'a>) -> State<'a> {
        let before = self.state;
        let searches = before.variables.get("CDPATH").is_some();
        let target = match exec.invocation.operands {
            [] if exec.name == "cd" => self.variable("HOME"),
            [only] if only.arg.text != "-" && !only.arg.text.starts_with('+') && !searches => {
                only.arg
            }
            _ => UNKNOWN,
        };
        self.touch(target, AccessMode::READ);
        self.enter(target);
        if before.variables.get("PWD").is_some() {
            self.bind("PWD", UNKNOWN);
        }
        // Whatever contains the first directory or the worktree is known to exist.
        let existing = [self.places.cwd, self.places.worktree];
        let exists = |dir: &Arg<'_>| existing.iter().any(|path| below(path, dir.text).is_some());
        let cannot_fail = exec.invocation.flags.is_empty()
            && self.state.directories.iter().all(exists)
            && (target.text.starts_with('/') && !target.text.contains("..")
                || target.text.trim_matches(['.', '/']).is_empty());
        if cannot_fail { self.state } else { before }
    }

    fn declare(&mut self, exec: &Exec<'a>) {
        let invocation = &exec.invocation;
        let exports =
            invocation.program().special == Special::Exports && invocation.flags.is_empty();
        // Outside a function, `local` fails and leaves the old value.
        let may_fail = exec.name == "local" || !invocation.flags.is_empty();
        for arg in invocation.operands.iter().map(|operand| operand.arg) {
            if assigned_name(arg.text).is_none() {
                self.check_for_host_token(arg.text);
                if !exports || !is_name(arg.text) {
                    self.set(arg.text, UNKNOWN);
                }
                continue;
            }
            let before = self.state;
            self.assign(arg);
            self.mention_value(arg);
            if arg.text[name_of(arg).len()..].starts_with("=(") {
                self.unknown(Uncertainty::CommandInArray);
            }
            if may_fail {
                self.merge_in(before);
            }
        }
        // These make later assignments fail, or do something else.
        let is_plain =
            invocation.flags.iter().all(|flag| matches!(flag.name, "a" | "A" | "x" | "g" | "p"));
        if exec.name == "readonly" || !is_plain {
            self.state.variables = Variables::LOST;
            self.revisit_deferred_scripts();
        }
        if invocation.has_flag("n") || invocation.has_flag("i") {
            self.unknown(Uncertainty::CommandInDeclaration);
        }
    }

    fn source_file(&mut self, args: &'a [Arg<'a>]) {
        match args.first() {
            Some(file) if file.text == PIPE_PATH => self.unknown(Uncertainty::RunsCommandOutput),
            Some(file)
                if is_stdin(*file)
                    && let Stdin::Text(script) = self.scope.stdin =>
            {
                let scope = Scope { stdin: Stdin::Unknown, ..self.scope };
                self.optionally(|walker| walker.within(scope, |walker| walker.evaluate(script)));
            }
            Some(file) if is_stdin(*file) => self.run_stdin(),
            _ => self.run_file(args),
        }
        self.forget_values();
    }

    /// Follows a script that the shell keeps for later, as `trap` and `alias` do.
    fn defer_script(&mut self, script: Arg<'a>) {
        self.walk_deferred(script);
        self.deferred_scripts.push(script);
    }

    /// A deferred script runs in whatever directory, and with whatever settings, the shell has then.
    pub(super) fn revisit_deferred_scripts(&mut self) {
        let scripts = std::mem::take(&mut self.deferred_scripts);
        for &script in &scripts {
            if !self.spend(size_of::<Arg<'_>>()) {
                break;
            }
            self.walk_deferred(script);
        }
        self.deferred_scripts = scripts;
    }

    /// Walks a script for a time when any variable may have changed.
    fn walk_deferred(&mut self, script: Arg<'a>) {
        let before = self.state.directories;
        self.walk_deferred_once(script);
        // It may run again where it has left the shell.
        if self.state.directories != before {
            self.walk_deferred_once(script);
        }
    }

    fn walk_deferred_once(&mut self, script: Arg<'a>) {
        let before = self.state;
        self.forget_values();
        self.state.branches = &[UNKNOWN];
        let start = self.state;
        let failed = self.evaluate(script);
        let after = self.merge(self.state, failed);
        self.state = before;
        if after.directories != start.directories {
            self.state.directories = self.unknown_directory();
        }
        if !after.variables.is_identical(start.variables) {
            self.state.variables = Variables::LOST;
        }
    }

    fn test(&mut self, args: &[Arg<'a>]) {
        for pair in args.windows(2) {
            let may_be_v =
                pair[0].has_holes() && pair[0].may_be_option() && self.may_be_crafted(pair[0]);
            if may_be_v && (pair[1].has_holes() || pair[1].text.contains('[')) {
                self.unknown(Uncertainty::CommandInTestedName);
            }
            match (pair[0].text.as_bytes(), pair[1]) {
                (b"-v" | b"-R", name) if !is_name(name.text) => {
                    self.unknown(Uncertainty::CommandInTestedName);
                }
                ([b'-', letter], file)
                    if b"bcdefghkprsuwxGLNOS".contains(letter) && !file.has_holes() =>
                {
                    self.touch(file, AccessMode::READ.from(Origin::Incidental));
                }
                _ => {}
            }
        }
    }

    /// `[[ … ]]`, whose numeric comparisons are arithmetic.
    pub(super) fn double_brackets(&mut self, words: &'a [Word<'a>]) {
        let compares = |at: usize| {
            let word = words.get(at).map_or("", |word| word.raw);
            matches!(word, "-eq" | "-ne" | "-lt" | "-le" | "-gt" | "-ge")
        };
        let mut args = self.list(words.len());
        for (at, word) in words.iter().enumerate() {
            if !compares(at + 1) && !compares(at.wrapping_sub(1)) {
                args.push(self.value(word));
            } else if word.pieces.is_empty() {
                self.arithmetic(self.arena.alloc([Piece::Bare(word.raw)]));
            } else {
                self.arithmetic(word.pieces);
            }
        }
        self.test(&args);
    }
}

pub(super) fn is_stdin(file: Arg<'_>) -> bool {
    file.text == "-" || file.text.starts_with("/dev/") || file.text.starts_with("/proc/")
}
