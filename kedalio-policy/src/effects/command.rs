//! One simple command: what it is, and then what it does.

use super::state::State;
use super::{Act, Face, How, Origin, Run, Stdin, UNKNOWN, Walker};
use crate::Uncertainty;
use crate::glob::has_glob;
use crate::path::base_name;
use crate::programs::tools::is_interpreter;
use crate::programs::variables::{holds_command, is_sensitive};
use crate::programs::{Arg, Invocation, Kind, Role, Special, Standing};
use crate::syntax::{HOLE, Piece, Redirect, Word, assigned_name};

impl<'a> Walker<'a, '_> {
    pub(super) fn simple(
        &mut self,
        (prefix, words): (&'a [Word<'a>], &'a [Word<'a>]),
        redirects: &'a [Redirect<'a>],
    ) -> State<'a> {
        let declares = words.first().is_some_and(|first| {
            matches!(first.raw, "export" | "local" | "declare" | "typeset" | "readonly")
        });
        let mut args = self.list(words.len());
        for word in words {
            let has_braces = |it: &Piece<'_>| matches!(it, Piece::Bare(text) if text.contains('{'));
            if declares && assigned_name(word.raw).is_some() && !word.pieces.iter().any(has_braces)
            {
                args.push(self.assignment(word));
            } else {
                self.expand(word, &mut args);
            }
        }
        let prints_elsewhere = self.redirect(redirects);

        let outer = self.state.variables;
        let mut assignments = self.list(prefix.len());
        for word in prefix {
            let assignment = self.assignment(word);
            self.assign(assignment);
            assignments.push(assignment);
        }
        let (assignments, words) = (assignments.into_bump_slice(), args.into_bump_slice());
        let face = Face { assignments, words, outer: None };
        self.output = None;
        if words.is_empty() {
            if !assignments.is_empty() {
                let is_plain = !assignments.iter().any(|it| is_sensitive(name_of(*it)));
                self.report_assignments(
                    face,
                    if is_plain { Standing::Free } else { Standing::Ordinary },
                );
            }
            return self.state;
        }

        let inner = self.state.variables;
        let mut failed = self.run(face);
        if !assignments.is_empty() {
            // A prefix lasts only for its command, unless that is one of a few builtins.
            let is_unchanged = self.state.variables.is_plainly(inner);
            let lasts = matches!(words[0].text, ":" | "." | "eval" | "export" | "set");
            self.state.variables = match is_unchanged && !lasts {
                true => outer,
                false => self.without_prefix(outer, assignments),
            };
            failed.variables = self.state.variables;
        }
        if prints_elsewhere {
            self.output = None;
        }
        failed
    }

    #[cold]
    pub(super) fn report_assignments(&mut self, face: Face<'a>, standing: Standing) {
        let run = self.describe(face, "", Invocation::scan(self.arena, "", &[]), standing);
        (self.sink)(Act::Run(&run));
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
        if let Some((index, _)) =
            rest.strip_prefix('[').and_then(|it| it.rsplit_once("]=").or(it.rsplit_once("]+=")))
        {
            self.calculate(index);
        }
        if holds_command(name) {
            self.run_script(value);
        }
        // The shell takes these for arithmetic.
        if matches!(name, "RANDOM" | "SRANDOM" | "OPTIND" | "HISTCMD") {
            self.calculate(value.text);
        }
        // Bash also expands a `~` after a colon.
        self.bind(name, if value.text.contains(":~") { UNKNOWN } else { value });
    }

    /// What a variable holds after `NAME+=more`.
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
    pub(super) fn run(&mut self, face: Face<'a>) -> State<'a> {
        let Some((&program, args)) = face.words.split_first() else { return self.state };
        let name = base_name(program.text);
        let is_path = name.len() < program.text.len();
        let is_unknown = match program.kind {
            Kind::Literal => false,
            Kind::Glob | Kind::Unknown => name.contains(HOLE) || has_glob(name),
            Kind::Words => true,
        };
        if is_unknown {
            self.unknown(Uncertainty::DynamicProgram);
        } else if program.raw.len() != program.text.len() && assigned_name(program.text).is_some() {
            // After a continued line, bash may take this for an assignment after all.
            self.run_inner(face.words, None);
        }

        let mut invocation = Invocation::scan(self.arena, name, args);
        let mut standing = self.standing(face, is_path, &invocation);
        let before = self.state;
        let has_global = invocation.flags.first().is_some_and(|first| first.global);
        let moves = invocation.roles.has(Role::Directory);
        let plain =
            if has_global || moves { self.enter_directories(face, &invocation) } else { None };
        if invocation.program().special == Special::Pushes {
            invocation = self.spell_out_push(invocation);
        }
        if has_global && plain.is_none() {
            standing = Standing::Ordinary;
        }
        let run = Run { plain, ..self.describe(face, name, invocation, standing) };
        (self.sink)(Act::Run(&run));

        if let Some(&(sudo, depth)) = self.scope.sudo
            && (is_path || self.scope.depth > depth)
        {
            self.report_under(sudo, name, args);
        }
        if is_path {
            self.mention_as(program, How::READ.from(Origin::Mention));
        }
        for &assignment in face.assignments.iter().filter(|_| face.outer.is_none()) {
            self.mention_value(assignment);
        }
        let mut failed = self.effects(&run);
        if moves {
            (self.state.directories, failed.directories) = (before.directories, before.directories);
        }
        if is_path {
            self.admit(before);
        }
        if !self.functions.is_empty() {
            self.admit(failed);
            self.admit(before);
            self.call_functions(program);
            self.output = None;
            return self.state;
        }
        failed
    }

    /// Reports a command as if `sudo` ran it directly, so that a rule that names both holds.
    #[cold]
    fn report_under(&mut self, sudo: &'a str, name: &'a str, args: &[Arg<'a>]) {
        if !self.spend(size_of_val(args)) {
            return;
        }
        let mut words = self.list(args.len() + 2);
        words.extend([sudo, name].map(Arg::literal).iter().chain(args));
        let face = Face { assignments: &[], words: words.into_bump_slice(), outer: None };
        let invocation = Invocation::scan(self.arena, sudo, &face.words[1..]);
        let run =
            Run { covered: true, ..self.describe(face, sudo, invocation, Standing::Ordinary) };
        (self.sink)(Act::Run(&run));
    }

    fn describe(
        &self,
        face: Face<'a>,
        name: &'a str,
        invocation: Invocation<'a>,
        standing: Standing,
    ) -> Run<'a> {
        Run {
            source: self.scope.text,
            face,
            plain: None,
            name,
            invocation,
            standing,
            covered: self.scope.covered || standing == Standing::Transparent,
            pipeline: self.scope.pipeline.unwrap_or(0),
            directories: self.state.directories,
            variables: self.state.variables,
        }
    }

    fn effects(&mut self, run: &Run<'a>) -> State<'a> {
        let invocation = &run.invocation;
        let special = invocation.program().special;
        self.option_effects(invocation);
        match special {
            Special::Finds => self.find(run),
            _ => self.operand_effects(run),
        }
        self.agent(invocation);
        if let Stdin::Text(code) = self.scope.stdin
            && (is_interpreter(run.name) || special == Special::Awk && invocation.has_flag("f"))
        {
            self.mention_guarded(code);
        }
        let failed = match (invocation.root.program.special, special) {
            (Special::Git, _) => self.git(invocation),
            (_, Special::None) if !invocation.roles.has(Role::Assigns) => self.state,
            _ => self.builtin(run),
        };
        let failed = if invocation.program().is_runner() || !invocation.command.is_empty() {
            self.runner(run)
        } else {
            failed
        };
        if invocation.root.has_aliases {
            self.respell(run);
        }
        if special == Special::LosesBranch && run.standing != Standing::ReadOnly {
            self.state.branches = &[UNKNOWN];
            return self.state;
        }
        self.output = if self.scope.is_heard { self.printed(run) } else { None };
        failed
    }
}

/// The name that an assignment sets.
pub(crate) fn name_of(assignment: Arg<'_>) -> &str {
    assigned_name(assignment.text).unwrap_or_default()
}
