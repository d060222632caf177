//! Blanks secrets in the texts of a conversation with a model, and leaves every other byte as it was.
//!
//! The provider's cache and its signatures depend on the earlier turns staying the same, so the
//! JSON is edited in place, and never written anew.

use std::borrow::Cow;

use serde_json::{Deserializer, Result, Value};

use super::Redactor;

/// The keys of what gives a request its structure, and of what the provider has signed. No output
/// of a tool is put there.
const KEPT: [&str; 13] = [
    "call_id",
    "encrypted_content",
    "id",
    "media_type",
    "name",
    "namespace",
    "role",
    "signature",
    "status",
    "thinking",
    "tool_use_id",
    "ttl",
    "type",
];
/// The keys of encoded files. In those a match is chance, and a placeholder would be an error.
const ENCODED: [&str; 3] = ["data", "file_data", "image_url"];

impl Redactor {
    /// Redacts the JSON of a part of a model request, or of an entry in an engine's transcript.
    pub(crate) fn redact_conversation<'a>(&self, json: &'a str) -> Result<Cow<'a, str>> {
        if self.is_empty() {
            return Ok(json.into());
        }
        let (mut blanked, mut copied, mut end, mut key) = (String::new(), 0, 0, String::new());
        // Between the strings of JSON, a quote can only begin the next one.
        while let Some(start) = json[end..].find('"').map(|distance| end + distance) {
            let mut strings = Deserializer::from_str(&json[start..]).into_iter::<String>();
            let text = strings.next().transpose()?.unwrap_or_default();
            end = start + strings.byte_offset();
            if json[end..].trim_start().starts_with(':') {
                key = text;
            } else if !(json[..start].trim_end().ends_with(':') && is_kept(&key, &text))
                && let Cow::Owned(redacted) = self.redact(&text)
            {
                blanked.extend([&json[copied..start], &Value::from(redacted).to_string()]);
                copied = end;
            }
        }
        Ok(if copied == 0 { json.into() } else { (blanked + &json[copied..]).into() })
    }
}

fn is_kept(key: &str, text: &str) -> bool {
    let is_base64 = |byte: u8| byte.is_ascii_alphanumeric() || b"+/=".contains(&byte);
    KEPT.contains(&key)
        || ENCODED.contains(&key) && (text.starts_with("data:") || text.bytes().all(is_base64))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn blanked(json: &str) -> Result<String> {
        let redactor = Redactor::of(&[("A", "pa/ss\"wörd"), ("B", "assistant")]);
        redactor.redact_conversation(json).map(Cow::into_owned)
    }

    #[test]
    fn a_secret_is_blanked_however_it_is_escaped_and_all_else_stays() {
        let cases = [
            (r#""pa/ss\"wörd""#, r#""[secret:A]""#),
            (r#"["\u00e9\\", "\u0070a\/ss\u0022w\u00F6rd\n"]"#, r#"["\u00e9\\", "[secret:A]\n"]"#),
            (
                r#"{"z":1.0, "arguments" : "{\"a\":\"pa/ss\\\"wörd\"}"}"#,
                r#"{"z":1.0, "arguments" : "{\"a\":\"[secret:A]\"}"}"#,
            ),
            (r#"[{"type":"text"},"assistant"]"#, r#"[{"type":"text"},"[secret:B]"]"#),
            (r#"{"data":"an assistant"}"#, r#"{"data":"an [secret:B]"}"#),
        ];
        for (json, expected) in cases {
            assert_eq!(blanked(json).unwrap(), expected);
        }
    }

    #[test]
    fn structure_signed_thinking_and_encoded_files_are_left_whole() {
        let json = r#"{"role": "assistant", "assistant": [
            {"thinking": "an assistant", "signature": "AAassistant=="},
            {"data": "AA/assistant=="}, {"image_url": "data:image/png;base64,assistant"}]}"#;
        assert_eq!(blanked(json).unwrap(), json);
    }

    #[test]
    fn a_text_that_cannot_be_read_is_not_sent() {
        blanked(r#""\ud800 assistant""#).unwrap_err();
    }
}
