//! Benchmarks a whole `kedalio run`, as ratios to bare Claude Code on the same scripted model.
//!
//! `KEDALIO_BENCH_PROGRAM` names the programs to time in place of this build's, with `:` between
//! them. They and Claude Code take turns, so that a busy machine slows all alike.
#![allow(clippy::unwrap_used, reason = "a failure should end the benchmark")]

use std::env;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use kedalio_testkit::e2e::{CommandOutcome, EngineFixture, LEAD, Script, installed};
use serde_json::json;

const IS_QUICK: bool = cfg!(debug_assertions);
const ROUNDS: usize = if IS_QUICK { 1 } else { 11 };
const FURTHER_STEPS: u32 = if IS_QUICK { 2 } else { 40 };
const BRIEF: &str = "Do the work";

fn main() {
    let programs: Vec<PathBuf> = match env::var_os("KEDALIO_BENCH_PROGRAM") {
        Some(named) => env::split_paths(&named).map(|it| it.canonicalize().unwrap()).collect(),
        None => vec![installed::kedalio()],
    };
    let rounds = env::var("KEDALIO_BENCH_ROUNDS").map_or(ROUNDS, |it| it.parse().unwrap());
    let env = EngineFixture::new().with_defaults();
    let mut bare = env.claude(BRIEF);
    bare.args(["--allowedTools", "Bash"]);
    let runs = programs.iter().enumerate().map(|(number, program)| run(&env, program, number));
    let mut commands: Vec<_> = [bare].into_iter().chain(runs).collect();

    let mut times = vec![(Vec::new(), Vec::new()); commands.len()];
    // The first round creates the data folder and the engine's settings, and is not counted.
    for round in 0..=rounds {
        for (command, (wholes, steps)) in commands.iter_mut().zip(&mut times) {
            let (whole, _) = time(&env, command, 1);
            if round > 0 {
                wholes.push(whole);
                let (_, asked) = time(&env, command, FURTHER_STEPS + 2);
                // The first command also starts the engine's shell.
                steps.push((asked[asked.len() - 1] - asked[1]) / FURTHER_STEPS);
            }
        }
    }

    let times: Vec<_> =
        times.into_iter().map(|(wholes, steps)| [wholes, steps].map(median)).collect();
    let [bare_whole, bare_step] = times[0];
    println!("a step is one Bash call; the median of {rounds}");
    println!(
        "one step {bare_whole:>8.1?}         a further step {bare_step:>7.1?}         Claude Code"
    );
    for (program, [whole, step]) in programs.iter().zip(&times[1..]) {
        let ratios = [whole.div_duration_f64(bare_whole), step.div_duration_f64(bare_step)];
        println!(
            "one step {whole:>8.1?} {:>5.2}x  a further step {step:>7.1?} {:>5.2}x  {}",
            ratios[0],
            ratios[1],
            program.display()
        );
    }
}

fn run(env: &EngineFixture, program: &Path, number: usize) -> Command {
    let mut command = env.command(program);
    command.args(["run", BRIEF, "--data"]).arg(env.data.join(number.to_string()));
    command
}

/// The command's whole time, and when the model was asked for each step.
fn time(env: &EngineFixture, command: &mut Command, steps: u32) -> (Duration, Vec<Instant>) {
    let asked = Arc::new(Mutex::new(Vec::new()));
    let script = (0..steps).fold(Script::new(), |script, step| {
        let asked = asked.clone();
        script.call_with("Bash", move |_| {
            asked.lock().unwrap().push(Instant::now());
            json!({ "command": format!("echo step-$(({step} + 1000))") })
        })
    });
    env.model.set_script(LEAD, script);
    let started = Instant::now();
    command.stdin(Stdio::null()).succeeds();
    let whole = started.elapsed();
    let prompt = env.model.latest(LEAD).prompt();
    assert!(prompt.contains(&format!("step-{}", steps + 999)), "{prompt}");
    (whole, asked.lock().unwrap().clone())
}

fn median(mut times: Vec<Duration>) -> Duration {
    times.sort_unstable();
    times[times.len() / 2]
}
