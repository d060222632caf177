//! Benchmarks the screening of a push of 1,000 changed files, as a ratio to the rest of that push.
//!
//! The files are copies of this project's own sources. A real agent pushes them through its gate to
//! a local repository, and the host logs how long it has screened.
#![allow(clippy::unwrap_used, reason = "a failure should end the benchmark")]

use std::fs;

use kedalio_testkit::e2e::{EngineFixture, LEAD, Script, git, installed};
use serde_json::json;

const IS_QUICK: bool = cfg!(debug_assertions);
const ROUNDS: usize = if IS_QUICK { 1 } else { 9 };
const FILES: usize = if IS_QUICK { 20 } else { 1_000 };
const RATIO_MAX: f64 = 0.1;

/// Changes every file, and prints the microseconds that the push takes.
const PUSH: &str = r#"git ls-files src | xargs sed -i "1i // $RANDOM$RANDOM"; git commit -qam change
started=$(date +%s%N); git push -q origin HEAD; echo "push took $((($(date +%s%N) - started) / 1000))""#;

fn main() {
    let mut env = EngineFixture::new();
    env.serve_arguments.extend(["--log-level", "debug"].map(str::to_owned));
    let root = installed::repository_root();
    let sources = git(root, "ls-files *.rs").unwrap();
    let copy = |(number, name): (usize, &str)| {
        let text = fs::read_to_string(root.join(name)).unwrap();
        (format!("src/{}/{number}.rs", number % 50), format!("// {number}\n{text}"))
    };
    let files: Vec<_> = sources.lines().cycle().take(FILES).enumerate().map(copy).collect();
    env.commit(&Vec::from_iter(files.iter().map(|(name, text)| (name.as_str(), text.as_str()))));
    env.commit(&[("push.sh", PUSH)]);
    let script = (0..ROUNDS).fold(Script::new(), |script, _| script.bash("bash push.sh"));
    assert_eq!(env.serve_lead(script, json!({})).end_of(1).problem, None);

    let numbers_after = |text: &str, label| -> Vec<f64> {
        let number = |rest: &str| rest.split_whitespace().next().unwrap().parse().unwrap();
        text.split(label).skip(1).take(ROUNDS).map(number).collect()
    };
    let pushes = numbers_after(&env.model.latest(LEAD).prompt(), "push took ");
    let screenings =
        numbers_after(&fs::read_to_string(env.log()).unwrap(), "screened microseconds=");
    let bytes: usize = files.iter().map(|(_, text)| text.len()).sum();
    println!("{FILES} files, {} KB", bytes / 1000);
    let mut ratios = Vec::new();
    for (push, screening) in pushes.iter().zip(&screenings) {
        let ratio = screening / (push - screening);
        println!(
            "push {:>5.0} ms  screening {:>4.0} ms  adds {ratio:.3}",
            push / 1e3,
            screening / 1e3
        );
        ratios.push(ratio);
    }
    ratios.sort_by(f64::total_cmp);
    let median = ratios[ROUNDS / 2];
    println!("median {median:.3}");
    assert!(IS_QUICK || median < RATIO_MAX, "screening should add under {RATIO_MAX}");
}
