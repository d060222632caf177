//! A run's idempotency keys, and the earlier answers that apply to its later calls.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{EventKind, RefUpdate, Step};
use crate::refusal::ensure;
use crate::validate::{Field, check_name};
use crate::{Actor, Digest, Refusal, RequestId, Result, RunId, Timestamp};

/// Keys or ids, each with the fingerprint of its command and what that gave.
type Used<T> = BTreeMap<String, (Digest, T)>;

/// One run's used keys, session grants, approved pushes and recent denials.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Memory {
    /// Kept apart by who chose them, since a run cannot know the keys that others use on it.
    pub(super) keys: BTreeMap<Actor, Used<RunId>>,
    /// The ids of the calls that opened requests, or used the allow of a deferred one.
    pub(super) calls: Used<RequestId>,
    /// The calls that were allowed for the session.
    pub(super) granted: BTreeMap<Digest, RequestId>,
    /// The deferred requests that were allowed, until their calls are made again.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) allowed_once: Vec<RequestId>,
    /// The latest request for each host that its programs tried to connect to.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub(super) hosts: BTreeMap<String, RequestId>,
    /// The pushes that allowed requests showed, until they land.
    pub(super) approved: Vec<(RefUpdate, RequestId)>,
    /// The calls that were just denied, until when.
    #[serde(rename = "barred")]
    pub(super) cooldowns: BTreeMap<Digest, (RequestId, Timestamp)>,
}

/// A caller's key for a command, with that command's fingerprint.
pub(super) struct IdempotencyKey {
    by: Actor,
    name: String,
    content: Digest,
}

impl IdempotencyKey {
    pub(super) fn of(
        by: &Actor,
        name: Option<&str>,
        content: &impl Serialize,
    ) -> Result<Option<Self>> {
        let Some(name) = name else { return Ok(None) };
        check_name(Field::Key, name)?;
        Ok(Some(Self { by: by.clone(), name: name.to_owned(), content: Digest::of(content) }))
    }
}

impl Memory {
    /// What an earlier command under `key` gave, if there was one.
    pub(super) fn earlier_result(&self, key: Option<&IdempotencyKey>) -> Result<Option<&RunId>> {
        match key.and_then(|key| Some((key, self.keys.get(&key.by)?))) {
            Some((key, used)) => earlier_result_in(used, &key.name, || key.content.clone()),
            None => Ok(None),
        }
    }
}

/// What `name` gave before. The fingerprint is worked out only for a name that was used.
pub(super) fn earlier_result_in<'a, T>(
    used: &'a Used<T>,
    name: &str,
    content: impl FnOnce() -> Digest,
) -> Result<Option<&'a T>> {
    let Some((earlier, result)) = used.get(name) else { return Ok(None) };
    ensure!(*earlier == content(), Refusal::KeyReused { key: name.to_owned() });
    Ok(Some(result))
}

impl Step<'_> {
    pub(super) fn remember(&mut self, run: &RunId, key: Option<IdempotencyKey>, result: &RunId) {
        if let Some(IdempotencyKey { by, name: key, content }) = key {
            let (run, result) = (run.clone(), result.clone());
            self.record(EventKind::KeyUsed { run, by, key, content, result });
        }
    }
}
