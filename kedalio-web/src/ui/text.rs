//! Markup for text from users and agents: escaped, with invisible characters spelled out.

use std::ops::Range;

use kedalio_text::invisible::{hides_in_code, hides_in_prose, segments};
use maud::{Markup, html};

fn reveal(text: &str, hides: fn(char) -> bool) -> Markup {
    html! {
        @for (ordinary, hidden) in segments(text, hides) {
            (ordinary)
            @if let Some(hidden) = hidden { span.unseen { (hidden) } }
        }
    }
}

pub(super) fn in_prose(text: &str) -> Markup {
    reveal(text, hides_in_prose)
}

/// A name or a title, within a line.
pub(crate) fn text(text: &str) -> Markup {
    html! { bdi { (reveal(text, hides_in_prose)) } }
}

/// A brief or a summary, with its line breaks.
pub(crate) fn prose(text: &str) -> Markup {
    html! { .prose dir="auto" { (reveal(text.trim(), hides_in_prose)) } }
}

/// Text that was stored or reported in English, and so cannot be translated.
pub(crate) fn untranslated(text: &str) -> Markup {
    html! { div lang="en" { (prose(text)) } }
}

/// A command, path, branch or rule. The stylesheet draws code strictly from left to right.
pub(crate) fn code(text: &str) -> Markup {
    html! { code { (reveal(text, hides_in_code)) } }
}

pub(crate) fn code_block(text: &str) -> Markup {
    marked_block(text, &[])
}

/// A block of code with some parts marked. `marks` ascend, and do not overlap.
pub(crate) fn marked_block(text: &str, marks: &[Range<usize>]) -> Markup {
    let ends = || [0].into_iter().chain(marks.iter().map(|mark| mark.end));
    html! {
        pre.code { code {
            @for (from, mark) in ends().zip(marks) {
                (reveal(&text[from..mark.start], hides_in_code))
                mark { (reveal(&text[mark.clone()], hides_in_code)) }
            }
            (reveal(&text[ends().last().unwrap_or(0)..], hides_in_code))
        } }
    }
}

/// A unified diff, with each line coloured by its first character.
pub(crate) fn diff(patch: &str) -> Markup {
    let mut is_in_hunk = false;
    let lines = patch.split_terminator('\n').map(|line| {
        is_in_hunk = line.starts_with("@@") || is_in_hunk && !line.starts_with("diff ");
        let class = match line.bytes().next() {
            _ if !is_in_hunk => "hunk",
            Some(b'+') => "added",
            Some(b'-') => "removed",
            Some(b'@' | b'\\') => "hunk",
            _ => "kept",
        };
        // As in git, a carriage return shows where it can be the change.
        (class, if class == "kept" { line.strip_suffix('\r').unwrap_or(line) } else { line })
    });
    diff_block(lines)
}

/// A setting's removed and added values. Every line has its sign, so no value can fake one.
pub(crate) fn replacement(removed: &[String], added: &[String]) -> Markup {
    let sides = [("removed", '−', removed), ("added", '+', added)];
    diff_block(sides.into_iter().flat_map(|(class, sign, values)| {
        let lines = values.iter().flat_map(|value| value.split('\n'));
        lines.map(move |line| (class, format!("{sign} {line}")))
    }))
}

fn diff_block(lines: impl Iterator<Item = (&'static str, impl AsRef<str>)>) -> Markup {
    html! {
        pre.code.diff { code {
            @for (class, line) in lines {
                span.(class) { (reveal(line.as_ref(), hides_in_code)) "\n" }
            }
        } }
    }
}

/// Capitalizes a lower crate's message, which is written to follow `error:`. One that starts with a
/// name, such as an id or a path, is left as it is.
pub(crate) fn capitalize(message: &str) -> String {
    let first_word = message.split([' ', '’']).next().unwrap_or_default();
    match first_word.chars().next().filter(|_| first_word.chars().all(char::is_lowercase)) {
        Some(first) => format!("{}{}", first.to_uppercase(), &message[first.len_utf8()..]),
        None => message.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use kedalio_text::invisible::spell_out;

    use super::*;

    #[test]
    fn html_stays_text_and_hidden_characters_show() {
        assert_eq!(
            code("<b>ls\u{202e}\u{a0}x").0,
            "<code>&lt;b&gt;ls<span class=\"unseen\">U+202E</span>\
             <span class=\"unseen\">U+00A0</span>x</code>"
        );
        for hidden in "\r\x1b\u{200b}\u{200d}\u{2066}\u{3164}\u{fe0f}\u{e0041}".chars() {
            assert!(!code_block(&format!("rm{hidden}x")).0.contains(hidden), "{hidden:?}");
        }
    }

    #[test]
    fn prose_keeps_its_accents_and_emoji_but_not_its_overrides() {
        let prose = "perché 日本語 שלום 👩‍💻 ❤️ 10\u{a0}$";
        assert_eq!(spell_out(prose), prose);
        assert_eq!(spell_out("gpj.\u{202e}exe"), "gpj.[U+202E]exe");
    }

    #[test]
    fn a_message_is_capitalized_unless_it_starts_with_a_name() {
        let messages = ["è rifiutata", "l’agente", "a1-r2 has ended", "/tmp is full", ""];
        let expected = ["È rifiutata", "L’agente", "a1-r2 has ended", "/tmp is full", ""];
        assert_eq!(messages.map(capitalize), expected);
    }

    #[test]
    fn a_removed_line_of_dashes_is_no_file_header() {
        let shown = diff("--- a/x\n+++ b/x\n@@ -1 +1 @@\n--- old\n+new").0;
        assert!(shown.contains("\"hunk\">--- a/x") && shown.contains("\"removed\">--- old"));
    }

    #[test]
    fn nothing_hides_in_a_changed_line() {
        let shown = diff("@@ -1,2 +1,2 @@\n same\r\n-rm x\n+rm x\r\n").0;
        assert_eq!(shown.matches("U+000D").count(), 1, "{shown}");
        let shown = replacement(&[], &["make\u{a0}x\n− rm\u{200d}".to_owned()]).0;
        assert!(["U+00A0", "U+200D", "\"added\">+ − rm"].iter().all(|part| shown.contains(part)));
    }
}
