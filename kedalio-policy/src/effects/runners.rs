//! Commands that run other commands.

use super::builtins::is_stdin;
use super::expand::PIPE_PATH;
use super::state::State;
use super::{ANY_WORDS, Face, How, Origin, Run, Scope, Stdin, UNKNOWN, Walker};
use crate::programs::{Arg, Kind, Operands, Role, Special, Standing};
use crate::syntax::assigned_name;

impl<'a> Walker<'a, '_> {
    /// Walks what a runner runs, and returns the state after its failure.
    pub(super) fn runner(&mut self, run: &Run<'a>) -> State<'a> {
        let (invocation, program) = (&run.invocation, run.invocation.program());
        if invocation.roles.has(Role::Lists) {
            return self.state;
        }
        let splits = invocation.own_operands().iter().any(|it| it.arg.kind == Kind::Words);
        if invocation.may_shift || splits {
            self.unknown("text known only at run time could change the command that it runs");
        }
        let elsewhere = self.scope.elsewhere || program.special == Special::Elsewhere;
        self.within(Scope { elsewhere, ..self.scope }, |walker| match program.operands {
            Operands::Shell => walker.shell(run),
            _ if invocation.command.is_empty() => {
                // With no command, `ssh` and `sudo -s` give their input to a shell.
                let starts_shell = run.name == "ssh"
                    || (run.name == "sudo" && ["s", "i"].iter().any(|it| invocation.has_flag(it)));
                let has_script = starts_shell && matches!(walker.scope.stdin, Stdin::Text(_));
                if has_script || run.name == "parallel" {
                    walker.run_stdin();
                }
            }
            Operands::Script(_) => walker.joined_script(run),
            _ => walker.command_of(run),
        });
        self.state
    }

    fn command_of(&mut self, run: &Run<'a>) {
        let invocation = &run.invocation;
        let is_transparent = run.standing == Standing::Transparent;
        let outer = is_transparent.then(|| &*self.arena.alloc(run.face));
        let mut words = self.list(invocation.command.len() + 1);
        words.extend(invocation.command.iter().skip_while(|it| it.text == "-"));
        let mut scope = self.scope;
        match (invocation.program().special, words.first_mut()) {
            (Special::Fetches, Some(package)) => *package = without_version(*package),
            (Special::Feeds, _) => {
                let default = (invocation.roles.has(Role::Placeholder) || run.name != "xargs")
                    .then_some("{}");
                let placeholder =
                    invocation.values(Role::Placeholder).last().map(|it| it.text).or(default);
                let before = self.arena.alloc_slice_copy(&words);
                if let Some(placeholder) = placeholder {
                    words
                        .iter_mut()
                        .for_each(|word| *word = self.replace(*word, placeholder, UNKNOWN));
                }
                if words.as_slice() == before {
                    words.push(ANY_WORDS);
                }
                (scope.feeder, scope.stdin) = (outer, Stdin::File);
            }
            _ => {}
        }
        self.within(scope, |walker| walker.run_inner(words.into_bump_slice(), outer));
    }

    /// An argument with `value` wherever it has `placeholder`.
    pub(super) fn replace(&mut self, arg: Arg<'a>, placeholder: &str, value: Arg<'a>) -> Arg<'a> {
        let count = if placeholder.is_empty() { 0 } else { arg.text.matches(placeholder).count() };
        if count == 0 || !self.spend(arg.text.len() + count * value.text.len()) {
            return arg;
        }
        let text = self.arena.alloc_str(&arg.text.replace(placeholder, value.text));
        Arg { text, raw: arg.raw, kind: arg.kind.max(value.kind) }
    }

    /// Walks a command that another runs. Unless that one is transparent, its rule covers this one.
    pub(super) fn run_inner(&mut self, words: &'a [Arg<'a>], outer: Option<&'a Face<'a>>) {
        if !self.spend(size_of_val(words) / 8) {
            return;
        }
        let count = words.iter().take_while(|word| assigned_name(word.text).is_some()).count();
        let (own, words) = words.split_at(count);
        let assignments = outer.map_or(own, |outer| outer.assignments);
        let scope = Scope { covered: self.scope.covered || outer.is_none(), ..self.scope };
        // Some wrappers run a builtin in this very shell, and others in a process of its own.
        self.optionally(|walker| {
            own.iter().for_each(|&assignment| walker.assign(assignment));
            walker.deeper(scope, |walker| walker.run(Face { assignments, words, outer }))
        });
    }

    /// Walks a script file as the program that it is, so that a rule that names it holds.
    pub(super) fn run_file(&mut self, words: &'a [Arg<'a>]) {
        if words.first().is_some_and(|file| !file.has_holes() && file.text.contains(['.', '/'])) {
            self.run_inner(words, None);
        } else {
            words.iter().for_each(|&word| self.mention(word));
        }
    }

    fn shell(&mut self, run: &Run<'a>) {
        let invocation = &run.invocation;
        match invocation.command {
            [first, ..] if first.text.starts_with('+') || first.may_be_option() => {
                self.unknown("the script that it runs is known only at run time");
            }
            [script, rest @ ..] if invocation.roles.has(Role::Inline) => {
                self.run_script(*script);
                rest.iter().for_each(|&arg| self.mention(arg));
            }
            [file, ..] if file.text == PIPE_PATH => {
                self.unknown("it runs what another command prints")
            }
            [file, ..] if !is_stdin(*file) && !invocation.has_flag("s") => {
                self.mention_as(*file, How::READ.from(Origin::Mention));
                self.run_file(invocation.command);
            }
            _ => self.run_stdin(),
        }
    }

    pub(super) fn run_stdin(&mut self) {
        match self.scope.stdin {
            Stdin::Text(script) => {
                self.within(Scope { stdin: Stdin::Unknown, ..self.scope }, |it| {
                    it.run_script(script)
                });
            }
            Stdin::File => {}
            Stdin::Unknown => self.unknown("it runs a script that it reads at run time"),
        }
    }

    fn joined_script(&mut self, run: &Run<'a>) {
        let (words, special) = (run.invocation.command, run.invocation.program().special);
        let end =
            words.iter().position(|it| special == Special::Feeds && it.text.starts_with(":::"));
        let (words, inputs) = words.split_at(end.unwrap_or(words.len()));
        inputs.iter().skip(1).for_each(|&input| self.mention(input));
        let texts: Vec<_> = words.iter().map(|word| word.text).collect();
        let mut text = texts.join(" ");
        if special == Special::Feeds {
            let placeholder = run.invocation.values(Role::Placeholder).last();
            text = text.replace(placeholder.map_or("{}", |it| it.text), "$@") + " $@";
        }
        let kind = words.iter().map(|word| word.kind).max().unwrap_or(Kind::Literal);
        let script = Arg { text: self.arena.alloc_str(&text), raw: "", kind };
        if special == Special::Evaluates {
            let failed =
                self.deeper(Scope { covered: true, ..self.scope }, |it| it.evaluate(script));
            self.admit(failed);
        } else {
            self.run_script(script);
        }
    }

    /// Walks a script in a new shell, which may or may not be given the line's variables.
    pub(super) fn run_script(&mut self, script: Arg<'a>) {
        let scope = Scope { covered: true, ..self.scope };
        self.optionally(|walker| {
            walker.subshell(|walker| {
                walker.forget_values();
                walker.deeper(scope, |walker| walker.evaluate(script))
            })
        });
    }

    /// Walks a script in the current shell.
    pub(super) fn evaluate(&mut self, script: Arg<'a>) -> State<'a> {
        if script.has_holes() {
            self.unknown("the script that it runs is known only at run time");
        }
        if self.spend(script.text.len()) { self.source(script.text) } else { self.state }
    }
}

/// `tsc` for `tsc@5`. A leading `@` starts a scope, and stays.
fn without_version(package: Arg<'_>) -> Arg<'_> {
    match package.text.rfind('@') {
        Some(at) if at > 0 => package.part(&package.text[..at]),
        _ => package,
    }
}
