//! How runs end.
//!
//! An end takes two steps. From the first the run can do nothing. The second frees its slot and
//! money and tells its parent; for a hosted run it waits until the host has ended its processes
//! and saved its work.

use super::run::{Phase, Run};
use super::{Awaited, EventKind, FollowUpState, MessageBody, Outcome, Step};
use crate::refusal::ensure;
use crate::validate::{Field, check_text};
use crate::{Actor, InvalidInput, Limit, Refusal, RunId};

impl Step<'_> {
    pub(super) fn end_turn(&mut self, id: RunId, summary: Option<String>) -> Result<(), Refusal> {
        let run = self.team.tree.get(&id)?;
        if run.outcome() == Some(Outcome::Done) {
            return Ok(());
        }
        check_summary(summary.as_deref())?;
        if run.acting(self.now)?.inbox.has_waking_message() {
            Ok(())
        } else if run.subtree.live > 1 {
            self.await_message(id)
        } else {
            self.finish(id, Outcome::Done, summary)
        }
    }

    pub(super) fn finish(
        &mut self,
        id: RunId,
        outcome: Outcome,
        summary: Option<String>,
    ) -> Result<(), Refusal> {
        let run = self.team.tree.get(&id)?;
        check_summary(summary.as_deref())?;
        let is_own_choice =
            matches!(outcome, Outcome::Done | Outcome::Failed | Outcome::OutOfBudget);
        ensure!(is_own_choice, InvalidInput::BadFinishOutcome);
        if run.outcome() != Some(outcome) {
            run.acting(self.now)?;
            if outcome == Outcome::OutOfBudget {
                self.record(EventKind::Exhausted { run: id.clone(), limit: Limit::Cost });
            }
            self.record(EventKind::RunEnding { run: id, outcome, summary });
        }
        Ok(())
    }

    pub(super) fn stop(
        &mut self,
        by: &Actor,
        id: &RunId,
        summary: Option<String>,
    ) -> Result<(), Refusal> {
        self.team.may_see(by, id)?;
        check_summary(summary.as_deref())?;
        let follow_ups = self.follow_ups_below(id);
        if follow_ups.is_empty() && !self.team.tree.subtree(&self.team.tree[id]).any(Run::is_active)
        {
            return Ok(());
        }
        self.team.acting_run_of(by, self.now)?;
        for follow_up in follow_ups {
            let reason = format!("{} stopped {id}", by.in_words());
            self.move_follow_up(follow_up, FollowUpState::Cancelled, reason);
        }
        let summary = summary.unwrap_or_else(|| format!("Stopped by {}.", by.in_words()));
        self.end_each(self.active_in(id, |_| true), Outcome::Stopped, &summary);
        Ok(())
    }

    /// Ends whatever has reached its cost or deadline, or waits for money that cannot come.
    pub(super) fn end_exhausted(&mut self) {
        for index in 0..self.team.tree.len() {
            let run = self.team.tree.at(index);
            if run.subtree.live == 0 {
                continue;
            }
            let is_starved = matches!(run.phase, Phase::Waiting(Awaited::Money(needs))
                if !run.may_regain_money() && self.team.check_affords(run, needs).is_err());
            let (limit, outcome) = if is_starved || run.subtree.money.spent >= run.own_cap() {
                (Limit::Cost, Outcome::OutOfBudget)
            } else if run.budget.deadline <= self.now {
                (Limit::Deadline, Outcome::Expired)
            } else {
                continue;
            };
            // A follow-up has a deadline of its own, which may be later than those above it.
            let is_due = |it: &Run| limit == Limit::Cost || it.budget.deadline <= self.now;
            let (id, ended) = (run.id.clone(), self.active_in(&run.id, is_due));
            if !ended.is_empty() {
                self.record(EventKind::Exhausted { run: id.clone(), limit });
                self.end_each(ended, outcome, &format!("The {limit} limit of {id} was reached."));
            }
        }
    }

    /// Completes the ends that wait for no host.
    pub(super) fn close_unhosted(&mut self) {
        for run in self.ids_of(|it| matches!(it.phase, Phase::Ending(_)) && !it.claimed) {
            self.close(run, None, None);
        }
    }

    pub(super) fn ids_of(&self, wanted: impl Fn(&Run) -> bool) -> Vec<RunId> {
        self.team.tree.runs().filter(|it| wanted(it)).map(|it| it.id.clone()).collect()
    }

    fn active_in(&self, top: &RunId, wanted: impl Fn(&Run) -> bool) -> Vec<RunId> {
        let subtree = self.team.tree.subtree(&self.team.tree[top]);
        subtree.filter(|it| it.is_active() && wanted(it)).map(|it| it.id.clone()).collect()
    }

    fn end_each(&mut self, runs: Vec<RunId>, outcome: Outcome, summary: &str) {
        for run in runs {
            self.record(EventKind::RunEnding { run, outcome, summary: Some(summary.to_owned()) });
        }
    }

    pub(super) fn close(&mut self, id: RunId, commit: Option<String>, problem: Option<String>) {
        self.record(EventKind::RunEnded { run: id.clone(), commit, problem });
        let run = &self.team.tree[&id];
        let result = MessageBody::Result {
            run: id.clone(),
            outcome: run.outcome().expect("it has just ended"),
            summary: run.end.summary.clone(),
            commit: run.end.commit.clone(),
            problem: run.end.problem.clone(),
            spent: run.subtree.money.spent,
        };
        // With nobody live above, the nearest run that can be resumed finds the result then.
        let above = || self.team.tree.ancestors(run);
        let heir = above().find(|it| it.is_active()).or_else(|| above().find(|it| it.ran_out()));
        let Some(heir) = heir else { return };
        let (keeps_its_own, heir) = (run.ran_out() && !heir.is_active(), heir.id.clone());
        self.record(EventKind::Delivered { run: heir.clone(), body: result });
        if !keeps_its_own {
            self.forward_results(id, &heir);
        }
    }
}

fn check_summary(summary: Option<&str>) -> Result<(), Refusal> {
    check_text(Field::Summary, summary.unwrap_or_default())
}
