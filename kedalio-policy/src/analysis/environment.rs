//! Detects `jq` and `ps` commands that print the environment, which the baseline does not cover.

use super::operands::split_pattern;
use crate::programs::{Invocation, Special};

#[inline(never)]
pub(super) fn is_printed(invocation: &Invocation<'_>) -> bool {
    match invocation.program().special {
        Special::Jq => {
            split_pattern(invocation).0.iter().any(|pattern| in_filter(pattern.arg.text))
        }
        _ => invocation.has_flag("E") || in_bsd_options(invocation),
    }
}

/// `env` and `$ENV`, but not a key, a string or a variable of that name.
fn in_filter(filter: &str) -> bool {
    let is_name = |ch: char| ch.is_ascii_alphanumeric() || ch == '_';
    filter.match_indices("env").chain(filter.match_indices("$ENV")).any(|(at, word)| {
        !filter[..at].ends_with(|ch| is_name(ch) || ".$\"".contains(ch))
            && !filter[at + word.len()..].starts_with(|ch| is_name(ch) || ch == ':')
    })
}

/// The `e` among the letters that `ps` takes with no dash. A value follows some of them.
fn in_bsd_options(invocation: &Invocation<'_>) -> bool {
    let mut is_value = false;
    invocation.operands.iter().map(|operand| operand.arg.text).any(|word| {
        let are_letters = !is_value && word.bytes().all(|byte| byte.is_ascii_alphanumeric());
        is_value = are_letters && word.ends_with(['k', 'o', 'O', 'U']);
        are_letters && word.contains('e')
    })
}
