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

/// Compact JSON with the same meaning. Such characters can stand only inside its strings.
pub(super) fn json(json: String) -> String {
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
