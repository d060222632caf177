//! A real full disk: the server's data folder is a small file system that only it can see.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};

use crate::stories::Load;
use crate::support::{Client, eventually};

struct Sandboxed(Child);

impl Drop for Sandboxed {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

#[test]
fn a_full_disk_gives_errors_loses_nothing_and_is_recovered_from() {
    let data = tempfile::tempdir().unwrap();
    let own = Path::new(env!("CARGO_MANIFEST_DIR")).join("../target/bubblewrap/bin/bwrap");
    let script = r#"echo $$; "$0" token create; exec "$0" serve --no-host --listen 127.0.0.1:0"#;
    let mut command = Command::new(if own.exists() { own } else { "bwrap".into() });
    command.env_clear().env("PATH", std::env::var_os("PATH").unwrap());
    command.args(["--die-with-parent", "--dev-bind", "/", "/", "--size", "33554432", "--tmpfs"]);
    command.arg(data.path()).args(["sh", "-ec", script, env!("CARGO_BIN_EXE_kedalio")]);
    command.env("KEDALIO_DATA", data.path()).stdout(Stdio::piped());
    let mut server = Sandboxed(command.spawn().unwrap());
    let mut lines = BufReader::new(server.0.stdout.take().unwrap()).lines();
    let [pid, token, url] =
        [(); 3].map(|()| lines.next().unwrap().unwrap().split(' ').next_back().unwrap().to_owned());
    let ballast = format!("/proc/{pid}/root{}/ballast", data.path().display());

    let owner = Client { url, token };
    let load = Load::on(vec![owner.clone()]);
    load.during(|| {
        for round in 0..2 {
            load.go_on(round);
            let (mut file, retried) = (fs::File::create(&ballast).unwrap(), load.retried());
            while file.write_all(&[1; 4096]).is_ok() {}
            eventually("a write fails", || load.retried() > retried);
            owner.get("/teams").ok();
            file.set_len(0).unwrap();
        }
        load.go_on(0);
    });
    load.check();
}
