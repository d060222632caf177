//! Runs a test in a network namespace of its own, where it can reach only the servers that it starts.

use std::any::type_name_of_val;
use std::path::PathBuf;
use std::process::Command;
use std::{env, fs};

use rustix::process::geteuid;

use super::{CommandOutcome, installed};

/// The first three parts of addresses that look public and another machine's. A
/// [`Site`](super::Site) can listen on them.
pub const PUBLIC: &str = "11.0.0";
/// Where the namespace's resolver sends its queries. Nothing listens there unless the test does.
pub const NAME_SERVER: &str = "127.0.0.2";

/// Set inside the namespace, to whether the user outside is root.
const INSIDE: &str = "KEDALIO_TEST_IN_NAMESPACE";

/// Runs the calling test again in a new namespace with these lines in `/etc/hosts`, and `test` there.
pub fn in_private_network(hosts: &str, test: impl FnOnce()) {
    if env::var_os(INSIDE).is_some() {
        // Outside the table `local`, so that these are not taken for the machine's own addresses.
        ip(&format!("route add local {PUBLIC}.0/24 dev lo src 127.0.0.1 table 100"));
        ip("rule add lookup 100");
        return test();
    }
    let folder = tempfile::tempdir().unwrap();
    let mut command = Command::new(installed::bubblewrap());
    command.args(["--dev-bind", "/", "/", "--unshare-net", "--die-with-parent"]);
    if !geteuid().is_root() {
        command.args(["--unshare-user", "--uid", "0", "--gid", "0", "--cap-add", "ALL"]);
    }
    let files = [
        ("hosts", format!("127.0.0.1 localhost\n{hosts}\n")),
        ("resolv.conf", format!("nameserver {NAME_SERVER}\noptions timeout:1 attempts:1\n")),
        ("nsswitch.conf", "passwd: files\ngroup: files\nhosts: files dns\n".to_owned()),
    ];
    for (name, content) in files {
        fs::write(folder.path().join(name), content).unwrap();
        let target = fs::canonicalize(format!("/etc/{name}")).unwrap();
        command.arg("--ro-bind").arg(folder.path().join(name)).arg(target);
    }
    // The closure's type is named after the function that it is written in.
    let (_, name) = type_name_of_val(&test).split_once("::").unwrap();
    let name = name.trim_end_matches("::{{closure}}");
    command.arg(env::current_exe().unwrap()).args(["--exact", name, "--nocapture"]);
    let output = command.env(INSIDE, geteuid().is_root().to_string()).output().unwrap();
    let [said, errors] = [&output.stdout, &output.stderr].map(|text| String::from_utf8_lossy(text));
    assert!(said.contains("ok. 1 passed"), "{said}{errors}");
}

/// Whether the test can become another user.
pub(super) fn is_real_root() -> bool {
    env::var(INSIDE).map_or(geteuid().is_root(), |was_root| was_root == "true")
}

fn ip(arguments: &str) {
    let system = PathBuf::from("/usr/sbin/ip");
    let find = || installed::on_path(&["ip"], "scripts/install-iproute");
    let program = if system.exists() { system } else { find() };
    Command::new(program).args(arguments.split(' ')).succeeds();
}
