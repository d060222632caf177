//! Judges each action of a call against the guards and each level of a chain.

mod explain;
mod guards;

use std::cell::OnceCell;
use std::cmp::max_by_key;

use bumpalo::Bump;
use serde_json::Value;

use crate::analysis::{Access, Action, Argv, Exec, Hazard, Interest, Mentions, Origin, Walker};
use crate::arena::{Arena, has_grown};
use crate::call::Tool;
use crate::path::{Places, below};
use crate::permissions::{Permissions, added_directory};
use crate::programs::{Kind, SafetyClass, Special};
use crate::rules::{
    CommandTarget, Hit, PathTarget, Progress, RuleId, RuleSet, Spelling, ToolCall, canonical_tool,
    compact_line,
};
use crate::{Call, Chain, Context, Uncertainty, Verdict};
pub(crate) use explain::{each_part, explain};
use guards::Guard;

/// What is judged: the call as a whole, or one thing that it does.
#[derive(Clone, Copy)]
pub(crate) enum Judged<'a> {
    Call(&'a ToolCall<'a>),
    Action(Action<'a>),
}

/// The verdict on one part, and what decided it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Outcome {
    /// A restrictive rule of the chain's delegation at this place.
    Restricted(usize, Hit),
    /// A search would open a file that such a rule names. It is refused whatever the rule's list,
    /// since it can leave the file out. The number is where the first restricted name ends in its path.
    Opens(usize, Hit, usize),
    Guarded(Guard),
    /// The call or its context fails to validate.
    Invalid,
    /// This level does not allow it.
    Uncovered(usize),
    /// Every level allows it, and the last one for this reason.
    Allowed(usize, AllowSource),
    /// It needs no rule, and nothing restricts it.
    Free,
}

/// What allows a part at one level.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum AllowSource {
    Rule(RuleId),
    Baseline,
    AcceptEdits,
    /// It is a file of a command, inside the worktree.
    Command,
}

impl Outcome {
    pub(crate) fn is_restriction(self) -> bool {
        matches!(self, Self::Restricted(..) | Self::Opens(..) | Self::Guarded(_) | Self::Invalid)
    }

    pub(crate) fn verdict(self) -> Verdict {
        match self {
            Self::Restricted(_, hit) => hit.verdict(),
            Self::Opens(..) => Verdict::Deny,
            Self::Guarded(guard) => guard.verdict(),
            Self::Invalid | Self::Uncovered(_) => Verdict::Ask,
            Self::Allowed(..) | Self::Free => Verdict::Allow,
        }
    }
}

/// Judges a call, and reports each of its parts.
pub(crate) fn judge(
    chain: &Chain,
    call: &Call,
    context: &Context,
    mut report: impl FnMut(Judged<'_>, Outcome),
) {
    let (tool, field) = Tool::of(call);
    let subject = call.checked_subject(field);
    let text = subject.as_ref().map_or("", |text| text);
    let name = canonical_tool(&call.tool);
    let whole = ToolCall::new(call, name, tool, text);
    if subject.is_err() || context.validate().is_err() {
        let outcome =
            restriction(chain, None, &whole).filter(|outcome| outcome.verdict() > Verdict::Ask);
        return report(Judged::Call(&whole), outcome.unwrap_or(Outcome::Invalid));
    }

    let arena = Arena::take();
    let places = Places::new(&arena, context);
    let mut judge = Judge {
        chain,
        context,
        arena: &arena,
        places,
        real_places: OnceCell::new(),
        is_worktree_named: OnceCell::new(),
        is_worktree_guarded: OnceCell::new(),
        call: &whole,
        line: (tool == Tool::Shell).then_some(text),
        line_rules: OnceCell::new(),
        progress: Progress::default(),
        has_push_rule: false,
    };
    report(Judged::Call(&whole), judge.whole(tool));
    if tool == Tool::Shell && name != "Bash" {
        let shell = ToolCall::new(call, "Bash", tool, text);
        report(Judged::Call(&whole), restriction(chain, None, &shell).unwrap_or(Outcome::Free));
    }

    let is_guarded = places.runs_root.is_some() || places.host_token.is_some();
    let mentions = match (chain.restricts_paths, is_guarded) {
        (false, false) => Mentions::None,
        (false, true) if context.links.is_empty() => Mentions::Outside,
        _ => Mentions::All,
    };
    let covered_reads = mentions != Mentions::None;
    let interest = Interest { mentions, covered_reads, clauses: chain.restricts_clauses };
    let mut sink = |action: Action<'_>| {
        let outcome =
            if has_grown(&arena) { judge.action_apart(action) } else { judge.action(action) };
        report(Judged::Action(action), outcome);
    };
    let is_watched = |name: &str| {
        chain.program_filter.may_have_name(name)
            && chain.delegations().iter().any(|set| set.rule_set().restricted.names(name))
    };
    let mut walker = Walker::new(&arena, context, places, interest, &mut sink);
    if mentions == Mentions::All && context.links.is_empty() {
        walker.filter_mentions(&chain.path_filter);
    }
    walker.guessing(&is_watched).walk(call, tool, text);
}

/// What the chain restricts about a call as a whole.
#[inline]
fn restriction(chain: &Chain, guard: Option<Guard>, call: &ToolCall<'_>) -> Option<Outcome> {
    strictest(chain, guard, |_, rules| rules.tools.strictest(call))
}

/// The strictest of a guard and of what each delegation of the chain restricts. Of equals, a rule
/// says more than a guard that only asks, and the root's rule more than a child's.
#[inline]
fn strictest(
    chain: &Chain,
    guard: Option<Guard>,
    mut hit: impl FnMut(usize, &RuleSet) -> Option<Hit>,
) -> Option<Outcome> {
    let mut found: Option<(usize, Hit)> = None;
    for (set, delegation) in chain.delegations().iter().enumerate() {
        let rank = |hit: Hit| (hit.verdict(), hit.is_sure);
        if let Some(hit) = hit(set, delegation.rule_set())
            && found.is_none_or(|(_, old)| rank(hit) > rank(old))
        {
            found = Some((set, hit));
        }
    }
    match (found, guard) {
        (Some((set, hit)), Some(guard)) if hit.is_sure && hit.verdict() >= guard.verdict() => {
            Some(Outcome::Restricted(set, hit))
        }
        (_, Some(guard)) => Some(Outcome::Guarded(guard)),
        (found, None) => found.map(|(set, hit)| Outcome::Restricted(set, hit)),
    }
}

struct Judge<'a> {
    chain: &'a Chain,
    context: &'a Context,
    arena: &'a Bump,
    places: Places<'a>,
    real_places: OnceCell<Places<'a>>,
    is_worktree_named: OnceCell<bool>,
    is_worktree_guarded: OnceCell<bool>,
    call: &'a ToolCall<'a>,
    /// The command line, when the tool is a shell.
    line: Option<&'a str>,
    /// For each level, the rule that spells out the whole line.
    line_rules: OnceCell<Vec<Option<RuleId>>>,
    progress: Progress,
    /// Whether the root has a rule besides its default `Bash` for the latest `git push`.
    has_push_rule: bool,
}

impl Judge<'_> {
    /// Each level must allow a part.
    #[inline]
    fn cover(
        &self,
        covers: impl Fn(usize, &RuleSet, &Permissions) -> Option<AllowSource>,
    ) -> Outcome {
        let mut outcome = Outcome::Uncovered(0);
        for (level, delegation) in self.chain.levels().iter().enumerate() {
            match covers(level, delegation.rule_set(), delegation.permissions()) {
                Some(cover) => outcome = Outcome::Allowed(level, cover),
                None => return Outcome::Uncovered(level),
            }
        }
        outcome
    }

    fn whole(&self, tool: Tool) -> Outcome {
        let switch = self.call.extra("dangerouslyDisableSandbox");
        let is_off = |value: &Value| !(value.is_null() || *value == false || value == "false");
        let hazard = match tool {
            _ if switch.is_some_and(is_off) => Some(Hazard::SandboxOff),
            Tool::Fetches if self.call.host.is_none() => {
                Some(Hazard::Unknown(Uncertainty::UrlWithoutHost))
            }
            _ => None,
        };
        match (restriction(self.chain, hazard.map(Guard::Hazard), self.call), tool) {
            (Some(outcome), _) => outcome,
            (None, Tool::Fetches | Tool::Other) => self.cover(|_, rules, permissions| {
                let is_baseline = !permissions.without_baseline && is_baseline_tool(self.call.name);
                let rule = rules.tools.find_allowed(self.call, false);
                rule.map(AllowSource::Rule).or(is_baseline.then_some(AllowSource::Baseline))
            }),
            (None, _) => Outcome::Free,
        }
    }

    fn action(&mut self, action: Action<'_>) -> Outcome {
        match action {
            Action::Exec(exec) => self.exec(exec),
            Action::File(access) => self.file(access),
            Action::Clause(text) => {
                strictest(self.chain, None, |_, rules| rules.clauses.strictest(text))
                    .unwrap_or(Outcome::Free)
            }
            Action::Push { branch, from, .. } => self.push(branch, from),
            Action::Hazard { hazard, .. } => Outcome::Guarded(Guard::Hazard(hazard)),
        }
    }

    /// Judges an action of a long call in an arena of its own, so that nothing piles up.
    #[cold]
    fn action_apart(&mut self, action: Action<'_>) -> Outcome {
        let arena = Arena::take();
        let mut apart = Judge {
            arena: &arena,
            real_places: OnceCell::new(),
            is_worktree_named: self.is_worktree_named.clone(),
            is_worktree_guarded: self.is_worktree_guarded.clone(),
            line_rules: std::mem::take(&mut self.line_rules),
            progress: std::mem::take(&mut self.progress),
            ..*self
        };
        let outcome = apart.action(action);
        (self.line_rules, self.progress) = (apart.line_rules, apart.progress);
        self.has_push_rule = apart.has_push_rule;
        outcome
    }

    #[cold]
    fn push(&self, branch: Option<&str>, from: Option<(&str, bool)>) -> Outcome {
        let moves_own_branch = from.is_some_and(|(source, _)| !source.is_empty())
            && branch.is_some_and(|name| Some(name) == self.context.branch.as_deref());
        match guards::push(self.context, branch) {
            Some(guard) => Outcome::Guarded(guard),
            None if moves_own_branch || self.has_push_rule => Outcome::Free,
            None if self.chain.is_shell_default => Outcome::Uncovered(0),
            None => Outcome::Free,
        }
    }

    #[cold]
    fn note_push_rule(&mut self, exec: &Exec<'_>) {
        let rules = self.chain.levels()[0].rule_set();
        let written = rules.allowed.find(&Spelling::written(self.arena, &exec.argv));
        self.has_push_rule = written.or_else(|| self.respelled_rule(0, rules, exec)).is_some();
    }

    fn exec(&mut self, exec: &Exec<'_>) -> Outcome {
        if self.chain.is_shell_default
            && matches!(exec.invocation.program().special, Special::Pushes | Special::PushesSubtree)
        {
            self.note_push_rule(exec);
        }
        let target = CommandTarget::new(self.arena, &self.places, exec);
        let (guard, progress) =
            (guards::directories(&self.places, exec.directories), &mut self.progress);
        progress.next_command();
        let restricted = if target.may_be_among(&self.chain.program_filter) {
            strictest(self.chain, guard, |set, rules| {
                rules.restricted.strictest(&target, set, progress)
            })
        } else {
            guard.map(Outcome::Guarded)
        };
        if let Some(outcome) = restricted {
            return outcome;
        }
        if exec.covered || exec.safety == SafetyClass::Free {
            return Outcome::Free;
        }
        let written = OnceCell::new();
        self.cover(|level, rules, permissions| {
            if exec.safety == SafetyClass::ReadOnly && !permissions.without_baseline {
                return Some(AllowSource::Baseline);
            }
            let rule = rules.any_command.or_else(|| {
                let written = written.get_or_init(|| {
                    Spelling::in_source(exec.source, &exec.argv)
                        .unwrap_or_else(|| Spelling::written(self.arena, &exec.argv))
                });
                rules.allowed.find(written).or_else(|| self.respelled_rule(level, rules, exec))
            });
            let is_edit = exec.safety == SafetyClass::Editing && permissions.accept_edits;
            rule.map(AllowSource::Rule).or(is_edit.then_some(AllowSource::AcceptEdits))
        })
    }

    /// A rule that allows a command under another spelling, its wrapper, or its whole line.
    #[inline(never)]
    fn respelled_rule(&self, level: usize, rules: &RuleSet, exec: &Exec<'_>) -> Option<RuleId> {
        let unquoted = Spelling::unquoted(self.arena, &exec.argv)
            .and_then(|spelling| rules.allowed.find(&spelling));
        let others = exec.plain.iter().chain(exec.argv.outer);
        unquoted
            .or_else(|| others.into_iter().find_map(|argv| self.wrapper_rule(rules, argv)))
            .or_else(|| {
                let line = self.line.filter(|_| rules.allowed.has_lines())?;
                self.line_rules.get_or_init(|| {
                    let line = compact_line(line);
                    let levels = self.chain.levels().iter();
                    levels.map(|level| level.rule_set().allowed.find_line(&line)).collect()
                })[level]
            })
    }

    /// A rule that allows a command or a wrapper around it.
    fn wrapper_rule(&self, rules: &RuleSet, argv: &Argv<'_>) -> Option<RuleId> {
        let mut wrappers = std::iter::successors(Some(argv), |argv| argv.outer);
        wrappers.find_map(|argv| rules.allowed.find(&Spelling::written(self.arena, argv)))
    }

    /// False if surely no rule restricts the path. The worktree's own names are looked at only once.
    #[inline]
    fn may_restrict(&self, access: &Access<'_>, inside: Option<&str>) -> bool {
        let (filter, worktree) = (&self.chain.path_filter, self.places.worktree);
        // A mention counts only by its names. Any other path may be unknown, or hold what is named.
        let is_by_name = match access.mode.origin {
            Origin::Mention => access.kind != Kind::Glob,
            _ => access.kind == Kind::Literal && !(access.mode.tree && access.mode.writes),
        };
        match inside {
            _ if !self.chain.restricts_paths => false,
            _ if !is_by_name => true,
            Some(rest) => {
                *self.is_worktree_named.get_or_init(|| filter.may_match(worktree))
                    || filter.may_match(rest)
            }
            None => filter.may_match(access.path),
        }
    }

    /// A file adds nothing if the folder that is searched is as restricted: that is judged anyway.
    #[cold]
    fn found(&self, places: &Places<'_>, access: &Access<'_>) -> Outcome {
        let restriction = |path: &str| {
            let access = Access::reading(path);
            let target = PathTarget::new(self.arena, places, &access);
            strictest(self.chain, None, |_, rules| {
                rules.paths.strictest(&target).filter(|hit| hit.is_sure)
            })
        };
        let Some(Outcome::Restricted(set, hit)) = restriction(access.path) else {
            return Outcome::Free;
        };
        let is_as_strict =
            |path: &str| restriction(path).is_some_and(|it| it.verdict() >= hit.verdict());
        if is_as_strict(access.written) {
            return Outcome::Free;
        }
        // Nobody means to search git's own folder, so it is best left out whole.
        let is_to_leave_out = |folder: &str| {
            is_as_strict(folder) || folder.ends_with("/.git") && folder.len() > access.written.len()
        };
        let mut ends = access.path.match_indices('/').map(|(at, _)| at).filter(|at| *at > 0);
        Outcome::Opens(
            set,
            hit,
            ends.find(|end| is_to_leave_out(&access.path[..*end])).unwrap_or(access.path.len()),
        )
    }

    #[inline(never)]
    fn file(&self, access: &Access<'_>) -> Outcome {
        let places = if access.is_real {
            self.real_places.get_or_init(|| Places::real(self.arena, self.context))
        } else {
            &self.places
        };
        let (target, mode) = (PathTarget::new(self.arena, places, access), access.mode);
        if let Origin::Found(_) = mode.origin {
            return self.found(places, access);
        }
        let inside = below(access.path, places.worktree);
        let may_match = self.may_restrict(access, inside.filter(|_| !access.is_real));
        let is_unguarded = inside.is_some()
            && !mode.writes
            && access.kind == Kind::Literal
            && !access.is_real
            && !*self.is_worktree_guarded.get_or_init(|| places.has_guarded_in_worktree());
        let guard = if is_unguarded { None } else { guards::file(places, access) };
        let is_output = mode.writes && mode.origin == Origin::Redirection;
        let may_hit = may_match || is_output || guard.is_some();
        let restricted = may_hit.then(|| {
            strictest(self.chain, guard, |_, rules| {
                let by_path = if may_match { rules.paths.strictest(&target) } else { None };
                let by_target =
                    if is_output { rules.clauses.strictest_redirection(&target) } else { None };
                max_by_key(by_target, by_path, |hit| hit.map(Hit::verdict))
            })
        });
        if let Some(outcome) = restricted.flatten() {
            return outcome;
        }
        if access.covered {
            return Outcome::Free;
        }
        let is_known = access.kind != Kind::Unknown;
        let in_worktree = is_known && inside.is_some();
        self.cover(|_, rules, permissions| {
            let is_added = || is_in_added_directory(self.arena, permissions, places, access.path);
            let is_inside = in_worktree || (is_known && is_added());
            let by_place = match mode.origin {
                Origin::Operand => Some(AllowSource::Command),
                _ if mode.writes => permissions.accept_edits.then_some(AllowSource::AcceptEdits),
                _ => (!permissions.without_baseline).then_some(AllowSource::Baseline),
            };
            by_place.filter(|_| is_inside).or_else(|| {
                let by_tool = match self.line {
                    Some(_) => rules
                        .any_command
                        .or_else(|| self.wrapper_rule(rules, access.allowed_by.as_ref()?)),
                    None => rules.tools.find_allowed(self.call, is_inside),
                };
                by_tool.or_else(|| rules.paths.find_allowed(&target)).map(AllowSource::Rule)
            })
        })
    }
}

/// Whether a tool only works on the agent's own conversation, or is one of the team's. The
/// team's `comment` writes in the owner's name where others read, so it needs a rule.
fn is_baseline_tool(name: &str) -> bool {
    const TOOLS: [&str; 9] = [
        "Agent",
        "TaskCreate",
        "TaskGet",
        "TaskList",
        "TaskOutput",
        "TaskStop",
        "TaskUpdate",
        "TodoWrite",
        "ToolSearch",
    ];
    TOOLS.contains(&name)
        || name.strip_prefix("mcp__kedalio__").is_some_and(|tool| tool != "comment")
}

/// Whether a path is in one of a level's `additionalDirectories`.
fn is_in_added_directory(
    arena: &Bump,
    permissions: &Permissions,
    places: &Places<'_>,
    path: &str,
) -> bool {
    permissions.additional_directories.iter().any(|directory| {
        added_directory(arena, places, directory).is_some_and(|start| below(path, start).is_some())
    })
}
