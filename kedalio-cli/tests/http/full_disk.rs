//! Tests a full disk, by giving the server a small private file system.

use std::fs;
use std::io::Write;

use kedalio_testkit::e2e::{ApiClient, ChildGuard, eventually, installed, isolated};

use crate::workload::Workload;

#[test]
fn a_full_disk_gives_errors_loses_nothing_and_is_recovered_from() {
    let data = tempfile::tempdir().unwrap();

    let script = r#"echo $$; "$0" token create; exec "$0" serve --no-host --listen 127.0.0.1:0"#;
    let mut command = isolated(installed::bubblewrap());
    command.args(["--die-with-parent", "--dev-bind", "/", "/", "--size", "33554432", "--tmpfs"]);
    command.arg(data.path()).args(["sh", "-ec", script]).arg(installed::kedalio());
    let (_server, mut lines) = ChildGuard::spawn_piped(command.env("KEDALIO_DATA", data.path()));

    let [pid, token, url] =
        [(); 3].map(|()| lines.next().unwrap().split(' ').next_back().unwrap().to_owned());
    let ballast = format!("/proc/{pid}/root{}/ballast", data.path().display());

    let owner = ApiClient { url, token };
    let workload = Workload::on(vec![owner.clone()]);
    workload.during(|| {
        for round in 0..2 {
            workload.await_progress(round);
            let (mut file, retried) = (fs::File::create(&ballast).unwrap(), workload.retried());
            while file.write_all(&[1; 4096]).is_ok() {}
            eventually("a write fails", || workload.retried() > retried);
            owner.get("/teams").ok();
            file.set_len(0).unwrap();
        }
        workload.await_progress(0);
    });
    workload.check();
}
