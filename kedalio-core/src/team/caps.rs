//! A team's side of the caps that it shares with others.

use super::run::Phase;
use super::{Awaited, Command, EventKind, Handled, Outcome, Step, Team};
use crate::spending::Room;
use crate::{Refusal, Result, RunId, Timestamp, Usd};

impl Team {
    pub(crate) fn handle_within(
        &mut self,
        now: Timestamp,
        room: Option<Room>,
        command: Command,
    ) -> Result<Handled> {
        let (reply, events) = self.step(now, |step| {
            step.room = room;
            step.dispatch(command)
        })?;
        Ok(Handled { reply, events })
    }

    pub(crate) fn total_spent(&self) -> Usd {
        self.tree.lead().subtree.money.spent
    }

    /// By how much `command` lowers a hold that was presumed spent.
    pub(crate) fn overestimate(&self, command: &Command) -> Usd {
        let (Command::Spend { run, id, cost, .. } | Command::SettleCall { run, id, cost, .. }) =
            command
        else {
            return Usd::ZERO;
        };
        self.tree.get(run).map_or(Usd::ZERO, |run| run.ledger.booked_as(id).saturating_sub(*cost))
    }

    /// What all its runs hold for calls that are under way.
    pub fn total_held(&self) -> Usd {
        self.tree.lead().subtree.money.held
    }

    /// What each run has spent itself.
    pub fn spent_by_run(&self) -> impl Iterator<Item = (&RunId, Usd)> {
        self.tree.runs().map(|run| (&run.id, run.ledger.money.spent))
    }

    pub(crate) fn first_call_needs(&self) -> Usd {
        self.governance.first_call_needs(&self.tree.lead().engine_config)
    }
}

impl Step<'_> {
    /// `amount`, or what the caps leave if that is less.
    pub(super) fn within_caps(&self, amount: Usd) -> Usd {
        self.room.as_ref().map_or(amount, |room| room.left.min(amount))
    }

    pub(super) fn check_caps(&self, amount: Usd) -> Result<()> {
        let Some(room) = self.room.as_ref().filter(|room| amount > room.left) else {
            return Ok(());
        };
        let cap = if amount > room.unspent { &room.cap } else { &room.fullest };
        Err(Refusal::CapReached { cap: cap.clone() })
    }

    /// For a run whose own budget has `needs`: it waits while the caps do not, and is woken then.
    /// False if the caps are not in its way.
    pub(super) fn await_caps(&mut self, run: &RunId, needs: Usd) -> bool {
        let waiting = match self.team.tree[run].phase {
            Phase::Waiting(Awaited::Cap { since, is_used_up }) => Some((since, is_used_up)),
            _ => None,
        };
        let Some(room) = self.room.as_ref().filter(|room| needs > room.left) else {
            if waiting.is_some() {
                self.record(EventKind::Woken { run: run.clone() });
            }
            return false;
        };
        let since = waiting.map_or(self.now, |(since, _)| since);
        let is_used_up = needs > room.unspent;
        if waiting != Some((since, is_used_up)) {
            let awaits = Awaited::Cap { since, is_used_up };
            self.record(EventKind::Waiting { run: run.clone(), awaits });
        }
        true
    }

    /// A run that spends with no hold can only be stopped afterwards.
    pub(super) fn end_if_capped(&mut self, run: RunId, cost: Usd) {
        let used_up = self.room.as_ref().filter(|room| cost > Usd::ZERO && cost >= room.unspent);
        if let Some(Room { cap, .. }) = used_up.filter(|_| self.team.tree[&run].is_active()) {
            let summary = Some(format!("It has used up {cap}."));
            self.record(EventKind::Capped { run: run.clone() });
            self.record(EventKind::RunEnding { run, outcome: Outcome::OutOfBudget, summary });
        }
    }
}
