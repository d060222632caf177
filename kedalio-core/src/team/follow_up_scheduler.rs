//! Schedules, cancels and fires follow-ups, none of which adds money, authority or an agent.

use super::FollowUpState::{Cancelled, Missed, Queued, Scheduled, Started, Waiting};
use super::run::{Phase, Run};
use super::{EventKind, FollowUp, FollowUpState, MessageBody, Outcome, Step, Team};
use crate::limits::{DURATION_MAX, FOLLOW_UPS_A_DAY};
use crate::refusal::ensure;
use crate::validate::{Field, check_filled, check_name};
use crate::{
    Actor, Budget, DurationSpec, FollowUpId, InvalidInput, Refusal, Result, RunId, Timestamp, Usd,
};

impl Team {
    /// All of its follow-ups, in the order in which they were scheduled.
    pub fn follow_ups(&self) -> &[FollowUp] {
        &self.follow_ups
    }

    /// One follow-up.
    pub fn follow_up(&self, id: &FollowUpId) -> Result<&FollowUp> {
        let found = self.follow_ups.get(id.index()).filter(|follow_up| follow_up.id == *id);
        found.ok_or_else(|| Refusal::UnknownFollowUp { follow_up: id.clone() })
    }

    /// Whether a follow-up may still resume one of its runs.
    pub fn has_follow_ups_ahead(&self) -> bool {
        self.unsettled_follow_ups().next().is_some()
    }

    fn unsettled_follow_ups(&self) -> impl Iterator<Item = &FollowUp> {
        self.follow_ups.iter().filter(|follow_up| !follow_up.state.is_settled())
    }

    /// The follow-ups that are still to fire, of the runs that are `wanted`.
    pub(super) fn pending_follow_ups(&self, wanted: impl Fn(&RunId) -> bool) -> Vec<FollowUpId> {
        let is_wanted = |found: &&FollowUp| found.state.is_pending() && wanted(&found.run);
        self.follow_ups.iter().filter(is_wanted).map(|found| found.id.clone()).collect()
    }

    /// How long the team was given. Follow-ups and rework keep that, since each moves a deadline.
    pub(super) fn length(&self) -> DurationSpec {
        let lead = self.tree.lead();
        let measured = (lead.budget.deadline - lead.started_at).to_std().unwrap_or_default();
        let measured = || DurationSpec::try_from(measured).unwrap_or(DURATION_MAX);
        self.follow_ups
            .first()
            .map(|first| first.length)
            .or(self.review.length)
            .unwrap_or_else(measured)
    }

    fn check_daily_limit(&self, now: Timestamp) -> Result<()> {
        let max = self.config.follow_ups_a_day.unwrap_or(FOLLOW_UPS_A_DAY);
        let is_recent = |earlier: &&FollowUp| now < earlier.scheduled_at + DurationSpec::days(1);
        let recent = self.follow_ups.iter().filter(is_recent).count();
        ensure!(recent < max as usize, Refusal::FollowUpLimit { max });
        Ok(())
    }

    /// A temporary reason why a follow-up of `run` cannot start, if there is one.
    fn delay_of(&self, run: &Run) -> Option<String> {
        if run.subtree.live > 0 {
            return Some(format!("{} or a run below it is still at work", run.id));
        }
        self.free_slots(run).err().map(|_| "the team has no free slot".to_owned())
    }

    /// The part of what the run left that stays for its other follow-ups.
    fn reserve_for_others(&self, run: &Run) -> Result<Usd, String> {
        self.governance.check_clearance(&run.engine_config).map_err(|error| error.to_string())?;
        let left = self.unspent(run);
        let part = left / run.follow_ups;
        let is_spent = |ancestor: &Run| ancestor.subtree.money.spent >= ancestor.own_cap();
        if part == Usd::ZERO || self.tree.ancestors(run).any(is_spent) {
            return Err("no money was left for it".to_owned());
        }
        Ok(left.saturating_sub(part))
    }

    /// The budgets that change when `run` reopens. Its ended ancestors gave their unused money
    /// back, and do not get it again. Each gets only the `agents` that its parent still has.
    fn budgets_for_follow_up(&self, run: &Run, deadline: Timestamp) -> Vec<(RunId, Budget)> {
        let mut budgets: Vec<(RunId, Budget)> = Vec::new();
        let lineage: Vec<_> = self.tree.lineage(run).collect();
        for member in lineage.into_iter().rev() {
            let mut budget = member.budget;
            if let Some((parent, above)) = budgets.last()
                && member.subtree.live == 0
            {
                let agents = above.agents.saturating_sub(self.allocated_agents(&self.tree[parent]));
                budget.agents = budget.agents.min(member.subtree.runs + agents);
                budget.cost = budget.cost.min(self.charge(member));
            }
            if member.id == run.id {
                budget.deadline = deadline.max(budget.deadline);
            }
            budgets.push((member.id.clone(), budget));
        }
        budgets.retain(|(id, budget)| self.tree[id].budget != *budget);
        budgets
    }
}

impl Step<'_> {
    pub(super) fn schedule_follow_up(
        &mut self,
        run: RunId,
        brief: String,
        at: Timestamp,
        key: Option<String>,
    ) -> Result<FollowUpId> {
        let (team, now) = (&*self.team, self.now);
        let scheduler = team.tree.get(&run)?;
        if let Some(key) = &key {
            check_name(Field::Key, key)?;
            // The date is not compared, since a repeat of "in two hours" names a later one.
            let mut own = team.follow_ups.iter().filter(|earlier| earlier.run == run);
            if let Some(earlier) = own.find(|earlier| earlier.key.as_ref() == Some(key)) {
                ensure!(earlier.brief == brief, Refusal::KeyReused { key: key.clone() });
                return Ok(earlier.id.clone());
            }
        }
        check_filled(Field::Brief, &brief)?;
        scheduler.check_can_call(now)?;
        ensure!(at > now, InvalidInput::FollowUpInPast { at });
        ensure!(at <= now + DURATION_MAX, InvalidInput::FollowUpTooFar { at });
        team.check_daily_limit(now)?;
        let id = FollowUpId::new(team.id(), team.follow_ups.len());
        let follow_up = Box::new(FollowUp {
            id: id.clone(),
            run,
            project: team.config.project.clone(),
            brief,
            at,
            scheduled_at: now,
            length: team.length(),
            key,
            state: Scheduled,
            reason: None,
        });
        self.record(EventKind::FollowUpScheduled { follow_up });
        Ok(id)
    }

    pub(super) fn cancel_follow_up(&mut self, by: &Actor, id: FollowUpId) -> Result<()> {
        let FollowUp { run, state, .. } = self.team.follow_up(&id)?;
        self.team.may_see(by, run)?;
        if *state == Cancelled {
            return Ok(());
        }
        self.team.active_run_of(by, self.now)?;
        ensure!(state.is_pending(), Refusal::FollowUpClosed { follow_up: id, state: *state });
        self.move_follow_up(id, Cancelled, format!("{} cancelled it", by.describe()));
        Ok(())
    }

    pub(super) fn close_follow_ups(&mut self) {
        let open = self.team.unsettled_follow_ups();
        for FollowUp { id, run, state, .. } in open.cloned().collect::<Vec<_>>() {
            self.move_follow_up(id, Cancelled, "its assignment was closed".to_owned());
            if state == Queued {
                let summary = Some("Its assignment was closed.".to_owned());
                self.record(EventKind::RunEnding { run, outcome: Outcome::Stopped, summary });
            }
        }
    }

    pub(super) fn move_follow_up(&mut self, id: FollowUpId, state: FollowUpState, reason: String) {
        self.record(EventKind::FollowUpMoved { follow_up: id, state, reason: Some(reason) });
    }

    /// Moves on the follow-ups that are due, the earliest first.
    pub(super) fn fire_follow_ups(&mut self) {
        let due = self.team.unsettled_follow_ups().filter(|follow_up| follow_up.at <= self.now);
        let mut due: Vec<_> = due.cloned().collect();
        due.sort_by_key(|follow_up| (follow_up.state != Queued, follow_up.at));
        for follow_up in due {
            match follow_up.state {
                Queued => self.check_queued(follow_up),
                _ => self.fire(follow_up),
            }
        }
    }

    fn fire(&mut self, follow_up: FollowUp) {
        let is_late = follow_up.grace_ends() <= self.now;
        let FollowUp { id, run, brief, length, reason, .. } = follow_up;
        let (team, resumed) = (&*self.team, &self.team.tree[&run]);
        if is_late {
            let reason = reason.unwrap_or_else(|| "the server was down".to_owned());
            return self.move_follow_up(id, Missed, reason);
        }
        if let Some(delay) = team.delay_of(resumed) {
            if reason.as_ref() != Some(&delay) {
                self.move_follow_up(id, Waiting, delay);
            }
            return;
        }
        let reserved = match team.reserve_for_others(resumed) {
            Ok(reserved) => reserved,
            Err(reason) => return self.move_follow_up(id, Missed, reason),
        };
        for (run, budget) in team.budgets_for_follow_up(resumed, self.now + length) {
            self.record(EventKind::BudgetChanged { run, budget });
        }
        self.record(EventKind::Resumed { run: run.clone() });
        self.record(EventKind::FollowUpFired { follow_up: id, reserved });
        let available = self.team.available(&self.team.tree[&run]);
        self.deliver(run, MessageBody::FollowUp { brief, available });
    }

    fn check_queued(&mut self, follow_up: FollowUp) {
        let is_late = follow_up.grace_ends() <= self.now;
        let FollowUp { id, run, .. } = follow_up;
        match self.team.tree[&run].phase {
            Phase::Queued if is_late => {
                self.move_follow_up(id, Missed, "no host took it".to_owned());
                let summary = Some("No host took its follow-up in time.".to_owned());
                self.record(EventKind::RunEnding { run, outcome: Outcome::Expired, summary });
            }
            Phase::Queued => {}
            Phase::Working | Phase::Waiting(_) => {
                self.record(EventKind::FollowUpMoved {
                    follow_up: id,
                    state: Started,
                    reason: None,
                });
            }
            Phase::Ending(outcome) | Phase::Ended(outcome) => {
                let state = if outcome == Outcome::Stopped { Cancelled } else { Missed };
                self.move_follow_up(id, state, format!("its run ended as {outcome} in the queue"));
            }
        }
    }
}
