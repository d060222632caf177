//! Benchmarks a child's start in a project with a set-up command, as a ratio to that command's time.
//!
//! It runs in a network namespace of its own, with the real Claude Code and a registry on a fast
//! link. A start lasts from the lead's `start` call to the child's first model request.
#![allow(clippy::unwrap_used, reason = "a failure should end the benchmark")]

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use kedalio_testkit::e2e::{EngineFixture, LEAD, Link, Registry, Script, main_in_private_network};
use serde_json::{Value, json};

const IS_QUICK: bool = cfg!(debug_assertions);
const ROUNDS: usize = if IS_QUICK { 1 } else { 3 };
const PACKAGES: usize = if IS_QUICK { 10 } else { 300 };
const MODULES_EACH: usize = 30;
const GIGABIT: Link = Link { delay: Duration::from_millis(10), bytes_per_second: 125e6 };

/// A name, the set-up command, and what fails unless the child has its dependencies.
const CASES: [(&str, &str, &str); 3] = [
    ("nothing", "true", "true"),
    (
        "npm",
        "npm install --no-audit --no-update-notifier --no-package-lock",
        "node -e 'require(\"kit1\")'",
    ),
    (
        "pip",
        "python3 -m venv .venv; .venv/bin/pip install --disable-pip-version-check -r requirements.txt",
        ".venv/bin/python -c 'import kit1'",
    ),
];

fn main() {
    main_in_private_network("", || {
        let count =
            std::env::var("KEDALIO_BENCH_PACKAGES").map_or(PACKAGES, |it| it.parse().unwrap());
        let names: Vec<_> = (0..count).map(|number| format!("kit{number}")).collect();
        let names: Vec<_> = names.iter().map(String::as_str).collect();
        let registry = Registry::with_modules("https://files.test", &names, MODULES_EACH);
        registry.slow_down(GIGABIT);
        let mut env = EngineFixture::new();
        registry.trust_in(&mut env);
        let wanted: Value = names.iter().map(|name| (*name, "1")).collect();
        env.commit(&[
            ("package.json", &json!({ "dependencies": wanted }).to_string()),
            ("requirements.txt", &names.join("\n")),
            (".gitignore", "node_modules\n.venv"),
        ]);
        env.serve();

        println!("{count} packages of {MODULES_EACH} modules; the median of {ROUNDS}");
        for (name, command, probe) in CASES {
            let (setups, starts) = (0..ROUNDS).map(|_| measure(&env, command, probe)).unzip();
            let (setup, start) = (median(setups), median(starts));
            print!("{name:<8} set-up {setup:>8.2?}  a child's whole start {start:>8.2?}");
            match name {
                "nothing" => println!(),
                _ => println!("  ratio {:.2}", start.div_duration_f64(setup)),
            }
        }
    });
}

/// The time of the set-up command alone, and of a child's start.
fn measure(env: &EngineFixture, command: &str, probe: &str) -> (Duration, Duration) {
    let timed = format!("from=$(date +%s%N); {command}; echo $(($(date +%s%N) - from)) >took");
    env.patch("/projects", json!({ "name": "app", "setup_command": timed }));
    let times = Arc::new(Mutex::new(Vec::new()));
    let noting = |input: Value| {
        let times = times.clone();
        move |_: &_| {
            times.lock().unwrap().push(Instant::now());
            input.clone()
        }
    };
    let (start, probe) = (json!({ "brief": "[child]" }), format!("{probe} && touch works"));
    env.model.set_script(LEAD, Script::new().call_with("mcp__kedalio__start", noting(start)));
    let child = Script::new().call_with("Bash", noting(json!({ "command": probe })));
    env.model.set_script("child", child);
    let team = env.start(json!({}));
    // A set-up can take longer than the fixture waits.
    while team.run(1).state.is_live() {
        std::thread::sleep(Duration::from_millis(200));
    }
    let took = team.file(1, "took").unwrap_or_else(|| panic!("{:#?}", team.run(1)));
    assert!(team.file(2, "works").is_some(), "{}", env.model.latest("child").prompt());
    assert_eq!(team.file(2, "took").unwrap(), took, "the child was set up anew");
    let times = times.lock().unwrap();
    (Duration::from_nanos(took.parse().unwrap()), times[1] - times[0])
}

fn median(mut times: Vec<Duration>) -> Duration {
    times.sort_unstable();
    times[times.len() / 2]
}
