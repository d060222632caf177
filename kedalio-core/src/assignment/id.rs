//! An assignment's name.

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use crate::text_form::quoted;
use crate::{Refusal, text_form};

/// An assignment's name: up to 64 lower-case letters, digits and hyphens, such as `nightly-tests`.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct AssignmentId(Arc<str>);

text_form!(AssignmentId, "an assignment's id");

impl AssignmentId {
    /// The id as text.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl FromStr for AssignmentId {
    type Err = Refusal;

    fn from_str(text: &str) -> Result<Self, Refusal> {
        let is_plain = text.bytes().all(|it| matches!(it, b'a'..=b'z' | b'0'..=b'9' | b'-'));
        // The app's form for a new one has that address.
        if text == "new" {
            return Err(Refusal::invalid("an assignment cannot be named new; choose another name"));
        }
        if is_plain && (1..=64).contains(&text.len()) && !text.starts_with('-') {
            return Ok(Self(text.into()));
        }
        Err(Refusal::invalid(format!(
            "{} is not an assignment's name, which is up to 64 lower-case letters, digits and \
             hyphens, such as nightly-tests",
            quoted(text)
        )))
    }
}

impl fmt::Display for AssignmentId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(&self.0)
    }
}
