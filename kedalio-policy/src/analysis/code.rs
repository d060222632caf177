//! Finds the commands that a program in another language plainly runs, as in `system("make")`.
//!
//! It knows only what such languages share: names, quotes and lists.

use crate::bytes::find_any;
use crate::programs::tools::RUNNING_CALLS;

/// Calls `found` with the strings of each call that runs a command. Text inside a string is data.
pub(super) fn commands_in<'a>(
    code: &'a str,
    runs_backquotes: bool,
    mut found: impl FnMut(&[&'a str]),
) {
    let mut rest = code;
    while let Some(at) = find_any(rest, b"\"'`") {
        let (before, quoted) = rest.split_at(at);
        let (first, after) = string(quoted);
        rest = after;
        let is_substitution = quoted.starts_with('`') && (runs_backquotes || before.ends_with('$'));
        // Awk pipes to and from a command.
        let is_piped =
            before.trim_end().strip_suffix('|').is_some_and(|start| !start.ends_with('|'))
                || after
                    .trim_start()
                    .strip_prefix('|')
                    .is_some_and(|end| end.trim_start().starts_with("getline"));
        if is_substitution || is_piped {
            found(&[first]);
        } else if opens_running_call(before) {
            let mut strings = vec![first];
            while let Some(next) = next_in_list(rest) {
                let (text, after) = string(next);
                strings.push(text);
                rest = after;
            }
            found(&strings);
        }
    }
}

/// The inside of the string that starts a text, and what follows it. A plain quote ends with its
/// line, so that an apostrophe in a comment hides no more than that.
fn string(text: &str) -> (&str, &str) {
    let is_triple = text.starts_with("\"\"\"") || text.starts_with("'''");
    let (quote, inside) = text.split_at(if is_triple { 3 } else { 1 });
    let mut from = 0;
    while let Some(found) = find_any(&inside[from..], &[b'\\', b'\n', quote.as_bytes()[0]]) {
        let at = from + found;
        from = match inside.as_bytes()[at] {
            b'\\' => inside.ceil_char_boundary(at + 2),
            b'\n' if !is_triple && quote != "`" => return inside.split_at(at),
            _ if inside[at..].starts_with(quote) => {
                return (&inside[..at], &inside[at + quote.len()..]);
            }
            _ => at + 1,
        };
    }
    (inside, "")
}

/// Whether code ends where the first string of a call that runs a command would start.
fn opens_running_call(code: &str) -> bool {
    let is_opening = |ch: char| ch.is_ascii_whitespace() || matches!(ch, '(' | '[');
    let code = code
        .strip_suffix(['f', 'r', 'b'])
        .filter(|rest| rest.ends_with(is_opening))
        .unwrap_or(code);
    let code = code.trim_end_matches(is_opening);
    let code =
        ["args=", "shlex.split"].iter().find_map(|word| code.strip_suffix(word)).unwrap_or(code);
    let name = code
        .trim_end_matches(is_opening)
        .rsplit(|ch: char| !ch.is_ascii_alphanumeric() && ch != '_')
        .next();
    name.is_some_and(|name| RUNNING_CALLS.contains(&name))
}

/// The text from the next string on, if only a comma and a bracket stand before that.
fn next_in_list(text: &str) -> Option<&str> {
    let next =
        text.trim_start().strip_prefix(',')?.trim_start().trim_start_matches('[').trim_start();
    Some(next.strip_prefix('f').unwrap_or(next)).filter(|next| next.starts_with(['"', '\'', '`']))
}
