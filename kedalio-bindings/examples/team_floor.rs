//! What a team's call and hold cost in Rust: the floor for the Python and Node benchmarks.
//!
//! `cargo run --release -p kedalio-bindings --example team_floor` prints one line of JSON, such as
//! `{"call_ns":2000,"hold_ns":500}`. Each figure is the median of [`BATCHES`] batches of [`STEPS`]
//! steps, by the wall clock. A batch is short, so most are not interrupted on a busy machine.
//!
//! Each batch gets a new team, made outside the timing from `team_floor.json`: a lead with its
//! `lead` rules and `worktree`, and `children` children with the `child` rules. Budgets are the
//! defaults. The last child makes every step, with a fresh id and the real time:
//!
//! - **call:** the tool `Bash`, with a new input `{"command": command}`. It must be allowed.
//! - **hold:** the amount `hold`. Its event is kept in a log, as the packages keep theirs.

use std::error::Error;
use std::time::{Instant, SystemTime};

use kedalio_core::{
    Call, ChildSpec, Command, Context, Delegation, Governance, RunId, Team, TeamSpec, Timestamp,
    ToolCall, Usd, Verdict,
};
use serde::Deserialize;
use serde_json::json;

const BATCHES: usize = 101;
const STEPS: u32 = 200;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

#[derive(Deserialize)]
struct Workload {
    worktree: String,
    lead: Delegation,
    child: Delegation,
    children: usize,
    command: String,
    hold: Usd,
}

fn now() -> Timestamp {
    SystemTime::now().into()
}

fn start(work: &Workload) -> Result<(Team, RunId)> {
    let (delegation, context) = (Some(work.lead.clone()), Some(Context::new(&work.worktree)));
    let spec = TeamSpec { delegation, context, ..TeamSpec::new("Make the tests pass") };
    let (mut team, _) = Team::start(now(), "k3f9x2abcd".parse()?, spec, Governance::default())?;
    let (lead, mut last) = (team.lead(), team.lead());
    for _ in 0..work.children {
        let spec = ChildSpec { delegation: Some(work.child.clone()), ..ChildSpec::new("Fix one") };
        (last, _) = team.start_child(now(), &lead, spec)?;
    }
    Ok((team, last))
}

fn calls(work: &Workload) -> Result<u128> {
    let (mut team, child) = start(work)?;
    let begun = Instant::now();
    for step in 0..STEPS {
        let call = ToolCall::new(format!("call-{step}"), Call::bash(&work.command));
        let (ruling, _) = team.call(now(), &child, call)?;
        assert_eq!(ruling.verdict, Verdict::Allow);
    }
    Ok((begun.elapsed() / STEPS).as_nanos())
}

fn holds(work: &Workload) -> Result<u128> {
    let ((mut team, child), mut log) = (start(work)?, Vec::new());
    let begun = Instant::now();
    for step in 0..STEPS {
        let hold = Command::Hold { run: child.clone(), id: format!("hold-{step}"), max: work.hold };
        log.extend(team.handle(now(), hold)?.events);
    }
    let each = begun.elapsed() / STEPS;
    assert_eq!(log.len(), STEPS as usize);
    Ok(each.as_nanos())
}

fn median(batch: impl Fn() -> Result<u128>) -> Result<u128> {
    let mut times = (0..BATCHES).map(|_| batch()).collect::<Result<Vec<_>>>()?;
    times.sort_unstable();
    Ok(times[BATCHES / 2])
}

fn main() -> Result<()> {
    let work: Workload = serde_json::from_str(include_str!("team_floor.json"))?;
    let (call, hold) = (median(|| calls(&work))?, median(|| holds(&work))?);
    println!("{}", json!({ "call_ns": call, "hold_ns": hold }));
    Ok(())
}
