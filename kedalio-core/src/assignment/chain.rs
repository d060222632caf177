//! Assignments that fire when another's team ends, and the check for cycles among them.

use petgraph::algo::astar;
use petgraph::graphmap::DiGraphMap;

use super::{Assignment, AssignmentId, TriggerEvent, When};
use crate::{InvalidInput, Result, Team};

/// Refuses to let `new` come after `after` if that closes a cycle. `links` are the existing
/// assignments of that kind, each with the one that it comes after.
pub fn check_chain<'a>(
    new: &'a AssignmentId,
    after: &'a AssignmentId,
    links: impl IntoIterator<Item = &'a (AssignmentId, AssignmentId)>,
) -> Result<()> {
    let graph = DiGraphMap::<_, ()>::from_edges(links.into_iter().map(|(from, to)| (from, to)));
    let Some((_, path)) = astar(&graph, after, |id| id == new, |_| 1, |_| 0) else { return Ok(()) };
    let cycle = [new].into_iter().chain(path);
    Err(InvalidInput::AssignmentCycle { cycle: cycle.map(ToString::to_string).collect() }.into())
}

impl Assignment {
    /// The event that it waits for, if that is the end of `team`, which `started_by` started.
    /// Its id is the team's, so a team that is resumed and ends again fires nothing more.
    pub fn end_of(&self, started_by: &AssignmentId, team: &Team) -> Option<TriggerEvent> {
        let When::After { after, outcomes } = &self.plan.when else { return None };
        let lead = team.run(&team.lead()).ok()?;
        let outcome = team.outcome()?;
        let is_awaited =
            after == started_by && (outcomes.is_empty() || outcomes.contains(&outcome));
        let branch = lead.branch.map(|name| format!(", on the branch {name}")).unwrap_or_default();
        is_awaited.then(|| TriggerEvent {
            id: format!("team:{}", team.id()),
            about: format!("the team {} of {after} ended as {outcome}{branch}", team.id()),
            data: lead.summary,
        })
    }
}
