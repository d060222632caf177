//! Analyses commands that run other commands, such as `sudo`, `xargs` and `bash -c`.

use super::builtins::is_stdin;
use super::expand::PIPE_PATH;
use super::state::State;
use super::{ANY_WORDS, AccessMode, Argv, Exec, Scope, Stdin, UNKNOWN, Walker};
use crate::Uncertainty;
use crate::programs::{Arg, Invocation, Kind, Operands, Role, SafetyClass, Special};
use crate::syntax::assigned_name;

impl<'a> Walker<'a, '_> {
    /// Walks what a runner runs, and returns the state after its failure.
    #[inline(never)]
    pub(super) fn runner(&mut self, exec: &Exec<'a>) -> State<'a> {
        let (invocation, program) = (&exec.invocation, exec.invocation.program());
        if invocation.roles.has(Role::Lists) {
            return self.state;
        }
        let splits =
            invocation.own_operands().iter().any(|operand| operand.arg.kind == Kind::Words);
        if invocation.may_shift || splits {
            self.unknown(Uncertainty::MayChangeCommand);
        }
        let elsewhere = self.scope.elsewhere || program.special == Special::Elsewhere;
        let sudo = match (program.special, program.operands) {
            (Special::OpensShell, Operands::Command(_)) => {
                Some(&*self.arena.alloc((exec.name, self.scope.depth + 1)))
            }
            _ => self.scope.sudo,
        };
        self.within(Scope { elsewhere, sudo, ..self.scope }, |walker| match program.operands {
            Operands::Shell => walker.shell(exec),
            _ if invocation.command.is_empty() => {
                let opens_shell =
                    matches!(program.special, Special::OpensShell | Special::Elsewhere);
                let is_fed = !matches!(walker.scope.stdin, Stdin::Inherited);
                let has_script = invocation.roles.has(Role::Runs);
                if (opens_shell && is_fed && !has_script) || exec.name == "parallel" {
                    walker.run_stdin();
                }
            }
            Operands::Script(_) => walker.joined_script(exec),
            _ if invocation.roles.has(Role::Inline) => walker.joined_script(exec),
            _ => walker.command_of(exec),
        });
        self.past_unlisted_option(exec);
        self.state
    }

    /// An option that is not listed may take the next word, and then the command starts later.
    fn past_unlisted_option(&mut self, exec: &Exec<'a>) {
        let (invocation, words) = (&exec.invocation, exec.argv.words);
        let start = words.len() - after_subcommand(exec).len();
        let end = words.len().min(words.len() + 1 - invocation.command.len().min(words.len()));
        let may_take_next = |at: &usize| {
            let name = words[*at].text.strip_prefix("--").unwrap_or_default();
            !name.is_empty()
                && !name.contains('=')
                && invocation.grammar.long(name).is_none()
                && !words[at + 1].text.starts_with('-')
        };
        let Some(at) = (start..end.saturating_sub(1)).find(may_take_next) else { return };
        if !self.spend(size_of_val(words)) {
            return;
        }
        let others = self.chained(&words[..at], &words[at + 2..]);
        let command = Invocation::scan(self.arena, exec.name, &others[1..]).command;
        if command.first().is_some_and(|program| program.kind == Kind::Literal) {
            self.run_inner(others, None);
        }
    }

    /// Walks a command once more under the other name of its program.
    #[cold]
    pub(super) fn respell(&mut self, exec: &Exec<'a>) {
        let Invocation { root, operands, subcommands, .. } = exec.invocation;
        let (alias, rest) = match (root.program.alias, operands.first()) {
            _ if self.scope.is_respelled => return,
            ("", Some(first)) if subcommands > 0 => {
                let grammar = root.subcommand(first.arg.text);
                (grammar.map_or("", |grammar| grammar.program.alias), after(exec, first.arg))
            }
            (alias, _) => (alias, &exec.argv.words[1..]),
        };
        if alias.is_empty() {
            return;
        }
        let mut words = self.list(rest.len() + 2);
        let spelled =
            |word| if word == "*" { &exec.name[root.program.prefix.len()..] } else { word };
        words.extend(alias.split(' ').map(spelled).map(Arg::literal).chain(rest.iter().copied()));
        // Aliases may name each other, but a name that loses its prefix never comes back.
        let scope = Scope { is_respelled: root.program.prefix.is_empty(), ..self.scope };
        self.within(scope, |walker| walker.run_inner(words.into_bump_slice(), None));
    }

    fn command_of(&mut self, exec: &Exec<'a>) {
        let invocation = &exec.invocation;
        let is_transparent = exec.safety == SafetyClass::Transparent;
        let outer = is_transparent.then(|| &*self.arena.alloc(exec.argv));
        let mut words = self.list(invocation.command.len() + 1);
        words.extend(invocation.command.iter().skip_while(|arg| arg.text == "-"));
        let mut scope = self.scope;
        match (invocation.program().special, words.first_mut()) {
            (Special::Fetches, Some(package)) => {
                *package = Arg::without_version(*package);
                // The runner keeps a `--` after the package for itself.
                if words.get(1).is_some_and(|second| second.text == "--") {
                    words.remove(1);
                }
            }
            (Special::Repeats, _) => words.insert(0, exec.argv.words[0]),
            (Special::Feeds, _) => {
                let default = (invocation.roles.has(Role::Placeholder) || exec.name != "xargs")
                    .then_some("{}");
                let placeholder =
                    invocation.values(Role::Placeholder).last().map(|arg| arg.text).or(default);
                let before = self.arena.alloc_slice_copy(&words);
                if let Some(placeholder) = placeholder {
                    words
                        .iter_mut()
                        .for_each(|word| *word = self.replace(*word, placeholder, UNKNOWN));
                }
                if words.as_slice() == before {
                    words.push(ANY_WORDS);
                }
                (scope.xargs, scope.stdin) = (outer, Stdin::File(Arg::literal("")));
            }
            _ => {}
        }
        self.within(scope, |walker| walker.run_inner(words.into_bump_slice(), outer));
    }

    /// An argument with `value` wherever it has `placeholder`.
    pub(super) fn replace(&mut self, arg: Arg<'a>, placeholder: &str, value: Arg<'a>) -> Arg<'a> {
        let fits = !placeholder.is_empty() && placeholder.len() <= arg.text.len();
        let count = if fits { arg.text.matches(placeholder).count() } else { 0 };
        if count == 0 || !self.spend(arg.text.len() + count * value.text.len()) {
            return arg;
        }
        let text = self.arena.alloc_str(&arg.text.replace(placeholder, value.text));
        Arg { text, raw: arg.raw, kind: arg.kind.max(value.kind) }
    }

    /// Walks a command that another runs. Unless that one is transparent, its rule covers this one.
    #[cold]
    pub(super) fn run_inner(&mut self, words: &'a [Arg<'a>], outer: Option<&'a Argv<'a>>) {
        if !self.spend(size_of_val(words)) {
            return;
        }
        let count = words.iter().take_while(|word| assigned_name(word.text).is_some()).count();
        let (own, words) = words.split_at(count);
        let assignments = outer.map_or(own, |outer| outer.assignments);
        let scope = Scope { covered: self.scope.covered || outer.is_none(), ..self.scope };
        // Some wrappers run a builtin in this very shell, and others in a process of its own.
        self.optionally(|walker| {
            own.iter().for_each(|&assignment| walker.assign(assignment));
            walker.deeper(scope, |walker| walker.exec(Argv { assignments, words, outer }))
        });
    }

    /// Walks a script file as the program that it is, so that a rule that names it matches.
    pub(super) fn run_file(&mut self, words: &'a [Arg<'a>]) {
        if words.first().is_some_and(|file| !file.has_holes() && file.text.contains(['.', '/'])) {
            self.run_inner(words, None);
        } else {
            words.iter().for_each(|&word| self.mention(word));
        }
    }

    fn shell(&mut self, exec: &Exec<'a>) {
        let invocation = &exec.invocation;
        match invocation.command {
            // An option that is turned off changes nothing here, so the rest is read without it.
            [first, rest @ ..]
                if first.text.starts_with('+')
                    && first.kind == Kind::Literal
                    && !first.text.contains(['c', 's']) =>
            {
                let values = first.text.matches(['o', 'O']).count().min(rest.len());
                let before = &exec.argv.words[..exec.argv.words.len() - invocation.command.len()];
                self.run_inner(self.chained(before, &rest[values..]), None);
            }
            [first, ..] if first.text.starts_with('+') || first.may_be_option() => {
                self.unknown(Uncertainty::DynamicScript);
            }
            [script, rest @ ..] if invocation.roles.has(Role::Inline) => {
                self.run_script(*script);
                rest.iter().for_each(|&arg| self.mention(arg));
            }
            [file, ..] if file.text == PIPE_PATH => self.unknown(Uncertainty::RunsCommandOutput),
            [file, ..] if !is_stdin(*file) && !invocation.has_flag("s") => {
                self.mention_as(*file, AccessMode::NAME_READ);
                self.run_file(invocation.command);
            }
            _ => self.run_stdin(),
        }
    }

    pub(super) fn run_stdin(&mut self) {
        match self.scope.stdin {
            Stdin::Text(script) => {
                let scope = Scope { stdin: Stdin::Unknown, ..self.scope };
                self.within(scope, |walker| walker.run_script(script));
            }
            Stdin::File(file) => {
                let words = self.arena.alloc([file]);
                let scope = Scope { stdin: Stdin::Inherited, ..self.scope };
                self.within(scope, |walker| walker.run_file(words));
            }
            Stdin::Inherited | Stdin::Unknown => self.unknown(Uncertainty::RunsScriptFromInput),
        }
    }

    fn joined_script(&mut self, exec: &Exec<'a>) {
        let (words, special) = (exec.invocation.command, exec.invocation.program().special);
        let end =
            words.iter().position(|arg| special == Special::Feeds && arg.text.starts_with(":::"));
        let (words, inputs) = words.split_at(end.unwrap_or(words.len()));
        inputs.iter().skip(1).for_each(|&input| self.mention(input));
        // With no command, `parallel` runs each input.
        if words.is_empty() && inputs.first().is_some_and(|mark| mark.text == ":::") {
            inputs[1..].iter().for_each(|&input| self.run_script(input));
        }
        // Whoever quotes a later word, as in `sh -c 'a b'`, means it to stay one. An option such as
        // `parallel -q` or `watch -x` makes it so.
        let has_blank = |word: &Arg<'_>| word.text.contains(' ');
        if let [program, args @ ..] = words
            && special != Special::Evaluates
            && !has_blank(program)
            && args.iter().any(has_blank)
        {
            let invocation = Invocation { command: words, ..exec.invocation };
            self.command_of(&Exec { invocation, ..*exec });
        }
        let texts: Vec<_> = words.iter().map(|word| word.text).collect();
        let mut text = texts.join(" ");
        if special == Special::Feeds {
            let placeholder = exec.invocation.values(Role::Placeholder).last();
            text = text.replace(placeholder.map_or("{}", |arg| arg.text), "$@") + " $@";
        }
        let kind = words.iter().map(|word| word.kind).max().unwrap_or(Kind::Literal);
        let script = Arg { text: self.arena.alloc_str(&text), raw: "", kind };
        if special == Special::Evaluates {
            let failed = self.evaluate(script);
            self.merge_in(failed);
        } else {
            self.run_script(script);
        }
    }

    /// Walks a script in a new shell, which may or may not be given the line's variables.
    #[cold]
    pub(super) fn run_script(&mut self, script: Arg<'a>) {
        self.optionally(|walker| {
            walker.subshell(|walker| {
                walker.forget_values();
                walker.evaluate(script)
            })
        });
    }

    /// Walks a script in the current shell. The rule of the command that runs it covers it.
    pub(super) fn evaluate(&mut self, script: Arg<'a>) -> State<'a> {
        self.deeper(Scope { covered: true, may_be_prose: false, ..self.scope }, |walker| {
            if script.has_holes() {
                walker.unknown(Uncertainty::DynamicScript);
            }
            let is_paid = walker.spend_on_text(script.text);
            if is_paid { walker.source(script.text) } else { walker.state }
        })
    }
}

/// The words after one of a command's own.
fn after<'a>(exec: &Exec<'a>, own: Arg<'a>) -> &'a [Arg<'a>] {
    let at = exec.argv.words.iter().position(|word| std::ptr::eq(word.text, own.text));
    &exec.argv.words[at.unwrap_or(0) + 1..]
}

fn after_subcommand<'a>(exec: &Exec<'a>) -> &'a [Arg<'a>] {
    let subcommands = &exec.invocation.operands[..exec.invocation.subcommands];
    subcommands.last().map_or(&exec.argv.words[1..], |last| after(exec, last.arg))
}
