//! Tests of a network that stops, and of a machine that cannot make one.

use std::fs;

use kedalio_core::RunState;
use kedalio_testkit::e2e::{
    CommandOutcome, EngineFixture, LEAD, Script, Site, assert_has, eventually, in_private_network,
    installed, write_script,
};
use serde_json::json;

use crate::{HOSTS, allow};

#[test]
fn when_the_networks_helper_dies_the_run_is_ended_and_its_work_is_saved() {
    in_private_network(HOSTS, || {
        let site = Site::http("11.0.0.1:80");
        let mut env = EngineFixture::new();
        allow(&mut env, &["WebFetch(domain:docs.test)"]);
        // Bubblewrap waits for the helper, so the host sees the end of either alike.
        let (wrapper, id) = (env.home.join("bwrap"), env.home.join("helper"));
        let (real, id_file) = (installed::bubblewrap(), id.display());
        let script =
            format!("case $* in *network) echo $$ >{id_file};; esac; exec {real:?} \"$@\"");
        write_script(&wrapper, &script);
        env.variables.push(("KEDALIO_BUBBLEWRAP", wrapper.display().to_string()));
        let command = "touch work; trap '' TERM; while sleep 0.1; do curl -m 1 docs.test; done";
        env.commit(&[("loop.sh", command)]);
        let team = env.serve_lead(Script::new().bash("bash loop.sh"), json!({}));
        eventually("it connects", || !site.received().is_empty());

        let kill = format!("kill -9 {}", fs::read_to_string(id).unwrap());
        env.command("sh".as_ref()).args(["-c", &kill]).succeeds();
        let lead = team.end_of(1);

        assert_eq!(lead.state, RunState::Failed);
        assert_has(&lead.summary.unwrap(), &["its network stopped"]);
        assert!(team.file(1, "work").is_some() && env.processes().is_empty());
    });
}

#[test]
fn a_machine_that_cannot_close_the_network_starts_no_run_and_doctor_says_why() {
    let mut env = EngineFixture::new();
    let (wrapper, real) = (env.home.join("bwrap"), installed::bubblewrap());
    let refuse = "echo 'Creating new namespace failed' >&2; exit 1";
    write_script(
        &wrapper,
        &format!("case $* in *unshare-net*) {refuse};; esac; exec {real:?} \"$@\""),
    );
    env.variables.push(("KEDALIO_BUBBLEWRAP", wrapper.display().to_string()));

    let explanation = ["Creating new namespace failed", "user.max_net_namespaces"];
    assert_has(&env.kedalio(&["run", "Work"]).fails("a network of its own"), &explanation);
    let doctor = env.kedalio(&["doctor"]).output().unwrap();
    assert_has(&String::from_utf8_lossy(&doctor.stdout), &explanation);
    assert!(env.model.requests(LEAD).is_empty());
}
