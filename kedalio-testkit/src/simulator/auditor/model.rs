//! The auditor's slow, obvious model of a team, built from its commands and events.

use super::finishing::Finishing;
use std::collections::BTreeMap;
use std::ops::Add;

use super::follow_ups::FollowUpModel;
use super::rulings::RequestModel;
use crate::simulator::prelude::*;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Stage {
    Active,
    Ending(Outcome),
    Ended(Outcome),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Entry {
    Held(Usd),
    Presumed(Usd),
    Spent { cost: Usd, estimate: bool },
}

pub(crate) struct RunModel {
    pub(crate) id: RunId,
    pub(crate) parent: Option<RunId>,
    pub(crate) children: Vec<RunId>,
    pub(crate) engine: Engine,
    pub(crate) budget: Budget,
    pub(crate) delegation: Option<Delegation>,
    pub(crate) stage: Stage,
    pub(crate) is_claimed: bool,
    /// Its host was lost, and has work of it that is not saved.
    pub(crate) has_unsaved_work: bool,
    /// What it must leave for its other follow-ups.
    pub(crate) reserved: Usd,
    pub(crate) awaits: Option<Awaited>,
    pub(crate) finishing: Finishing,
    pub(crate) entries: BTreeMap<String, Entry>,
    /// What it has booked that the model of the caps has not yet taken. A correction gives none back.
    pub(crate) booked: Usd,
    /// It has used up a shared cap, and is about to end for that.
    pub(crate) is_capped: bool,
    /// How often it ended while a run above could still hear of it.
    pub(crate) results_owed: usize,
    pub(crate) results_read: usize,
    /// Every message that it was sent, by its number less one.
    pub(crate) bodies: Vec<MessageBody>,
    /// Commands allowed for the session, and by whom.
    pub(crate) granted: BTreeMap<String, Actor>,
    /// Deferred requests that were allowed, and whose calls have not been made again.
    pub(crate) allowed_once: Vec<RequestId>,
    /// The ids of the calls that used those up.
    pub(crate) repeated_calls: Vec<String>,
    /// Its latest request for the outside host.
    pub(crate) host_request: Option<RequestId>,
    /// Pushes that were allowed and have not landed, each with whether it was serious.
    pub(crate) approved: Vec<(RefUpdate, bool)>,
    /// Commands that were denied, and when.
    pub(crate) denied: BTreeMap<String, Timestamp>,
}

pub(crate) struct TeamModel {
    pub(crate) runs: BTreeMap<RunId, RunModel>,
    pub(crate) requests: BTreeMap<RequestId, RequestModel>,
    pub(crate) follow_ups: BTreeMap<FollowUpId, FollowUpModel>,
    /// Whether any cost was booked that no hold covered.
    pub(crate) has_overrun: bool,
    /// The keys of the feedback in each round of rework.
    pub(crate) rounds: Vec<Vec<String>>,
    pub(crate) events: usize,
    pub(crate) spec: TeamSpec,
    pub(crate) governance: Governance,
}

impl RunModel {
    pub(crate) fn new(
        id: RunId,
        parent: Option<RunId>,
        engine_config: EngineConfig,
        budget: Budget,
        delegation: Option<Delegation>,
    ) -> Self {
        Self {
            id,
            parent,
            children: Vec::new(),
            engine: engine_config.engine,
            budget,
            delegation,
            stage: Stage::Active,
            is_claimed: false,
            has_unsaved_work: false,
            reserved: Usd::ZERO,
            awaits: None,
            finishing: Finishing::default(),
            entries: BTreeMap::new(),
            booked: Usd::ZERO,
            is_capped: false,
            results_owed: 0,
            results_read: 0,
            bodies: Vec::new(),
            granted: BTreeMap::new(),
            allowed_once: Vec::new(),
            repeated_calls: Vec::new(),
            host_request: None,
            approved: Vec::new(),
            denied: BTreeMap::new(),
        }
    }

    pub(crate) fn is_active(&self) -> bool {
        self.stage == Stage::Active
    }

    pub(crate) fn is_live(&self) -> bool {
        !matches!(self.stage, Stage::Ended(_))
    }

    pub(crate) fn is_queued(&self) -> bool {
        self.is_active() && self.engine != Engine::External && !self.is_claimed
    }

    pub(crate) fn is_at_cap(&self) -> bool {
        matches!(self.awaits, Some(Awaited::Cap { .. }))
    }

    pub(crate) fn outcome(&self) -> Option<Outcome> {
        let (Stage::Ending(outcome) | Stage::Ended(outcome)) = self.stage else { return None };
        Some(outcome)
    }

    pub(crate) fn may_go_on(&self) -> bool {
        matches!(
            self.outcome(),
            Some(Outcome::Failed | Outcome::OutOfBudget | Outcome::Expired | Outcome::Lost)
        )
    }

    /// What its subtree may spend before its next follow-up.
    fn cap(&self) -> Usd {
        self.budget.cost.saturating_sub(self.reserved)
    }

    pub(crate) fn held(&self) -> Usd {
        self.total(|entry| if let Entry::Held(max) = entry { Some(max) } else { None })
    }

    pub(crate) fn spent(&self) -> Usd {
        self.total(|entry| match entry {
            Entry::Presumed(cost) | Entry::Spent { cost, .. } => Some(cost),
            Entry::Held(_) => None,
        })
    }

    pub(crate) fn estimated(&self) -> Usd {
        self.total(|entry| match entry {
            Entry::Presumed(cost) | Entry::Spent { cost, estimate: true } => Some(cost),
            _ => None,
        })
    }

    pub(crate) fn presume_holds_spent(&mut self) {
        for entry in self.entries.values_mut() {
            if let Entry::Held(max) = *entry {
                *entry = Entry::Presumed(max);
                self.booked += max;
            }
        }
    }

    fn total(&self, part: fn(Entry) -> Option<Usd>) -> Usd {
        self.entries.values().copied().filter_map(part).sum()
    }
}

impl TeamModel {
    pub(crate) fn new(spec: TeamSpec, governance: Governance) -> Self {
        let (runs, requests, follow_ups) = Default::default();
        Self {
            runs,
            requests,
            follow_ups,
            has_overrun: false,
            rounds: Vec::new(),
            events: 0,
            spec,
            governance,
        }
    }

    pub(crate) fn lead(&self) -> &RunModel {
        self.runs.values().next().unwrap()
    }

    /// When the team's timer next has something to do.
    pub(crate) fn next_due(&self) -> Option<Timestamp> {
        let active = self.runs.values().filter(|run| run.is_active());
        let of_runs = active.map(|run| match run.awaits {
            Some(Awaited::Reset(until)) => until.min(run.budget.deadline),
            _ => run.budget.deadline,
        });
        let pending = self.requests.values().filter(|request| request.is_pending);
        let of_follow_ups = self.follow_ups.values().filter_map(FollowUpModel::due);
        of_runs.chain(pending.filter_map(|request| self.due(request))).chain(of_follow_ups).min()
    }

    pub(crate) fn lineage(&self, run: &RunId) -> impl Iterator<Item = &RunModel> {
        std::iter::successors(self.runs.get(run), |run| self.runs.get(run.parent.as_ref()?))
    }

    pub(crate) fn children(&self, run: &RunId) -> impl Iterator<Item = &RunModel> {
        self.runs[run].children.iter().map(|child| &self.runs[child])
    }

    /// Adds up a `part` of each run in the subtree.
    pub(crate) fn sum<T: Add<Output = T>>(&self, run: &RunId, part: fn(&RunModel) -> T) -> T {
        let run = &self.runs[run];
        run.children.iter().fold(part(run), |sum, child| sum + self.sum(child, part))
    }

    pub(crate) fn size(&self, run: &RunId) -> usize {
        self.sum(run, |_| 1)
    }

    pub(crate) fn live(&self, run: &RunId) -> usize {
        self.sum(run, |run| usize::from(run.is_live()))
    }

    pub(crate) fn committed(&self, run: &RunId) -> Usd {
        self.sum(run, |run| run.spent() + run.held())
    }

    /// A run's own spend and holds, and its children's charges. An ended subtree keeps only what it
    /// spent, and what is set aside in it for follow-ups.
    pub(crate) fn promised(&self, run: &RunId) -> Usd {
        let charge = |child: &RunModel| {
            let whole = self.committed(&child.id).max(child.budget.cost);
            let may_go_on = self.live(&child.id) > 0 || self.ahead(&child.id) > 0;
            if may_go_on { whole } else { whole.min(self.promised(&child.id)) }
        };
        self.runs[run].spent() + self.runs[run].held() + self.children(run).map(charge).sum()
    }

    pub(crate) fn available(&self, run: &RunId) -> Usd {
        self.runs[run].cap().saturating_sub(self.promised(run))
    }

    /// The run whose cost a hold of `amount` would pass, if any.
    pub(crate) fn passed_by(&self, run: &RunId, amount: Usd) -> Option<RunId> {
        let room = |run: &RunModel| run.cap().saturating_sub(self.committed(&run.id));
        let ancestor =
            self.lineage(run).find(|above| amount > room(above)).map(|run| run.id.clone());
        ancestor.or((amount > self.available(run)).then(|| run.clone()))
    }

    pub(crate) fn may_regain_money(&self, run: &RunId) -> bool {
        self.runs[run].held() > Usd::ZERO || self.live(run) > 1
    }

    /// No spend that was acknowledged is missing from the events.
    pub(crate) fn check_booked(&self, command: &Command) {
        if let Command::Spend { run, id, cost, estimate } = command {
            assert_eq!(
                self.runs[run].entries[id],
                Entry::Spent { cost: *cost, estimate: *estimate }
            );
        }
    }

    pub(crate) fn run(&mut self, run: &RunId) -> &mut RunModel {
        self.runs.get_mut(run).unwrap()
    }

    /// Whether the spend of its subtree, or of an ancestor's, has reached that run's cost.
    pub(crate) fn is_exhausted(&self, run: &RunId) -> bool {
        self.lineage(run).any(|run| self.sum(&run.id, RunModel::spent) >= run.cap())
    }

    pub(crate) fn is_starved(&self, run: &RunModel) -> bool {
        let Some(Awaited::Money(needs)) = run.awaits else { return false };
        self.passed_by(&run.id, needs).is_some() && !self.may_regain_money(&run.id)
    }
}
