//! The commands and limits that end runs.
//!
//! An end takes two steps. From the first the run can do nothing. The second frees its slot and
//! money and tells its parent; for a hosted run it waits until the host has ended its processes
//! and saved its work.

use super::failure::ends_with_question;
use super::pushes::join_problems;
use super::run::{Phase, Run};
use super::{
    Awaited, EventKind, Failure, FollowUpState, HeldBack, MessageBody, Outcome, Step, Team,
};
use crate::refusal::ensure;
use crate::validate::{Field, check_text};
use crate::{Actor, InvalidInput, Limit, Result, RunId};

impl Team {
    /// Whether a run whose turn is over has something to read, or to wait for.
    pub(super) fn has_more_to_do(&self, run: &Run) -> bool {
        run.inbox.has_waking_message() || run.subtree.live > 1 || self.has_deferred_request(&run.id)
    }
}

impl Step<'_> {
    pub(super) fn end_turn(&mut self, id: RunId, summary: Option<String>) -> Result<()> {
        let run = self.team.tree.get(&id)?;
        if run.outcome() == Some(Outcome::Done) {
            return Ok(());
        }
        check_summary(summary.as_deref())?;
        if self.team.has_more_to_do(run.check_active(self.now)?) {
            return self.await_message(id);
        }
        let asks = run.is_hosted() && summary.as_deref().is_some_and(ends_with_question);
        let is_checked = run.parent.is_none() && self.team.final_check().is_some();
        match (asks, is_checked) {
            _ if run.awaits_check() => {}
            (true, _) if run.attempt.was_reminded => {
                self.end_as_failed(id, Failure::Blocked, summary)
            }
            (true, _) => self.deliver(id, MessageBody::OpenQuestion),
            (false, true) => {
                run.check_can_call(self.now)?;
                self.record(EventKind::CheckDue { run: id, summary });
            }
            (false, false) => return self.finish(id, Outcome::Done, summary),
        }
        Ok(())
    }

    pub(super) fn finish(
        &mut self,
        id: RunId,
        outcome: Outcome,
        summary: Option<String>,
    ) -> Result<()> {
        let run = self.team.tree.get(&id)?;
        check_summary(summary.as_deref())?;
        let is_own_choice =
            matches!(outcome, Outcome::Done | Outcome::Failed | Outcome::OutOfBudget);
        ensure!(is_own_choice, InvalidInput::BadFinishOutcome);
        if run.outcome() != Some(outcome) {
            run.check_active(self.now)?;
            if outcome == Outcome::OutOfBudget {
                self.record(EventKind::Exhausted { run: id.clone(), limit: Limit::Cost });
            }
            self.record(EventKind::RunEnding { run: id, outcome, summary });
        }
        Ok(())
    }

    pub(super) fn stop(&mut self, by: &Actor, id: &RunId, summary: Option<String>) -> Result<()> {
        self.team.may_see(by, id)?;
        check_summary(summary.as_deref())?;
        let is_below = |run: &RunId| self.team.tree.is_within(run, id);
        let follow_ups = self.team.pending_follow_ups(is_below);
        let active = self.active_in(id, |_| true);
        if follow_ups.is_empty() && active.is_empty() {
            return Ok(());
        }
        self.team.active_run_of(by, self.now)?;
        for follow_up in follow_ups {
            let reason = format!("{} stopped {id}", by.describe());
            self.move_follow_up(follow_up, FollowUpState::Cancelled, reason);
        }
        let summary = summary.unwrap_or_else(|| format!("Stopped by {}.", by.describe()));
        self.end_each(active, Outcome::Stopped, &summary);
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
            let is_due = |run: &Run| limit == Limit::Cost || run.budget.deadline <= self.now;
            let (id, ended) = (run.id.clone(), self.active_in(&run.id, is_due));
            if !ended.is_empty() {
                self.record(EventKind::Exhausted { run: id.clone(), limit });
                self.end_each(ended, outcome, &format!("The {limit} limit of {id} was reached."));
            }
        }
    }

    /// Completes the ends that wait for no host.
    pub(super) fn close_unhosted(&mut self) {
        for run in self.run_ids_where(|run| matches!(run.phase, Phase::Ending(_)) && !run.claimed) {
            self.close(run, None, None);
        }
    }

    pub(super) fn run_ids_where(&self, wanted: impl Fn(&Run) -> bool) -> Vec<RunId> {
        self.team.tree.runs().filter(|run| wanted(run)).map(|run| run.id.clone()).collect()
    }

    fn active_in(&self, top: &RunId, wanted: impl Fn(&Run) -> bool) -> Vec<RunId> {
        let subtree = self.team.tree.subtree(&self.team.tree[top]);
        subtree.filter(|run| run.is_active() && wanted(run)).map(|run| run.id.clone()).collect()
    }

    fn end_each(&mut self, runs: Vec<RunId>, outcome: Outcome, summary: &str) {
        for run in runs {
            self.record(EventKind::RunEnding { run, outcome, summary: Some(summary.to_owned()) });
        }
    }

    pub(super) fn close(&mut self, id: RunId, commit: Option<String>, problem: Option<String>) {
        self.record(EventKind::RunEnded { run: id.clone(), commit, problem });
        let run = &self.team.tree[&id];
        // Whoever merges the work should know that it will hold back their own.
        let held_back = run.publication.held_back.as_ref().map(HeldBack::why);
        let result = MessageBody::Result {
            run: id.clone(),
            outcome: run.outcome().expect("it has just ended"),
            summary: run.end.summary.clone(),
            commit: run.end.commit.clone(),
            problem: join_problems([run.end.problem.clone(), held_back]),
            spent: run.subtree.money.spent,
            failure: run.attempt.failure,
        };
        // With nobody live above, the nearest run that can be resumed finds the result then.
        let above = || self.team.tree.ancestors(run);
        let recipient = above()
            .find(|ancestor| ancestor.is_active())
            .or_else(|| above().find(|ancestor| ancestor.may_go_on()));
        let Some(recipient) = recipient else { return };
        let (keeps_unread, recipient) =
            (run.may_go_on() && !recipient.is_active(), recipient.id.clone());
        self.deliver(recipient.clone(), result);
        if !keeps_unread {
            self.forward_results(id, &recipient);
        }
    }
}

fn check_summary(summary: Option<&str>) -> Result<()> {
    check_text(Field::Summary, summary.unwrap_or_default())
}
