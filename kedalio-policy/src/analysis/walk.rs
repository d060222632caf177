//! Walks the syntax tree of a command line: lists, pipelines, loops and functions.
//!
//! Each step leaves the state after success in `self.state`, and returns the state after failure.

use super::long_line::SHORT_BYTES_MAX;
use super::state::State;
use super::variables::is_numeric;
use super::{Function, Hazard, NUMBER, Stdin, UNKNOWN, WALK_BYTES_PER_BYTE, Walker};
use crate::Uncertainty;
use crate::programs::{Arg, Kind};
use crate::syntax::{
    self, Command, Form, Pipeline, Script, Separator, SyntaxError, Word, has_hole,
};

/// The most values of a `for` loop that are followed one by one.
const UNROLLED_MAX: usize = 32;
/// The most functions that are followed.
const FUNCTIONS_MAX: usize = 64;

impl<'a> Walker<'a, '_> {
    /// Walks a whole command line.
    pub(super) fn line(&mut self, text: &'a str) {
        if has_hole(text) {
            self.unknown(Uncertainty::NulCharacter);
        }
        if text.len() > SHORT_BYTES_MAX {
            return self.long_line(text);
        }
        self.source(text);
    }

    /// Parses text and walks it in the current shell.
    pub(super) fn source(&mut self, text: &'a str) -> State<'a> {
        let (script, fault) = syntax::parse(self.arena, text, self.scope.depth);
        self.clause(text);
        let scope = if script.len() > 1 { self.scope.shared() } else { self.scope };
        let failed = self.within(scope, |walker| walker.script(script));
        if let Some(fault) = fault {
            self.syntax_error(fault);
        }
        failed
    }

    pub(super) fn syntax_error(&mut self, fault: SyntaxError) {
        match fault {
            SyntaxError::Syntax => self.unknown(Uncertainty::ShellSyntax),
            SyntaxError::TooDeep => self.hazard(Hazard::TooDeep),
            SyntaxError::TooLarge => self.give_up(),
        }
    }

    pub(super) fn script(&mut self, script: Script<'a>) -> State<'a> {
        let mut failed = self.state;
        for list in script.split_inclusive(|item| {
            matches!(item.then, Separator::Sequence | Separator::Background)
        }) {
            self.merge_in(failed);
            if list.last().is_some_and(|last| last.then == Separator::Background) {
                let before = self.state;
                let own = self.subshell(|walker| walker.and_or(list));
                self.merge_in(own);
                self.merge_in(before);
                failed = self.state;
            } else {
                failed = self.and_or(list);
            }
        }
        failed
    }

    fn and_or(&mut self, list: &'a [Pipeline<'a>]) -> State<'a> {
        let failed = self.pipeline(&list[0]);
        self.rest_of_list(failed, list[0].then, &list[1..])
    }

    /// Goes on with a list, whose last pipeline left `failed` and is followed by `then`.
    #[inline]
    pub(super) fn rest_of_list(
        &mut self,
        mut failed: State<'a>,
        mut then: Separator,
        rest: &'a [Pipeline<'a>],
    ) -> State<'a> {
        for pipeline in rest {
            if std::mem::replace(&mut then, pipeline.then) == Separator::And {
                let own = self.pipeline(pipeline);
                failed = self.merge(failed, own);
            } else {
                let succeeded = std::mem::replace(&mut self.state, failed);
                failed = self.pipeline(pipeline);
                self.state = self.merge(succeeded, self.state);
            }
        }
        failed
    }

    fn pipeline(&mut self, pipeline: &'a Pipeline<'a>) -> State<'a> {
        let mut failed = match pipeline.stages {
            [only] => self.command(only),
            stages => self.stages(stages),
        };
        if pipeline.negated {
            std::mem::swap(&mut self.state, &mut failed);
        }
        failed
    }

    fn stages(&mut self, stages: &'a [Command<'a>]) -> State<'a> {
        let outer = self.scope;
        self.pipelines += 1;
        self.scope.pipeline = outer.pipeline.or(Some(self.pipelines));
        for (position, stage) in stages.iter().enumerate() {
            self.scope.is_captured = outer.is_captured || position + 1 < stages.len();
            let before = self.state;
            let failed = self.subshell(|walker| walker.command(stage));
            // Stages run side by side, so none can count on another's having finished.
            if !self.state.is_identical(&before) || !failed.is_identical(&before) {
                self.merge_in(failed);
                self.merge_in(before);
            }
            self.scope.stdin = self.output.map_or(Stdin::Unknown, Stdin::Text);
        }
        self.scope = outer;
        self.state
    }

    pub(super) fn command(&mut self, command: &'a Command<'a>) -> State<'a> {
        self.clause(command.text);
        if !self.fits(0) {
            return self.state;
        }
        let (outer, before) = (self.scope, self.state);
        self.scope.text = command.text;
        let failed = if let Form::Simple { words, assignments } = command.form {
            self.simple(words.split_at(assignments), command.redirects)
        } else {
            self.redirect(command.redirects);
            let failed = self.deeper(self.scope.shared(), |walker| walker.compound(command));
            self.output = None;
            failed
        };
        self.scope = outer;
        // A redirection that fails keeps its command from running.
        if command.redirects.is_empty() { failed } else { self.merge(failed, before) }
    }

    #[cold]
    fn compound(&mut self, command: &'a Command<'a>) -> State<'a> {
        match command.form {
            Form::Simple { .. } => {}
            Form::Subshell(script) => return self.subshell(|walker| walker.script(script)),
            Form::Group(script) => return self.script(script),
            Form::If(branches) => self.branches(branches),
            Form::Loop { condition, body } => self.repeat(command.text, |walker| {
                let stopped = walker.script(condition);
                walker.merge_in(stopped);
                let stopped = walker.state;
                let failed = walker.script(body);
                walker.merge(failed, stopped)
            }),
            Form::For { name, values, body } => self.for_loop(command.text, name, values, body),
            Form::Case { words, arms } => {
                for word in words {
                    self.value(word);
                }
                // An arm may fall through to the next, or be passed over.
                for arm in arms {
                    self.optionally(|walker| walker.script(arm));
                }
            }
            Form::Test(words) => self.double_brackets(words),
            Form::Arithmetic(pieces) => self.arithmetic(pieces),
            Form::Function { name, body } => self.define(name, body),
        }
        self.state
    }

    /// Walks something that may or may not run.
    pub(super) fn optionally(&mut self, walk: impl FnOnce(&mut Self) -> State<'a>) {
        let before = self.state;
        let failed = walk(self);
        self.merge_in(failed);
        self.state = self.merge(before, self.state);
    }

    fn branches(&mut self, branches: &'a [(Script<'a>, Script<'a>)]) {
        let mut after = self.state.ended();
        for (condition, body) in branches {
            let otherwise =
                if condition.is_empty() { self.state.ended() } else { self.script(condition) };
            let failed = self.script(body);
            self.merge_in(failed);
            after = self.merge(after, self.state);
            self.state = otherwise;
        }
        self.state = self.merge(after, self.state);
    }

    /// Walks a loop's body until one more round could start in no new state.
    fn repeat(&mut self, text: &str, round: impl Fn(&mut Self) -> State<'a>) {
        loop {
            let before = self.state;
            self.optionally(|walker| walker.catching_jumps(&round));
            if self.state == before || !self.spend_on_text(text) {
                return;
            }
        }
    }

    /// Walks a loop's or a function's body, which may be left early.
    fn catching_jumps(&mut self, walk: impl FnOnce(&mut Self) -> State<'a>) -> State<'a> {
        let failed = walk(self);
        // A jump may leave several loops, so it stays on record for the outer ones too.
        let Some(jumped) = self.jumped else { return failed };
        self.merge_in(jumped);
        self.merge(failed, jumped)
    }

    fn for_loop(
        &mut self,
        text: &str,
        name: &'a str,
        words: Option<&'a [Word<'a>]>,
        body: Script<'a>,
    ) {
        let mut values = self.list(4);
        match words {
            Some(words) => words.iter().for_each(|word| self.expand(word, &mut values)),
            None => values.push(UNKNOWN),
        }
        let cost = text.len() * values.len() * WALK_BYTES_PER_BYTE;
        let unrolls = values.len() <= UNROLLED_MAX && self.fuel > Some(self.fuel_reserve + cost);
        if values.is_empty() || (values.len() > 1 && !(unrolls && self.spend(cost))) {
            let any = if values.iter().all(|value| is_numeric(*value)) { NUMBER } else { UNKNOWN };
            values.clear();
            values.push(any);
        }
        for value in values {
            let value = if value.kind == Kind::Words { UNKNOWN } else { value };
            let round = |walker: &mut Self| {
                walker.set(name, value);
                walker.script(body)
            };
            if value.kind == Kind::Literal {
                let failed = self.catching_jumps(round);
                self.merge_in(failed);
            } else {
                self.repeat(text, round);
            }
        }
    }

    /// A function's body is judged where it is defined, and again wherever the line calls it.
    fn define(&mut self, name: &'a str, body: &'a Command<'a>) {
        let before = self.state;
        self.subshell(|walker| walker.command(body));
        self.state = before;
        if self.functions.len() == FUNCTIONS_MAX {
            return self.unknown(Uncertainty::TooManyFunctions);
        }
        if !self.functions.iter().any(|function| std::ptr::eq(function.body, body)) {
            self.functions.push(Function { name, body, is_running: false });
        }
    }

    /// Walks the functions that a command may stand for.
    #[cold]
    pub(super) fn call_functions(&mut self, program: Arg<'a>) {
        for index in 0..self.functions.len() {
            let Function { name, body, is_running } = self.functions[index];
            if name == program.text && is_running {
                self.unknown(Uncertainty::RecursiveFunction);
            } else if name == program.text && self.spend_on_text(body.text) {
                self.functions[index].is_running = true;
                let scope = self.scope;
                self.optionally(|walker| {
                    walker.deeper(scope, |walker| {
                        walker.catching_jumps(|walker| walker.command(body))
                    })
                });
                self.functions[index].is_running = false;
            }
        }
    }
}
