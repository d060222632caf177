//! Benchmarks `kedalio hook` as a whole process, as a ratio to `true`.
//!
//! The two take turns, so that the machine's load falls on both alike.

use std::error::Error;
use std::fs::{self, File};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

const ROUNDS: usize = 1_000;
const RATIO_MAX: f64 = 4.5;
const CALLS: [(&str, &str); 2] =
    [("deny", "git -C . push origin dev"), ("allow", "(cd src && make test) 2>&1 | tail -20")];

type BenchResult<T> = Result<T, Box<dyn Error>>;

fn main() -> BenchResult<()> {
    let scratch = tempfile::tempdir()?;
    let (home, project) = (scratch.path().join("home"), scratch.path().join("app"));
    let trust =
        json!({ "projects": { project.to_string_lossy(): { "hasTrustDialogAccepted": true } } });
    write(&home.join(".claude.json"), &trust)?;
    fs::create_dir_all(project.join(".git"))?;
    fs::write(project.join(".git/HEAD"), "ref: refs/heads/dev\n")?;

    let mut worst = 0.0_f64;
    for rules in [30, 100] {
        write(&home.join(".claude/settings.json"), &settings("user", rules / 2))?;
        write(&project.join(".claude/settings.json"), &settings("project", rules / 2))?;
        for (expected, line) in CALLS {
            let event = scratch.path().join("event.json");
            write(
                &event,
                &json!({ "cwd": project, "tool_name": "Bash", "tool_input": { "command": line } }),
            )?;
            let (mut hook, mut nothing) =
                (Command::new(env!("CARGO_BIN_EXE_kedalio")), Command::new("/usr/bin/true"));
            hook.arg("hook").env_clear().env("HOME", &home);
            nothing.env_clear().env("HOME", &home);
            let answer: Value =
                serde_json::from_slice(&hook.stdin(File::open(&event)?).output()?.stdout)?;
            assert_eq!(answer["hookSpecificOutput"]["permissionDecision"], expected);

            let rounds =
                (0..ROUNDS).map(|_| Ok((time(&mut hook, &event)?, time(&mut nothing, &event)?)));
            let (hooks, nothings) = rounds.collect::<BenchResult<(Vec<_>, Vec<_>)>>()?;
            let (hook, nothing) = (median(hooks), median(nothings));
            let ratio = hook.div_duration_f64(nothing);
            println!(
                "{rules:>3} rules, {expected:<5}  hook {hook:.2?}  true {nothing:.2?}  ratio {ratio:.1}"
            );
            worst = worst.max(ratio);
        }
    }
    if worst > RATIO_MAX { Err(format!("the ratio is past {RATIO_MAX}").into()) } else { Ok(()) }
}

/// Rules in the proportions of real files: mostly `allow`, and mostly for commands.
fn settings(name: &str, rules: usize) -> Value {
    let (mut allow, mut deny) =
        (vec!["Bash(make:*)".to_owned()], vec!["Bash(git push:*)".to_owned()]);
    for number in 2..rules {
        let program = ["git", "npm run", "cargo", "docker", "gh pr"][number % 5];
        match number % 12 {
            3 => deny.push(format!("Bash({program} {name}{number} --force:*)")),
            7 => deny.push(format!("Read(**/{name}{number}/*.key)")),
            9 => allow.push(format!("WebFetch(domain:{name}{number}.example)")),
            _ => allow.push(format!("Bash({program} {name}{number}:*)")),
        }
    }
    json!({ "permissions": { "allow": allow, "deny": deny } })
}

fn write(path: &Path, value: &Value) -> BenchResult<()> {
    fs::create_dir_all(path.parent().ok_or("no folder")?)?;
    Ok(fs::write(path, serde_json::to_string_pretty(value)?)?)
}

fn time(command: &mut Command, input: &Path) -> BenchResult<Duration> {
    command.stdin(File::open(input)?).stdout(Stdio::null());
    let started = Instant::now();
    assert!(command.status()?.success());
    Ok(started.elapsed())
}

fn median(mut times: Vec<Duration>) -> Duration {
    times.sort();
    times[times.len() / 2]
}
