//! A night of twenty teams, during a tenth of which the provider fails in one way or another.

use std::thread::sleep;
use std::time::Duration;

use kedalio_core::{RunState, Usd};
use kedalio_testkit::e2e::{EngineFixture, LEAD, Script};
use serde_json::json;

use crate::fixture::add_provider;
use crate::link::Link;
use crate::provider::Fault;

const TEAMS: usize = 20;
const STEPS: usize = 20;
/// Of each ten seconds, one has a fault.
const CALM: Duration = Duration::from_secs(9);
const FAULTY: Duration = Duration::from_secs(1);

#[test]
fn twenty_teams_finish_and_book_what_the_provider_bills() {
    let mut env = EngineFixture::new().with_codex();
    env.project["other_engines"] = json!(["claude-code"]);
    let provider = add_provider(&mut env);
    provider.state().output_max = Some(500);
    let mut link = Link::before(&mut env, &provider);
    link.connect(&env);
    let step = |script: Script, number| script.bash(&format!("echo {number} >>log; sleep 4"));
    env.model.set_script(LEAD, (0..STEPS).fold(Script::new(), step));
    env.serve();
    let start = |engine: &&str| env.start(json!({ "engine": engine, "budget": { "cost": "500" } }));
    let teams: Vec<_> = ["claude-code", "codex"].iter().cycle().take(TEAMS).map(start).collect();

    let faults = [
        Some(Fault::Edge(502, "upstream connect error")),
        Some(Fault::Status(500)),
        Some(Fault::RateLimit(5)),
        None,
        Some(Fault::Overloaded),
        Some(Fault::Edge(503, "no healthy upstream")),
        Some(Fault::Gateway(502, "<html>Bad gateway</html>")),
        Some(Fault::Cut),
    ];
    let (mut rounds, mut kills) = (0, 0);
    while teams.iter().any(|team| team.run(1).state.is_live()) {
        sleep(CALM);
        kills += usize::from(env.kill_engine(&teams[rounds % TEAMS].id(1)));
        match faults[rounds % faults.len()].clone() {
            Some(fault) => {
                provider.fail_for(FAULTY.as_secs(), fault);
                sleep(FAULTY);
            }
            None => {
                link.cut();
                sleep(FAULTY);
                link.connect(&env);
            }
        }
        rounds += 1;
    }

    let leads = Vec::from_iter(teams.iter().map(|team| team.end_of(1)));
    assert!(leads.iter().all(|lead| lead.state == RunState::Done), "{leads:#?}");
    assert!(rounds >= faults.len() && kills > 0);
    let last = (STEPS - 1).to_string();
    assert!(teams.iter().all(|team| team.file(1, "log").unwrap().lines().count() > STEPS / 2));
    assert!(
        teams.iter().filter(|team| team.file(1, "log").unwrap().ends_with(&last)).count()
            >= TEAMS - kills
    );
    let spent: Usd = leads.iter().map(|lead| lead.spent).sum();
    let estimated: Usd = leads.iter().map(|lead| lead.estimated).sum();
    let (calls, bill) = (provider.calls(), provider.bill());
    let refused = calls.iter().filter(|call| call.cost == Usd::ZERO).count();
    println!(
        "{rounds} faults, {kills} engines killed, {refused} of {} calls refused; bill ${bill}, booked ${spent}, of which estimates ${estimated}",
        calls.len()
    );
    assert!(bill <= spent && spent.saturating_sub(estimated) <= bill);
}
