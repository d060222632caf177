//! Shortens a long text in its middle, since output says most at its start and its end.

use std::borrow::Cow;

const MARK_START: &str = "\n[… ";
const MARK_END: &str = " bytes …]\n";
const MARK_BYTES_MAX: usize = 48;

/// At most `bytes_max` of a text, with a line that says how much is left out.
pub fn cut_middle(text: &str, bytes_max: usize) -> Cow<'_, str> {
    if text.len() <= bytes_max {
        return text.into();
    }
    let half = bytes_max.saturating_sub(MARK_BYTES_MAX) / 2;
    let (from, to) = (text.floor_char_boundary(half), text.ceil_char_boundary(text.len() - half));
    let missing = length_before_cut(&text[from..to]).unwrap_or(to - from);
    format!("{}{MARK_START}{missing}{MARK_END}{}", &text[..from], &text[to..]).into()
}

/// How long a text was, if it holds the mark of an earlier cut.
fn length_before_cut(text: &str) -> Option<usize> {
    let (start, rest) = text.split_once(MARK_START)?;
    let (missing, end) = rest.split_once(MARK_END)?;
    missing.parse::<usize>().ok()?.checked_add(start.len() + end.len())
}
