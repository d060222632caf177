//! Text from users and agents. It stays text, and nothing in it can hide or change places.

use std::ops::Range;

use kedalio_text::invisible::{hides_in_code, hides_in_prose, segments};
use maud::{Markup, html};

fn revealed(text: &str, hides: fn(char) -> bool) -> Markup {
    html! {
        @for (ordinary, hidden) in segments(text, hides) {
            (ordinary)
            @if let Some(hidden) = hidden { span.unseen { (hidden) } }
        }
    }
}

/// A name or a title, within a line.
pub(crate) fn text(text: &str) -> Markup {
    html! { bdi { (revealed(text, hides_in_prose)) } }
}

/// A brief or a summary, with its line breaks.
pub(crate) fn prose(text: &str) -> Markup {
    html! { .prose dir="auto" { (revealed(text.trim(), hides_in_prose)) } }
}

/// A command, path, branch or rule. The stylesheet draws code strictly from left to right.
pub(crate) fn code(text: &str) -> Markup {
    html! { code { (revealed(text, hides_in_code)) } }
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
                (revealed(&text[from..mark.start], hides_in_code))
                mark { (revealed(&text[mark.clone()], hides_in_code)) }
            }
            (revealed(&text[ends().last().unwrap_or(0)..], hides_in_code))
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
    coloured(lines)
}

/// What a setting loses and gains. Each line of a value has the sign, so none poses as another's.
pub(crate) fn replacement(removed: &[String], added: &[String]) -> Markup {
    let sides = [("removed", '−', removed), ("added", '+', added)];
    coloured(sides.into_iter().flat_map(|(class, sign, values)| {
        let lines = values.iter().flat_map(|value| value.split('\n'));
        lines.map(move |line| (class, format!("{sign} {line}")))
    }))
}

fn coloured(lines: impl Iterator<Item = (&'static str, impl AsRef<str>)>) -> Markup {
    html! {
        pre.code.diff { code {
            @for (class, line) in lines {
                span.(class) { (revealed(line.as_ref(), hides_in_code)) "\n" }
            }
        } }
    }
}

/// An address that a forge gave, if a link may lead there.
pub(crate) fn web_address(url: &str) -> Option<&str> {
    ["https://", "http://"].iter().any(|scheme| url.starts_with(scheme)).then_some(url)
}

/// The libraries' messages start in lower case, to follow `error:`. One that starts with a name,
/// such as an id or a path, is left as it is.
pub(crate) fn sentence(message: &str) -> String {
    let first_word = message.split(' ').next().unwrap_or_default();
    let mut sentence = message.to_owned();
    if !first_word.is_empty() && first_word.bytes().all(|it| it.is_ascii_lowercase()) {
        sentence[..1].make_ascii_uppercase();
    }
    sentence
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ui::plain;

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
    fn writing_keeps_its_accents_and_emoji_but_not_its_overrides() {
        let writing = "perché 日本語 שלום 👩‍💻 ❤️ 10\u{a0}$";
        assert_eq!(plain(writing), writing);
        assert_eq!(plain("gpj.\u{202e}exe"), "gpj.[U+202E]exe");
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
        assert!(["U+00A0", "U+200D", "\"added\">+ − rm"].iter().all(|it| shown.contains(it)));
    }

    #[test]
    fn only_a_web_address_is_linked_to() {
        assert!(web_address("https://forge.example/a/b/pulls/1").is_some());
        assert_eq!(["javascript:x", "/logout", ""].map(web_address), [None; 3]);
    }
}
