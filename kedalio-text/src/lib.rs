//! Localization in English and Italian: sentences, money, times, and text made safe to show.
//!
//! The sentences are Fluent files under `locales`. The crate decides nothing and reads no clock.
#![warn(missing_docs)]

mod excerpt;
pub mod invisible;
mod localizer;
mod message;
mod when;

pub use excerpt::excerpt;
pub use localizer::{Localizer, precise_money};
pub use message::untranslated;
