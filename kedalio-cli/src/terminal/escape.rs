//! Spelling out the characters that a terminal would obey or hide.

use unicode_properties::{GeneralCategory, UnicodeGeneralCategory};

/// Escape sequences start with a control character. Bidirectional overrides and zero-width
/// characters are formats.
fn is_unsafe(character: char) -> bool {
    use GeneralCategory::{Control, Format, LineSeparator, ParagraphSeparator};
    match character.is_ascii() {
        true => character.is_ascii_control(),
        false => matches!(
            character.general_category(),
            Control | Format | LineSeparator | ParagraphSeparator
        ),
    }
}

/// The text on one line.
pub(crate) fn line(text: &str) -> String {
    let mut safe = String::with_capacity(text.len());
    for character in text.chars() {
        if is_unsafe(character) {
            safe.extend(character.escape_default());
        } else {
            safe.push(character);
        }
    }
    safe
}

/// Compact JSON with the same meaning. Such characters can stand only inside its strings.
pub(crate) fn json(json: String) -> String {
    if !json.contains(is_unsafe) {
        return json;
    }
    let mut safe = String::with_capacity(json.len());
    for character in json.chars() {
        if is_unsafe(character) {
            let mut units = [0; 2];
            safe.extend(character.encode_utf16(&mut units).iter().map(|it| format!("\\u{it:04x}")));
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
        assert_eq!(line(text), r"\u{1b}[2J \u{9b} \r\n \u{202e} \u{2066} \u{200b} \u{2028}");
        assert_eq!(line("perché 日本語 हिन्दी ✅"), "perché 日本語 हिन्दी ✅");
    }

    #[test]
    fn json_keeps_its_meaning() {
        let text = "\x7f \\\u{202e} \u{e0041}";
        let printed = json(serde_json::to_string(text).unwrap());
        assert!(printed.is_ascii() && !printed.contains('\x7f'), "{printed}");
        assert_eq!(serde_json::from_str::<String>(&printed).unwrap(), text);
    }
}
