//! The names that a wrong one was likely meant as.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use kedalio_core::limits::NAME_BYTES_MAX;

const SHOWN: usize = 5;

/// The few of `names` that are most like `wanted`, the likest first.
pub fn near_names(wanted: &str, mut names: Vec<String>) -> Vec<String> {
    let wanted = pairs(&wanted[..wanted.floor_char_boundary(NAME_BYTES_MAX)]);
    names.sort_by_cached_key(|name| {
        let own = pairs(name);
        (Reverse(own.intersection(&wanted).count()), own.len())
    });
    names.truncate(SHOWN);
    names
}

fn pairs(name: &str) -> BTreeSet<(char, char)> {
    let name = name.to_lowercase();
    name.chars().zip(name.chars().skip(1)).collect()
}
