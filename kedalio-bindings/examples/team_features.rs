//! What each feature of an embedded team costs in Rust: the floor for Python and Node.
//!
//! It prints one line of JSON, with each feature's microseconds in a team of 20 children and in one
//! of 200. A feature of a run is used once by each child, and its time is the mean. Each figure is
//! the median of [`ROUNDS`] teams.

use std::collections::BTreeMap;
use std::error::Error;
use std::hint::black_box;
use std::time::{Instant, SystemTime};

use kedalio_core::{
    Actor, Answer, Call, ChildSpec, Command, Delegation, Event, Governance, Outcome, Team,
    TeamSpec, Timestamp, ToolCall,
};
use serde_json::{from_value, json};

const ROUNDS: usize = 21;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

#[derive(Default)]
struct Times(BTreeMap<&'static str, Vec<f64>>);

impl Times {
    fn each<T, U>(
        &mut self,
        feature: &'static str,
        items: &[T],
        step: impl FnMut(&T) -> Result<U>,
    ) -> Result<Vec<U>> {
        let begun = Instant::now();
        let results = black_box(items.iter().map(step).collect());
        let each = begun.elapsed().as_secs_f64() * 1e6 / items.len() as f64;
        self.0.entry(feature).or_default().push(each);
        results
    }

    fn once<U>(&mut self, feature: &'static str, step: impl Fn() -> Result<U>) -> Result<U> {
        Ok(self.each(feature, &[()], |()| step())?.remove(0))
    }
}

fn now() -> Timestamp {
    SystemTime::now().into()
}

fn give(team: &mut Team, log: &mut Vec<Event>, command: Command) -> Result<()> {
    log.extend(team.handle(now(), command)?.events);
    Ok(())
}

fn round(times: &mut Times, size: usize) -> Result<()> {
    let rules = Vec::from_iter((0..5 * size).map(|it| format!("Bash(make part-{it}:*)")));
    times
        .once("load rules", || Ok(Delegation::from_lists(rules.iter().map(|it| &**it), [], [])?))?;
    let budget = json!({"cost": "1000", "agents": size + 1, "concurrent": size + 1});
    let spec = TeamSpec { budget: from_value(budget)?, ..TeamSpec::new("Work") };
    let (mut team, mut log) =
        Team::start(now(), "k3f9x2abcd".parse()?, spec, Governance::default())?;
    let (lead, team, log) = (team.lead(), &mut team, &mut log);

    let child = from_value::<ChildSpec>(json!({"brief": "Help", "budget": {"cost": "1"}}))?;
    let runs = times.each("start a child", &vec![(); size], |()| {
        let (run, events) = team.start_child(now(), &lead, child.clone())?;
        log.extend(events);
        Ok(run)
    })?;
    times.each("spend", &runs, |run| {
        let (run, id, cost) = (run.clone(), "1".into(), "0.02".parse()?);
        give(team, log, Command::Spend { run, id, cost, estimate: false })
    })?;
    let requests = times.each("ask", &runs, |run| {
        let (ruling, events) = team.call(now(), run, ToolCall::new("1", Call::bash("deploy")))?;
        log.extend(events);
        Ok(ruling.request.ok_or("no request")?)
    })?;
    times.each("answer", &requests, |request| {
        let (by, request, answer) = (Actor::Owner, request.clone(), Answer::Allow);
        give(team, log, Command::Answer { by, request, answer, note: None, passkey: None })
    })?;
    times.each("send", &runs, |run| {
        let (by, to, text) = (Actor::Owner, run.clone(), "Go on".into());
        give(team, log, Command::Send { by, to, text, key: None })
    })?;
    times.each("read a balance", &runs, |run| Ok(team.run(run)?.available))?;
    times.once("list the runs", || Ok(team.view()))?;
    let snapshot = times.once("snapshot", || Ok(serde_json::to_string(team)?))?;
    times.once("restore", || Ok(serde_json::from_str::<Team>(&snapshot)?))?;
    let lines = log.iter().map(serde_json::to_string).collect::<serde_json::Result<Vec<_>>>()?;
    times.once("replay", || {
        let events = lines.iter().map(|line| serde_json::from_str(line));
        Ok(Team::replay(&events.collect::<serde_json::Result<Vec<_>>>()?)?)
    })?;
    times.each("finish", &runs, |run| {
        let (run, outcome) = (run.clone(), Outcome::Done);
        give(team, log, Command::Finish { run, outcome, summary: None })
    })?;
    Ok(())
}

fn main() -> Result<()> {
    let mut medians = BTreeMap::<_, Vec<f64>>::new();
    for size in [20, 200] {
        let mut times = Times::default();
        (0..ROUNDS).try_for_each(|_| round(&mut times, size))?;
        for (feature, mut times) in times.0 {
            times.sort_by(f64::total_cmp);
            medians.entry(feature).or_default().push(times[ROUNDS / 2]);
        }
    }
    println!("{}", json!(medians));
    Ok(())
}
