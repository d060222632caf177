//! Resolves the symbolic links in a call's paths. The rules do no I/O, so the host does this.

use std::collections::BTreeMap;

/// The paths that go through a link on this machine, each with where it really leads: the value for
/// [`Context::links`](kedalio_core::Context::links).
pub fn resolve_links(paths: impl IntoIterator<Item = String>) -> BTreeMap<String, String> {
    kedalio_core::find_links(paths, |link| link.read_link().ok())
}
