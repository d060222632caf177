//! The environment variables that an agent inherits from the host.

use std::env;
use std::ffi::OsString;
use std::path::{self, Path, PathBuf};

use rustix::fs::{Access, access};

use crate::error::{HostError, Result};

/// Enough to find the user's toolchains, and the network. Nothing else is passed on, since any
/// other variable may hold a secret.
const INHERITED: &str = "
    PATH HOME USER LOGNAME TERM TMPDIR TZ LANG LANGUAGE LC_ALL LC_CTYPE
    XDG_CACHE_HOME XDG_CONFIG_HOME XDG_DATA_HOME CARGO_HOME GOPATH
    HTTP_PROXY HTTPS_PROXY http_proxy https_proxy";
/// These are inherited too, and the sandbox shows what they name.
pub(super) const TOOLCHAINS: &str = "RUSTUP_HOME GOROOT JAVA_HOME NVM_DIR PNPM_HOME PYENV_ROOT";
pub(super) const CERTIFICATES: &str = "
    SSL_CERT_FILE SSL_CERT_DIR NODE_EXTRA_CA_CERTS CURL_CA_BUNDLE REQUESTS_CA_BUNDLE PIP_CERT
    GIT_SSL_CAINFO CARGO_HTTP_CAINFO";

pub(crate) fn inherited() -> Vec<(&'static str, OsString)> {
    let present = |name| Some((name, env::var_os(name)?));
    let names = [INHERITED, TOOLCHAINS, CERTIFICATES].into_iter().flat_map(str::split_whitespace);
    let mut variables: Vec<_> = names.filter_map(present).collect();

    // Rules read a command as bash does. A first-level bash whose input is a socket takes itself
    // for a remote login and runs ~/.bashrc, which is where people export their keys.
    variables.extend([("SHELL", "/bin/bash".into()), ("SHLVL", "1".into())]);

    // The meter is on loopback, which a proxy elsewhere cannot reach.
    let mut direct = OsString::from("127.0.0.1,localhost");
    if let Some(listed) = env::var_os("no_proxy").or_else(|| env::var_os("NO_PROXY")) {
        direct.push(",");
        direct.push(listed);
    }
    variables.extend([("NO_PROXY", direct.clone()), ("no_proxy", direct)]);
    variables
}

/// The absolute paths in these variables, each of which may hold a list.
pub(super) fn paths_in(variables: &str) -> Vec<PathBuf> {
    let lists = variables.split_whitespace().filter_map(env::var_os);
    let paths = lists.flat_map(|list| env::split_paths(&list).collect::<Vec<_>>());
    paths.filter(|path| path.is_absolute()).collect()
}

/// Finds a program as a shell does, but never in a folder that is relative to an agent's tree.
pub(crate) fn locate(program: &Path) -> Result<PathBuf> {
    let candidates = match program.components().count() {
        1 => paths_in("PATH").iter().map(|folder| folder.join(program)).collect(),
        _ => Vec::from_iter(path::absolute(program)),
    };
    let is_executable = |path: &PathBuf| path.is_file() && access(path, Access::EXEC_OK).is_ok();
    // The file name is not resolved, since a version manager's shims are links to one program.
    let resolve = |path: PathBuf| Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?));
    let found = candidates.into_iter().find(is_executable).and_then(resolve);
    found.ok_or_else(|| HostError::Run(format!("there is no program `{}`", program.display())))
}
