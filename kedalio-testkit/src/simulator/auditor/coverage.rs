//! Counts the situations that a simulation reached, so that a test can demand each of them.

use std::collections::BTreeMap;

use super::model::{Entry, TeamModel};
use crate::simulator::prelude::*;

#[derive(Debug, Default)]
pub struct Coverage(pub BTreeMap<String, u64>);

impl Coverage {
    pub(crate) fn of_command(&mut self, command: &Command, handled: &Result<Handled, Refusal>) {
        self.note("commands");
        if let (Command::Hold { run, .. }, Err(Refusal::LimitReached { run: tightest, .. })) =
            (command, handled)
        {
            self.note_if(run != tightest, "a hold refused for an ancestor's cost");
        }
        match (command, handled) {
            (_, Err(refusal)) => self.note(&format!("refused: {}", refusal.code())),
            (_, Ok(Handled { reply: Reply::Ruled(Ruling { verdict, reasons, .. }), .. })) => {
                let is_earlier_answer = |reason: &Reason| {
                    use ReasonKind::{AllowedForSession, RecentlyDenied};
                    matches!(reason.kind, Some(AllowedForSession { .. } | RecentlyDenied { .. }))
                };
                let situation = format!("a call settled as {verdict} by an earlier answer");
                self.note_if(reasons.iter().any(is_earlier_answer), &situation);
            }
            (
                _,
                Ok(Handled {
                    reply: Reply::Connection(ConnectionRuling { access, ruling }), ..
                }),
            ) => {
                self.note(&format!("connection: {access:?}"));
                let is_by_answer = |reason: &Reason| {
                    matches!(reason.kind, Some(ReasonKind::AllowedForSession { .. }))
                };
                self.note_if(
                    ruling.reasons.iter().any(is_by_answer),
                    "connection: allowed by an answer",
                );
            }
            (Command::Resume { by: Actor::Run(_), .. }, Ok(_)) => self.note("resumed by a run"),
            (Command::Release { .. }, Ok(_)) => self.note("a release"),
            _ => {}
        }
    }

    /// Looks at an event before it is applied to the model.
    pub(crate) fn of_event(&mut self, model: &TeamModel, event: &Event) {
        let has_ended_parent = |run| model.lineage(run).nth(1).is_some_and(|run| !run.is_live());
        self.note("events of teams");
        match &event.kind {
            EventKind::Held { .. } => self.note("a hold"),
            EventKind::Delayed { delay: Some(delay), .. } => {
                self.note(&format!("delay: {:?}", delay.cause))
            }
            EventKind::Checked { result, .. } => {
                self.note(&format!("check: {}", result.verification))
            }
            EventKind::Failing { failure, .. } => self.note(&format!("failure: {failure:?}")),
            EventKind::AccountChanged { .. } => self.note("moved to the fallback account"),
            EventKind::Reworking { .. } => {
                self.note(&format!("rework: round {}", model.rounds.len() + 1))
            }
            EventKind::Continued { .. } => self.note("continued by the owner"),
            EventKind::HostLost { .. } => self.note("a host lost"),
            EventKind::WorkRecovered { .. } => self.note("a lost run's work saved"),
            EventKind::FollowUpScheduled { .. } => self.note("follow-up: scheduled"),
            EventKind::FollowUpMoved { state, .. } => self.note(&format!("follow-up: {state}")),
            EventKind::FollowUpFired { follow_up, reserved } => {
                let run = &model.follow_ups[follow_up].run;
                self.note("follow-up: fired");
                self.note_if(*reserved > Usd::ZERO, "follow-up: left a part for another");
                self.note_if(has_ended_parent(run), "follow-up: under an ended parent");
                self.note_if(model.live(&model.lead().id) == 1, "follow-up: reopened its team");
            }
            EventKind::RunStarted { parent: Some(parent), .. } => {
                self.note("a child");
                self.note_if(model.lineage(parent).count() == 2, "a third level");
            }
            EventKind::RunEnding { run, outcome, .. } => {
                self.note(&format!("ending: {outcome}"));
                self.note_if(has_ended_parent(run), "an orphan");
                self.note_if(model.is_starved(&model.runs[run]), "starved");
            }
            EventKind::Woken { run } => self.note(match model.runs[run].awaits {
                Some(Awaited::Money(_)) => "woken by money",
                Some(Awaited::Cap { .. }) => "woken at a cap",
                Some(Awaited::Reset(_)) => "woken at its usage limit",
                _ => "woken by a message",
            }),
            EventKind::Resumed { run } => {
                self.note_if(has_ended_parent(run), "resumed under an ended parent");
            }
            EventKind::BudgetChanged { run, budget } => {
                self.note_if(budget.cost < model.runs[run].budget.cost, "resumed with less");
            }
            EventKind::Spent { run, id, cost, .. } => {
                let is_presumed =
                    matches!(model.runs[run].entries.get(id), Some(Entry::Presumed(_)));
                self.note_if(is_presumed, "a hold presumed spent, then settled");
                self.note_if(*cost > model.runs[run].budget.cost, "an overrun");
                self.note_if(model.spec.engine_config.metered, "a metered call settled");
            }
            EventKind::Delivered { body: MessageBody::Warning { .. }, .. } => {
                self.note("a warning")
            }
            EventKind::Delivered { body: MessageBody::Result { run, .. }, run: to } => {
                self.note_if(model.runs[run].parent.as_ref() != Some(to), "a result passed on");
            }
            EventKind::RequestOpened { request, .. } => {
                self.note(if request.serious { "request: serious" } else { "request: ask" });
                let command = request.call.subject().unwrap();
                self.note_if(!request.pushes.is_empty(), "a push held for an answer");
                let was_granted = model.runs[&request.run].granted.contains_key(command);
                self.note_if(was_granted && request.serious, "a granted call turned serious");
            }
            EventKind::RequestEscalated { escalation, .. } => {
                self.note(&format!("moved: {:?}", escalation.cause));
                self.note_if(!escalation.beyond.is_empty(), "a request beyond an ancestor");
            }
            EventKind::RequestDeferred { .. } => self.note("request: deferred"),
            EventKind::AllowUsed { .. } => self.note("a deferred call made again"),
            EventKind::Delivered { run, body: MessageBody::Answered { .. } } => {
                self.note_if(
                    model.runs[run].awaits == Some(Awaited::Message),
                    "woken by an answer",
                );
            }
            EventKind::Published { .. } => self.note("a push reported"),
            EventKind::RequestTurnedSerious { .. } => self.note("a request turned serious"),
            EventKind::RequestClosed { request, resolution } => {
                let how = match resolution.by {
                    Some(_)
                        if model.requests[request].is_serious && resolution.passkey.is_some() =>
                    {
                        "with a passkey"
                    }
                    Some(Actor::Owner) => "by the owner",
                    Some(Actor::Run(_)) => "by a run",
                    None => "by a rule",
                };
                self.note(&format!("{} {how}", resolution.state));
            }
            _ => {}
        }
    }

    pub(crate) fn note(&mut self, situation: &str) {
        self.add(situation, 1);
    }

    pub fn add(&mut self, situation: &str, count: u64) {
        if let Some(total) = self.0.get_mut(situation) {
            *total += count;
        } else if count > 0 {
            self.0.insert(situation.to_owned(), count);
        }
    }

    pub(crate) fn note_if(&mut self, is_seen: bool, situation: &str) {
        if is_seen {
            self.note(situation);
        }
    }
}
