//! Lists what programs need of the machine's own folders. The rest of them is hidden.

use std::path::{Path, PathBuf};

use super::layout::Layout;
use crate::fs_util::list_folder;

/// Folders with the entries of each that are shown. A `*` in a name stands for any text.
type Entries = [(&'static str, &'static str)];

/// Programs are installed in these, but people also keep their own sources and data there.
const PREFIXES: [&str; 2] = ["/usr", "/usr/local"];
const IN_PREFIX: &str = "bin sbin lib* include share java cuda* *-linux-* *-mingw32 *-none-*";

/// Without these no program starts.
const PROGRAMS: &Entries = &[
    ("/", "bin sbin lib lib32 lib64"),
    (PREFIXES[0], IN_PREFIX),
    (PREFIXES[1], IN_PREFIX),
    ("/etc", "ld.so.cache alternatives"),
    ("/nix", "store"),
    ("/gnu", "store"),
    ("/run", "current-system"),
    ("/home/linuxbrew/.linuxbrew", "bin sbin lib include share opt Cellar"),
];

/// Without these no model is reached.
const NETWORK: &Entries =
    &[("/etc", "resolv.conf nsswitch.conf"), ("/etc/ssl", "certs"), ("/etc/pki/tls", "certs")];

/// What libraries and toolchains read. None of these is a place for a secret.
const SETTINGS: &Entries = &[
    (
        "/etc",
        "passwd group hosts host.conf gai.conf services protocols localtime timezone mtab
         os-release lsb-release debian_version redhat-release alpine-release mime.types
         ld.so.conf* ld-musl-* locale.alias terminfo fonts ca-certificates crypto-policies
         java* jvm* python* perl php* R texmf mono dotnet clang* ImageMagick* chromium*
         claude-code codex",
    ),
    ("/etc/ssl", "openssl.cnf cert.pem ca-bundle.pem"),
    ("/etc/pki", "ca-trust java"),
    ("/etc/pki/tls", "openssl.cnf openssl.d cert.pem"),
    ("/etc/maven", "m2.conf logging toolchains.xml"),
    ("/usr/local/ssl", "certs *.cnf"),
    ("/home/linuxbrew/.linuxbrew/etc", "ca-certificates openssl*"),
    ("/var/cache", "fontconfig"),
    ("/var/lib", "ca-certificates gems ghc texmf"),
    ("/sys/devices/system", "cpu node"),
    ("/sys/fs", "cgroup"),
    ("/sys/kernel", "mm"),
];

/// Settings that may hold credentials, so that a run gets a copy without them.
const COPIED_SETTINGS: &str = "
    /etc/gitconfig /etc/npmrc /etc/pip.conf /etc/xdg/pip/pip.conf /etc/uv/uv.toml
    /etc/maven/settings.xml /usr/etc/npmrc /usr/local/etc/npmrc /usr/local/etc/gitconfig";

pub(super) fn show_programs(layout: &mut Layout) {
    show(layout, PROGRAMS);
}

pub(super) fn show_network_settings(layout: &mut Layout) {
    show(layout, NETWORK);
}

pub(super) fn show_settings(layout: &mut Layout) {
    show(layout, SETTINGS);
}

pub(super) fn settings_files() -> impl Iterator<Item = PathBuf> {
    COPIED_SETTINGS.split_whitespace().map(PathBuf::from)
}

/// Whether a folder is one of the system's, which is never shown whole for a toolchain's sake.
pub(super) fn is_prefix(folder: &Path) -> bool {
    let real = folder.canonicalize().unwrap_or_default();
    PREFIXES.iter().chain(&["/opt"]).any(|prefix| real == Path::new(prefix))
}

fn show(layout: &mut Layout, entries: &Entries) {
    for (folder, patterns) in entries {
        let (wild, plain): (Vec<_>, Vec<_>) =
            patterns.split_whitespace().partition(|pattern| pattern.contains('*'));
        plain.iter().for_each(|name| layout.show(&Path::new(folder).join(name)));
        for entry in (!wild.is_empty()).then(|| list_folder(folder)).into_iter().flatten() {
            let name = entry.file_name();
            if wild.iter().any(|pattern| matches(pattern, &name.to_string_lossy())) {
                layout.show(&entry.path());
            }
        }
    }
}

/// A pattern has its stars only at its ends.
fn matches(pattern: &str, name: &str) -> bool {
    let text = pattern.trim_matches('*');
    match (pattern.starts_with('*'), pattern.ends_with('*')) {
        (true, true) => name.contains(text),
        (true, false) => name.ends_with(text),
        (false, _) => name.starts_with(text),
    }
}
