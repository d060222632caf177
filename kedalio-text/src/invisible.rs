//! Detects and spells out invisible characters, and those that change how nearby text is drawn.

use unicode_properties::{GeneralCategory, UnicodeGeneralCategory};

/// Whether a reader could miss the character in a command, or take it for a plain space.
pub fn hides_in_code(character: char) -> bool {
    use GeneralCategory::{
        Control, Format, LineSeparator, ParagraphSeparator, PrivateUse, SpaceSeparator, Unassigned,
    };
    match character {
        ' '..='~' | '\n' | '\t' => false,
        // Letters, marks and symbols that are drawn as nothing.
        '\u{34f}' | '\u{115f}' | '\u{1160}' | '\u{17b4}' | '\u{17b5}' | '\u{2800}' => true,
        '\u{180b}'..='\u{180f}' | '\u{3164}' | '\u{ffa0}' => true,
        '\u{fe00}'..='\u{fe0f}' | '\u{e0100}'..='\u{e01ef}' => true,
        _ => matches!(
            character.general_category(),
            Control
                | Format
                | LineSeparator
                | ParagraphSeparator
                | SpaceSeparator
                | PrivateUse
                | Unassigned
        ),
    }
}

/// The same for prose, which needs joiners, emoji selectors and other spaces, and may have
/// Windows line ends.
pub fn hides_in_prose(character: char) -> bool {
    hides_in_code(character)
        && !matches!(character, '\r' | '\u{200c}' | '\u{200d}' | '\u{fe0e}' | '\u{fe0f}')
        && character.general_category() != GeneralCategory::SpaceSeparator
}

/// Each segment of ordinary text, and the code point of the hidden character that ends it.
pub fn segments(
    text: &str,
    hides: fn(char) -> bool,
) -> impl Iterator<Item = (&str, Option<String>)> {
    text.split_inclusive(hides).map(move |segment| match segment.char_indices().next_back() {
        Some((end, last)) if hides(last) => {
            (&segment[..end], Some(format!("U+{:04X}", u32::from(last))))
        }
        _ => (segment, None),
    })
}

/// Prose with each invisible character written as its code point, such as `[U+202E]`.
pub fn spell_out(text: &str) -> String {
    let spelled = segments(text, hides_in_prose).map(|(ordinary, hidden)| match hidden {
        Some(hidden) => format!("{ordinary}[{hidden}]"),
        None => ordinary.to_owned(),
    });
    spelled.collect()
}
