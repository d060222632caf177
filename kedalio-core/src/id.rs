//! The ids of assignments, of teams, and of a team's runs, requests and follow-ups.

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use crate::refusal::ensure;
use crate::validate::quoted;
use crate::{InvalidInput, Refusal, Result, text_form};

/// The first part of the name of every run's git branch.
pub const BRANCH_PREFIX: &str = "kedalio";

/// A team's name, chosen by the caller: up to 64 lower-case letters and digits.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TeamId(Arc<str>);

text_form!(TeamId, "a team's id", { "pattern": "^[a-z0-9]{1,64}$" });

impl TeamId {
    /// The id as text.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl FromStr for TeamId {
    type Err = Refusal;

    fn from_str(text: &str) -> Result<Self> {
        let is_plain = text.bytes().all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit());
        let is_valid = is_plain && (1..=64).contains(&text.len());
        ensure!(is_valid, InvalidInput::BadTeamId { text: quoted(text) });
        Ok(Self(text.into()))
    }
}

impl fmt::Display for TeamId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(&self.0)
    }
}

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

    fn from_str(text: &str) -> Result<Self> {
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

macro_rules! numbered_id {
    ($(#[$doc:meta])* $type:ident, $mark:literal, $error:ident, $expected:literal) => {
        $(#[$doc])*
        #[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $type {
            team: TeamId,
            index: u32,
        }

        text_form!($type, $expected, {
            "pattern": concat!("^[a-z0-9]{1,64}", $mark, "[1-9][0-9]{0,8}$")
        });

        impl $type {
            pub(crate) fn new(team: &TeamId, index: usize) -> Self {
                let index = index.try_into().expect("limits bound the count");
                Self { team: team.clone(), index }
            }

            /// The team that it belongs to.
            pub fn team(&self) -> &TeamId {
                &self.team
            }

            pub(crate) fn index(&self) -> usize {
                self.index as usize
            }
        }

        impl FromStr for $type {
            type Err = Refusal;

            fn from_str(text: &str) -> Result<Self> {
                let parsed = text.split_once($mark).and_then(|(team, number)| {
                    let is_canonical = !number.starts_with(['0', '+']);
                    let number: u32 = number.parse().ok().filter(|_| is_canonical)?;
                    Some(Self { team: team.parse().ok()?, index: number - 1 })
                });
                parsed.ok_or_else(|| InvalidInput::$error { text: quoted(text) }.into())
            }
        }

        impl fmt::Display for $type {
            fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                formatter.pad(&format!("{}{}{}", self.team, $mark, self.index + 1))
            }
        }
    };
}

numbered_id! {
    /// A run's name: its team's and a number, such as `k3f9x2abcd-1` for the lead.
    RunId, "-", BadRunId, "a run's id, such as k3f9x2abcd-1"
}

numbered_id! {
    /// A request's name: its team's and a number, such as `k3f9x2abcd-q1`.
    RequestId, "-q", BadRequestId, "a request's id, such as k3f9x2abcd-q1"
}

numbered_id! {
    /// A follow-up's name: its team's and a number, such as `k3f9x2abcd-f1`.
    FollowUpId, "-f", BadFollowUpId, "a follow-up's id, such as k3f9x2abcd-f1"
}

impl RunId {
    /// The lead of `team`.
    pub fn lead_of(team: &TeamId) -> Self {
        Self::new(team, 0)
    }

    /// Reads a run's id, or a team's for its lead.
    pub fn or_lead(text: &str) -> Result<Self> {
        text.parse::<TeamId>().map(|team| Self::lead_of(&team)).or_else(|_| text.parse())
    }

    /// Its place in the order in which its team's runs started, from 1 for the lead.
    pub fn number(&self) -> u32 {
        self.index + 1
    }

    /// The git branch with the run's work.
    pub fn branch(&self) -> String {
        format!("{BRANCH_PREFIX}/{self}")
    }
}

/// Who gives a command or has a request. Its text form is `owner` or a run's id.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Actor {
    /// The person.
    Owner,
    /// An agent.
    Run(RunId),
}

text_form!(Actor, "a run's id, or \"owner\"", {
    "pattern": "^(owner|[a-z0-9]{1,64}-[1-9][0-9]{0,8})$"
});

impl Actor {
    pub(crate) fn describe(&self) -> String {
        if *self == Self::Owner { "the owner".to_owned() } else { self.to_string() }
    }
}

impl FromStr for Actor {
    type Err = Refusal;

    fn from_str(text: &str) -> Result<Self> {
        if text == "owner" { Ok(Self::Owner) } else { text.parse().map(Self::Run) }
    }
}

impl fmt::Display for Actor {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Owner => formatter.pad("owner"),
            Self::Run(run) => run.fmt(formatter),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_id_has_exactly_one_spelling() {
        assert_eq!("ab1-12".parse::<RunId>().unwrap().to_string(), "ab1-12");
        assert_eq!("ab1-q3".parse::<RequestId>().unwrap().to_string(), "ab1-q3");
        for text in ["ab1", "ab1-0", "ab1-01", "ab1-+1", "ab1-q1", "-1", "../a-1", "a-99999999999"]
        {
            assert!(text.parse::<RunId>().is_err(), "{text}");
        }
    }
}
