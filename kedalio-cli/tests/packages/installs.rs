//! Tests that each tool installs with no request: from its default index, and from a mirror.

use kedalio_testkit::e2e::{Registry, Site, in_private_network};

use crate::{
    CARGO, FILES, HOSTS, NPM, PIP, PRELUDE, each_in_a_folder, fixture, run_lead, run_script,
};

const PNPM: &str = r#"echo {} >package.json; pnpm add kit1; node -p '"pnpm: " + require("kit1")'"#;
const UV: &str =
    r#"uv pip install --target . kit1; python3 -c 'import kit1; print("uv:", kit1.word)'"#;
/// No test can sign for the real checksum database, so it is only shown to be in reach.
const GO: &str = r#"go mod init app; GONOSUMDB=example.test go get example.test/kit1
echo go: $(cat $(go list -m -f '{{.Dir}}' example.test/kit1)/word.go)
get https://$(go env GOSUMDB)/latest"#;
/// A build extension is the one kind of jar that Maven fetches with no plug-in.
const MAVEN: &str = r#"echo '<project><modelVersion>4.0.0</modelVersion><groupId>a</groupId>
<artifactId>a</artifactId><version>1</version><build><extensions><extension><groupId>test</groupId>
<artifactId>kit1</artifactId><version>1</version></extension></extensions></build></project>' >pom.xml
mvn -B -C -e validate && jar xf ~/.m2/repository/test/kit1/1/kit1-1.jar && echo maven: $(cat word)"#;

/// Nothing names an index or a download host but the tools and the indexes themselves.
fn check_defaults(tools: &[&str], steps: &[&str], said: &[&str]) {
    let registry = Registry::start(FILES, &["kit1"]);
    registry.add("latest", "the checksum database");
    run_script(&mut fixture(&registry, tools), &each_in_a_folder(steps)).check_quiet(said);
    assert!(registry.received().iter().all(|request| request.method != "POST"));
}

#[test]
fn npm_pip_and_cargo_install_from_their_default_indexes() {
    in_private_network(HOSTS, || {
        check_defaults(&[], &[NPM, PIP, CARGO], &["npm: hello", "pip: hello", "cargo: hello"]);
    });
}

#[test]
fn pnpm_installs_from_its_default_index() {
    in_private_network(HOSTS, || check_defaults(&["pnpm"], &[PNPM], &["pnpm: hello"]));
}

#[test]
fn uv_installs_from_its_default_index() {
    in_private_network(HOSTS, || check_defaults(&["uv"], &[UV], &["uv: hello"]));
}

#[test]
fn go_installs_from_its_default_proxy_through_a_redirect() {
    let said = ["Word = \"hello\"", "the checksum database"];
    in_private_network(HOSTS, || check_defaults(&["go"], &[GO], &said));
}

#[test]
fn maven_installs_from_its_default_repository() {
    in_private_network(HOSTS, || check_defaults(&["maven"], &[MAVEN], &["maven: hello"]));
}

#[test]
fn the_owners_mirrors_are_reached_at_private_addresses_without_their_passwords() {
    in_private_network(HOSTS, || {
        let registry = Registry::start(FILES, &["kit1"]);
        let mut env = fixture(&registry, &[]);
        env.variables.push(("PIP_INDEX_URL", "http://me:hunter2@localhost:8080/simple".into()));
        env.write_at_home(".npmrc", "registry=https://mirror.test/npm/");
        let cargo = "[source]\ncrates-io.replace-with = 'ours'\n\
                     ours.registry = 'sparse+https://mirror.test/cargo/'";
        env.commit(&[(".cargo/config.toml", cargo)]);
        let cargo = format!("cp -r $work/.cargo .; {CARGO}");
        let outcome = run_script(&mut env, &each_in_a_folder(&[NPM, PIP, &cargo, "env"]));

        outcome.check_quiet(&["npm: hello", "pip: hello", "cargo: hello"]);
        assert!(!outcome.output.contains("hunter2"));
        assert_eq!(registry.addresses_at("localhost"), ["localhost:8080/simple/kit1/"]);
        let mirrored = ["npm/kit1", "cargo/config.json", "cargo/ki/t1/kit1"];
        let asked = registry.addresses_at("mirror.test");
        assert!(mirrored.iter().all(|path| asked.contains(&format!("mirror.test/{path}"))));
    });
}

#[test]
fn a_tool_that_skips_the_index_finds_its_download_host_even_after_a_restart() {
    in_private_network(HOSTS, || {
        let registry = Registry::start(FILES, &["kit1", "kit2"]);
        let mut env = fixture(&registry, &[]);
        env.variables.extend([
            ("PIP_INDEX_URL", "https://mirror.test/simple".into()),
            ("CARGO_REGISTRIES_OURS_INDEX", "sparse+https://mirror.test/cargo/".into()),
        ]);
        let first = "status --compressed https://mirror.test/simple/kit1/
            status https://files.test/wheels/kit1-1-py3-none-any.whl
            status https://mirror.test/cargo/config.json";
        run_script(&mut env, first).check_quiet(&["200 200 200"]);

        env.shut_down_server();
        let second = "status https://files.test/wheels/kit2-1-py3-none-any.whl
            status https://files.test/crates/kit2/1.0.0/download
            status https://files.test/wheels/kit2-2-py3-none-any.whl";
        env.commit(&[("probe.sh", &format!("{PRELUDE}\n{second}"))]);
        assert_eq!(run_lead(env.serve()).output, "200 200 403");
        assert_eq!(registry.addresses_at("files.test").len(), 3);
    });
}

#[test]
fn a_package_host_is_reached_through_the_hosts_own_proxy() {
    in_private_network(HOSTS, || {
        let (registry, proxy) = (Registry::start(FILES, &[]), Site::http("127.0.0.1:3128"));
        let mut env = fixture(&registry, &[]);
        env.variables.extend([
            ("HTTP_PROXY", "http://127.0.0.1:3128".into()),
            ("GOPROXY", "http://modules.test:8080".into()),
        ]);
        let outcome = run_script(&mut env, "get http://modules.test:8080/a");

        outcome.check_quiet(&["hello from 127.0.0.1:3128"]);
        assert!(proxy.received()[0].starts_with("GET http://modules.test:8080/a "));
        assert!(registry.received().is_empty());
    });
}
