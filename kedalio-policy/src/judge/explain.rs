//! Findings, in words.

use std::collections::HashSet;

use super::guards::Guard;
use super::{Cover, Finding, Judged, judge};
use crate::effects::{Access, Act, Hazard, Origin, name_of, shown};
use crate::glob::Match;
use crate::programs::variables::is_harmless;
use crate::programs::{Kind, Standing};
use crate::{Call, CallError, Chain, Context, Part, Reason, Verdict};

/// The most characters of a part that an explanation repeats.
const PART_CHARACTERS_MAX: usize = 2000;

/// Judges a call, and besides its verdict keeps each part and why it got its own.
pub(crate) fn explain(chain: &Chain, call: &Call, context: &Context) -> (Verdict, Vec<Part>) {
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
        let error =
            (finding == Finding::Invalid).then(|| call.validate().and(context.validate()).err());
        let text = error
            .flatten()
            .map_or_else(|| why(judged, finding, level.is_none()), |it| it.to_string());
        let reason = Reason { part: shortened(&part(judged, call)), level, rule, text };
        if seen.insert(reason.clone()) {
            parts.push(Part { verdict: finding.verdict(), reason });
        }
    });
    (verdict, parts)
}

fn shortened(text: &str) -> String {
    match text.char_indices().nth(PART_CHARACTERS_MAX) {
        Some((end, _)) => shown(&text[..end]) + "…",
        None => shown(text),
    }
}

fn part<'a>(judged: Judged<'a>, call: &Call) -> std::borrow::Cow<'a, str> {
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
    let is_anywhere = access.written.starts_with(crate::syntax::HOLE);
    format!("{verb} {}", if is_anywhere { access.written } else { access.path })
}

fn why(judged: Judged<'_>, finding: Finding, is_owners: bool) -> String {
    let whose = if is_owners { "the owner's" } else { "this" };
    match finding {
        Finding::Restricted(_, hit) if hit.is_sure => {
            format!("matches {whose} {} rule", hit.rule.list)
        }
        Finding::Restricted(_, hit) => {
            format!("could match {whose} {} rule when it runs", hit.rule.list)
        }
        Finding::Guarded(guard) => guarded(guard, judged),
        Finding::Invalid => "the call is not valid".to_owned(),
        Finding::Uncovered(_) => uncovered(judged),
        Finding::Allowed(_, Cover::Rule(_)) => "matches this allow rule".to_owned(),
        Finding::Allowed(_, Cover::Baseline) => "the baseline covers this".to_owned(),
        Finding::Allowed(_, Cover::AcceptEdits) => "the mode acceptEdits covers this".to_owned(),
        Finding::Allowed(_, Cover::Command) => {
            "it is in the worktree, so it goes with its command".to_owned()
        }
        Finding::Free if matches!(judged, Judged::Act(Act::Run(run)) if run.covered) => {
            "it goes with the command that runs it".to_owned()
        }
        Finding::Free => "this needs no rule".to_owned(),
    }
}

fn uncovered(judged: Judged<'_>) -> String {
    let detail = match judged {
        Judged::Act(Act::Run(run)) => {
            let mut names = run.face.assignments.iter().map(|assignment| name_of(*assignment));
            names.find(|name| !is_harmless(name)).map(|name| format!(": it sets {name}"))
        }
        Judged::Act(Act::File(access)) if access.kind == Kind::Unknown => {
            Some(": the path is known only at run time".to_owned())
        }
        _ => None,
    };
    format!("no rule covers this{}", detail.unwrap_or_default())
}

fn guarded(guard: Guard, judged: Judged<'_>) -> String {
    match (guard, judged) {
        (Guard::ProtectedBranch, Judged::Act(Act::Push { branch: Some(branch), .. })) => {
            return format!("pushes to the protected branch {branch}");
        }
        (Guard::Hazard(Hazard::TooDeep), _) => return CallError::TooDeep.to_string(),
        (Guard::Hazard(Hazard::Unknown(why)), _) => why,
        (Guard::Hazard(Hazard::Sweep), _) => "could delete the whole worktree, or more",
        (Guard::Hazard(Hazard::WidePush), _) => "pushes every branch or tag",
        (Guard::Hazard(Hazard::SandboxOff), _) => "turns a sandbox or its permissions off",
        (Guard::Hazard(Hazard::HostToken), _) => "uses the host's token",
        (Guard::ProtectedBranch | Guard::UnknownBranch, _) => {
            "could push to a protected branch; name the remote and the branch plainly"
        }
        (Guard::HostTokenFile(Match::Yes), _) => "touches the host's token",
        (Guard::HostTokenFile(_), _) => "could touch the host's token",
        (Guard::OtherRun(Match::Yes), _) => "touches another run's files",
        (Guard::OtherRun(_), _) => "could touch another run's files; name the path plainly",
        (Guard::ProtectedPath, _) => "writes a protected path, which no allow rule covers",
    }
    .to_owned()
}
