//! Applies a team's events to the auditor's model, and checks that each had a cause.

use super::model::{Entry, RunModel, Stage, TeamModel};
use crate::simulator::prelude::*;

impl TeamModel {
    pub(crate) fn enter(
        &mut self,
        event @ Event { at, kind }: &Event,
        next: Option<&Event>,
        command: Option<&Command>,
    ) {
        self.events += 1;
        self.enter_finishing(event, command);
        match kind.clone() {
            EventKind::RunStarted { run, parent, engine_config, budget, .. } => {
                // The level is the one that was asked for, whatever the event says.
                let delegation = match command {
                    Some(Command::StartChild { child, .. }) => child.delegation.clone(),
                    _ => self.spec.delegation.clone(),
                };
                if let Some(parent) = &parent {
                    self.check_acts(parent, *at);
                    assert!(budget.deadline <= self.runs[parent].budget.deadline);
                    self.run(parent).children.push(run.clone());
                }
                self.runs.insert(
                    run.clone(),
                    RunModel::new(run, parent, engine_config, budget, delegation),
                );
            }
            EventKind::Claimed { run, .. } => {
                let run = self.run(&run);
                (run.is_claimed, run.has_unsaved_work) = (true, false);
            }
            EventKind::UsageLimited { run, until } => {
                self.run(&run).awaits = Some(Awaited::Reset(until))
            }
            EventKind::Waiting { run, awaits } => self.run(&run).awaits = Some(awaits),
            EventKind::Woken { run } => self.run(&run).awaits = None,
            EventKind::Capped { run } => self.run(&run).is_capped = true,
            EventKind::RunEnding { run, outcome, .. } => {
                self.check_has_cause(&run, outcome, *at, command);
                let was_denied = self
                    .host_request(&run)
                    .is_some_and(|asked| asked.ended_as(RequestState::Denied));
                let run = self.run(&run);
                run.host_request.take_if(|_| !was_denied);
                run.allowed_once.clear();
                (run.stage, run.awaits) = (Stage::Ending(outcome), None);
                run.is_capped = false;
                run.granted.clear();
                run.approved.clear();
            }
            EventKind::RunEnded { run, .. } => self.enter_end(&run, command),
            EventKind::Resumed { run } => {
                if let Some(EventKind::FollowUpFired { follow_up, reserved }) =
                    next.map(|event| &event.kind)
                {
                    self.check_may_fire(*at, follow_up, &run, *reserved);
                    self.run(&run).reserved = *reserved;
                } else if let Some(Command::Continue { run: named, .. }) = command {
                    assert!(*named == run && !self.runs[&run].is_live());
                } else if let Some(Command::Rework { .. }) = command {
                    assert!(
                        self.lead().stage == Stage::Ended(Outcome::Done) && self.live(&run) == 0
                    );
                } else {
                    assert!(self.runs[&run].may_go_on() && !self.runs[&run].is_live());
                    self.check_is_superior(&run, *at, command);
                }
                self.run(&run).stage = Stage::Active;
            }
            EventKind::FollowUpScheduled { follow_up } => {
                self.enter_follow_up(*at, follow_up.id, command)
            }
            EventKind::FollowUpFired { follow_up, .. } => {
                self.enter_move(*at, &follow_up, FollowUpState::Queued, command);
            }
            EventKind::FollowUpMoved { follow_up, state, .. } => {
                self.enter_move(*at, &follow_up, state, command);
            }
            EventKind::ApprovalUsed { run, updates } => {
                assert!(matches!(command, Some(Command::Landed { .. })));
                self.run(&run).approved.retain(|(shown, _)| !updates.contains(shown));
            }
            EventKind::BudgetChanged { run, budget } => self.run(&run).budget = budget,
            EventKind::Held { run, id, max, .. } => {
                self.check_acts(&run, *at);
                if let Some(passed) = self.passed_by(&run, max) {
                    panic!("a hold passed the cost of {passed}");
                }
                assert_eq!(self.run(&run).entries.insert(id, Entry::Held(max)), None);
            }
            EventKind::HoldsBooked { run } => {
                assert!(matches!(command, Some(Command::Claim { .. })));
                self.run(&run).presume_holds_spent();
            }
            EventKind::Spent { run, id, cost, estimate, .. } => {
                let earlier = self.run(&run).entries.insert(id, Entry::Spent { cost, estimate });
                assert!(!matches!(earlier, Some(Entry::Spent { .. })), "a cost was booked twice");
                let presumed =
                    if let Some(Entry::Presumed(max)) = earlier { max } else { Usd::ZERO };
                self.run(&run).booked += cost.saturating_sub(presumed);
                self.has_overrun |= !matches!(earlier, Some(Entry::Held(max) | Entry::Presumed(max)) if cost <= max);
            }
            EventKind::Delivered { run, body } => self.enter_message(&run, body, *at, command),
            EventKind::MessagesRemoved { run, numbers } => {
                for number in numbers {
                    self.enter_removal(&run, number, command);
                }
            }
            EventKind::HostLost { .. } => {
                assert_eq!(command, Some(&Command::LoseHost));
                self.runs.values_mut().for_each(|run| run.has_unsaved_work |= run.is_claimed);
            }
            EventKind::WorkRecovered { run, .. } => {
                assert!(!self.runs[&run].is_live() && is_release_of(&run, command));
                self.run(&run).has_unsaved_work = false;
            }
            ref closed @ EventKind::RequestClosed { ref request, ref resolution } => {
                let asked = &self.requests[request];
                let is_for_host =
                    asked.command == OUTSIDE_HOST && resolution.state == RequestState::Allowed;
                let is_owed =
                    (asked.is_deferred || is_for_host) && self.runs[&asked.run].is_active();
                let is_told = matches!(next.map(|event| &event.kind),
                    Some(EventKind::Delivered { run, body }) if *run == asked.run
                        && matches!(body, MessageBody::Answered { request: told, .. } if told == request));
                assert_eq!(is_told, is_owed, "whether the asker hears of the end of {request}");
                self.enter_request(*at, closed.clone(), command);
            }
            kind => self.enter_request(*at, kind, command),
        }
    }

    pub(crate) fn check_acts(&self, run: &RunId, at: Timestamp) {
        let acts = self.runs[run].is_active() && at < self.runs[run].budget.deadline;
        assert!(acts, "{run} acted after its end");
    }

    fn check_is_superior(&self, run: &RunId, at: Timestamp, command: Option<&Command>) {
        let (Command::Resume { by, .. } | Command::Send { by, .. }) = command.unwrap() else {
            panic!("nobody asked for this");
        };
        if let Actor::Run(superior) = by {
            assert!(self.lineage(run).skip(1).any(|run| run.id == *superior));
            self.check_acts(superior, at);
        }
    }

    fn check_has_cause(&self, id: &RunId, end: Outcome, at: Timestamp, command: Option<&Command>) {
        let run = &self.runs[id];
        assert!(run.is_active(), "{id} ended twice");
        let is_above = |top: &RunId| self.lineage(id).any(|run| run.id == *top);
        let has_cause = match (end, command) {
            (_, Some(Command::Finish { run, outcome, .. })) if (run, *outcome) == (id, end) => true,
            (Outcome::Done | Outcome::Failed, _) => self.finishes_as(run, end, command),
            (Outcome::Stopped, Some(Command::Stop { by, run, .. })) => {
                is_above(run)
                    && (*by == OWNER || matches!(by, Actor::Run(stopper) if is_above(stopper)))
            }
            (Outcome::Lost, Some(Command::LoseHost)) => run.engine != Engine::External,
            (Outcome::Stopped, Some(Command::CloseFollowUps)) => {
                run.is_queued() && self.has_moved(id, FollowUpState::Cancelled, at)
            }
            (Outcome::Expired, _) => {
                run.budget.deadline <= at
                    || (run.is_queued() && self.has_moved(id, FollowUpState::Missed, at))
            }
            (Outcome::OutOfBudget, _) => {
                run.is_capped || self.is_exhausted(id) || self.is_starved(run)
            }
            _ => false,
        };
        assert!(has_cause, "{id} ended as {end} with no cause");
    }

    fn enter_end(&mut self, id: &RunId, command: Option<&Command>) {
        let is_heard = self.lineage(id).skip(1).any(|run| run.is_active() || run.may_go_on());
        let run = self.run(id);
        let Stage::Ending(outcome) = run.stage else { panic!("{id} skipped a step of its end") };
        let is_cared_for = !run.is_claimed || run.has_unsaved_work || is_release_of(id, command);
        assert!(is_cared_for, "{id} ended before its work was saved");
        (run.stage, run.is_claimed) = (Stage::Ended(outcome), false);
        run.results_owed += usize::from(is_heard);
        run.presume_holds_spent();
    }

    fn enter_message(
        &mut self,
        to: &RunId,
        body: MessageBody,
        at: Timestamp,
        cause: Option<&Command>,
    ) {
        match &body {
            MessageBody::Result { run, .. } => {
                let mut above = self.lineage(run).skip(1);
                assert!(above.any(|run| run.id == *to), "a result left its lineage");
            }
            MessageBody::Message { .. } => self.check_is_superior(to, at, cause),
            _ => {}
        }
        self.run(to).bodies.push(body);
    }

    /// A message that is taken unread must turn up in another inbox.
    fn enter_removal(&mut self, from: &RunId, number: u64, command: Option<&Command>) {
        let body = self.runs[from].bodies[usize::try_from(number).unwrap() - 1].clone();
        let is_read = matches!(command, Some(Command::MarkRead { run, through })
            if run == from && number <= *through);
        if let (MessageBody::Result { run, .. }, true) = (body, is_read) {
            self.run(&run).results_read += 1;
        }
    }
}

fn is_release_of(id: &RunId, command: Option<&Command>) -> bool {
    matches!(command, Some(Command::Release { run, .. }) if run == id)
}
