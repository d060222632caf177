//! Audits one team's replies, events and state against the auditor's model.

use std::collections::BTreeMap;

use super::coverage::Coverage;
use super::model::TeamModel;
use super::{invariants, rulings};
use crate::simulator::prelude::*;

pub(crate) struct TeamAudit {
    pub(crate) model: TeamModel,
    /// Built from nothing but the events that were acknowledged.
    replica: Option<Team>,
    /// The commands with a key or an id that took effect, and their replies.
    taken: BTreeMap<String, (Command, Reply)>,
}

impl TeamAudit {
    pub(crate) fn open(spec: TeamSpec, governance: Governance, events: &[Event]) -> Self {
        let mut model = TeamModel::new(spec, governance);
        events.iter().for_each(|event| model.enter(event, None, None));
        Self { model, replica: Team::replay(events).ok(), taken: BTreeMap::new() }
    }

    pub(crate) fn answered(
        &mut self,
        now: Timestamp,
        team: &Team,
        command: &Command,
        handled: &Result<Handled, Refusal>,
        coverage: &mut Coverage,
    ) {
        coverage.of_command(command, handled);
        self.check_once(command, handled, coverage);
        let Handled { reply, events } = match handled {
            Ok(handled) => handled,
            Err(refusal) => {
                assert_eq!(Some(team), self.replica.as_ref(), "a refusal changed the team");
                return rulings::check_refusal(&self.model, command, refusal);
            }
        };
        rulings::check_reply(&self.model, now, command, reply);
        if let Command::Govern(governance) = command {
            self.model.governance = governance.clone();
        }
        if events.is_empty() {
            assert_eq!(Some(team), self.replica.as_ref(), "a change was not recorded");
        } else {
            self.audit(now, team, events, Some(command), coverage);
        }
        rulings::check_chains(&self.model, team, command, reply);
        self.model.check_booked(command);
    }

    pub(crate) fn woke(
        &mut self,
        now: Timestamp,
        team: &Team,
        events: &[Event],
        coverage: &mut Coverage,
    ) {
        let is_due = self.model.next_due().is_some_and(|due| due <= now);
        assert_eq!(!events.is_empty(), is_due, "the timer acts exactly when something is due");
        if is_due {
            self.audit(now, team, events, None, coverage);
        }
    }

    pub(crate) fn check_reloaded(&self, team: &Team) {
        assert_eq!(Some(team), self.replica.as_ref(), "a restart lost what was acknowledged");
    }

    /// A team that is over leaves nothing open.
    pub(crate) fn close(self, team: &Team) {
        self.check_reloaded(team);
        let TeamModel { runs, requests, follow_ups, .. } = &self.model;
        assert!(runs.values().all(|run| !run.is_live()), "a run has no end");
        assert!(
            runs.values().all(|run| !run.has_unsaved_work),
            "a lost run's work was never saved"
        );
        assert!(runs.values().all(|run| run.held() == Usd::ZERO), "a hold has no end");
        assert!(requests.values().all(|request| !request.is_pending), "a request has no end");
        assert!(
            follow_ups.values().all(|follow_up| !follow_up.is_open()),
            "a follow-up has no end"
        );
    }

    fn audit(
        &mut self,
        now: Timestamp,
        team: &Team,
        events: &[Event],
        command: Option<&Command>,
        coverage: &mut Coverage,
    ) {
        let before = invariants::Before::of(&self.model);
        for (index, event) in events.iter().enumerate() {
            coverage.of_event(&self.model, event);
            self.model.enter(event, events.get(index + 1), command);
        }
        invariants::check(&self.model, team, now);
        before.check_no_money_was_made(&self.model, command);

        self.replica = self.replica.take().map(|replica| replica.caught_up(events).unwrap());
        assert_eq!(Some(team), self.replica.as_ref(), "the events give another team");
    }

    /// A key or an id takes effect once, and the same command under it gets the same answer.
    fn check_once(
        &mut self,
        command: &Command,
        handled: &Result<Handled, Refusal>,
        coverage: &mut Coverage,
    ) {
        let Some(key) = key_of(command) else { return };
        let effect = handled.as_ref().ok().filter(|done| !done.events.is_empty());
        let Some((first, reply)) = self.taken.get(&key) else {
            return self
                .taken
                .extend(effect.map(|done| (key, (command.clone(), done.reply.clone()))));
        };
        assert_eq!(effect, None, "a retry took effect twice");
        if first == command {
            coverage.note("message: a repeated command");
            match (&handled.as_ref().expect("a retry was refused").reply, reply) {
                // The verdict may have turned serious since.
                (Reply::Ruled(again), Reply::Ruled(first)) => {
                    assert_eq!(again.request, first.request)
                }
                (again, first) => assert_eq!(again, first),
            }
        }
    }
}

fn key_of(command: &Command) -> Option<String> {
    Some(match command {
        Command::Call { run, call } => format!("call {run} {}", call.id),
        Command::Hold { run, id, .. } | Command::HoldCall { run, id, .. } => {
            format!("hold {run} {id}")
        }
        Command::Spend { run, id, .. } => format!("spend {run} {id}"),
        Command::Answer { request, .. } => format!("answer {request}"),
        Command::PassUp { by, request, .. } => format!("pass {request} {by}"),
        Command::StartChild { parent, child } => format!("start {parent} {}", child.key.as_ref()?),
        Command::Fund { by, run, extension } | Command::Resume { by, run, extension } => {
            format!("extend {run} {by} {}", extension.key.as_ref()?)
        }
        Command::Send { by, to, key, .. } => format!("send {to} {by} {}", key.as_ref()?),
        Command::FollowUp { run, key, .. } => format!("follow {run} {}", key.as_ref()?),
        Command::CancelFollowUp { follow_up, .. } => format!("cancel {follow_up}"),
        _ => return None,
    })
}
