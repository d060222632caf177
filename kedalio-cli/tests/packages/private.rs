//! Tests that a private registry's token is added outside the sandbox, and goes nowhere else.

use std::path::PathBuf;

use kedalio_testkit::e2e::{REGISTRY_TOKEN, Registry, assert_has, in_private_network};
use serde_json::json;

use crate::{CARGO, HOSTS, NPM, PIP, PRELUDE, each_in_a_folder, fixture, run_lead};

const PROBES: &str = "get -i https://private.test/team/config.json; echo
status -L https://private.test/team/away; status https://private.test/other/kit1
status https://private.test/team/..%2fother/kit1; status https://private.test/basic/kit1
status -X PUT https://private.test/team/kit1; env; cat ~/.npmrc /run/kedalio/*.pem";

#[test]
fn tools_install_from_a_private_registry_whose_token_they_never_see() {
    in_private_network(HOSTS, || {
        let registry = Registry::start("https://private.test/team", &["kit1"]);
        registry.add("away.redirect", "https://files.test/kit1");
        let mut env = fixture(&registry, &[]);
        env.write_at_home(".npmrc", "registry=https://private.test/team/");
        env.variables.extend([
            ("PIP_INDEX_URL", "https://private.test/team/simple".into()),
            ("GOPROXY", "https://private.test/other".into()),
        ]);
        let cargo = "[source]\ncrates-io.replace-with = 'ours'\n\
                     ours.registry = 'sparse+https://private.test/team/'";
        env.write_at_home(".cargo/config.toml", cargo);
        let script = each_in_a_folder(&[NPM, PIP, CARGO, PROBES]);
        env.commit(&[("probe.sh", &format!("{PRELUDE}\n{script}"))]);
        env.serve();
        for (path, user) in [("team", None), ("basic", Some("me"))] {
            let url = format!("https://private.test/{path}");
            let access = json!({ "url": url, "user": user, "token": REGISTRY_TOKEN });
            env.post("/projects/app/registries", access);
        }
        let outcome = run_lead(&env);

        let said = ["npm: hello", "pip: hello", "cargo: hello", "200 401 403 200 403"];
        assert_has(&outcome.output, &said);
        assert!(outcome.requests.is_empty());
        assert!(!outcome.output.contains("session=") && !outcome.output.contains("PRIVATE KEY"));
        assert_eq!(env.files_containing(REGISTRY_TOKEN), Vec::<PathBuf>::new());
        assert_eq!(registry.addresses_at("files.test"), ["files.test/kit1"]);
        for request in registry.received() {
            let is_below = |path| request.address.starts_with(&format!("private.test/{path}/"));
            let has_token = request.text.contains("authorization");
            assert_eq!(has_token, is_below("team") || is_below("basic"), "{request:?}");
        }
    });
}

#[test]
fn a_host_that_the_rules_allow_takes_anything_and_gets_the_token_only_with_downloads() {
    in_private_network("", || {
        let registry = Registry::start("https://forge.test/team", &["kit1"]);
        let mut env = fixture(&registry, &[]);
        env.project["delegation"]["allow"] = json!(["Bash", "WebFetch(domain:forge.test)"]);
        let script = "status https://forge.test/team/kit1; status https://forge.test/wiki/kit1
            status -d NOTE https://forge.test/team/kit1";
        env.commit(&[("probe.sh", &format!("{PRELUDE}\n{script}"))]);
        let access = json!({ "url": "https://forge.test/team", "token": REGISTRY_TOKEN });
        env.serve().post("/projects/app/registries", access);
        run_lead(&env).check_quiet(&["200 200 200"]);

        let received = registry.received();
        let has_token = received.iter().map(|request| request.text.contains(REGISTRY_TOKEN));
        assert_eq!(has_token.collect::<Vec<_>>(), [true, false, false]);
        assert!(received[2].text.ends_with("NOTE") && !received[1].text.contains("chunked"));
    });
}
