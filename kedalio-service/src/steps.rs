//! Saving assignments, firings and teams' events, each with its effects, in one transaction.
//!
//! A transaction has the store's one lock. So on every server a due time or an event fires once,
//! and a team's events are stored together with the notifications and firings that they cause.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use chrono::TimeDelta;
use kedalio_api::notifications::Notification;
use kedalio_core::Team;
use kedalio_core::assignment::{Assignment, AssignmentEvent, AssignmentState, Firing};

use crate::Result;
use crate::clock::now;
use crate::store::{TeamChange, Transaction};

const RETRY_MIN: TimeDelta = TimeDelta::seconds(1);
const RETRY_MAX: TimeDelta = TimeDelta::seconds(30);

/// When to try to start a firing that is next in line.
#[derive(Clone, Copy)]
pub(crate) enum Attempt {
    Now,
    /// One is under way or has just failed. The wait grows with the time that it has been failing.
    Later,
}

/// Stores the events that have just brought an assignment to its present state, with their effects.
pub(crate) async fn save_assignment(
    transaction: &mut Transaction,
    assignment: &Assignment,
    events: &[AssignmentEvent],
    attempt: Attempt,
) -> Result<()> {
    let now = transaction.now;
    let retry_at = assignment.startable().map(|firing| match attempt {
        Attempt::Now => now,
        Attempt::Later => now + ((now - firing.changed_at) / 4).clamp(RETRY_MIN, RETRY_MAX),
    });
    transaction.update_assignment(assignment, events, retry_at).await?;
    if assignment.state() == AssignmentState::Closed {
        transaction.mark_teams_closed(assignment.id()).await?;
        transaction.close_triggers(assignment.id()).await?;
    }
    let firings = events.iter().filter_map(AssignmentEvent::firing);
    let firings: BTreeMap<_, _> = firings.map(|firing| (firing.number, firing)).collect();
    for firing in firings.values() {
        transaction.put_firing(firing).await?;
    }
    transaction.notify(Notification::of_firings(assignment, firings.into_values())).await
}

/// Stores the `events` of a new firing, with the id and the data of the event that made it.
pub(crate) async fn save_firing(
    transaction: &mut Transaction,
    assignment: &Assignment,
    events: &[AssignmentEvent],
    (event, data): (Option<&str>, Option<String>),
    attempt: Attempt,
) -> Result<Firing> {
    save_assignment(transaction, assignment, events, attempt).await?;
    let firing = assignment.latest().expect("a firing was just made");
    transaction.set_firing_origin(firing, event, data).await?;
    Ok(firing.clone())
}

/// Commits teams' new events with the notifications and firings that they cause. Gives their ids.
pub(crate) async fn commit_teams(
    mut transaction: Transaction,
    mut changes: Vec<TeamChange<'_>>,
) -> Result<Option<RangeInclusive<i64>>> {
    if changes.is_empty() {
        return transaction.rollback().await.map(|()| None);
    }
    let ids = transaction.append_events(&mut changes).await?;
    // A firing must not be dated before the team's events, which came after the lock was taken.
    transaction.now = now();
    for TeamChange { stored, events, firing } in changes {
        let team = &stored.team;
        let assignment = match firing.filter(|_| !team.is_live()) {
            Some(firing) => transaction.assignment(&firing.assignment).await?,
            None => None,
        };
        let origin = assignment.as_ref().zip(firing);
        transaction.notify(Notification::of_team(team, events, origin)).await?;
        if let Some(firing) = firing.filter(|firing| firing.is_outdated(team)) {
            sync_firing(&mut transaction, firing, team).await?;
        }
    }
    transaction.commit().await.map(|()| Some(ids))
}

/// Tells an assignment what has become of its team. If that has ended, fires those that follow it.
async fn sync_firing(transaction: &mut Transaction, firing: &Firing, team: &Team) -> Result<()> {
    let mut assignment = transaction.load_assignment(&firing.assignment).await?;
    let events = assignment.sync_firing(transaction.now, firing, team)?;
    save_assignment(transaction, &assignment, &events, Attempt::Now).await?;
    if firing.live_team().is_none() || team.is_live() {
        return Ok(());
    }
    for id in transaction.followers(&firing.assignment).await? {
        let mut follower = transaction.load_assignment(&id).await?;
        if let Some(end) = follower.end_of(&firing.assignment, team)
            && transaction.firing_of_event(&id, &end.id).await?.is_none()
        {
            let events = follower.fire_or_skip(transaction.now, &end)?;
            let origin = (Some(end.id.as_str()), end.truncated_data());
            save_firing(transaction, &follower, &events, origin, Attempt::Now).await?;
        }
    }
    Ok(())
}
