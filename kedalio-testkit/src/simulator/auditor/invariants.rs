//! The invariants of a team that the auditor checks after every step.

use std::collections::BTreeMap;

use super::model::{RunModel, Stage, TeamModel};
use crate::simulator::prelude::*;

pub(crate) fn check(model: &TeamModel, team: &Team, now: Timestamp) {
    let view = team.view();
    assert_eq!(view.runs.len(), model.runs.len());
    assert_eq!(view.spent, view.runs.iter().map(|run| run.own_spent).sum());
    for view in &view.runs {
        let run = &model.runs[&view.id];
        check_view(model, run, view);
        check_limits(model, run, now);
        check_waiting(model, team, run);
        let needs_host = run.engine != Engine::External && (run.is_live() || run.has_unsaved_work);
        assert_eq!(team.host_run(&run.id).unwrap().is_some(), needs_host);
    }
    model.check_verification(&view);
    check_results(model, team);
    check_requests(model, team);
    model.check_follow_ups(team);

    let next = model.next_due();
    assert_eq!(team.poll_timeout(), next);
    assert!(next.is_none_or(|next| now < next), "something that is due was left undone");
}

fn check_view(model: &TeamModel, run: &RunModel, view: &RunView) {
    let sums =
        [RunModel::spent, RunModel::estimated, RunModel::held].map(|part| model.sum(&run.id, part));
    assert_eq!([view.spent, view.estimated, view.held], sums);
    assert_eq!(view.own_spent, run.spent());
    assert_eq!(view.available, model.available(&run.id), "what {} has available", run.id);
    assert_eq!(view.budget, run.budget);

    let asks =
        model.requests.values().any(|request| request.blocks_call() && request.run == run.id);
    let state = match run.stage {
        Stage::Active if run.is_queued() => (RunState::Queued, None),
        Stage::Active if asks || run.awaits.is_some() || run.finishing.delay.is_some() => {
            (RunState::Waiting, None)
        }
        Stage::Active => (RunState::Working, None),
        Stage::Ending(outcome) => (RunState::Working, run.is_claimed.then_some(outcome)),
        Stage::Ended(outcome) => (outcome.into(), None),
    };
    assert_eq!((view.state, view.ending), state);
}

fn check_limits(model: &TeamModel, run: &RunModel, now: Timestamp) {
    let (id, budget) = (&run.id, run.budget);
    assert!(model.live(id) <= budget.concurrent as usize, "{id} passed `concurrent`");
    assert!(model.size(id) <= budget.agents as usize, "{id} passed `agents`");
    let agents_of = |child: &RunModel| match model.live(&child.id) {
        0 => model.size(&child.id),
        _ => child.budget.agents as usize,
    };
    let shared_out: usize = model.children(id).map(agents_of).sum();
    assert!(model.live(id) == 0 || shared_out < budget.agents as usize, "{id} gave too many");
    for (levels, ancestor) in model.lineage(id).enumerate() {
        assert!(levels < ancestor.budget.depth as usize, "{id} passed `depth`");
    }
    // Only a follow-up gives a run time of its own.
    let outlasts =
        run.parent.iter().any(|parent| budget.deadline > model.runs[parent].budget.deadline);
    assert!(!outlasts || model.follow_ups_of(id).count() > 0, "{id} outlasts its parent");
    // While every cost was held first, no cap is passed, not even by what is in flight.
    assert!(model.has_overrun || model.committed(id) <= budget.cost, "{id} spent past its cap");
    if run.is_active() {
        assert!(now < budget.deadline && !model.is_exhausted(id), "{id} should have been ended");
    }
}

/// A run waits only for what can still come.
fn check_waiting(model: &TeamModel, team: &Team, run: &RunModel) {
    let inbox = team.inbox(&run.id).unwrap();
    let has_waking_message =
        inbox.iter().any(|entry| !matches!(entry.body, MessageBody::Warning { .. }));
    let may_write = |run: &RunModel| run.is_active() && run.awaits.is_none();
    let has_reason = match run.awaits {
        Some(Awaited::Message) => {
            !has_waking_message
                && (model.live(&run.id) > 1
                    || model.has_deferred(&run.id)
                    || model.lineage(&run.id).any(may_write))
        }
        Some(Awaited::Money(needs)) => {
            model.passed_by(&run.id, needs).is_some() && !model.is_starved(run)
        }
        Some(Awaited::Reset(_) | Awaited::Cap { .. }) | None => true,
    };
    assert!(has_reason, "{} waits in vain", run.id);
}

/// Each result has been read once, or lies in exactly one inbox.
fn check_results(model: &TeamModel, team: &Team) {
    let mut unread = BTreeMap::<&RunId, usize>::new();
    for entry in model.runs.keys().flat_map(|run| team.inbox(run).unwrap()) {
        if let MessageBody::Result { run, .. } = &entry.body {
            *unread.entry(run).or_default() += 1;
        }
    }
    for run in model.runs.values() {
        let found = run.results_read + unread.get(&run.id).unwrap_or(&0);
        assert_eq!(found, run.results_owed, "a result of {} was lost or doubled", run.id);
    }
}

fn check_requests(model: &TeamModel, team: &Team) {
    let pending: Vec<_> = model.requests.iter().filter(|(_, request)| request.is_pending).collect();
    let shown =
        team.pending_requests().map(|request| (&request.id, &request.holder, request.serious));
    assert!(shown.eq(pending.iter().map(|(id, request)| (
        *id,
        &request.holder,
        request.is_serious
    ))));
    for (id, asked) in pending {
        let most = if asked.is_serious { Verdict::Serious } else { Verdict::Ask };
        assert!(model.verdict(&asked.run, &asked.command) <= most, "{id} escaped a tighter rule");
        assert!(model.runs[&asked.run].is_active(), "{id} outlived its run");
        if let Actor::Run(holder) = &asked.holder {
            let is_fit =
                model.runs[holder].can_answer() && model.may(&asked.holder, &asked.command);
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
    pub(crate) fn of(model: &TeamModel) -> Self {
        let overdraft = |run: &RunModel| model.promised(&run.id).saturating_sub(run.budget.cost);
        Self {
            cost: model.lead().budget.cost,
            overdrafts: model.runs.values().map(|run| (run.id.clone(), overdraft(run))).collect(),
        }
    }

    /// Only the owner adds money, and only spend after the fact overdraws a run.
    pub(crate) fn check_no_money_was_made(&self, model: &TeamModel, command: Option<&Command>) {
        let after = Self::of(model);
        let added = match command {
            Some(Command::Fund { by, extension, .. } | Command::Resume { by, extension, .. }) => {
                extension.cost.filter(|_| *by == OWNER)
            }
            Some(Command::Continue { extension, .. }) => extension.cost,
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
