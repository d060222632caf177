//! What must hold between steps, with the team's views held up against the auditor's books.

use std::collections::BTreeMap;

use super::books::{Booked, Books, Stage};
use crate::simulator::prelude::*;

pub(crate) fn check(books: &Books, team: &Team, now: Timestamp) {
    let view = team.view();
    assert_eq!(view.runs.len(), books.runs.len());
    assert_eq!(view.spent, view.runs.iter().map(|run| run.own_spent).sum());
    for view in &view.runs {
        let run = &books.runs[&view.id];
        check_view(books, run, view);
        check_limits(books, run, now);
        check_waiting(books, team, run);
        let has_duty = run.engine != Engine::External && (run.is_live() || run.is_stranded);
        assert_eq!(team.host_run(&run.id).unwrap().is_some(), has_duty);
    }
    check_results(books, team);
    check_requests(books, team);
    books.check_follow_ups(team);

    let next = books.next_due();
    assert_eq!(team.poll_timeout(), next);
    assert!(next.is_none_or(|next| now < next), "something that is due was left undone");
}

fn check_view(books: &Books, run: &Booked, view: &RunView) {
    let sums = [Booked::spent, Booked::estimated, Booked::held].map(|it| books.sum(&run.id, it));
    assert_eq!([view.spent, view.estimated, view.held], sums);
    assert_eq!(view.own_spent, run.spent());
    assert_eq!(view.available, books.available(&run.id), "what {} has available", run.id);
    assert_eq!(view.budget, run.budget);

    let asks = books.requests.values().any(|it| it.is_pending && it.run == run.id);
    let state = match run.stage {
        Stage::Active if run.is_queued() => (RunState::Queued, None),
        Stage::Active if asks || run.awaits.is_some() => (RunState::Waiting, None),
        Stage::Active => (RunState::Working, None),
        Stage::Ending(outcome) => (RunState::Working, run.is_claimed.then_some(outcome)),
        Stage::Ended(outcome) => (outcome.into(), None),
    };
    assert_eq!((view.state, view.ending), state);
}

fn check_limits(books: &Books, run: &Booked, now: Timestamp) {
    let (id, budget) = (&run.id, run.budget);
    assert!(books.live(id) <= budget.concurrent as usize, "{id} passed `concurrent`");
    assert!(books.size(id) <= budget.agents as usize, "{id} passed `agents`");
    let agents_of = |child: &Booked| match books.live(&child.id) {
        0 => books.size(&child.id),
        _ => child.budget.agents as usize,
    };
    let shared_out: usize = books.children(id).map(agents_of).sum();
    assert!(books.live(id) == 0 || shared_out < budget.agents as usize, "{id} gave too many");
    for (levels, ancestor) in books.lineage(id).enumerate() {
        assert!(levels < ancestor.budget.depth as usize, "{id} passed `depth`");
    }
    // Only a follow-up gives a run time of its own.
    let outlasts = run.parent.iter().any(|it| budget.deadline > books.runs[it].budget.deadline);
    assert!(!outlasts || books.promises_of(id).count() > 0, "{id} outlasts its parent");
    // While every cost was held first, no cap is passed, not even by what is in flight.
    assert!(books.has_overrun || books.committed(id) <= budget.cost, "{id} spent past its cap");
    if run.is_active() {
        assert!(now < budget.deadline && !books.is_exhausted(id), "{id} should have been ended");
    }
}

/// A run waits only for what can still come.
fn check_waiting(books: &Books, team: &Team, run: &Booked) {
    let inbox = team.inbox(&run.id).unwrap();
    let has_waking_message = inbox.iter().any(|it| !matches!(it.body, MessageBody::Warning { .. }));
    let may_write = |it: &Booked| it.is_active() && it.awaits.is_none();
    let has_reason = match run.awaits {
        Some(Awaited::Message) => {
            !has_waking_message
                && (books.live(&run.id) > 1 || books.lineage(&run.id).any(may_write))
        }
        Some(Awaited::Money(needs)) => {
            books.passed_by(&run.id, needs).is_some() && !books.is_starved(run)
        }
        Some(Awaited::Reset(_)) | None => true,
    };
    assert!(has_reason, "{} waits in vain", run.id);
}

/// Each result has been read once, or lies in exactly one inbox.
fn check_results(books: &Books, team: &Team) {
    let mut unread = BTreeMap::<&RunId, usize>::new();
    for entry in books.runs.keys().flat_map(|run| team.inbox(run).unwrap()) {
        if let MessageBody::Result { run, .. } = &entry.body {
            *unread.entry(run).or_default() += 1;
        }
    }
    for run in books.runs.values() {
        let found = run.results_read + unread.get(&run.id).unwrap_or(&0);
        assert_eq!(found, run.results_owed, "a result of {} was lost or doubled", run.id);
    }
}

fn check_requests(books: &Books, team: &Team) {
    let pending: Vec<_> = books.requests.iter().filter(|(_, it)| it.is_pending).collect();
    let shown = team.pending_requests().map(|it| (&it.id, &it.holder, it.serious));
    assert!(shown.eq(pending.iter().map(|(id, it)| (*id, &it.holder, it.is_serious))));
    for (id, asked) in pending {
        let most = if asked.is_serious { Verdict::Serious } else { Verdict::Ask };
        assert!(books.verdict(&asked.run, &asked.command) <= most, "{id} escaped a tighter rule");
        assert!(books.runs[&asked.run].is_active(), "{id} outlived its run");
        if let Actor::Run(holder) = &asked.holder {
            let is_fit =
                books.runs[holder].can_answer() && books.may(&asked.holder, &asked.command);
            assert!(is_fit && !asked.is_serious, "{holder} should not hold {id}");
        }
    }
}

/// The team's cost, and by how much each live subtree had promised more than its own.
pub(crate) struct Before {
    cost: Usd,
    overdrafts: BTreeMap<RunId, Usd>,
}

impl Before {
    pub(crate) fn of(books: &Books) -> Self {
        let overdraft = |it: &Booked| books.promised(&it.id).saturating_sub(it.budget.cost);
        Self {
            cost: books.lead().budget.cost,
            overdrafts: books.runs.values().map(|it| (it.id.clone(), overdraft(it))).collect(),
        }
    }

    /// Only the owner adds money, and only spend after the fact overdraws a run.
    pub(crate) fn check_no_money_was_made(&self, books: &Books, command: Option<&Command>) {
        let after = Self::of(books);
        let added = match command {
            Some(Command::Fund { by, extension, .. } | Command::Resume { by, extension, .. }) => {
                extension.cost.filter(|_| *by == OWNER)
            }
            _ => None,
        };
        assert_eq!(after.cost, self.cost + added.unwrap_or_default());
        if !matches!(command, Some(Command::Spend { .. })) {
            for (run, earlier) in &self.overdrafts {
                assert!(after.overdrafts[run] <= *earlier, "{run} gave what it did not have");
            }
        }
    }
}
