//! Tells an agent why its work is not pushed, and what it can do about that.

use kedalio_core::PushObstacle;

pub(crate) fn for_agent(obstacles: &[PushObstacle]) -> String {
    let sentence = |obstacle| format!("{obstacle}. {}", remedy(obstacle));
    let sentences: Vec<_> = obstacles.iter().map(sentence).collect();
    format!("Your work is not pushed: {}", sentences.join(". Also, "))
}

fn remedy(obstacle: &PushObstacle) -> &'static str {
    match obstacle {
        PushObstacle::EditsAwaitAnswer { .. } => {
            "If you need that change, go on: Kedalio pushes your branch then, also after your end, \
             and you can push other refs again. If not, commit those paths as the base has them"
        }
        PushObstacle::EditsDeniedByAnswer { .. } | PushObstacle::EditsDeniedByRules { .. } => {
            "Commit those paths as the base has them"
        }
        PushObstacle::FindingsToMend { .. } | PushObstacle::FindingsAwaitAnswer { .. } => {
            "Rewrite your commits so that none of them has that: a later commit that removes it is \
             not enough. If it is a false alarm, leave it and say so in your summary. The owner is \
             then asked, and can have it pushed"
        }
        PushObstacle::FindingsDenied { .. } => "Rewrite your commits so that none of them has that",
        PushObstacle::SecretInFile { .. }
        | PushObstacle::SecretInName { .. }
        | PushObstacle::SecretInMessage { .. } => {
            "Nobody can allow that. Rewrite your commits so that none of them has it: a later \
             commit that removes it is not enough"
        }
    }
}
