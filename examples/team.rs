//! An example of a team inside a Rust program: `cargo run --example team`.

use std::error::Error;
use std::time::SystemTime;

use kedalio_core::{
    Answer, Call, ChildSpec, Command, Delegation, Governance, Outcome, Team, TeamSpec, Timestamp,
    ToolCall,
};

fn now() -> Timestamp {
    SystemTime::now().into()
}

fn main() -> Result<(), Box<dyn Error>> {
    let rules = Delegation::from_lists(["Bash(make:*)"], [], ["Bash(git push:*)"])?;
    let spec = TeamSpec { delegation: Some(rules), ..TeamSpec::new("Make the tests pass") };
    let (mut team, _events) = Team::start(now(), "demo".parse()?, spec, Governance::default())?;
    let lead = team.lead();

    // An empty delegation allows only the baseline: reading, and read-only commands.
    let delegation = Some(Delegation::default());
    let spec = ChildSpec { delegation, ..ChildSpec::new("Fix the parser") };
    let (child, _events) = team.start_child(now(), &lead, spec)?;
    println!("The child has ${}.", team.run(&child)?.available);

    // Around each model call: reserve the most that it can cost, then book what it did cost.
    let (run, id) = (child.clone(), "model-1".to_owned());
    team.handle(now(), Command::Hold { run: run.clone(), id: id.clone(), max: "0.40".parse()? })?;
    team.handle(now(), Command::Spend { run, id, cost: "0.03".parse()?, estimate: false })?;

    for (number, command) in ["git status", "make test", "git -C . push"].into_iter().enumerate() {
        let call = ToolCall::new(format!("tool-{number}"), Call::bash(command));
        let (ruling, _events) = team.call(now(), &child, call)?;
        println!("{command}: {}", ruling.verdict);
        if let Some(request) = ruling.request {
            let (by, answer) = (team.request(&request)?.holder.clone(), Answer::Allow);
            let (note, passkey) = (None, None);
            let answer = Command::Answer { by, request: request.clone(), answer, note, passkey };
            team.handle(now(), answer)?;
            println!("  The lead's answer: {}", team.request(&request)?.state);
        }
    }

    let summary = Some("Fixed".to_owned());
    team.handle(now(), Command::Finish { run: child, outcome: Outcome::Done, summary })?;
    println!("The lead has ${}.", team.run(&lead)?.available);
    Ok(())
}
