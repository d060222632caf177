//! Tests of which account a team gets, on hosts that differ in their engines and accounts.

use kedalio_api::{Account, Fleet, HostSettings, HostView, Project};
use kedalio_core::EngineSelector;

use kedalio_testkit::team::*;

fn account(name: &str, engine: Engine, metered: bool) -> Account {
    Account::new(name, engine, metered)
}

fn host(name: &str, accounts: &[Account]) -> HostView {
    let engines: Vec<_> = accounts.iter().map(|one| json!({"engine": one.engine})).collect();
    let report = from_json(json!({"engines": engines, "accounts": accounts}));
    HostView { name: name.into(), ..HostView::from_report(report, HostSettings::default()) }
}

fn fleet() -> Fleet {
    let east = [account("plan", Engine::ClaudeCode, false), account("own", Engine::Codex, true)];
    let key = account("key", Engine::ClaudeCode, true);
    let north = [key.clone(), account("openai", Engine::Codex, true)];
    let hosts = vec![host("east", &east), host("north", &north), host("south", &[key])];
    Fleet { hosts, vault: Vec::new() }
}

fn project(accounts: &[&str]) -> Project {
    let settings = json!({
        "name": "site", "repository": "/srv/site", "other_engines": ["codex"], "accounts": accounts,
    });
    Project::new(from_json(settings)).unwrap()
}

#[test]
fn the_default_account_is_the_vaults_first_or_else_the_hosts_own_and_metered_if_it_can_be() {
    let lead = |fleet: &Fleet, host| {
        fleet
            .lead_engine_config(&project(&[]), EngineSelector::default(), host)
            .unwrap()
            .account
            .unwrap()
    };
    let mut fleet = fleet();
    let hosts = [None, Some("east"), Some("north")];
    assert_eq!(hosts.map(|host| lead(&fleet, host)), ["key", "plan", "key"]);

    fleet.vault =
        vec![account("a", Engine::ClaudeCode, false), account("b", Engine::ClaudeCode, true)];
    assert_eq!(hosts.map(|host| lead(&fleet, host)), ["a"; 3]);
}

#[test]
fn a_child_takes_an_account_that_the_teams_host_has_or_is_refused() {
    for project in [project(&[]), project(&["key", "own", "openai"])] {
        let codex_child_on = |host: &str| {
            let config = fleet()
                .lead_engine_config(&project, EngineSelector::default(), Some(host))
                .unwrap();
            let governance = fleet().governance(&project, Restrictions::default(), Some(host));
            let (mut world, lead) = World::try_with(json!({"seat": config}), governance).unwrap();
            world.restart();
            let child = world.try_child(&lead, json!({"engine": "codex"}));
            child.map(|child| world.run(&child).account.unwrap())
        };
        assert_eq!(codex_child_on("north").unwrap(), "openai");
        let refusal = codex_child_on("south").unwrap_err().to_string();
        assert_eq!(refusal, "on the host south: there is no codex; name another engine");
    }
}
