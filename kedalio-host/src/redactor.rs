//! Finds a project's secrets in text or bytes, and replaces each with a placeholder.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use aho_corasick::AhoCorasick;
use kedalio_api::{BodyFilter, Client, RunSecrets};
use serde_json::Value;

/// A shorter line of a secret, such as `},`, is common in other text.
const LINE_BYTES_MIN: usize = 8;
/// What a registry's token is called, since it has no variable.
const REGISTRY_TOKEN: &str = "registry token";

/// The secrets of one run. Clones share them, and the default has none.
#[derive(Clone, Default)]
pub(crate) struct Redactor(Option<Arc<Patterns>>);

struct Patterns {
    matcher: AhoCorasick,
    /// The secret's name for each pattern.
    names: Vec<String>,
}

/// Looks for secrets in bytes that come in chunks.
pub(crate) struct Scanner<'a> {
    redactor: &'a Redactor,
    /// The last bytes, in which a secret may have begun.
    recent: Vec<u8>,
}

impl Redactor {
    pub(crate) fn new(secrets: &RunSecrets) -> Self {
        let tokens = secrets.registries.iter().map(|it| (REGISTRY_TOKEN, it.token.expose()));
        let variables = secrets.variables.iter().map(|(name, it)| (name.as_str(), it.expose()));
        let mut named = BTreeMap::new();
        for (name, value) in tokens.chain(variables) {
            named.extend(forms(value).map(|form| (form, name.to_owned())));
        }
        Self((!named.is_empty()).then(|| {
            let matcher = AhoCorasick::new(named.keys()).expect("a secret has at most 8 KiB");
            Arc::new(Patterns { matcher, names: named.into_values().collect() })
        }))
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_none()
    }

    /// The name of a secret that is in `bytes`.
    pub(crate) fn find(&self, bytes: &[u8]) -> Option<&str> {
        let Patterns { matcher, names } = self.0.as_deref()?;
        matcher.find(bytes).map(|found| names[found.pattern()].as_str())
    }

    /// A client that sends the server no secret.
    pub(crate) fn guard(&self, client: &Client) -> Client {
        if self.is_empty() { client.clone() } else { client.filtered_by(self.clone()) }
    }

    pub(crate) fn scanner(&self) -> Scanner<'_> {
        Scanner { redactor: self, recent: Vec::new() }
    }

    /// Writes `[secret:NAME]` for each secret. Secrets that overlap get one placeholder.
    pub(crate) fn redact<'a>(&self, text: &'a str) -> Cow<'a, str> {
        let Some(Patterns { matcher, names }) = self.0.as_deref() else { return text.into() };
        let mut found: Vec<(Range<usize>, &str)> = (matcher.find_overlapping_iter(text))
            .map(|found| (found.range(), names[found.pattern()].as_str()))
            .collect();
        if found.is_empty() {
            return text.into();
        }
        found.sort_by_key(|(range, _)| (range.start, usize::MAX - range.end));
        let (mut redacted, mut done) = (String::new(), 0);
        for (range, name) in found {
            if range.start >= done {
                redacted.extend([&text[done..range.start], "[secret:", name, "]"]);
            }
            done = done.max(range.end);
        }
        (redacted + &text[done..]).into()
    }

    /// Redacts every string of `value`, keys included, and says whether any changed.
    pub(crate) fn redact_json(&self, value: &mut Value) -> bool {
        match value {
            Value::String(text) => match self.redact(text) {
                Cow::Borrowed(_) => false,
                Cow::Owned(redacted) => {
                    *text = redacted;
                    true
                }
            },
            Value::Array(items) => {
                items.iter_mut().fold(false, |changed, item| self.redact_json(item) | changed)
            }
            Value::Object(fields) => {
                let is_in_a_key = fields.keys().any(|key| self.find(key.as_bytes()).is_some());
                if is_in_a_key {
                    let redact_key = |(key, it): (String, _)| (self.redact(&key).into_owned(), it);
                    *fields = std::mem::take(fields).into_iter().map(redact_key).collect();
                }
                fields.values_mut().fold(is_in_a_key, |changed, it| self.redact_json(it) | changed)
            }
            _ => false,
        }
    }
}

impl<'a> Scanner<'a> {
    /// The name of a secret that the bytes so far hold, once `chunk` completes it.
    pub(crate) fn find(&mut self, chunk: &[u8]) -> Option<&'a str> {
        let longest = self.redactor.0.as_ref()?.matcher.max_pattern_len();
        self.recent.extend(chunk);
        let found = self.redactor.find(&self.recent);
        self.recent.drain(..self.recent.len().saturating_sub(longest - 1));
        found
    }
}

impl BodyFilter for Redactor {
    fn filter(&self, body: &mut Value) {
        self.redact_json(body);
    }
}

impl fmt::Debug for Redactor {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("Redactor")
    }
}

/// The texts that give a secret away. Tools number, indent and filter lines, so each line counts by
/// itself, except for the markers that every PEM file has. Each also counts as JSON quotes it, and
/// in lower case, as in a host's name.
fn forms(value: &str) -> impl Iterator<Item = String> {
    let is_marker = |line: &str| line.starts_with("-----") && line.ends_with("-----");
    let whole = value.trim_start_matches('\u{feff}').trim();
    let lines = whole.lines().map(str::trim);
    let lines = lines.filter(move |line| line.len() >= LINE_BYTES_MIN && !is_marker(line));
    lines.chain([whole]).filter(|text| !text.is_empty()).flat_map(|text| {
        let quoted = Value::from(text).to_string();
        [text.to_owned(), quoted[1..quoted.len() - 1].to_owned(), text.to_ascii_lowercase()]
    })
}

#[cfg(test)]
impl Redactor {
    /// A redactor for these names and values.
    pub(crate) fn of(secrets: &[(&str, &str)]) -> Self {
        let variable = |(name, value): &(&str, &str)| {
            ((*name).to_owned(), (*value).to_owned().try_into().unwrap())
        };
        let variables = secrets.iter().map(variable).collect();
        Self::new(&RunSecrets { variables, ..RunSecrets::default() })
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    const KEY: &str =
        "-----BEGIN KEY-----\r\nMIIEvQIBADAN\r\nBgkqhkiG9w0B\r\n-----END KEY-----\r\n";

    fn redactor() -> Redactor {
        Redactor::of(&[("A", "Hunter2-abc"), ("B", "abc-tail"), ("Q", "pa\"ss\\wörd"), ("K", KEY)])
    }

    #[test]
    fn a_secret_is_blanked_in_each_of_its_forms() {
        for (text, redacted) in [
            ("é Hunter2-abcHunter2-abc é", "é [secret:A][secret:A] é"),
            ("<Hunter2-abc-tail>", "<[secret:A]>"),
            ("hunter2-abc.example", "[secret:A].example"),
            (r#"pa"ss\wörd {"Q":"pa\"ss\\wörd"}"#, r#"[secret:Q] {"Q":"[secret:Q]"}"#),
            (KEY, "[secret:K]\r\n"),
            ("2\tMIIEvQIBADAN\n3\tBgkqhkiG9w0B\n", "2\t[secret:K]\n3\t[secret:K]\n"),
            ("-----BEGIN KEY----- Hunter2", "-----BEGIN KEY----- Hunter2"),
        ] {
            assert_eq!(redactor().redact(text), redacted);
        }
    }

    #[test]
    fn json_is_blanked_in_its_keys_and_values() {
        let mut value = json!({ "a": [1, "abc-tail", "abc-tail"], "Hunter2-abc": null });
        assert!(redactor().redact_json(&mut value));
        assert_eq!(value, json!({ "a": [1, "[secret:B]", "[secret:B]"], "[secret:A]": null }));
        assert!(!redactor().redact_json(&mut value));
    }

    #[test]
    fn a_secret_is_found_however_the_bytes_are_chunked() {
        let redactor = redactor();
        let bytes = [&[0xff; 300][..], b"Hunter2-abc", &[0; 300]].concat();
        for size in 1..=bytes.len() {
            let mut scanner = redactor.scanner();
            assert_eq!(bytes.chunks(size).find_map(|chunk| scanner.find(chunk)), Some("A"));
        }
        assert_eq!(redactor.scanner().find(b"Hunter2-ab"), None);
        assert_eq!(Redactor::default().scanner().find(&bytes), None);
    }
}
