//! Terminal output for rules, verdicts and their reasons.

use kedalio_api::Project;
use kedalio_core::{Reason, Restrictions, Verdict};

use super::first_line;
use crate::terminal::{Text, Tone};

const PART_SHOWN: usize = 100;

pub(crate) fn verdict(text: &mut Text, verdict: Verdict) -> &mut Text {
    let tone = match verdict {
        Verdict::Allow => Tone::Good,
        Verdict::Ask => Tone::Caution,
        Verdict::Serious | Verdict::Deny => Tone::Bad,
    };
    text.styled(tone, format_args!("{verdict:<7}"))
}

pub(crate) fn reason(reason: &Reason) -> String {
    let rule = reason.rule.iter().find(|rule| !reason.text.contains(*rule));
    let rule = rule.map(|rule| format!(" ({rule})")).unwrap_or_default();
    format!("{}: {}{rule}", first_line(&reason.part, PART_SHOWN), reason.text)
}

pub(crate) fn restrictions(text: &mut Text, heading: &str, rules: &Restrictions) {
    if !rules.is_empty() {
        text.styled_line(Tone::Strong, heading);
    }
    for list in Verdict::ALL {
        text.list(list.as_str(), rules.rules(list));
    }
}

/// All the rules that a project puts over its teams.
pub(crate) fn of_project(text: &mut Text, project: &Project) {
    text.styled_line(Tone::Strong, "The project's delegation");
    let marked = |list, rule: &String| {
        if list == Verdict::Allow && project.closed_sandbox_rules().any(|own| own == rule) {
            format!("{rule}  (only in a closed sandbox)")
        } else {
            rule.clone()
        }
    };
    for list in Verdict::ALL {
        let rules = project.delegation.rules(list).iter();
        text.list(list.as_str(), rules.map(|rule| marked(list, rule)));
    }
    if project.offer_of_defaults().is_some() {
        text.line("A new project asks far less. To take its rules: kedalio project offers");
    }
    restrictions(text, "Your rules for the project", &project.rules);
}
