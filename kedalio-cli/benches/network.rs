//! Benchmarks downloads inside a run's sandbox, as ratios to the same commands outside it.
//!
//! It runs in a network namespace of its own, with the real Claude Code and one registry. The
//! registry answers at once, and then as if over a fast link.
#![allow(clippy::unwrap_used, reason = "a failure should end the benchmark")]

use std::path::Path;
use std::time::Duration;

use kedalio_testkit::e2e::{
    CommandOutcome, EngineFixture, LEAD, Link, Registry, Script, main_in_private_network,
};
use serde_json::json;

const IS_QUICK: bool = cfg!(debug_assertions);
const ROUNDS: usize = if IS_QUICK { 1 } else { 5 };
const MEGABYTES: usize = if IS_QUICK { 5 } else { 200 };
const PACKAGES: usize = if IS_QUICK { 10 } else { 300 };
const GIGABIT: Link = Link { delay: Duration::from_millis(10), bytes_per_second: 125e6 };

/// Prints the nanoseconds that `$1` takes in a new folder.
const TIMER: &str = r#"set -e; work=$PWD; cd "$(mktemp -d)"; cp "$work/package.json" .
started=$(date +%s%N); eval "$1" >&2; echo $(($(date +%s%N) - started)); rm -r "$PWD""#;
const CASES: [(&str, &str); 3] = [
    ("download, package proxy", "curl -qfsS -o file https://packages.test/large"),
    ("download, allowed host", "curl -qfsS -o file https://allowed.test/large"),
    ("npm install", "npm install --cache cache --no-audit --no-update-notifier"),
];

fn main() {
    main_in_private_network("", || {
        let names: Vec<_> = (0..PACKAGES).map(|number| format!("kit{number}")).collect();
        let names: Vec<_> = names.iter().map(String::as_str).collect();
        let registry = Registry::start("https://packages.test", &names);
        registry.add("large", vec![7; MEGABYTES * 1_000_000]);
        let mut env = EngineFixture::new();
        let trusting = ["SSL_CERT_FILE", "CURL_CA_BUNDLE", "NPM_CONFIG_CAFILE"];
        env.variables.extend(trusting.map(|name| (name, bundle(&registry))));
        env.variables.push(("NPM_CONFIG_REGISTRY", "https://packages.test".into()));
        env.project["delegation"]["allow"] = json!(["Bash", "WebFetch(domain:allowed.test)"]);
        let wanted: serde_json::Map<_, _> =
            names.iter().map(|name| (name.to_string(), json!("1"))).collect();
        let manifest = json!({ "dependencies": wanted }).to_string();
        env.commit(&[("time.sh", TIMER), ("package.json", &manifest)]);
        env.serve();

        println!("{MEGABYTES} MB and {PACKAGES} packages; the median of {ROUNDS}");
        measure(&env, "loopback");
        registry.slow_down(GIGABIT);
        measure(&env, "1 Gbit/s, 10 ms");
    });
}

/// A file with the system's authorities and the registry's, so that both sides parse as many.
fn bundle(registry: &Registry) -> String {
    let files = ["/etc/ssl/certs/ca-certificates.crt", &registry.authority()];
    let roots: String = files.iter().flat_map(std::fs::read_to_string).collect();
    let bundle = format!("{}.all", registry.authority());
    std::fs::write(&bundle, roots).unwrap();
    bundle
}

fn measure(env: &EngineFixture, link: &str) {
    for (name, command) in CASES {
        let mut bash = env.command(Path::new("bash"));
        bash.args(["time.sh", command]);
        let rounds = (0..ROUNDS).map(|_| (bash.succeeds(), inside(env, command)));
        let (outside, inside): (Vec<_>, Vec<_>) = rounds.unzip();
        let (outside, inside) = (median(&outside), median(&inside));
        let ratio = inside.div_duration_f64(outside);
        println!(
            "{link:<16} {name:<24} outside {outside:>8.2?}  inside {inside:>8.2?}  ratio {ratio:.2}"
        );
    }
}

fn inside(env: &EngineFixture, command: &str) -> String {
    env.model.set_script(LEAD, Script::new().bash(&format!("bash time.sh '{command}' >took")));
    let team = env.start(json!({}));
    team.end_of(1);
    let took = team.file(1, "took").filter(|took| !took.is_empty());
    took.unwrap_or_else(|| panic!("{}", env.model.latest(LEAD).prompt()))
}

fn median(nanoseconds: &[String]) -> Duration {
    let mut times: Vec<u64> = nanoseconds.iter().map(|time| time.parse().unwrap()).collect();
    times.sort_unstable();
    Duration::from_nanos(times[times.len() / 2])
}
