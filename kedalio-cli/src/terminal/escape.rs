//! Escapes the characters that a terminal would obey or hide.

use kedalio_text::invisible::{hides_in_code, hides_in_prose};

/// A command, a path, a rule or any other exact text, on one line.
pub(crate) fn line(text: &str) -> String {
    escape(text, hides_in_code, |character| character.escape_default().collect())
}

/// Prose, such as a brief, on one line. It keeps its joiners, emoji selectors and other spaces.
pub(super) fn prose(text: &str) -> String {
    escape(text, hides_in_prose, |character| character.escape_default().collect())
}

/// Compact JSON with the same meaning, since such characters can only be inside its strings.
pub(crate) fn json(json: &str) -> String {
    escape(json, hides_in_code, |character| {
        character.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04x}")).collect()
    })
}

/// Line ends and tabs are escaped too, because they would move the cursor.
fn escape(text: &str, hides: impl Fn(char) -> bool, spell: fn(char) -> String) -> String {
    let mut safe = String::with_capacity(text.len());
    for character in text.chars() {
        if character.is_ascii_control() || hides(character) {
            safe += &spell(character);
        } else {
            safe.push(character);
        }
    }
    safe
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_a_terminal_would_obey_or_hide_is_spelled_out() {
        let text = "\x1b[2J \u{9b} \r\n \u{202e} \u{2066} \u{200b} \u{2028}";
        let escaped = r"\u{1b}[2J \u{9b} \r\n \u{202e} \u{2066} \u{200b} \u{2028}";
        assert_eq!([line(text), prose(text)], [escaped; 2]);
        assert_eq!(line("perché 日本語 हिन्दी ✅"), "perché 日本語 हिन्दी ✅");
    }

    #[test]
    fn prose_keeps_its_joiners_and_spaces_but_a_command_does_not() {
        let text = "a\u{a0}b ❤\u{fe0f}\u{200d}🔥 \u{3164}";
        assert_eq!(line(text), r"a\u{a0}b ❤\u{fe0f}\u{200d}🔥 \u{3164}");
        assert_eq!(prose(text), text.replace('\u{3164}', r"\u{3164}"));
    }

    #[test]
    fn json_keeps_its_meaning() {
        let text = "\x7f \\\u{202e} \u{e0041} \u{3164} \u{a0}";
        let printed = json(&serde_json::to_string(text).unwrap());
        assert!(printed.is_ascii() && !printed.contains('\x7f'), "{printed}");
        assert_eq!(serde_json::from_str::<String>(&printed).unwrap(), text);
    }
}
