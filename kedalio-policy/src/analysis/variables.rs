//! Tracks the shell variables that a command line sets, and arithmetic on them.

use super::{Argv, Hazard, NUMBER, UNKNOWN, Walker, name_of};
use crate::Uncertainty;
use crate::bytes::has_any;
use crate::programs::variables::{HOST_TOKEN, is_number, is_sensitive, is_volatile, redirects_git};
use crate::programs::{Arg, Kind, SafetyClass};
use crate::syntax::{HOLE, is_name};

/// The most variables that are followed.
const VARIABLES_MAX: usize = 64;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Variables<'a> {
    bindings: &'a [Binding<'a>],
    /// The line may have set any variable to anything.
    lost: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Binding<'a> {
    name: &'a str,
    value: Value<'a>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Value<'a> {
    text: &'a str,
    kind: Kind,
    /// The line put nothing in it but digits, so arithmetic on it can run no command.
    is_number: bool,
}

impl<'a> Value<'a> {
    const UNKNOWN: Self = Self { text: UNKNOWN.text, kind: Kind::Unknown, is_number: false };

    fn of(arg: Arg<'a>) -> Self {
        Self { text: arg.text, kind: arg.kind.min(Kind::Unknown), is_number: is_numeric(arg) }
    }

    /// What a variable contains if it contains either. An absent value comes from the environment.
    fn either(one: Option<Self>, other: Option<Self>) -> Self {
        let is_number = || [one, other].iter().flatten().all(|value| value.is_number);
        match one.zip(other) {
            Some((one, other)) if one == other => one,
            Some((one, other)) if is_number() && one.kind.max(other.kind) < Kind::Unknown => {
                Self::of(NUMBER)
            }
            _ => Self { is_number: is_number(), ..Self::UNKNOWN },
        }
    }
}

pub(super) fn is_numeric(arg: Arg<'_>) -> bool {
    arg.text == NUMBER.text
        || (!arg.text.is_empty() && arg.text.bytes().all(|byte| byte.is_ascii_digit()))
}

impl<'a> Variables<'a> {
    pub(super) const LOST: Self = Self { bindings: &[], lost: true };

    /// The value that the line gave to a variable.
    pub(crate) fn get(self, name: &str) -> Option<Arg<'a>> {
        self.value(name).map(|Value { text, kind, .. }| Arg { text, raw: text, kind })
    }

    fn value(self, name: &str) -> Option<Value<'a>> {
        let binding = self.bindings.iter().find(|binding| binding.name == name);
        binding.map(|binding| binding.value).or(self.lost.then_some(Value::UNKNOWN))
    }

    /// Whether the line put text that cannot be seen in any variable.
    pub(super) fn have_unknown_text(self) -> bool {
        let is_unknown =
            |bound: &Binding<'_>| bound.value.kind == Kind::Unknown && !bound.value.is_number;
        self.lost || self.bindings.iter().any(is_unknown)
    }

    /// The same variables in another arena, with each text put through `copy`.
    pub(super) fn copied<'b>(
        self,
        arena: &'b bumpalo::Bump,
        copy: impl Fn(&str) -> &'b str,
    ) -> Variables<'b> {
        let bindings = self.bindings.iter().map(|&Binding { name, value }| Binding {
            name: copy(name),
            value: Value { text: copy(value.text), kind: value.kind, is_number: value.is_number },
        });
        Variables { bindings: arena.alloc_slice_fill_iter(bindings), lost: self.lost }
    }

    pub(super) fn text_bytes(self) -> usize {
        self.bindings.iter().map(|bound| bound.name.len() + bound.value.text.len()).sum()
    }

    pub(super) fn is_identical(self, other: Self) -> bool {
        std::ptr::eq(self.bindings, other.bindings) && self.lost == other.lost
    }
}

impl<'a> Walker<'a, '_> {
    /// What `$name` expands to.
    pub(super) fn variable(&mut self, name: &str) -> Arg<'a> {
        self.check_for_host_token(name);
        let value = match (self.state.variables.get(name), name) {
            _ if is_volatile(name) && !is_number(name) => UNKNOWN,
            (Some(_), _) if is_number(name) => UNKNOWN,
            (Some(value), _) => value,
            (None, "HOME") => self.places.home.map_or(UNKNOWN, Arg::literal),
            (None, "PWD") => self.current_directory(),
            (None, _) if is_number(name) => NUMBER,
            (None, _) => UNKNOWN,
        };
        if self.spend(value.text.len()) { value } else { UNKNOWN }
    }

    pub(super) fn current_directory(&self) -> Arg<'a> {
        if let [only] = self.state.directories { *only } else { UNKNOWN }
    }

    pub(super) fn check_for_host_token(&mut self, name: &str) {
        if name == HOST_TOKEN {
            self.hazard(Hazard::HostToken);
        }
    }

    /// Looks for the host's token in text from which a program may take the name of a variable.
    #[inline]
    pub(super) fn search_for_host_token(&mut self, text: &str) {
        if text.len() >= HOST_TOKEN.len()
            && has_any(text, &[HOST_TOKEN.as_bytes()[0]])
            && text.contains(HOST_TOKEN)
        {
            let words = text.split(|ch: char| !ch.is_ascii_alphanumeric() && ch != '_');
            words.for_each(|word| self.check_for_host_token(word));
        }
    }

    pub(super) fn bind(&mut self, name: &'a str, value: Arg<'a>) {
        self.check_for_host_token(name);
        self.state.git.redirects_pushes |= redirects_git(name);
        self.state.variables = self.with_binding(self.state.variables, name, Value::of(value));
        if matches!(name, "IFS" | "CDPATH" | "HOME") {
            self.revisit_deferred_scripts();
        }
    }

    /// Binds a variable that a command sets as a side effect, as `read` and `for` do.
    pub(super) fn set(&mut self, name: &'a str, value: Arg<'a>) {
        if !is_name(name) {
            return self.unknown(Uncertainty::CommandInAssignedName);
        }
        if is_sensitive(name) {
            let text = self.concat(&[name, "=", UNKNOWN.text]);
            let assignments = self.arena.alloc([Arg { text, raw: text, kind: Kind::Unknown }]);
            let argv = Argv { assignments, words: &[], outer: None };
            self.report_assignments(argv, SafetyClass::Ordinary);
        }
        self.bind(name, value);
    }

    fn with_binding(
        &mut self,
        old: Variables<'a>,
        name: &'a str,
        value: Value<'a>,
    ) -> Variables<'a> {
        if old.lost || old.bindings.len() >= VARIABLES_MAX || !self.spend(size_of_val(old.bindings))
        {
            return Variables::LOST;
        }
        let mut bindings = self.list(old.bindings.len() + 1);
        bindings.extend(old.bindings);
        match bindings.iter_mut().find(|binding: &&mut Binding<'a>| binding.name == name) {
            Some(binding) => binding.value = value,
            None => bindings.push(Binding { name, value }),
        }
        Variables { bindings: bindings.into_bump_slice(), lost: false }
    }

    /// Keeps only that the line set its variables, and not what to.
    pub(super) fn forget_values(&mut self) {
        let old = self.state.variables;
        let unknown = |bound: &Binding<'a>| Binding {
            value: Value::either(Some(bound.value), None),
            ..*bound
        };
        if self.spend(size_of_val(old.bindings)) {
            self.state.variables.bindings =
                self.arena.alloc_slice_fill_iter(old.bindings.iter().map(unknown));
        } else {
            self.state.variables = Variables::LOST;
        }
    }

    /// The variables after a command that had a prefix, and that set some itself.
    #[cold]
    pub(super) fn without_prefix(
        &mut self,
        outer: Variables<'a>,
        prefix: &[Arg<'a>],
    ) -> Variables<'a> {
        let now = self.state.variables;
        let is_own = |binding: &&Binding<'a>| {
            binding.name != "IFS"
                || outer.value("IFS").is_some()
                || prefix.iter().all(|arg| name_of(*arg) != "IFS")
        };
        let mut kept = self.list(now.bindings.len());
        kept.extend(now.bindings.iter().filter(is_own));
        let kept = Variables { bindings: kept.into_bump_slice(), ..now };
        self.merge_variables(outer, kept)
    }

    pub(super) fn merge_variables(
        &mut self,
        one: Variables<'a>,
        other: Variables<'a>,
    ) -> Variables<'a> {
        if one.is_identical(other) {
            return one;
        }
        let bytes = size_of_val(one.bindings) + size_of_val(other.bindings);
        if one.lost || other.lost || !self.spend(bytes) {
            return Variables::LOST;
        }
        let added = other.bindings.iter().filter(|bound| one.value(bound.name).is_none());
        let mut bindings = self.list(one.bindings.len());
        bindings.extend(one.bindings.iter().chain(added).map(|&Binding { name, .. }| Binding {
            name,
            value: Value::either(one.value(name), other.value(name)),
        }));
        Variables { bindings: bindings.into_bump_slice(), lost: false }
    }

    /// Follows an arithmetic expression. Bash evaluates the value of each name in it as one more
    /// expression, and runs any `$(…)` that it then finds in a subscript.
    pub(super) fn calculate(&mut self, expression: &'a str) {
        let mut is_safe = !expression.contains([HOLE, '$', '`']);
        let comparisons = ["==", "!=", "<=", ">="].map(|sign| expression.matches(sign).count());
        let shifts = ["<<=", ">>="].iter().any(|shift| expression.contains(shift));
        let assigns = expression.matches('=').count()
            > comparisons.iter().sum::<usize>() + comparisons[0]
            || shifts
            || expression.contains("++")
            || expression.contains("--");
        let names = expression.split(|ch: char| !ch.is_ascii_alphanumeric() && ch != '_');
        for name in names.filter(|name| is_name(name)) {
            self.check_for_host_token(name);
            is_safe &= self.is_safe_in_arithmetic(name);
            if assigns {
                self.set(name, NUMBER);
            }
        }
        if !is_safe {
            self.unknown(Uncertainty::CommandInArithmetic);
        }
    }

    pub(super) fn is_safe_in_arithmetic(&self, name: &str) -> bool {
        let is_given = !is_name(name) && !is_number(name) && self.scope.depth > 0;
        let value = self.state.variables.value(name);
        !is_given
            && !is_volatile(name)
            && value.is_none_or(|value| value.is_number || value.text.is_empty())
    }
}
