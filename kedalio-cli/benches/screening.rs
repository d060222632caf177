//! Benchmarks the screening of a push of 1,000 changed files, as a ratio to the rest of that push.
//!
//! The files are copies of this project's own sources. A real agent pushes them through its gate to
//! a local repository, and the host logs how long it has screened. It then screens this project's
//! whole history, or that of the repository in `SCREENED_REPOSITORY`, and prints each finding.
#![allow(clippy::unwrap_used, reason = "a failure should end the benchmark")]

use std::fs;

use kedalio_api::Items;
use kedalio_core::Request;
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
    let median = time_pushes();
    if !IS_QUICK {
        screen_history();
        assert!(median < RATIO_MAX, "screening should add under {RATIO_MAX}");
    }
}

fn screen_history() {
    let named = std::env::var_os("SCREENED_REPOSITORY").map(Into::into);
    let source = named.unwrap_or_else(|| installed::repository_root().to_owned());
    let mut env = EngineFixture::new();
    let bundle = env.home.join("history");
    git(&source, &format!("bundle create --quiet {} HEAD", bundle.display())).unwrap();
    env.variables.push(("KEDALIO_SANDBOX_SHOW", bundle.display().to_string()));
    let take = format!("git fetch -q {} HEAD && git reset -q --hard FETCH_HEAD", bundle.display());
    env.serve_lead(Script::new().bash(&take), json!({})).end_of(1);
    let requests: Items<Request> = env.get("/requests");
    let findings: Vec<_> = requests.items.iter().flat_map(|request| &request.findings).collect();
    let commits = git(&source, "rev-list --count HEAD").unwrap();
    println!("{} findings in {commits} commits", findings.len());
    findings.iter().for_each(|finding| println!("  {finding}"));
}

/// The median of what screening adds.
fn time_pushes() -> f64 {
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
    median
}
