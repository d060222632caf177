//! Finding the names that a mistyped one was most likely meant to be.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use kedalio_core::limits::NAME_BYTES_MAX;

const SHOWN: usize = 5;

/// The few of `names` that are most like `wanted`, the most similar first.
pub fn similar_names(wanted: &str, mut names: Vec<String>) -> Vec<String> {
    let wanted = bigrams(&wanted[..wanted.floor_char_boundary(NAME_BYTES_MAX)]);
    names.sort_by_cached_key(|name| {
        let own = bigrams(name);
        (Reverse(own.intersection(&wanted).count()), own.len())
    });
    names.truncate(SHOWN);
    names
}

fn bigrams(name: &str) -> BTreeSet<(char, char)> {
    let name = name.to_lowercase();
    name.chars().zip(name.chars().skip(1)).collect()
}
