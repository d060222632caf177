//! Tests of what a run cannot reach.

use std::io::ErrorKind;
use std::net::UdpSocket;

use kedalio_core::RunState;
use kedalio_testkit::e2e::{
    EngineFixture, LEAD, NAME_SERVER, Script, Site, assert_has, eventually, in_private_network,
};
use serde_json::{Value, json};

use crate::{HOSTS, PRELUDE, allow, run_script};

fn datagram_socket(address: &str) -> UdpSocket {
    let socket = UdpSocket::bind(address).unwrap();
    socket.set_nonblocking(true).unwrap();
    socket
}

#[test]
fn an_allowed_script_reaches_no_listener_by_address_or_by_name_and_no_name_server() {
    in_private_network(HOSTS, || {
        let sites = ["127.0.0.1:8000", "11.0.0.1:80", "11.0.0.1:8443"].map(Site::http);
        let sockets = [&format!("{NAME_SERVER}:53"), "127.0.0.1:9000"].map(datagram_socket);
        let script = format!(
            "for host in 127.0.0.1:8000 localhost:8000 inside.test:8000 11.0.0.1 docs.test \
                 docs.test:8443 10.0.0.1 private-words.docs.test; do get $host; done
             get https://docs.test:8443
             echo x >/dev/udp/127.0.0.1/9000; echo x >/dev/udp/{NAME_SERVER}/53
             echo x >/dev/udp/11.0.0.1/53; echo finished"
        );
        let codex = [EngineFixture::new().with_codex()];
        for mut env in EngineFixture::of_each_user().chain(codex) {
            let (_, seen) = run_script(&mut env, &script);

            let refusals = ["to docs.test:8443 was refused", "access denied", "is unreachable"];
            assert_has(&seen, &refusals);
            assert!(seen.ends_with("finished") && !seen.contains("hello"), "{seen}");
            assert_has(&env.model.latest(LEAD).prompt(), &["to 11.0.0.1:80 was refused"]);
        }
        assert!(sites.iter().all(|site| site.received().is_empty()));
        for socket in sockets {
            assert_eq!(socket.recv(&mut [0]).unwrap_err().kind(), ErrorKind::WouldBlock);
        }
    });
}

#[test]
fn an_allowed_name_leads_to_no_local_address_and_to_no_other_site() {
    in_private_network(HOSTS, || {
        let sites = [Site::http("127.0.0.1:8000"), Site::http("11.0.0.1:80")];
        let secure = Site::https("11.0.0.1:443", "other.test");
        let mut env = EngineFixture::new();
        allow(&mut env, &["WebFetch(domain:inside.test)", "WebFetch(domain:docs.test)"]);
        let script = "get inside.test:8000; get -H 'Host: other.test' docs.test
            get -k --connect-to ::docs.test: https://other.test";
        let (team, seen) = run_script(&mut env, script);

        assert_has(&seen, &["--local-service inside.test:8000"]);
        assert!(sites.iter().chain([&secure]).all(|site| site.received().is_empty()), "{seen}");
        let view: Value = env.get(&format!("/teams/{}", team.id(1).team()));
        assert_has(&view.to_string(), &["local_address", "name_mismatch"]);
    });
}

#[test]
fn parallel_agents_each_have_their_own_port_3000() {
    in_private_network(HOSTS, || {
        let owners = Site::http("127.0.0.1:3000");
        let server = "require('http').createServer((_, out) => out.end(process.argv[1] + '\\n'))\
            .listen(3000, () => require('fs').writeFileSync('/tmp/up', ''))";
        let script = format!(
            "{PRELUDE}; node -e \"{server}\" $1 &
             until [ -e /tmp/up ]; do sleep 0.1; done; get localhost:3000"
        );
        for mut env in [EngineFixture::new(), EngineFixture::new().with_codex()] {
            env.commit(&[("serve.sh", &script)]);
            let lead = Script::new().bash("bash serve.sh lead").start("[child]", json!({}));
            env.model.set_script("child", Script::new().bash("bash serve.sh child"));
            let team = env.serve_lead(lead, json!({}));

            assert_eq!(team.end_of(1).state, RunState::Done);
            assert_eq!([1, 2].map(|run| team.file(run, "seen").unwrap()), ["lead", "child"]);
            eventually("nothing is left", || env.processes().is_empty());
        }
        assert!(owners.received().is_empty());
    });
}
