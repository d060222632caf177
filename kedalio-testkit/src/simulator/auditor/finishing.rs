//! Audits how runs finish: delays, questions, the team's check, failures and rework.

use super::model::{RunModel, TeamModel};
use crate::simulator::prelude::*;

/// How a run has fared since it started, or was last resumed.
#[derive(Default)]
pub(crate) struct Finishing {
    pub(crate) delay: Option<DelayCause>,
    questions: usize,
    checks: Vec<Verification>,
    failure: Option<Failure>,
}

impl RunModel {
    pub(crate) fn awaits_check(&self) -> bool {
        self.finishing.delay == Some(DelayCause::Check)
    }
}

impl TeamModel {
    /// Takes every event, before the rest of the model does.
    pub(super) fn enter_finishing(
        &mut self,
        Event { at, kind }: &Event,
        command: Option<&Command>,
    ) {
        let ends_turn = |id: &RunId, asks: bool| matches!(command, Some(Command::EndTurn { run, summary }) if run == id && asks == summary.is_some());
        match kind {
            EventKind::Delayed { run, delay } => {
                self.check_acts(run, *at);
                let is_hosts = matches!(command, Some(Command::Checked { .. }));
                assert_eq!(self.runs[run].awaits_check(), is_hosts, "a run called off its check");
                self.run(run).finishing.delay = delay.map(|delay| delay.cause);
                assert!(!self.runs[run].awaits_check(), "a run began its own check");
            }
            EventKind::CheckDue { run, .. } => {
                assert!(
                    ends_turn(run, false) && *run == self.lead().id && self.spec.check.is_some()
                );
                assert!(
                    self.live(run) == 1 && !self.has_deferred(run),
                    "unfinished work is checked"
                );
                self.run(run).finishing.delay = Some(DelayCause::Check);
            }
            EventKind::Checked { run, result } => {
                assert!(self.runs[run].awaits_check(), "a check counted twice");
                assert!(
                    matches!(command, Some(Command::Checked { result: given, .. }) if given == result)
                );
                let finishing = &mut self.run(run).finishing;
                finishing.delay = None;
                finishing.checks.push(result.verification);
            }
            EventKind::Delivered { run, body: MessageBody::CheckFailed { .. } } => {
                assert!(self.runs[run].finishing.checks.len() <= 3, "a fourth failure went back");
            }
            EventKind::Delivered { run, body: MessageBody::OpenQuestion } => {
                assert!(ends_turn(run, true) && self.runs[run].finishing.questions == 0);
                self.run(run).finishing.questions += 1;
            }
            EventKind::Failing { run, failure } => {
                let Finishing { checks, questions, .. } = &self.runs[run].finishing;
                let has_cause = match failure {
                    Failure::Check => *checks == [Verification::CheckFailed; 4],
                    Failure::CheckNotRun => checks.last() == Some(&Verification::Unchecked),
                    Failure::Blocked if ends_turn(run, true) => *questions == 1,
                    _ => {
                        matches!(command, Some(Command::Fail { failure: named, .. }) if named == failure)
                    }
                };
                assert!(has_cause, "{run} failed with no cause");
                self.run(run).finishing.failure = Some(*failure);
            }
            EventKind::AccountChanged { run, account } => {
                assert!(
                    matches!(command, Some(Command::UseFallback { from, .. }) if from != account)
                );
                let fallback = self.governance.fallback.as_ref().expect("there is no fallback");
                assert_eq!(
                    (fallback.engine, fallback.account.as_ref()),
                    (self.runs[run].engine, Some(account))
                );
            }
            EventKind::Reworking { keys, .. } => {
                let earlier = self.rounds.concat();
                assert!(keys.iter().any(|key| !earlier.contains(key)), "feedback counted twice");
                self.rounds.push(keys.clone());
                assert!(self.rounds.len() <= 3, "a fourth round of rework");
            }
            EventKind::Claimed { run, .. } if !self.runs[run].awaits_check() => {
                self.run(run).finishing.delay = None
            }
            EventKind::RunEnding { run, .. } => self.run(run).finishing.delay = None,
            EventKind::Resumed { run } => self.run(run).finishing = Finishing::default(),
            _ => {}
        }
    }

    /// Whether the end of a turn, the team's check or a known failure gives a run this end.
    pub(super) fn finishes_as(
        &self,
        run: &RunModel,
        end: Outcome,
        command: Option<&Command>,
    ) -> bool {
        let is_checked = run.parent.is_none() && self.spec.check.is_some();
        let is_idle = self.live(&run.id) == 1 && !self.has_deferred(&run.id);
        match (end, command) {
            (Outcome::Failed, _) => run.finishing.failure.is_some(),
            (Outcome::Done, Some(Command::EndTurn { run: own, summary })) => {
                *own == run.id
                    && is_idle
                    && !is_checked
                    && (summary.is_none() || !run.engine.is_hosted())
            }
            (Outcome::Done, Some(Command::Checked { .. })) => {
                is_idle && run.finishing.checks.last() == Some(&Verification::Verified)
            }
            _ => false,
        }
    }

    /// Work is verified only while its lead is done, by a check that has just passed.
    pub(super) fn check_verification(&self, view: &TeamView) {
        let lead = self.lead();
        assert_eq!(view.verification, lead.finishing.checks.last().copied().unwrap_or_default());
        assert!(
            view.verification != Verification::Verified || lead.outcome() == Some(Outcome::Done)
        );
        for shown in &view.runs {
            let Finishing { delay, failure, .. } = self.runs[&shown.id].finishing;
            let delay =
                self.runs[&shown.id].is_at_cap().then_some(DelayCause::SpendingCap).or(delay);
            assert_eq!((shown.waiting_for.map(|it| it.cause), shown.failure), (delay, failure));
        }
    }
}
