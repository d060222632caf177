//! The auditor's own books: slow, obvious, and kept from the events alone.

use std::collections::BTreeMap;

use super::rulings::Asked;
use crate::harness::*;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Stage {
    Active,
    Ending(Outcome),
    Ended(Outcome),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Entry {
    Held(Usd),
    Presumed(Usd),
    Spent { cost: Usd, estimate: bool },
}

pub(super) struct Booked {
    pub(super) id: RunId,
    pub(super) parent: Option<RunId>,
    pub(super) engine: Engine,
    pub(super) budget: Budget,
    pub(super) delegation: Option<Delegation>,
    pub(super) stage: Stage,
    pub(super) is_claimed: bool,
    pub(super) awaits: Option<Awaited>,
    pub(super) entries: BTreeMap<String, Entry>,
    /// How often it ended while a run above could still hear of it.
    pub(super) results_owed: usize,
    pub(super) results_read: usize,
    /// Every letter that it was sent, by its number less one.
    pub(super) letters: Vec<Letter>,
    /// Commands allowed for the session, and by whom.
    pub(super) granted: BTreeMap<String, Actor>,
    /// Pushes that were allowed and have not landed, each with whether it was serious.
    pub(super) approved: Vec<(RefUpdate, bool)>,
    /// Commands that were denied, and when.
    pub(super) denied: BTreeMap<String, Timestamp>,
}

pub(super) struct Books {
    pub(super) runs: BTreeMap<RunId, Booked>,
    pub(super) requests: BTreeMap<RequestId, Asked>,
    pub(super) spec: TeamSpec,
    pub(super) governance: Governance,
}

impl Booked {
    pub(super) fn new(
        id: RunId,
        parent: Option<RunId>,
        seat: Seat,
        budget: Budget,
        delegation: Option<Delegation>,
    ) -> Self {
        Self {
            id,
            parent,
            engine: seat.engine,
            budget,
            delegation,
            stage: Stage::Active,
            is_claimed: false,
            awaits: None,
            entries: BTreeMap::new(),
            results_owed: 0,
            results_read: 0,
            letters: Vec::new(),
            granted: BTreeMap::new(),
            approved: Vec::new(),
            denied: BTreeMap::new(),
        }
    }

    pub(super) fn is_active(&self) -> bool {
        self.stage == Stage::Active
    }

    pub(super) fn is_live(&self) -> bool {
        !matches!(self.stage, Stage::Ended(_))
    }

    pub(super) fn is_queued(&self) -> bool {
        self.is_active() && self.engine != Engine::External && !self.is_claimed
    }

    pub(super) fn ran_out(&self) -> bool {
        let (Stage::Ending(outcome) | Stage::Ended(outcome)) = self.stage else { return false };
        [Outcome::OutOfBudget, Outcome::Expired, Outcome::Lost].contains(&outcome)
    }

    pub(super) fn held(&self) -> Usd {
        self.total(|entry| if let Entry::Held(max) = entry { Some(max) } else { None })
    }

    pub(super) fn spent(&self) -> Usd {
        self.total(|entry| match entry {
            Entry::Presumed(cost) | Entry::Spent { cost, .. } => Some(cost),
            Entry::Held(_) => None,
        })
    }

    pub(super) fn estimated(&self) -> Usd {
        self.total(|entry| match entry {
            Entry::Presumed(cost) | Entry::Spent { cost, estimate: true } => Some(cost),
            _ => None,
        })
    }

    pub(super) fn presume_holds_spent(&mut self) {
        for entry in self.entries.values_mut() {
            if let Entry::Held(max) = *entry {
                *entry = Entry::Presumed(max);
            }
        }
    }

    fn total(&self, part: fn(Entry) -> Option<Usd>) -> Usd {
        self.entries.values().copied().filter_map(part).sum()
    }
}

impl Books {
    pub(super) fn new(spec: &TeamSpec, governance: &Governance) -> Self {
        let (spec, governance) = (spec.clone(), governance.clone());
        Self { runs: BTreeMap::new(), requests: BTreeMap::new(), spec, governance }
    }

    pub(super) fn lineage(&self, run: &RunId) -> impl Iterator<Item = &Booked> {
        std::iter::successors(self.runs.get(run), |it| self.runs.get(it.parent.as_ref()?))
    }

    pub(super) fn children(&self, run: &RunId) -> impl Iterator<Item = &Booked> {
        self.runs.values().filter(move |it| it.parent.as_ref() == Some(run))
    }

    pub(super) fn subtree(&self, run: &RunId) -> Vec<&Booked> {
        let below = self.children(run).flat_map(|child| self.subtree(&child.id));
        below.chain([&self.runs[run]]).collect()
    }

    pub(super) fn sum(&self, run: &RunId, part: fn(&Booked) -> Usd) -> Usd {
        self.subtree(run).into_iter().map(part).sum()
    }

    pub(super) fn live(&self, run: &RunId) -> usize {
        self.subtree(run).iter().filter(|it| it.is_live()).count()
    }

    pub(super) fn committed(&self, run: &RunId) -> Usd {
        self.sum(run, |it| it.spent() + it.held())
    }

    /// A run's own spend and holds, and its children's charges.
    pub(super) fn promised(&self, run: &RunId) -> Usd {
        let charge = |child: &Booked| match self.live(&child.id) {
            0 => self.sum(&child.id, Booked::spent),
            _ => self.committed(&child.id).max(child.budget.cost),
        };
        self.runs[run].spent() + self.runs[run].held() + self.children(run).map(charge).sum()
    }

    pub(super) fn available(&self, run: &RunId) -> Usd {
        self.runs[run].budget.cost.saturating_sub(self.promised(run))
    }

    /// The run whose cost a hold of `amount` would pass, if any.
    pub(super) fn passed_by(&self, run: &RunId, amount: Usd) -> Option<RunId> {
        let room = |it: &Booked| it.budget.cost.saturating_sub(self.committed(&it.id));
        let ancestor = self.lineage(run).find(|it| amount > room(it)).map(|it| it.id.clone());
        ancestor.or((amount > self.available(run)).then(|| run.clone()))
    }

    pub(super) fn may_regain_money(&self, run: &RunId) -> bool {
        self.runs[run].held() > Usd::ZERO || self.live(run) > 1
    }

    /// No spend that was acknowledged is missing from the events.
    pub(super) fn check_booked(&self, command: &Command) {
        if let Command::Spend { run, id, cost, estimate } = command {
            assert_eq!(
                self.runs[run].entries[id],
                Entry::Spent { cost: *cost, estimate: *estimate }
            );
        }
    }

    pub(super) fn run(&mut self, run: &RunId) -> &mut Booked {
        self.runs.get_mut(run).unwrap()
    }

    /// Whether the spend of its subtree, or of an ancestor's, has reached that run's cost.
    pub(super) fn is_spent(&self, run: &RunId) -> bool {
        self.lineage(run).any(|it| self.sum(&it.id, Booked::spent) >= it.budget.cost)
    }

    pub(super) fn is_starved(&self, run: &Booked) -> bool {
        let Some(Awaited::Money(needs)) = run.awaits else { return false };
        self.passed_by(&run.id, needs).is_some() && !self.may_regain_money(&run.id)
    }
}
