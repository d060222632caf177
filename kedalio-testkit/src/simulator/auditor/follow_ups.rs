//! The auditor's model of follow-ups: when each fires, and with how much money.

use kedalio_core::FollowUpState::{Cancelled, Missed, Queued, Scheduled, Started, Waiting};

use super::model::{RunModel, TeamModel};
use crate::simulator::prelude::*;

const GRACE: TimeDelta = TimeDelta::hours(1);

pub(crate) struct FollowUpModel {
    pub(crate) run: RunId,
    at: Timestamp,
    made_at: Timestamp,
    pub(crate) state: FollowUpState,
    /// When it last moved.
    moved_at: Timestamp,
}

impl FollowUpModel {
    fn is_ahead(&self) -> bool {
        matches!(self.state, Scheduled | Waiting)
    }

    pub(crate) fn is_open(&self) -> bool {
        self.is_ahead() || self.state == Queued
    }

    pub(crate) fn due(&self) -> Option<Timestamp> {
        self.is_open().then(|| if self.state == Scheduled { self.at } else { self.at + GRACE })
    }
}

impl TeamModel {
    /// How many of the run's own follow-ups are still to fire.
    pub(crate) fn ahead(&self, run: &RunId) -> u32 {
        self.follow_ups_of(run).map(|follow_up| u32::from(follow_up.is_ahead())).sum()
    }

    pub(crate) fn follow_ups_of(&self, run: &RunId) -> impl Iterator<Item = &FollowUpModel> {
        self.follow_ups.values().filter(move |follow_up| follow_up.run == *run)
    }

    /// Whether a follow-up of the run came to this `state` at that very time.
    pub(crate) fn has_moved(&self, run: &RunId, state: FollowUpState, at: Timestamp) -> bool {
        self.follow_ups_of(run)
            .any(|follow_up| (follow_up.state, follow_up.moved_at) == (state, at))
    }

    pub(crate) fn enter_follow_up(
        &mut self,
        now: Timestamp,
        id: FollowUpId,
        cause: Option<&Command>,
    ) {
        let Some(Command::FollowUp { run, at, .. }) = cause.cloned() else {
            panic!("nobody asked for {id}");
        };
        self.check_acts(&run, now);
        let recent = self
            .follow_ups
            .values()
            .filter(|follow_up| now - follow_up.made_at < TimeDelta::days(1));
        assert!(recent.count() < self.spec.follow_ups_a_day.unwrap_or(5) as usize);
        assert!(now < at && at - now <= TimeDelta::days(30));
        self.follow_ups
            .insert(id, FollowUpModel { run, at, made_at: now, state: Scheduled, moved_at: now });
    }

    /// Its run is resumed, and `reserved` is to stay for the run's other follow-ups.
    pub(crate) fn check_may_fire(
        &self,
        now: Timestamp,
        id: &FollowUpId,
        run: &RunId,
        reserved: Usd,
    ) {
        let promise = &self.follow_ups[id];
        assert!(promise.is_ahead() && promise.run == *run, "{id} fired twice");
        assert!(promise.at <= now && now < promise.at + GRACE, "{id} fired outside its grace");
        assert!(!self.is_in_the_way(run), "{id} did not wait");
        assert_eq!(reserved + self.part_of(run), self.left_by(run), "{id} got no equal part");
        assert!(now < self.runs[run].budget.deadline, "{id} got no time");
    }

    pub(crate) fn enter_move(
        &mut self,
        now: Timestamp,
        id: &FollowUpId,
        to: FollowUpState,
        cause: Option<&Command>,
    ) {
        let promise @ FollowUpModel { run, at, state: from, .. } = &self.follow_ups[id];
        assert!(promise.is_open(), "{id} ended twice");
        let (is_late, booked) = (*at + GRACE <= now, &self.runs[run]);
        let has_cause = match (*from, to, cause) {
            (_, Cancelled, Some(Command::CloseFollowUps)) => true,
            (Queued, Started, _) => booked.is_active() && !booked.is_queued(),
            (Queued, Cancelled, _) => booked.outcome() == Some(Outcome::Stopped),
            (Queued, Missed, _) => !booked.is_active() || (is_late && booked.is_queued()),
            (_, Queued, _) => booked.is_active(),
            (_, Waiting, _) => *at <= now && self.is_in_the_way(run),
            (_, Missed, _) => is_late || (*at <= now && self.has_no_money_for(run)),
            (_, Cancelled, Some(Command::CancelFollowUp { by, follow_up })) => {
                follow_up == id && self.stands_over(by, run, now)
            }
            (_, Cancelled, Some(Command::Stop { by, run: top, .. })) => {
                self.lineage(run).any(|run| run.id == *top) && self.stands_over(by, top, now)
            }
            _ => false,
        };
        assert!(has_cause, "{id} went from {from} to {to} with no cause");
        let (run, promise) = (run.clone(), self.follow_ups.get_mut(id).unwrap());
        (promise.state, promise.moved_at) = (to, now);
        if self.ahead(&run) == 0 {
            self.run(&run).reserved = Usd::ZERO;
        }
    }

    pub(crate) fn check_follow_ups(&self, team: &Team) {
        let shown = team
            .follow_ups()
            .iter()
            .map(|follow_up| (&follow_up.id, &follow_up.run, follow_up.at, follow_up.state));
        assert!(shown.eq(self.follow_ups.iter().map(|(id, follow_up)| (
            id,
            &follow_up.run,
            follow_up.at,
            follow_up.state
        ))));
        for (id, FollowUpModel { run, state, .. }) in &self.follow_ups {
            assert!(*state != Waiting || self.is_in_the_way(run), "{id} waits in vain");
            assert!(*state != Queued || self.runs[run].is_queued(), "{id} is in no queue");
        }
    }

    fn stands_over(&self, actor: &Actor, run: &RunId, now: Timestamp) -> bool {
        let Actor::Run(actor) = actor else { return true };
        self.check_acts(actor, now);
        self.lineage(run).any(|run| run.id == *actor)
    }

    fn is_in_the_way(&self, run: &RunId) -> bool {
        let is_full = |run: &RunModel| self.live(&run.id) >= run.budget.concurrent as usize;
        self.live(run) > 0 || self.lineage(run).any(is_full)
    }

    fn left_by(&self, run: &RunId) -> Usd {
        self.runs[run].budget.cost.saturating_sub(self.promised(run))
    }

    fn part_of(&self, run: &RunId) -> Usd {
        self.left_by(run) / self.ahead(run)
    }

    fn has_no_money_for(&self, run: &RunId) -> bool {
        self.part_of(run) == Usd::ZERO
            || self.runs[run].parent.iter().any(|parent| self.is_exhausted(parent))
    }
}
