//! Turns the outcome of each part of a call into a typed reason.

use std::borrow::Cow;
use std::mem::discriminant;

use super::guards::Guard;
use super::{AllowSource, Judged, Outcome, judge};
use crate::analysis::{Access, Action, Hazard, displayed, name_of};
use crate::glob::Match;
use crate::programs::variables::is_harmless;
use crate::programs::{Kind, SafetyClass};
use crate::syntax::HOLE;
use crate::{Call, CallError, Chain, Context, Part, Reason, ReasonKind, Verdict, truncate};

/// The most characters of a part, a rule or a name that an explanation repeats.
const PART_CHARACTERS_MAX: usize = 2000;
/// How many parts of one verdict are listed. As many again may follow that each have a new cause.
const PARTS_LISTED: usize = 32;

/// Judges a call, and besides its verdict keeps its parts and why each got its own. Those that are
/// too many are counted, for each verdict apart, so the strictest is never crowded out.
/// `has_owner` says whether the rules past the chain's levels are an owner's.
pub(crate) fn explain(
    chain: &Chain,
    call: &Call,
    context: &Context,
    has_owner: bool,
) -> (Verdict, Vec<Part>) {
    let (mut parts, mut unlisted) = (Vec::<Part>::new(), [0; Verdict::ALL.len()]);
    let verdict = each_part(chain, call, context, has_owner, |part| {
        let peers = || parts.iter().filter(|old| old.verdict == part.verdict);
        if peers().any(|old| *old == part) {
            return;
        }
        let is_new_cause = || !peers().any(|old| has_same_cause(&old.reason, &part.reason));
        let listed = peers().count();
        if listed < PARTS_LISTED || (listed < 2 * PARTS_LISTED && is_new_cause()) {
            parts.push(part);
        } else {
            unlisted[part.verdict as usize] += 1;
        }
    });
    for verdict in Verdict::ALL {
        if let count @ 1.. = unlisted[verdict as usize] {
            parts.push(Part {
                verdict, reason: Reason::new("…", ReasonKind::MoreParts { count })
            });
        }
    }
    (verdict, parts)
}

fn has_same_cause(one: &Reason, other: &Reason) -> bool {
    let has_same_kind = match (&one.kind, &other.kind) {
        (Some(ReasonKind::Uncertain(one)), Some(ReasonKind::Uncertain(other))) => one == other,
        (one, other) => one.as_ref().map(discriminant) == other.as_ref().map(discriminant),
    };
    has_same_kind && one.level == other.level && one.rule == other.rule
}

/// Judges a call, and reports every part that is worth showing, repeated ones included.
pub(crate) fn each_part(
    chain: &Chain,
    call: &Call,
    context: &Context,
    has_owner: bool,
    mut report: impl FnMut(Part),
) -> Verdict {
    let mut verdict = Verdict::Allow;
    judge(chain, call, context, |judged, outcome| {
        verdict = verdict.max(outcome.verdict());
        let is_command = matches!(judged, Judged::Action(Action::Exec(exec)) if exec.safety != SafetyClass::Transparent && !exec.is_guess);
        if outcome == Outcome::Free && !is_command {
            return;
        }
        let (set, rule) = match outcome {
            Outcome::Restricted(set, hit) | Outcome::Opens(set, hit, _) => {
                (Some(set), Some(hit.rule))
            }
            Outcome::Allowed(level, AllowSource::Rule(rule)) => (Some(level), Some(rule)),
            Outcome::Allowed(level, _) | Outcome::Uncovered(level) => (Some(level), None),
            Outcome::Guarded(_) | Outcome::Invalid | Outcome::Free => (None, None),
        };
        let rule = set
            .zip(rule)
            .map(|(set, id)| shortened(&chain.delegations()[set].rules(id.list)[id.position]));
        let level = set.filter(|set| *set < chain.levels().len());
        let kind = reason_kind(judged, outcome, has_owner && level.is_none(), call, context);
        let mut reason = Reason::new(shortened(&part(judged, call)), kind);
        (reason.level, reason.rule) = (level, rule);
        report(Part { verdict: outcome.verdict(), reason });
    });
    verdict
}

fn shortened(text: &str) -> String {
    displayed(&truncate(text, PART_CHARACTERS_MAX))
}

fn part<'a>(judged: Judged<'a>, call: &Call) -> Cow<'a, str> {
    match judged {
        Judged::Call(whole) => match (whole.name, &whole.host) {
            (name, Some(host)) => format!("{name} {host}").into(),
            ("Agent", _) => format!("Agent {}", whole.agent()).into(),
            ("Skill", _) => format!("Skill {}", whole.skill()).into(),
            _ => call.tool.clone().into(),
        },
        Judged::Action(Action::Exec(exec)) => exec.argv.text().into(),
        Judged::Action(Action::File(access)) => {
            format!("{} {}", access.mode.verb(), displayed_path(access)).into()
        }
        Judged::Action(
            Action::Clause(text) | Action::Push { text, .. } | Action::Hazard { text, .. },
        ) => text.into(),
    }
}

fn displayed_path<'a>(access: &Access<'a>) -> &'a str {
    if access.written.starts_with(HOLE) { access.written } else { access.path }
}

fn reason_kind(
    judged: Judged<'_>,
    outcome: Outcome,
    owner: bool,
    call: &Call,
    context: &Context,
) -> ReasonKind {
    match outcome {
        Outcome::Restricted(_, hit) if hit.is_sure => {
            ReasonKind::MatchesRule { list: hit.rule.list, owner }
        }
        Outcome::Restricted(_, hit) => ReasonKind::MayMatchRule { list: hit.rule.list, owner },
        Outcome::Opens(_, hit, end) => {
            ReasonKind::OpensRestrictedFile { list: hit.rule.list, option: exclusion(judged, end) }
        }
        Outcome::Guarded(guard) => guarded(guard, judged),
        Outcome::Invalid => match call.validate().and(context.validate()) {
            Ok(()) => ReasonKind::NoRule,
            Err(CallError::RelativePath { field, path }) => {
                CallError::RelativePath { field, path: shortened(&path) }.into()
            }
            Err(error) => error.into(),
        },
        Outcome::Uncovered(_) => uncovered(judged),
        Outcome::Allowed(_, AllowSource::Rule(_)) => {
            ReasonKind::MatchesRule { list: Verdict::Allow, owner: false }
        }
        Outcome::Allowed(_, AllowSource::Baseline) => ReasonKind::Baseline,
        Outcome::Allowed(_, AllowSource::AcceptEdits) => ReasonKind::AcceptEdits,
        Outcome::Allowed(_, AllowSource::Command) => ReasonKind::FileOfCommand,
        Outcome::Free if matches!(judged, Judged::Action(Action::Exec(exec)) if exec.covered) => {
            ReasonKind::InnerCommand
        }
        Outcome::Free => ReasonKind::NeedsNoRule,
    }
}

/// The option that leaves out the name that ends at `end` in a file's path, unless a link led there.
fn exclusion(judged: Judged<'_>, end: usize) -> Option<String> {
    let Judged::Action(Action::File(access)) = judged else { return None };
    let crate::analysis::Origin::Found(searcher) = access.mode.origin else { return None };
    let name = crate::path::base_name(&access.path[..end]);
    searcher.exclusion(&shortened(name), end < access.path.len()).filter(|_| !access.is_real)
}

fn uncovered(judged: Judged<'_>) -> ReasonKind {
    match judged {
        Judged::Action(Action::Exec(exec)) => {
            let mut names = exec.argv.assignments.iter().map(|assignment| name_of(*assignment));
            match names.find(|name| !is_harmless(name)) {
                Some(name) => ReasonKind::NoRuleForVariable { variable: shortened(name) },
                None => ReasonKind::NoRule,
            }
        }
        Judged::Action(Action::File(access)) => {
            let (writes, path) = (access.mode.writes, shortened(displayed_path(access)));
            match access.kind {
                Kind::Unknown => ReasonKind::NoRuleForUnknownFile { writes, path },
                _ => ReasonKind::NoRuleForFile { writes, path },
            }
        }
        Judged::Action(Action::Push { .. }) => ReasonKind::NoRuleForPush,
        _ => ReasonKind::NoRule,
    }
}

fn guarded(guard: Guard, judged: Judged<'_>) -> ReasonKind {
    match guard {
        Guard::Hazard(Hazard::TooDeep) => CallError::CallTooDeep.into(),
        Guard::Hazard(Hazard::Unknown(why)) => why.into(),
        Guard::Hazard(Hazard::WideDelete) => ReasonKind::MayDeleteWorktree,
        Guard::Hazard(Hazard::WidePush) => ReasonKind::PushesAllRefs,
        Guard::Hazard(Hazard::SandboxOff) => ReasonKind::DisablesSandbox,
        Guard::Hazard(Hazard::HostToken) => ReasonKind::UsesHostToken,
        Guard::ProtectedBranch => match judged {
            Judged::Action(Action::Push { branch: Some(branch), .. }) => {
                ReasonKind::ProtectedBranch { branch: shortened(branch) }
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
