//! Schedules and dates in English or Italian words.
//!
//! `vocabulary` turns text of either language into the same [`Word`](vocabulary::Word)s, so there
//! is one grammar. `phrases` reads its small parts, and `schedule` and `date` whole sentences.
//! `times` and `days` work out what a schedule's phrases mean together, or why cron cannot say it.

mod date;
mod days;
mod error;
mod phrases;
mod schedule;
mod times;
mod vocabulary;

pub(super) use self::date::{is_date, read_date, read_delay};
pub use self::error::WordsError;
pub(super) use self::schedule::read_schedule;
pub(super) use self::vocabulary::Sentence;
