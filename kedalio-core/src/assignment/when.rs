//! When an assignment falls due, and that in words.

use chrono::{MappedLocalTime, TimeZone};
use serde::{Deserialize, Serialize};

use super::AssignmentId;
use crate::time::{Language, Schedule, WALL_FORMAT, Zone};
use crate::{Outcome, Refusal, Timestamp};

/// When an assignment falls due.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(untagged)]
#[allow(missing_docs, reason = "each variant's text covers its fields")]
pub enum When {
    /// At each time of a schedule, on the owner's clock.
    Cron { cron: Schedule },
    /// Once, at an instant.
    At {
        #[cfg_attr(feature = "openapi", schema(value_type = String, format = DateTime))]
        at: Timestamp,
    },
    /// Each time an issue of the project's repository gets this label.
    Label { label: String },
    /// At each delivery to a webhook of its own.
    Webhook { webhook: Hook },
    /// When a team of another assignment ends with one of `outcomes`, or with any if none is named.
    After { after: AssignmentId, outcomes: Vec<Outcome> },
}

/// An assignment's own webhook. Its address and its secret are kept elsewhere.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Hook {
    /// Whether a delivery needs a signature.
    pub signed: bool,
}

/// The three groups in which assignments are listed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum Group {
    /// On a schedule.
    Recurring,
    /// On a date.
    Once,
    /// On any kind of event.
    OnEvent,
}

/// A "when" read back, before anything is saved.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct ReadBack {
    /// It in words.
    pub words: String,
    /// The zone whose clock it follows.
    pub zone: Zone,
    /// Its next times. An event has none.
    #[cfg_attr(feature = "openapi", schema(value_type = Vec<String>))]
    pub next: Vec<Timestamp>,
    /// What the clock changes of the coming year do to it.
    pub notes: Vec<String>,
}

impl When {
    /// The name of its kind, which is its key in JSON.
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Cron { .. } => "cron",
            Self::At { .. } => "at",
            Self::Label { .. } => "label",
            Self::Webhook { .. } => "webhook",
            Self::After { .. } => "after",
        }
    }

    /// Where it is listed.
    pub fn group(&self) -> Group {
        match self {
            Self::Cron { .. } => Group::Recurring,
            Self::At { .. } => Group::Once,
            _ => Group::OnEvent,
        }
    }

    /// It in words, with any date on the clock of `zone`.
    pub fn describe(&self, language: Language, zone: &Zone) -> String {
        match self {
            Self::Cron { cron } => cron.describe(language),
            Self::At { at } => {
                let format = language
                    .pick("Once, on %Y-%m-%d at %H:%M", "Una volta, il %Y-%m-%d alle %H:%M");
                at.with_timezone(zone).format(format).to_string()
            }
            Self::Label { label } => language.pick(
                format!("When an issue gets the label “{label}”"),
                format!("Quando un’issue riceve l’etichetta «{label}»"),
            ),
            Self::Webhook { .. } => language
                .pick("When its webhook is called", "Quando il suo webhook viene chiamato")
                .to_owned(),
            Self::After { after, outcomes } => {
                let ends = language.pick(
                    format!("When a team of {after} ends"),
                    format!("Quando una squadra di {after} finisce"),
                );
                let names = language.any_of(outcomes.iter().map(|it| outcome_name(*it, language)));
                match outcomes.is_empty() {
                    true => ends,
                    false => format!("{ends} {} {names}", language.pick("as", "come")),
                }
            }
        }
    }

    /// It in words, with its next `count` times and what clock changes will do to them.
    pub fn read_back(
        &self,
        now: Timestamp,
        zone: &Zone,
        language: Language,
        count: usize,
    ) -> Result<ReadBack, Refusal> {
        let first = self.first_time(now, zone)?;
        let (next, notes) = match self {
            Self::Cron { cron } => (
                cron.times_after(zone, now).take(count).collect(),
                notes(cron, now, zone, language),
            ),
            _ => (first.into_iter().take(count).collect(), Vec::new()),
        };
        Ok(ReadBack { words: self.describe(language, zone), zone: zone.clone(), next, notes })
    }

    /// None for an event. A schedule or a date that will never come is refused.
    pub(super) fn first_time(
        &self,
        now: Timestamp,
        zone: &Zone,
    ) -> Result<Option<Timestamp>, Refusal> {
        match self {
            Self::Cron { cron } => cron.next_after(zone, now).map(Some).ok_or_else(|| {
                Refusal::invalid(format!(
                    "the schedule \"{cron}\" never comes in {zone}: clock changes skip all its \
                     times, or the calendar ends first; name another hour"
                ))
            }),
            Self::At { at } if *at <= now => {
                Err(Refusal::invalid(format!("the date {at} is in the past; name a later one")))
            }
            Self::At { at } => Ok(Some(*at)),
            _ => Ok(None),
        }
    }
}

/// One note for each clock change of the coming year that meets a fixed time.
fn notes(cron: &Schedule, now: Timestamp, zone: &Zone, language: Language) -> Vec<String> {
    let mut upset = cron.upset_times(zone, now);
    upset.dedup_by_key(|wall| wall.date());
    let note = |wall: &chrono::NaiveDateTime| {
        let time = wall.format(WALL_FORMAT);
        match zone.from_local_datetime(wall) {
            MappedLocalTime::None => language.pick(
                format!("The clocks go forward and skip {time}: it fires right after the change."),
                format!("Il cambio dell’ora salta {time}: scatta subito dopo il cambio."),
            ),
            _ => language.pick(
                format!("The clocks go back and repeat {time}: it fires the first time only."),
                format!("Il cambio dell’ora ripete {time}: scatta solo la prima volta."),
            ),
        }
    };
    upset.iter().map(note).collect()
}

fn outcome_name(outcome: Outcome, language: Language) -> &'static str {
    let (english, italian) = match outcome {
        Outcome::Done => ("done", "completata"),
        Outcome::Failed => ("failed", "fallita"),
        Outcome::Stopped => ("stopped", "fermata"),
        Outcome::OutOfBudget => ("out of budget", "senza budget"),
        Outcome::Expired => ("expired", "scaduta"),
        Outcome::Lost => ("lost", "persa"),
    };
    language.pick(english, italian)
}
