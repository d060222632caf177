//! Detecting text that looks like a token or a key, so that none passes through a chat.

use std::ops::Range;

use serde::Serialize;
use serde_json::Value;

use crate::{ApiRefusal, Result};

/// How the tokens of Kedalio, forges, model providers and a few common services start.
const PREFIXES: &str = "kdl_ ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ glpat- gldt- gloas- sk-ant- \
                        sk-proj- sk_live_ xoxb- xoxp- AKIA AIza eyJhbG";
const AFTER_PREFIX_MIN: usize = 16;

/// A Gitea token is 40 hexadecimal digits, as a commit is. Only a word before it tells them apart.
const LABELS: [&str; 6] = ["token", "secret", "password", "key", "bearer", "chiave"];
const LABELLED_MIN: usize = 32;

const PRIVATE_KEY: &str = "PRIVATE KEY-----";

/// Refuses arguments with a secret anywhere in them. The refusal does not repeat it.
pub fn check_no_secret(arguments: &impl Serialize) -> Result<()> {
    if has_secret(&serde_json::json!(arguments)) { Err(ApiRefusal::ChatSecret) } else { Ok(()) }
}

/// The text, with `[secret]` in place of each secret.
pub fn without_secrets(text: &str) -> String {
    let (mut shown, mut from) = (String::new(), 0);
    for secret in secrets(text) {
        shown.extend([&text[from..secret.start], "[secret]"]);
        from = secret.end;
    }
    shown + &text[from..]
}

fn has_secret(value: &Value) -> bool {
    match value {
        Value::String(text) => !secrets(text).is_empty(),
        Value::Array(items) => items.iter().any(has_secret),
        Value::Object(fields) => fields.iter().any(|(name, field)| match field {
            Value::String(text) if name != "key" => !secrets(&format!("{name} {text}")).is_empty(),
            field => has_secret(field),
        }),
        _ => false,
    }
}

fn secrets(text: &str) -> Vec<Range<usize>> {
    let key_start = text.find(PRIVATE_KEY);
    let before_key = &text[..key_start.unwrap_or(text.len())];
    let (mut found, mut start, mut is_labelled) = (Vec::new(), 0, false);
    for piece in before_key.split_inclusive(is_separator) {
        let word = piece.trim_end_matches(is_separator);
        if is_token(word) || (is_labelled && is_random(word)) {
            found.push(start..start + word.len());
        }
        if !["", "is"].contains(&word) {
            let last = word.rsplit(['_', '-']).next().unwrap_or_default();
            is_labelled = LABELS.iter().any(|label| last.eq_ignore_ascii_case(label));
        }
        start += piece.len();
    }
    found.extend(key_start.map(|start| start..text.len()));
    found
}

fn is_separator(letter: char) -> bool {
    !letter.is_ascii_alphanumeric() && !matches!(letter, '_' | '-')
}

fn is_token(word: &str) -> bool {
    if word.len() <= AFTER_PREFIX_MIN {
        return false;
    }
    let mut rests = PREFIXES.split(' ').filter_map(|prefix| word.strip_prefix(prefix));
    rests.any(|rest| rest.len() >= AFTER_PREFIX_MIN)
        || word.strip_prefix("sk-").is_some_and(is_random)
}

fn is_random(word: &str) -> bool {
    word.len() >= LABELLED_MIN && word.bytes().all(|byte| byte.is_ascii_alphanumeric())
}
