//! An assignment's id, and its validation.

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use crate::refusal::ensure;
use crate::validate::quoted;
use crate::{InvalidInput, Refusal, text_form};

/// An assignment's name: up to 64 lower-case letters, digits and hyphens, such as `nightly-tests`.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct AssignmentId(Arc<str>);

text_form!(AssignmentId, "an assignment's id", {
    "pattern": "^[a-z0-9][a-z0-9-]{0,63}$", "not": {"const": "new"}
});

impl AssignmentId {
    /// The id as text.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl FromStr for AssignmentId {
    type Err = Refusal;

    fn from_str(text: &str) -> Result<Self, Refusal> {
        let is_plain = text.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-'));
        // A front end can then serve its form for a new assignment beside the existing ones.
        ensure!(text != "new", InvalidInput::ReservedAssignmentId);
        let is_valid = is_plain && (1..=64).contains(&text.len()) && !text.starts_with('-');
        ensure!(is_valid, InvalidInput::BadAssignmentId { text: quoted(text) });
        Ok(Self(text.into()))
    }
}

impl fmt::Display for AssignmentId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(&self.0)
    }
}
