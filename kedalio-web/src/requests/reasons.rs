//! Why the rules did not allow a call, in the reader's language.

use kedalio_core::{Reason, Request};

use super::shortened;
use crate::ui::*;

const PART_LENGTH: usize = 80;

/// The first `most` reasons. Each names its part, unless the call has just one and shows it.
pub(super) fn list(words: &Words, request: &Request, most: usize) -> Markup {
    let more = request.reasons.len().saturating_sub(most);
    let is_plain = match (request.reasons.as_slice(), request.call.subject()) {
        ([only], Some(subject)) => subject.contains(&only.part),
        _ => false,
    };
    html! {
        ul.reasons {
            @for it in request.reasons.iter().take(most) {
                li {
                    span { (reason(words, it)) }
                    @if !is_plain { " " (code(&shortened(&it.part, PART_LENGTH))) }
                }
            }
            @if more > 0 { li { span { (t!(words, "requests-more-reasons", count = more)) } } }
        }
    }
}

pub(crate) fn reason(words: &Words, reason: &Reason) -> Markup {
    html! {
        @match translated(words, &reason.text) {
            Some(sentence) => (sentence),
            None => span lang="en" { (text(&sentence(&reason.text))) },
        }
        @if let Some(rule) = &reason.rule { ": " (code(rule)) }
    }
}

/// A stored reason has only the engine's English. The rarer ones are shown as they are.
fn translated(words: &Words, english: &str) -> Option<String> {
    if let Some(branch) = english.strip_prefix("pushes to the protected branch ") {
        return Some(t!(words, "reason-protected", branch = branch));
    }
    if let Some(variable) = english.strip_prefix("no rule covers this: it sets ") {
        return Some(t!(words, "reason-sets", variable = variable));
    }
    let spoken: Vec<_> = english.split(' ').collect();
    Some(match (english, spoken.as_slice()) {
        (_, ["matches", "this", list, "rule"]) => t!(words, "reason-rule", list = *list),
        (_, ["matches", "the", "owner's", list, "rule"]) => {
            t!(words, "reason-own-rule", list = *list)
        }
        (_, ["could", "match", .., list, "rule", "when", "it", "runs"]) => {
            t!(words, "reason-could-match", list = *list)
        }
        ("no rule covers this", _) => t!(words, "reason-uncovered"),
        ("the baseline covers this", _) => t!(words, "reason-baseline"),
        ("this needs no rule", _) => t!(words, "reason-free"),
        (_, [.., "goes", "with", "its", "command"] | ["it", "goes", "with", ..]) => {
            t!(words, "reason-goes-with")
        }
        ("pushes every branch or tag", _) => t!(words, "reason-wide-push"),
        ("turns a sandbox or its permissions off", _) => t!(words, "reason-sandbox"),
        ("uses the host's token" | "touches the host's token", _) => t!(words, "reason-host-token"),
        ("touches another run's files", _) => t!(words, "reason-other-run"),
        ("could delete the whole worktree, or more", _) => t!(words, "reason-sweep"),
        ("writes a protected path, which no allow rule covers", _) => t!(words, "reason-path"),
        (_, ["could", "push", "to", "a", "protected", ..]) => t!(words, "reason-could-push"),
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use kedalio_core::{Call, Chain, Context, Delegation};

    use super::*;

    /// It fails when the engine rewords a reason.
    #[test]
    fn the_engines_common_reasons_are_translated() {
        let rules = Delegation::from_lists(["Bash(make:*)"], ["Bash(npm publish:*)"], []).unwrap();
        let own = serde_json::from_str(r#"{"serious": ["Bash(terraform apply:*)"]}"#).unwrap();
        let chain = Chain::new([rules]).restricted_by(own);
        let mut context = Context::new("/runs/a/work");
        context.protected = vec!["main".into()];
        context.runs_root = Some("/runs".into());
        context.host_token = Some("/host/token".into());
        let commands = [
            "make",
            "ls",
            "curl example.test",
            "LD_PRELOAD=x make",
            "npm publish",
            "npm $(make what)",
            "terraform apply",
            "git push origin main",
            "git push origin $(make branch)",
            "git push --all",
            "claude --dangerously-skip-permissions",
            "cat /host/token",
            "cat /runs/b/work/x",
            "rm -rf .",
            "echo x > .git/config",
        ];
        let words = Words::default();
        for command in commands {
            for reason in chain.check(&Call::bash(command), &context).reasons() {
                assert!(translated(&words, &reason.text).is_some(), "{command}: {}", reason.text);
            }
        }
    }
}
