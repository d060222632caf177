//! Why work is held back from the repository, worded for its agent and for the owner.

use std::collections::BTreeSet;
use std::path::Path;

use kedalio_core::{Reason, ReasonKind, RequestId, Ruling, Verdict};

use crate::git::Leak;

/// How many paths, rules or obstacles a text names.
const NAMED_MAX: usize = 5;

/// One cause for not pushing.
#[derive(Clone, Debug)]
pub(crate) enum Obstacle {
    Secret(Leak),
    /// The rules deny changes to these paths, or ask about them.
    Edits {
        paths: Vec<String>,
        ruling: Ruling,
    },
}

impl Obstacle {
    /// The request whose answer can remove it.
    pub(crate) fn request(&self) -> Option<&RequestId> {
        match self {
            Self::Secret(_) => None,
            Self::Edits { ruling, .. } => ruling.request.as_ref(),
        }
    }

    /// Whether only the agent can remove it, and neither an answer nor a change of rules.
    pub(crate) fn is_final(&self) -> bool {
        match self {
            Self::Secret(_) => true,
            Self::Edits { ruling, .. } => denied_by_answer(ruling).is_some(),
        }
    }

    fn cause(&self) -> String {
        let (paths, ruling) = match self {
            Self::Secret(leak) => return leak.to_string(),
            Self::Edits { paths, ruling } => (paths, ruling),
        };
        let paths = listed(paths.iter().map(|path| format!("{path:?}")));
        let rules =
            ruling.reasons.iter().map(|reason| reason.rule.as_ref().unwrap_or(&reason.text));
        let rules = listed(rules.cloned().collect::<BTreeSet<_>>().into_iter());
        match (&ruling.request, denied_by_answer(ruling)) {
            (Some(request), _) => {
                format!(
                    "it changes {paths}, which waits for an answer to request {request} ({rules})"
                )
            }
            (_, Some((request, None))) => {
                format!("it changes {paths}, and request {request} was denied")
            }
            (_, Some((request, Some(note)))) => {
                format!("it changes {paths}, and request {request} was denied ({note})")
            }
            _ => format!("it changes {paths}, which the rules deny ({rules})"),
        }
    }

    fn remedy_for_agent(&self) -> &'static str {
        match self {
            Self::Secret(_) => {
                "Nobody can allow that. Rewrite your commits so that none of them has it: a later \
                 commit that removes it is not enough"
            }
            _ if self.request().is_some() => {
                "If you need that change, go on: once it is allowed, Kedalio pushes your branch, and \
                 you can push other refs again. If not, commit those paths as the base has them"
            }
            Self::Edits { .. } => "Commit those paths as the base has them",
        }
    }

    fn remedy_for_owner(&self) -> String {
        match self {
            Self::Edits {
                ruling: Ruling { request: Some(id), verdict: Verdict::Serious, .. },
                ..
            } => {
                format!("To have it pushed, allow {id} in the app, with your passkey")
            }
            Self::Edits { ruling: Ruling { request: Some(id), .. }, .. } => {
                format!(
                    "To have it pushed, allow that in the app, or with `kedalio answer {id} allow`"
                )
            }
            _ if self.is_final() => "Kedalio will not push it as it is".to_owned(),
            _ => "It is pushed if the rule is removed".to_owned(),
        }
    }
}

pub(crate) fn for_agent(obstacles: &[Obstacle]) -> String {
    let sentences = sentences(obstacles, |obstacle| obstacle.remedy_for_agent().to_owned());
    format!("Your work is not pushed: {sentences}")
}

/// It stays the same while the obstacles do, since each new text is an event.
pub(crate) fn for_owner(obstacles: &[Obstacle], tree: &Path) -> String {
    let sentences = sentences(obstacles, Obstacle::remedy_for_owner);
    format!("Its work is held back: {sentences}. The working tree is kept at {}", tree.display())
}

fn sentences(obstacles: &[Obstacle], remedy: impl Fn(&Obstacle) -> String) -> String {
    let mut texts = Vec::new();
    for text in obstacles.iter().map(|it| format!("{}. {}", it.cause(), remedy(it))) {
        if texts.len() < NAMED_MAX && !texts.contains(&text) {
            texts.push(text);
        }
    }
    texts.join(". Also, ")
}

/// The request that denied these edits, and its note.
fn denied_by_answer(ruling: &Ruling) -> Option<(&String, &Option<String>)> {
    match ruling.reasons.first()? {
        Reason { kind: Some(ReasonKind::RecentlyDenied { request, note }), .. } => {
            Some((request, note))
        }
        _ => None,
    }
}

fn listed(items: impl ExactSizeIterator<Item = String>) -> String {
    let more = items.len().saturating_sub(NAMED_MAX);
    let named = items.take(NAMED_MAX).collect::<Vec<_>>().join(", ");
    if more == 0 { named } else { format!("{named} and {more} more") }
}
