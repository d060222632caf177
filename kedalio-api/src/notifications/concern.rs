//! What in a team needs the owner. Today and the morning report both go by this.

use std::collections::HashMap;
use std::iter::successors;

use kedalio_core::{DurationSpec, RunId, RunState, RunView, TeamView};

use super::{NotificationKind, NotificationRecord};
use crate::pull_watch::PullStall;

/// Something in a team that only the owner can put right, other than a request.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize, utoipa::ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Concern {
    /// The run failed or ran out, and no agent is left to deal with that.
    Unfinished(RunId),
    /// Some of the run's work is not in the repository.
    UnsavedWork(RunId),
    /// The team's pull request cannot be seen through.
    PullStalled(PullStall),
}

impl Concern {
    /// How long a team waits for the owner after its latest trouble, unless they dismiss it.
    pub const WAITS_FOR: DurationSpec = DurationSpec::days(7);

    /// A team's present concerns, given the `records` about it.
    pub fn of_team(team: &TeamView, records: &[NotificationRecord]) -> Vec<Self> {
        let unfinished = Self::unfinished_runs(team).into_iter().map(|run| run.id.clone());
        let unsaved = team.runs.iter().filter(|run| run.unsaved_work().is_some());
        let stall = records.iter().fold(None, |stall, record| match record.kind {
            NotificationKind::PullStalled { cause, .. } => Some(cause),
            NotificationKind::TeamEnded { .. } => None,
            _ => stall,
        });
        unfinished
            .map(Self::Unfinished)
            .chain(unsaved.map(|run| Self::UnsavedWork(run.id.clone())))
            .chain(stall.map(Self::PullStalled))
            .collect()
    }

    /// The runs that failed or ran out, but for those that a run above them accounts for.
    pub fn unfinished_runs(team: &TeamView) -> Vec<&RunView> {
        let runs: HashMap<_, _> = team.runs.iter().map(|run| (&run.id, run)).collect();
        let parent = |run: &RunView| runs.get(run.parent.as_ref()?).copied();
        let is_unfinished = |run: &&RunView| {
            let mut ancestors = successors(parent(run), |above| parent(above));
            run.state.is_resumable() && !ancestors.any(|above| accounts_for(above, run))
        };
        team.runs.iter().filter(is_unfinished).collect()
    }
}

/// A run that is done has had its say on a child's failure, but could not give it the owner's money
/// or time. One that is unfinished itself stands for all below it.
fn accounts_for(above: &RunView, run: &RunView) -> bool {
    let outlived_it = above.ended_at >= run.ended_at;
    match above.state {
        RunState::Stopped => outlived_it,
        RunState::Done => outlived_it && run.state == RunState::Failed,
        _ => true,
    }
}
