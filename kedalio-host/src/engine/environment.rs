//! What an agent inherits of the host's environment.

use std::env;
use std::ffi::OsString;

/// Enough to find the user's toolchains, and the network. Nothing else is passed on, since any
/// other variable may hold a secret.
const INHERITED: &str = "
    PATH HOME USER LOGNAME TERM TMPDIR TZ LANG LANGUAGE LC_ALL LC_CTYPE
    XDG_CACHE_HOME XDG_CONFIG_HOME XDG_DATA_HOME
    CARGO_HOME RUSTUP_HOME GOPATH GOROOT JAVA_HOME NVM_DIR PNPM_HOME PYENV_ROOT
    SSL_CERT_FILE SSL_CERT_DIR NODE_EXTRA_CA_CERTS
    HTTP_PROXY HTTPS_PROXY http_proxy https_proxy";

pub(super) fn inherited() -> Vec<(&'static str, OsString)> {
    let present = |name| Some((name, env::var_os(name)?));
    let mut variables: Vec<_> = INHERITED.split_whitespace().filter_map(present).collect();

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
