//! Tests of what rules, answers and settings let a run reach.

use kedalio_core::RunState;
use kedalio_testkit::e2e::{
    EngineFixture, LEAD, Script, Site, assert_has, eventually, in_private_network,
};
use serde_json::json;
use tokio_util::sync::CancellationToken;

use crate::{HOSTS, PRELUDE, allow, run_script};

#[test]
fn an_allowed_host_is_reached_on_any_port_with_no_proxy_variable() {
    in_private_network(HOSTS, || {
        let secure = Site::https("11.0.0.1:443", "docs.test");
        let _plain = ["11.0.0.1:80", "11.0.0.1:8081", "11.0.0.1:8082"].map(Site::http);
        let script = r#"env | grep -i _proxy
            get --cacert site.pem https://docs.test; get docs.test
            NODE_EXTRA_CA_CERTS=site.pem node -e "
                const text = async url => (await fetch(url)).text();
                const many = Array.from({ length: 200 }, () => text('http://docs.test:8081'));
                Promise.all([text('https://docs.test'), ...many]).then(all => {
                    console.log('node:', all.length, all[0].trim(), all[200].trim());
                    require('net').createServer().listen(8082, () => text('http://docs.test:8082')
                        .catch(error => { console.log(error.cause.code); process.exit() }));
                })""#;
        for mut env in EngineFixture::of_each_user() {
            allow(&mut env, &["WebFetch(domain:docs.test)"]);
            env.commit(&[("site.pem", &secure.certificate)]);
            let (_, seen) = run_script(&mut env, script);

            let expected = "hello from 11.0.0.1:443\nhello from 11.0.0.1:80\n\
                node: 201 hello from 11.0.0.1:443 hello from 11.0.0.1:8081\nECONNREFUSED";
            assert_eq!(seen, expected);
            assert_has(&env.model.latest(LEAD).prompt(), &["a server of yours has that port"]);
        }
    });
}

#[test]
fn an_unknown_host_opens_one_request_and_is_reached_once_that_is_allowed() {
    in_private_network(HOSTS, || {
        let site = Site::http("11.0.0.1:80");
        let (mut env, gate) = (EngineFixture::new(), CancellationToken::new());
        env.commit(&[("get.sh", &format!("{PRELUDE}; get docs.test; get docs.test"))]);
        let lead =
            Script::new().bash("bash get.sh; mv seen first").pause(&gate).bash("bash get.sh");
        let team = env.serve_lead(lead, json!({}));

        let request = env.owners_request();
        eventually("it has tried", || env.model.requests(LEAD).len() == 2);
        assert_eq!(env.block_on(env.owner().pending_requests()).unwrap().len(), 1);
        assert!(site.received().is_empty());
        env.answer(&request, json!({ "answer": "allow" }));
        gate.cancel();

        assert_eq!(team.end_of(1).state, RunState::Done);
        assert_has(&team.file(1, "first").unwrap(), &[&request.id.to_string()]);
        assert_eq!(team.file(1, "seen").unwrap().matches("hello").count(), 2);
    });
}

#[test]
fn a_web_fetch_that_was_allowed_once_opens_the_host_to_no_program() {
    in_private_network(HOSTS, || {
        let site = Site::https("11.0.0.1:443", "docs.test");
        let mut env = EngineFixture::new();
        env.write_at_home("site.pem", &site.certificate);
        let certificate = env.home.join("site.pem").display().to_string();
        env.variables.push(("NODE_EXTRA_CA_CERTS", certificate));
        let fetch = json!({ "url": "https://docs.test/page", "prompt": "Read it" });
        let lead = Script::new().call("WebFetch", fetch).bash("curl -k https://docs.test/program");
        let team = env.serve_lead(lead, json!({}));

        env.answer(&env.owners_request(), json!({ "answer": "allow" }));
        team.end_of(1);
        let received = site.received();
        assert!(received.len() == 1 && received[0].starts_with("GET /page "), "{received:?}");
    });
}

#[test]
fn the_hosts_proxy_carries_what_is_allowed_and_its_password_stays_outside() {
    in_private_network(HOSTS, || {
        let proxy = Site::http("127.0.0.1:3128");
        let mut env = EngineFixture::new();
        env.variables.push(("HTTPS_PROXY", "http://me:proxy-password@127.0.0.1:3128".into()));
        allow(&mut env, &["WebFetch(domain:far.test)", "WebFetch(domain:inside.test)"]);
        let script = "get far.test:8443; get inside.test:8443; get other.test:8443
            get -x 127.0.0.1:3128 far.test; cat /proc/*/environ | grep -ac proxy-password";
        let (_, seen) = run_script(&mut env, script);

        assert!(seen.starts_with("hello from 127.0.0.1:3128") && seen.ends_with("\n0"), "{seen}");
        let [tunnel, request] = &proxy.received()[..] else { panic!("{:?}", proxy.received()) };
        assert_has(tunnel, &["CONNECT far.test:8443 ", "Basic bWU6cHJveHktcGFzc3dvcmQ="]);
        assert!(request.starts_with("GET / "));
    });
}

#[test]
fn the_set_up_command_has_the_public_internet_and_the_agent_has_only_named_services() {
    in_private_network(HOSTS, || {
        let addresses = ["11.0.0.1:80", "127.0.0.1:8000", "127.0.0.1:5432", "127.0.0.1:6379"];
        let sites = addresses.map(Site::http);
        let mut env = EngineFixture::new();
        let targets = "docs.test inside.test:8000 localhost:8000 localhost:5432 inside.test:6379";
        let script = format!("for host in {targets}; do get $host | grep -o 'hello.*'; done");
        env.project["setup_command"] =
            format!("{PRELUDE}; {script} 2>/dev/null ||:; mv seen set-up").into();
        let services = [("localhost", 5432), ("inside.test", 6379)];
        let services = services.map(|(host, port)| json!({ "host": host, "port": port }));
        env.project["sandbox"] = json!({ "add_local_services": services });
        let (team, seen) = run_script(&mut env, &format!("{script} 2>/dev/null"));

        let named = "hello from 127.0.0.1:5432\nhello from 127.0.0.1:6379";
        assert_eq!(team.file(1, "set-up").unwrap(), format!("hello from 11.0.0.1:80\n{named}"));
        assert_eq!(seen, named);
        assert!(sites[1].received().is_empty());
    });
}

#[test]
fn an_open_network_is_the_hosts_own() {
    in_private_network(HOSTS, || {
        let _site = Site::http("127.0.0.1:8000");
        let mut env = EngineFixture::new();
        env.project["sandbox"] = json!({ "is_network_open": true });
        assert_eq!(run_script(&mut env, "get localhost:8000").1, "hello from 127.0.0.1:8000");
    });
}
