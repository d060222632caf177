//! Cleans settings that have a name and a value on each line: INI, TOML, and Yarn 1's.

use super::{is_kept, without_users};

pub(super) fn clean(settings: &str, keeps_proxies: bool) -> String {
    // Any variable may hold a secret, whatever its name, and mise and cargo set them in `[env]`.
    let mut is_in_env = false;
    let is_outside_env = move |line: &&str| {
        if line.trim_start().starts_with('[') {
            is_in_env = line.trim_start_matches(['[', ' ', '\t']).starts_with("env");
        }
        !is_in_env
    };
    // A comment is often a credential that was put out of use.
    let is_clean = |line: &&str| {
        !line.trim_start().starts_with(['#', ';'])
            && names(line).all(|name| is_kept(name, keeps_proxies))
    };
    let lines = settings.lines().filter(is_outside_env).filter(is_clean);
    lines.map(|line| without_users(line) + "\n").collect()
}

/// The word before each `=`, and the first word of a line that gives it a value after a space.
fn names(line: &str) -> impl Iterator<Item = &str> {
    let assigned =
        line.rsplit('=').skip(1).filter_map(|before| before.split_whitespace().next_back());
    let first = line.trim().split_once([' ', '\t']).map(|(first, _)| first);
    assigned.chain(first.filter(|word| !word.starts_with('[') && !word.contains("://")))
}
