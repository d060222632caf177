//! Brings the layers together: each thing that a call does, against each level of a chain.

mod baseline;
mod explain;
mod guards;

use std::cell::OnceCell;

use bumpalo::Bump;
use serde_json::Value;

use crate::Uncertainty;
use crate::arena::Arena;
use crate::effects::{Access, Act, Face, Hazard, Interest, Mentions, Origin, Run, Tool, Walker};
use crate::path::{Places, below};
use crate::permissions::Permissions;
use crate::programs::{Kind, Standing};
use crate::rules::{
    Hit, Progress, RuleId, RuleSet, Spelling, Subject, Target, ToolCall, canonical_tool, tight_line,
};
use crate::{Call, Chain, Context, Verdict};
pub(crate) use explain::explain;
use guards::Guard;

/// What is judged: the call as a whole, or one thing that it does.
#[derive(Clone, Copy)]
pub(crate) enum Judged<'a> {
    Call(&'a ToolCall<'a>),
    Act(Act<'a>),
}

/// The verdict on one part, and what decided it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Finding {
    /// A restrictive rule of the chain's delegation at this place.
    Restricted(usize, Hit),
    Guarded(Guard),
    /// The call or its context fails to validate.
    Invalid,
    /// This level does not allow it.
    Uncovered(usize),
    /// Every level allows it, and the last one for this reason.
    Allowed(usize, Cover),
    /// It needs no rule, and nothing restricts it.
    Free,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Cover {
    Rule(RuleId),
    Baseline,
    AcceptEdits,
    /// It is a file of a command, inside the worktree.
    Command,
}

impl Finding {
    pub(crate) fn is_restriction(self) -> bool {
        matches!(self, Self::Restricted(..) | Self::Guarded(_) | Self::Invalid)
    }

    pub(crate) fn verdict(self) -> Verdict {
        match self {
            Self::Restricted(_, hit) => hit.verdict(),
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
    mut report: impl FnMut(Judged<'_>, Finding),
) {
    let (tool, field) = Tool::of(call);
    let subject = call.checked_subject(field);
    let text = subject.as_ref().map_or("", |text| text);
    let name = canonical_tool(&call.tool);
    let whole = ToolCall::new(call, name, tool, text);
    if subject.is_err() || context.validate().is_err() {
        let finding = restriction(chain, None, &whole).filter(|it| it.verdict() > Verdict::Ask);
        return report(Judged::Call(&whole), finding.unwrap_or(Finding::Invalid));
    }

    let arena = Arena::take();
    let places = Places::new(&arena, context);
    let mut judge = Judge {
        chain,
        context,
        arena: &arena,
        places,
        real_places: OnceCell::new(),
        call: &whole,
        line: (tool == Tool::Shell).then_some(text),
        line_rules: OnceCell::new(),
        progress: Progress::default(),
    };
    report(Judged::Call(&whole), judge.whole(tool));
    if tool == Tool::Shell && name != "Bash" {
        let shell = ToolCall::new(call, "Bash", tool, text);
        report(Judged::Call(&whole), restriction(chain, None, &shell).unwrap_or(Finding::Free));
    }

    let is_guarded = places.runs_root.is_some() || places.host_token.is_some();
    let mentions = match (chain.restricts_paths(), is_guarded) {
        (false, false) => Mentions::None,
        (false, true) if context.links.is_empty() => Mentions::Outside,
        _ => Mentions::All,
    };
    let covered_reads = mentions != Mentions::None;
    let interest = Interest { mentions, covered_reads, clauses: chain.restricts_clauses() };
    let mut sink = |act: Act<'_>| report(Judged::Act(act), judge.act(act));
    Walker::new(&arena, context, places, interest, &mut sink).walk(call, tool, text);
}

/// What the chain restricts about a call as a whole.
#[inline]
fn restriction(chain: &Chain, guard: Option<Guard>, call: &ToolCall<'_>) -> Option<Finding> {
    strictest(chain, guard, |_, rules| rules.tools.strictest(call))
}

/// The strictest of a guard and of what each delegation of the chain restricts. Of equals, a rule
/// says more than a guard that only asks, and the root's rule more than a child's.
#[inline]
fn strictest(
    chain: &Chain,
    guard: Option<Guard>,
    mut hit: impl FnMut(usize, &RuleSet) -> Option<Hit>,
) -> Option<Finding> {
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
            Some(Finding::Restricted(set, hit))
        }
        (_, Some(guard)) => Some(Finding::Guarded(guard)),
        (found, None) => found.map(|(set, hit)| Finding::Restricted(set, hit)),
    }
}

struct Judge<'a> {
    chain: &'a Chain,
    context: &'a Context,
    arena: &'a Bump,
    places: Places<'a>,
    real_places: OnceCell<Places<'a>>,
    call: &'a ToolCall<'a>,
    /// The command line, when the tool is a shell.
    line: Option<&'a str>,
    /// For each level, the rule that spells out the whole line.
    line_rules: OnceCell<Vec<Option<RuleId>>>,
    progress: Progress,
}

impl Judge<'_> {
    /// Each level must allow a part.
    #[inline]
    fn cover(&self, covers: impl Fn(usize, &RuleSet, &Permissions) -> Option<Cover>) -> Finding {
        let mut finding = Finding::Uncovered(0);
        for (level, delegation) in self.chain.levels().iter().enumerate() {
            match covers(level, delegation.rule_set(), delegation.permissions()) {
                Some(cover) => finding = Finding::Allowed(level, cover),
                None => return Finding::Uncovered(level),
            }
        }
        finding
    }

    fn whole(&self, tool: Tool) -> Finding {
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
            (Some(finding), _) => finding,
            (None, Tool::Fetches | Tool::Other) => self.cover(|_, rules, permissions| {
                let is_baseline =
                    !permissions.without_baseline && baseline::has_tool(self.call.name);
                rules
                    .tools
                    .find_allowed(self.call, false)
                    .map(Cover::Rule)
                    .or(is_baseline.then_some(Cover::Baseline))
            }),
            (None, _) => Finding::Free,
        }
    }

    fn act(&mut self, act: Act<'_>) -> Finding {
        match act {
            Act::Run(run) => self.run(run),
            Act::File(access) => self.file(access),
            Act::Clause(text) => {
                strictest(self.chain, None, |_, rules| rules.clauses.strictest(text))
                    .unwrap_or(Finding::Free)
            }
            Act::Push { branch, .. } => {
                guards::push(self.context, branch).map_or(Finding::Free, Finding::Guarded)
            }
            Act::Hazard { hazard, .. } => Finding::Guarded(Guard::Hazard(hazard)),
        }
    }

    fn run(&mut self, run: &Run<'_>) -> Finding {
        let subject = Subject::new(self.arena, &self.places, run);
        let (guard, progress) =
            (guards::directories(&self.places, run.directories), &mut self.progress);
        progress.next_command();
        if let Some(finding) = strictest(self.chain, guard, |set, rules| {
            rules.restricted.strictest(&subject, set, progress)
        }) {
            return finding;
        }
        if run.covered || run.standing == Standing::Free {
            return Finding::Free;
        }
        let written = OnceCell::new();
        self.cover(|level, rules, permissions| {
            if run.standing == Standing::ReadOnly && !permissions.without_baseline {
                return Some(Cover::Baseline);
            }
            let rule = rules.any_command.or_else(|| {
                let written = written.get_or_init(|| {
                    Spelling::in_source(run.source, &run.face)
                        .unwrap_or_else(|| Spelling::written(self.arena, &run.face))
                });
                rules.allowed.find(written).or_else(|| self.respelled_rule(level, rules, run))
            });
            let is_edit = run.standing == Standing::Editing && permissions.accept_edits;
            rule.map(Cover::Rule).or(is_edit.then_some(Cover::AcceptEdits))
        })
    }

    /// A rule that allows a command under another spelling, its wrapper, or its whole line.
    #[inline(never)]
    fn respelled_rule(&self, level: usize, rules: &RuleSet, run: &Run<'_>) -> Option<RuleId> {
        let unquoted =
            Spelling::unquoted(self.arena, &run.face).and_then(|it| rules.allowed.find(&it));
        let others = run.plain.iter().chain(run.face.outer);
        unquoted
            .or_else(|| others.into_iter().find_map(|face| self.face_rule(rules, face)))
            .or_else(|| {
                let line = self.line.filter(|_| rules.allowed.has_lines())?;
                self.line_rules.get_or_init(|| {
                    let line = tight_line(line);
                    self.chain
                        .levels()
                        .iter()
                        .map(|it| it.rule_set().allowed.find_line(&line))
                        .collect()
                })[level]
            })
    }

    /// A rule that allows a command or a wrapper around it.
    fn face_rule(&self, rules: &RuleSet, face: &Face<'_>) -> Option<RuleId> {
        let mut faces = std::iter::successors(Some(face), |face| face.outer);
        faces.find_map(|face| rules.allowed.find(&Spelling::written(self.arena, face)))
    }

    #[inline(never)]
    fn file(&self, access: &Access<'_>) -> Finding {
        let places = match access.is_real {
            true => self.real_places.get_or_init(|| Places::real(self.arena, self.context)),
            false => &self.places,
        };
        let (target, how) = (Target::new(self.arena, places, access), access.how);
        let is_output = how.writes && how.origin == Origin::Redirection;
        let restricted = strictest(self.chain, guards::file(places, access), |_, rules| {
            let by_path = rules.paths.strictest(&target);
            let by_target =
                if is_output { rules.clauses.strictest_redirection(&target) } else { None };
            if by_target.map(Hit::verdict) > by_path.map(Hit::verdict) {
                by_target
            } else {
                by_path
            }
        });
        if let Some(finding) = restricted {
            return finding;
        }
        if access.covered {
            return Finding::Free;
        }
        let is_known = access.kind != Kind::Unknown;
        let in_worktree = is_known && below(access.path, places.worktree).is_some();
        self.cover(|_, rules, permissions| {
            let is_inside = in_worktree
                || (is_known
                    && baseline::is_in_added_directory(
                        self.arena,
                        permissions,
                        places,
                        access.path,
                    ));
            let by_place = match how.origin {
                Origin::Operand => Some(Cover::Command),
                _ if how.writes => permissions.accept_edits.then_some(Cover::AcceptEdits),
                _ => (!permissions.without_baseline).then_some(Cover::Baseline),
            };
            by_place.filter(|_| is_inside).or_else(|| {
                let by_tool = match self.line {
                    Some(_) => {
                        rules.any_command.or_else(|| self.face_rule(rules, access.unless.as_ref()?))
                    }
                    None => rules.tools.find_allowed(self.call, is_inside),
                };
                by_tool.or_else(|| rules.paths.find_allowed(&target)).map(Cover::Rule)
            })
        })
    }
}
