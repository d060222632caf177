//! What a check of an installation finds.

use serde::{Deserialize, Serialize};

use super::bodies;

/// How one part stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum Health {
    /// It works.
    Ok,
    /// It is missing or off, and nothing depends on it.
    Note,
    /// It needs mending.
    Problem,
}

bodies! {
    /// One part that was checked.
    pub struct Finding {
        /// Which, such as `forge work`.
        pub subject: String,
        /// How it stands.
        pub health: Health,
        /// What was found, and how to mend it.
        pub text: String,
    }
}

impl Finding {
    /// A finding.
    pub fn new(subject: impl ToString, health: Health, text: impl ToString) -> Self {
        Self { subject: subject.to_string(), health, text: text.to_string() }
    }

    /// A problem if the check failed.
    pub fn of(subject: impl ToString, checked: Result<impl ToString, impl ToString>) -> Self {
        match checked {
            Ok(text) => Self::new(subject, Health::Ok, text),
            Err(problem) => Self::new(subject, Health::Problem, problem),
        }
    }
}
