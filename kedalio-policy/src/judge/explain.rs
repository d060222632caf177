//! Turns the outcome of each part of a call into a typed reason.

use std::borrow::Cow;
use std::collections::HashSet;

use super::guards::Guard;
use super::{Cover, Finding, Judged, judge};
use crate::effects::{Access, Act, Hazard, Origin, name_of, shown};
use crate::glob::Match;
use crate::programs::variables::is_harmless;
use crate::programs::{Kind, Standing};
use crate::syntax::HOLE;
use crate::{Call, CallError, Chain, Context, Part, Reason, ReasonKind, Verdict, truncate};

/// The most characters of a part that an explanation repeats.
const PART_CHARACTERS_MAX: usize = 2000;

/// Judges a call, and besides its verdict keeps each part and why it got its own.
/// `has_owner` says whether the rules past the chain's levels are an owner's.
pub(crate) fn explain(
    chain: &Chain,
    call: &Call,
    context: &Context,
    has_owner: bool,
) -> (Verdict, Vec<Part>) {
    let (mut verdict, mut parts) = (Verdict::Allow, Vec::new());
    let mut seen = HashSet::new();
    judge(chain, call, context, |judged, finding| {
        verdict = verdict.max(finding.verdict());
        let is_command =
            matches!(judged, Judged::Act(Act::Run(run)) if run.standing != Standing::Transparent);
        if finding == Finding::Free && !is_command {
            return;
        }
        let (set, rule) = match finding {
            Finding::Restricted(set, hit) => (Some(set), Some(hit.rule)),
            Finding::Allowed(level, Cover::Rule(rule)) => (Some(level), Some(rule)),
            Finding::Allowed(level, _) | Finding::Uncovered(level) => (Some(level), None),
            Finding::Guarded(_) | Finding::Invalid | Finding::Free => (None, None),
        };
        let rule = set
            .zip(rule)
            .map(|(set, id)| chain.delegations()[set].rules(id.list)[id.position].clone());
        let level = set.filter(|set| *set < chain.levels().len());
        let kind = reason_kind(judged, finding, has_owner && level.is_none(), call, context);
        let mut reason = Reason::new(shortened(&part(judged, call)), kind);
        (reason.level, reason.rule) = (level, rule);
        if seen.insert(reason.clone()) {
            parts.push(Part { verdict: finding.verdict(), reason });
        }
    });
    (verdict, parts)
}

fn shortened(text: &str) -> String {
    shown(&truncate(text, PART_CHARACTERS_MAX))
}

fn part<'a>(judged: Judged<'a>, call: &Call) -> Cow<'a, str> {
    match judged {
        Judged::Call(whole) => match (whole.name, &whole.host) {
            (name, Some(host)) => format!("{name} {host}").into(),
            ("Agent", _) => format!("Agent {}", whole.agent()).into(),
            ("Skill", _) => format!("Skill {}", whole.skill()).into(),
            _ => call.tool.clone().into(),
        },
        Judged::Act(Act::Run(run)) => run.face.text().into(),
        Judged::Act(Act::File(access)) => file(access).into(),
        Judged::Act(Act::Clause(text) | Act::Push { text, .. } | Act::Hazard { text, .. }) => {
            text.into()
        }
    }
}

fn file(access: &Access<'_>) -> String {
    let verb = match access.how.origin {
        Origin::Mention => "name",
        _ if access.how.writes => "write",
        _ => "read",
    };
    format!("{verb} {}", path_shown(access))
}

fn path_shown<'a>(access: &Access<'a>) -> &'a str {
    if access.written.starts_with(HOLE) { access.written } else { access.path }
}

fn reason_kind(
    judged: Judged<'_>,
    finding: Finding,
    owner: bool,
    call: &Call,
    context: &Context,
) -> ReasonKind {
    match finding {
        Finding::Restricted(_, hit) if hit.is_sure => {
            ReasonKind::MatchesRule { list: hit.rule.list, owner }
        }
        Finding::Restricted(_, hit) => ReasonKind::MayMatchRule { list: hit.rule.list, owner },
        Finding::Guarded(guard) => guarded(guard, judged),
        Finding::Invalid => {
            let error = call.validate().and(context.validate()).err();
            error.map_or(ReasonKind::NoRule, ReasonKind::Invalid)
        }
        Finding::Uncovered(_) => uncovered(judged),
        Finding::Allowed(_, Cover::Rule(_)) => {
            ReasonKind::MatchesRule { list: Verdict::Allow, owner: false }
        }
        Finding::Allowed(_, Cover::Baseline) => ReasonKind::Baseline,
        Finding::Allowed(_, Cover::AcceptEdits) => ReasonKind::AcceptEdits,
        Finding::Allowed(_, Cover::Command) => ReasonKind::FileOfCommand,
        Finding::Free if matches!(judged, Judged::Act(Act::Run(run)) if run.covered) => {
            ReasonKind::InnerCommand
        }
        Finding::Free => ReasonKind::NeedsNoRule,
    }
}

fn uncovered(judged: Judged<'_>) -> ReasonKind {
    match judged {
        Judged::Act(Act::Run(run)) => {
            let mut names = run.face.assignments.iter().map(|assignment| name_of(*assignment));
            match names.find(|name| !is_harmless(name)) {
                Some(name) => ReasonKind::NoRuleForVariable { variable: name.to_owned() },
                None => ReasonKind::NoRule,
            }
        }
        Judged::Act(Act::File(access)) => {
            let (writes, path) = (access.how.writes, shortened(path_shown(access)));
            match access.kind {
                Kind::Unknown => ReasonKind::NoRuleForUnknownFile { writes, path },
                _ => ReasonKind::NoRuleForFile { writes, path },
            }
        }
        _ => ReasonKind::NoRule,
    }
}

fn guarded(guard: Guard, judged: Judged<'_>) -> ReasonKind {
    match guard {
        Guard::Hazard(Hazard::TooDeep) => CallError::CallTooDeep.into(),
        Guard::Hazard(Hazard::Unknown(why)) => why.into(),
        Guard::Hazard(Hazard::Sweep) => ReasonKind::MayDeleteWorktree,
        Guard::Hazard(Hazard::WidePush) => ReasonKind::PushesAllRefs,
        Guard::Hazard(Hazard::SandboxOff) => ReasonKind::DisablesSandbox,
        Guard::Hazard(Hazard::HostToken) => ReasonKind::UsesHostToken,
        Guard::ProtectedBranch | Guard::UnknownBranch => match judged {
            Judged::Act(Act::Push { branch: Some(branch), .. }) => {
                ReasonKind::ProtectedBranch { branch: branch.to_owned() }
            }
            _ => ReasonKind::MayPushProtectedBranch,
        },
        Guard::HostTokenFile(Match::Yes) => ReasonKind::TouchesHostToken,
        Guard::HostTokenFile(_) => ReasonKind::MayTouchHostToken,
        Guard::OtherRun(Match::Yes) => ReasonKind::TouchesOtherRun,
        Guard::OtherRun(_) => ReasonKind::MayTouchOtherRun,
        Guard::ProtectedPath => ReasonKind::ProtectedPath,
    }
}
