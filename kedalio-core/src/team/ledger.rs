//! Each run's ledger of holds and spend, from which its available money is derived.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::run::{Phase, Run, Totals, is_default};
use super::{Awaited, EventKind, MessageBody, Step, Team, TokenTotals};
use crate::metering::Tokens;
use crate::refusal::ensure;
use crate::validate::{Field, check_name};
use crate::{AmountKind, Refusal, Remaining, Result, RunId, Usd};

/// A run is warned when less than this part of its own share is left.
const WARNING_DIVISOR: u32 = 5;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Money {
    pub(super) spent: Usd,
    /// The part of `spent` that no provider has billed.
    pub(super) estimated: Usd,
    pub(super) held: Usd,
    #[serde(default, skip_serializing_if = "is_default")]
    pub(super) tokens: TokenTotals,
}

impl Money {
    fn committed(self) -> Usd {
        self.spent + self.held
    }

    /// Swaps one part of this sum for another.
    pub(super) fn replace(&mut self, old: Self, new: Self) {
        self.spent = self.spent.saturating_sub(old.spent) + new.spent;
        self.estimated = self.estimated.saturating_sub(old.estimated) + new.estimated;
        self.held = self.held.saturating_sub(old.held) + new.held;
        self.tokens.replace(old.tokens, new.tokens);
    }
}

/// `free` counts the tokens of a model that costs nothing.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum LedgerEntry {
    Held {
        max: Usd,
        #[serde(default, skip_serializing_if = "is_default")]
        free: u64,
    },
    /// Still open at the run's end, so booked in full until the true figure comes.
    Presumed {
        max: Usd,
        #[serde(default, skip_serializing_if = "is_default")]
        free: u64,
    },
    Spent {
        max: Option<Usd>,
        cost: Usd,
        estimate: bool,
        #[serde(default, skip_serializing_if = "is_default")]
        free: u64,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        tokens: Option<Tokens>,
    },
}

impl LedgerEntry {
    fn max(self) -> Option<Usd> {
        match self {
            Self::Held { max, .. } | Self::Presumed { max, .. } => Some(max),
            Self::Spent { max, .. } => max,
        }
    }

    fn money(self) -> Money {
        let tokens = match self {
            Self::Held { free, .. } | Self::Presumed { free, .. } => TokenTotals::of(None, free),
            Self::Spent { free, tokens, .. } => TokenTotals::of(tokens, free),
        };
        let none = Money { tokens, ..Money::default() };
        match self {
            Self::Held { max, .. } => Money { held: max, ..none },
            Self::Presumed { max: spent, .. } | Self::Spent { cost: spent, estimate: true, .. } => {
                Money { spent, estimated: spent, ..none }
            }
            Self::Spent { cost: spent, estimate: false, .. } => Money { spent, ..none },
        }
    }
}

/// One run's own entries.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Ledger {
    entries: BTreeMap<String, LedgerEntry>,
    pub(super) money: Money,
    /// The count and the sum of the entries that are kept elsewhere.
    #[serde(default, skip_serializing_if = "is_default")]
    archived: (usize, Money),
}

impl Ledger {
    pub(super) fn has(&self, id: &str) -> bool {
        self.entries.contains_key(id)
    }

    pub(super) fn held_as(&self, id: &str) -> Option<Usd> {
        self.entries.get(id)?.max()
    }

    pub(super) fn booked_as(&self, id: &str) -> Usd {
        self.entries.get(id).map_or(Usd::ZERO, |entry| entry.money().spent)
    }

    pub(super) fn mean_cost(&self) -> Usd {
        self.money.spent
            / u32::try_from(self.entries.len().saturating_add(self.archived.0))
                .unwrap_or(u32::MAX)
                .max(1)
    }

    pub(super) fn adds_up(&self) -> bool {
        let mut sum = self.archived.1;
        self.entries.values().for_each(|entry| sum.replace(Money::default(), entry.money()));
        sum == self.money
            && self.entries.values().all(|entry| entry.money().committed() <= Usd::MAX)
    }

    pub(super) fn enter(&mut self, id: String, entry: LedgerEntry) {
        let old = self.entries.insert(id, entry).map(LedgerEntry::money).unwrap_or_default();
        self.money.replace(old, entry.money());
    }

    pub(super) fn settle(&mut self, id: String, cost: Usd, estimate: bool, tokens: Option<Tokens>) {
        let max = self.held_as(&id);
        let held = self.entries.get(&id).map_or(0, |entry| entry.money().tokens.free);
        let counted = tokens.filter(|_| held > 0);
        let free = counted.map_or(held, |it| u64::from(it.input) + u64::from(it.output));
        self.enter(id, LedgerEntry::Spent { max, cost, estimate, free, tokens });
    }

    pub(super) fn has_archived(&self) -> bool {
        self.archived.0 > 0
    }

    pub(super) fn take_settled(&mut self) -> Vec<(String, LedgerEntry)> {
        let is_settled = |_: &String, entry: &mut _| matches!(entry, LedgerEntry::Spent { .. });
        let settled: Vec<_> = self.entries.extract_if(.., is_settled).collect();
        self.archived.0 = self.archived.0.saturating_add(settled.len());
        settled.iter().for_each(|(_, it)| self.archived.1.replace(Money::default(), it.money()));
        settled
    }

    pub(super) fn put_back(&mut self, id: String, entry: LedgerEntry) {
        self.archived.0 -= 1;
        self.archived.1.replace(entry.money(), Money::default());
        self.entries.insert(id, entry);
    }

    pub(super) fn presume_holds_spent(&mut self) {
        for entry in self.entries.values_mut() {
            if let LedgerEntry::Held { max, free } = *entry {
                let held = std::mem::replace(entry, LedgerEntry::Presumed { max, free });
                self.money.replace(held.money(), entry.money());
            }
        }
    }
}

impl Run {
    /// The most that its subtree may have spent before its next follow-up.
    pub(super) fn own_cap(&self) -> Usd {
        self.budget.cost.saturating_sub(self.reserved)
    }

    /// Whether money that it cannot use now may yet come back to it.
    pub(super) fn may_regain_money(&self) -> bool {
        self.ledger.money.held > Usd::ZERO || self.subtree.live > 1
    }
}

impl Team {
    /// What its subtree takes from its parent. Unused money comes back when the subtree ends,
    /// except what runs in it have left for their follow-ups.
    pub(super) fn charge(&self, run: &Run) -> Usd {
        let committed = run.subtree.money.committed();
        let whole = committed.max(run.budget.cost);
        match run.subtree {
            Totals { live: 0, follow_ups: 0, .. } => committed,
            // After an overrun more may be set aside below it than its cost lets anyone use.
            Totals { live: 0, .. } if run.follow_ups == 0 => self.allocated_money(run).min(whole),
            _ => whole,
        }
    }

    fn children_charges(&self, run: &Run) -> Usd {
        self.tree.children(run).map(|child| self.charge(child)).sum()
    }

    /// Its own spend and holds, and its children's charges.
    pub(super) fn allocated_money(&self, run: &Run) -> Usd {
        run.ledger.money.committed() + self.children_charges(run)
    }

    /// What it has available, together with what it must leave for follow-ups.
    pub(super) fn unspent(&self, run: &Run) -> Usd {
        run.budget.cost.saturating_sub(self.allocated_money(run))
    }

    pub(super) fn available(&self, run: &Run) -> Usd {
        self.unspent(run).saturating_sub(run.reserved)
    }

    /// The run that gets unused money back from the end of `ended`, if any does.
    pub(super) fn refunded_by(&self, ended: &RunId) -> Option<RunId> {
        let closed = self.tree.lineage(&self.tree[ended]).take_while(|run| run.subtree.live == 0);
        closed.last().filter(|top| self.charge(top) < top.budget.cost)?.parent.clone()
    }

    /// What the run can really commit, and whose limit sets that. It is less than what the run
    /// has available only after an overrun elsewhere in the tree.
    pub(super) fn spendable<'a>(&'a self, run: &'a Run) -> (Usd, &'a Run) {
        let room = |ancestor: &'a Run| {
            (ancestor.own_cap().saturating_sub(ancestor.subtree.money.committed()), ancestor)
        };
        let tighter =
            |best: (Usd, &'a Run), next: (Usd, &'a Run)| if next.0 < best.0 { next } else { best };
        self.tree.ancestors(run).map(room).fold((self.available(run), run), tighter)
    }

    pub(super) fn check_affords(&self, run: &Run, amount: Usd) -> Result<()> {
        let (left, tightest) = self.spendable(run);
        ensure!(amount <= left, tightest.limit_reached(Remaining::MoneyLeft { amount: left }));
        Ok(())
    }
}

impl Step<'_> {
    pub(super) fn hold(&mut self, run: RunId, id: String, max: Usd) -> Result<()> {
        let holder = self.team.tree.get(&run)?;
        check_name(Field::Id, &id)?;
        max.within_max(AmountKind::HoldAmount)?;
        match holder.ledger.entries.get(&id) {
            Some(entry) if entry.max() == Some(max) => return Ok(()),
            Some(_) => return Err(Refusal::KeyReused { key: id }),
            None => {}
        }
        self.team.check_affords(holder.check_can_call(self.now)?, max)?;
        self.check_caps(max)?;
        self.reserve(run.clone(), id, max, 0);
        self.warn_if_low(run, Usd::ZERO);
        Ok(())
    }

    pub(super) fn reserve(&mut self, run: RunId, id: String, max: Usd, tokens: u64) {
        if matches!(self.team.tree[&run].phase, Phase::Waiting(_)) {
            self.record(EventKind::Woken { run: run.clone() });
        }
        self.record(EventKind::Held { run, id, max, tokens });
    }

    pub(super) fn spend(
        &mut self,
        run: RunId,
        id: String,
        cost: Usd,
        estimate: bool,
        tokens: Option<Tokens>,
    ) -> Result<()> {
        let earlier = self.team.tree.get(&run)?.ledger.entries.get(&id).copied();
        check_name(Field::Id, &id)?;
        cost.within_max(AmountKind::SpentCost)?;
        if let Some(LedgerEntry::Spent { cost: booked, estimate: marked, .. }) = earlier {
            let is_repeat = (booked, marked) == (cost, estimate);
            return if is_repeat { Ok(()) } else { Err(Refusal::KeyReused { key: id }) };
        }
        let unbooked = cost.saturating_sub(self.team.tree[&run].ledger.booked_as(&id));
        self.record(EventKind::Spent { run: run.clone(), id, cost, estimate, tokens });
        // Where no hold covered the cost, the next step is expected to cost as much again.
        let was_covered = earlier.and_then(LedgerEntry::max).is_some_and(|max| cost <= max);
        if !was_covered {
            self.warn_if_low(run.clone(), cost);
            self.end_if_capped(run, unbooked);
        }
        Ok(())
    }

    pub(super) fn await_money(&mut self, run: RunId, needs: Usd) -> Result<()> {
        let waiter = self.team.tree.get(&run)?.check_can_call(self.now)?;
        let awaits = Awaited::Money(needs.within_max(AmountKind::NeededAmount)?);
        let (phase, is_affordable) = (waiter.phase, self.team.check_affords(waiter, needs).is_ok());
        if is_affordable && self.await_caps(&run, needs) {
            return Ok(());
        }
        // The new figure replaces an earlier one even if it is affordable, which wakes the run.
        let must_wait = matches!(phase, Phase::Waiting(Awaited::Money(_))) || !is_affordable;
        if must_wait && phase != Phase::Waiting(awaits) {
            self.record(EventKind::Waiting { run, awaits });
        }
        Ok(())
    }

    pub(super) fn warn_if_low(&mut self, id: RunId, next: Usd) {
        let run = &self.team.tree[&id];
        let share = run.own_cap().saturating_sub(self.team.children_charges(run));
        let available = self.team.available(run);
        let is_low = available.saturating_sub(next) < share / WARNING_DIVISOR;
        if is_low && run.is_active() && !run.inbox.warned {
            self.deliver(id, MessageBody::Warning { available });
        }
    }
}
