//! Counts the states that the histories reach, so that a generator gone dull fails the test.

use std::collections::BTreeMap;

use super::books::{Books, Entry};
use crate::harness::*;

#[rustfmt::skip]
const WANTED: &[&str] = &[
    "refused: agents", "refused: closed", "refused: concurrent", "refused: conflict",
    "refused: cost", "refused: deadline", "refused: depth", "refused: ended",
    "refused: forbidden", "refused: not_resumable", "refused: passkey",
    "ending: done", "ending: expired", "ending: failed", "ending: lost", "ending: out_of_budget",
    "ending: stopped",
    "moved: HolderGone", "moved: Opened", "moved: PassedUp", "moved: RulesChanged",
    "moved: Serious", "moved: TimedOut",
    "allowed by a run", "allowed by the owner", "allowed with a passkey", "denied by a rule",
    "denied by a run", "unanswered by a rule", "withdrawn by a rule",
    "a call settled as allow by an earlier answer", "a call settled as deny by an earlier answer",
    "a request turned serious", "a request beyond an ancestor",
    "a third level", "an orphan", "a result passed on", "a release", "a warning",
    "woken by mail", "woken by money", "starved", "a hold presumed spent, then settled",
    "an overrun", "resumed by a run", "resumed under an ended parent", "resumed with less",
    "a hold refused for an ancestor's cost", "a granted call turned serious",
    "a push held for an answer", "a push reported",
];

#[derive(Default)]
pub(super) struct Sights(BTreeMap<String, u32>);

impl Sights {
    pub(super) fn add(&mut self, other: Self) {
        for (sight, count) in other.0 {
            *self.0.entry(sight).or_default() += count;
        }
    }

    pub(super) fn check_all_were_reached(&self) {
        println!("{:#?}", self.0);
        let missed: Vec<_> = WANTED.iter().filter(|it| !self.0.contains_key(**it)).collect();
        assert!(missed.is_empty(), "no history reached {missed:?}");
    }

    pub(super) fn of_command(&mut self, command: &Command, handled: &Result<Handled, Refusal>) {
        self.note("commands");
        if let (Command::Hold { run, .. }, Err(Refusal::Limit { run: tightest, .. })) =
            (command, handled)
        {
            self.note_if(run != tightest, "a hold refused for an ancestor's cost");
        }
        match (command, handled) {
            (_, Err(refusal)) => self.note(format!("refused: {}", refusal.code())),
            (_, Ok(Handled { reply: Reply::Ruled(Ruling { verdict, reasons, .. }), .. })) => {
                let sight = format!("a call settled as {verdict} by an earlier answer");
                self.note_if(reasons.iter().any(|it| it.text.contains("request t-q")), &sight);
            }
            (Command::Resume { by: Actor::Run(_), .. }, Ok(_)) => self.note("resumed by a run"),
            (Command::Release { .. }, Ok(_)) => self.note("a release"),
            _ => {}
        }
    }

    /// Looks at an event before it is entered in the books.
    pub(super) fn of_event(&mut self, books: &Books, event: &Event) {
        let has_ended_parent = |run| books.lineage(run).nth(1).is_some_and(|it| !it.is_live());
        match &event.change {
            Change::RunStarted { parent: Some(parent), .. } => {
                self.note_if(books.lineage(parent).count() == 2, "a third level");
            }
            Change::RunEnding { run, outcome, .. } => {
                self.note(format!("ending: {outcome}"));
                self.note_if(has_ended_parent(run), "an orphan");
                self.note_if(books.is_starved(&books.runs[run]), "starved");
            }
            Change::Woken { run } => self.note(match books.runs[run].awaits {
                Some(Awaited::Money(_)) => "woken by money",
                _ => "woken by mail",
            }),
            Change::Resumed { run } => {
                self.note_if(has_ended_parent(run), "resumed under an ended parent");
            }
            Change::Rebudgeted { run, budget } => {
                self.note_if(budget.cost < books.runs[run].budget.cost, "resumed with less");
            }
            Change::Spent { run, id, cost, .. } => {
                let is_presumed =
                    matches!(books.runs[run].entries.get(id), Some(Entry::Presumed(_)));
                self.note_if(is_presumed, "a hold presumed spent, then settled");
                self.note_if(*cost > books.runs[run].budget.cost, "an overrun");
            }
            Change::Delivered { letter: Letter::Warning { .. }, .. } => self.note("a warning"),
            Change::Delivered { letter: Letter::Result { run, .. }, run: to } => {
                self.note_if(books.runs[run].parent.as_ref() != Some(to), "a result passed on");
            }
            Change::RequestOpened { request, .. } => {
                let command = request.call.subject().unwrap();
                self.note_if(!request.pushes.is_empty(), "a push held for an answer");
                let was_granted = books.runs[&request.run].granted.contains_key(command);
                self.note_if(was_granted && request.serious, "a granted call turned serious");
            }
            Change::RequestHeld { handover, .. } => {
                self.note(format!("moved: {:?}", handover.cause));
                self.note_if(!handover.beyond.is_empty(), "a request beyond an ancestor");
            }
            Change::Published { .. } => self.note("a push reported"),
            Change::RequestTurnedSerious { .. } => self.note("a request turned serious"),
            Change::RequestClosed { request, closing } => {
                let how = match closing.by {
                    Some(_) if books.requests[request].is_serious && closing.passkey.is_some() => {
                        "with a passkey"
                    }
                    Some(Actor::Owner) => "by the owner",
                    Some(Actor::Run(_)) => "by a run",
                    None => "by a rule",
                };
                self.note(format!("{} {how}", closing.state));
            }
            _ => {}
        }
    }

    fn note(&mut self, sight: impl Into<String>) {
        *self.0.entry(sight.into()).or_default() += 1;
    }

    fn note_if(&mut self, is_seen: bool, sight: &str) {
        if is_seen {
            self.note(sight);
        }
    }
}
