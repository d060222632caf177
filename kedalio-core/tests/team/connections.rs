//! Tests of how connections are decided, asked for and listed.

use Access::{Download, Full, Refused};
use kedalio_core::limits::{
    ASKED_HOSTS_MAX, PENDING_HOSTS_MAX, REFUSED_CONNECTIONS_MAX, REFUSED_CONNECTIONS_PER_HOST_MAX,
};

use kedalio_testkit::team::*;

const API: &str = "api.example.test";

fn try_connect(
    world: &mut World,
    run: &RunId,
    connection: Connection,
) -> Result<ConnectionRuling, Refusal> {
    let foreseen = world.team.connection_ruling(world.now, run, &connection);
    let logged = world.log.len();
    let Reply::Connection(ruling) =
        world.give(Command::Connect { run: run.clone(), connection })?
    else {
        panic!("a connection gets a ruling");
    };
    assert_eq!(foreseen, Ok((world.log.len() == logged).then(|| ruling.clone())));
    Ok(ruling)
}

fn connect_to(world: &mut World, run: &RunId, host: &str, port: u16) -> ConnectionRuling {
    try_connect(world, run, Connection { host: host.into(), port, is_package_host: false }).unwrap()
}

fn connect(world: &mut World, run: &RunId) -> ConnectionRuling {
    connect_to(world, run, API, 443)
}

fn ask(world: &mut World, run: &RunId) -> RequestId {
    connect(world, run).ruling.request.unwrap()
}

#[test]
fn the_chains_domain_rules_decide_and_a_package_host_is_in_the_baseline() {
    let rule = format!("WebFetch(domain:{API})");
    let cases = [
        (json!({}), json!({}), [Refused, Download]),
        (json!({"allow": [rule]}), json!({"allow": [rule]}), [Full, Full]),
        (
            json!({"allow": ["WebFetch(domain:*.test)"]}),
            json!({"allow": ["WebFetch"]}),
            [Full, Full],
        ),
        (
            json!({"allow": ["WebFetch(domain:example.test)"]}),
            json!({"allow": [rule]}),
            [Refused, Download],
        ),
        (json!({"allow": [rule]}), json!({}), [Refused, Download]),
        (
            json!({"allow": ["WebFetch"], "deny": [rule]}),
            json!({"allow": [rule]}),
            [Refused, Refused],
        ),
        (json!({}), json!({"ask": [rule]}), [Refused, Refused]),
        (json!({"baseline": false}), json!({}), [Refused, Refused]),
        (json!({"baseline": false, "allow": [rule]}), json!({}), [Refused, Download]),
    ];
    for (above, own, expected) in cases {
        let (mut world, lead) = World::with(json!({ "delegation": above }));
        let child = world.try_child(&lead, json!({ "delegation": own })).unwrap();
        let access = [false, true].map(|is_package_host| {
            let connection = Connection { host: API.into(), port: 443, is_package_host };
            try_connect(&mut world, &child, connection).unwrap().access
        });
        assert_eq!(access, expected, "{above} over {own}");
    }
}

#[test]
fn an_unknown_host_opens_one_request_which_keeps_no_run_waiting() {
    let (mut world, lead) = World::new();
    let request = ask(&mut world, &lead);
    assert_eq!(world.unchanged(|world| ask(world, &lead)), request);
    assert_eq!(connect_to(&mut world, &lead, API, 22).ruling.request.as_ref(), Some(&request));
    let asked = world.request(&request);
    assert_eq!((asked.host.as_deref(), &asked.holder), (Some(API), &OWNER));
    assert!(asked.reasons[0].text.ends_with("programs can send anything there"));
    assert_eq!(world.state(&lead), RunState::Working);

    world.end_turn(&lead);
    assert_eq!(world.state(&lead), RunState::Done);
    assert_eq!(world.request(&request).state, RequestState::Withdrawn);
    world.restart();
    let listed: Vec<_> = world.run(&lead).refused_connections.iter().map(|one| one.port).collect();
    assert_eq!(listed, [443, 22]);
}

#[test]
fn an_allow_opens_the_host_to_that_run_alone_while_its_answerer_may() {
    let (mut world, lead) = World::with(json!({"delegation": {"allow": ["WebFetch"]}}));
    let [child, sibling] =
        [(); 2].map(|()| world.try_child(&lead, json!({"delegation": {}})).unwrap());
    let request = ask(&mut world, &child);
    world.answer(by(&lead), &request, Answer::Allow).unwrap();
    let told = world.read(&child)[0].to_string();
    assert!(told.ends_with(&format!("can now connect to \"{API}\".")), "{told}");
    world.restart();
    for port in [443, 443, 22] {
        assert_eq!(world.unchanged(|world| connect_to(world, &child, API, port)).access, Full);
    }
    assert_eq!(connect(&mut world, &sibling).access, Refused);

    world.govern(json!({"restrictions": [{"ask": ["WebFetch(domain:*.test)"]}]}));
    let again = connect(&mut world, &child);
    assert_eq!(again.access, Refused);
    assert_eq!(world.request(&again.ruling.request.unwrap()).holder, OWNER);
}

#[test]
fn after_a_denial_the_run_never_asks_for_that_host_again() {
    let (mut world, lead) = World::new();
    let request = ask(&mut world, &lead);
    world.answer(OWNER, &request, Answer::Deny).unwrap();
    world.pass("1h");
    let again = world.unchanged(|world| connect(world, &lead));
    assert_eq!((again.access, again.ruling.request), (Refused, None));
    assert_eq!(again.ruling.reasons[0].text, "was not allowed in request t-q1");
    assert_eq!(world.read(&lead), []);
}

#[test]
fn a_new_rule_for_the_host_answers_its_request() {
    let (mut world, lead) = World::with(json!({"project": "site"}));
    let request = ask(&mut world, &lead);
    let rules = world.team.project_rules_for(world.request(&request));
    assert_eq!(rules, Some(vec![rule_for_host(API).unwrap()]));
    world.govern(json!({"delegation": {"allow": rules}}));
    assert_eq!(world.request(&request).state, RequestState::Allowed);
    world.unchanged(|world| world.answer(OWNER, &request, Answer::Allow)).unwrap();
    assert_eq!((world.read(&lead).len(), connect(&mut world, &lead).access), (1, Full));

    world.govern(json!({}));
    assert_ne!(ask(&mut world, &lead), request, "what the rule allowed goes with it");
}

#[test]
fn a_scan_of_names_and_ports_is_bounded() {
    let (mut world, lead) = World::new();
    for port in 1..100 {
        connect_to(&mut world, &lead, API, port);
    }
    assert_eq!(world.run(&lead).refused_connections.len(), REFUSED_CONNECTIONS_PER_HOST_MAX);
    for number in 0..200 {
        connect_to(&mut world, &lead, &format!("n{number}.test"), 443);
    }
    assert_eq!(world.team.pending_requests().count(), PENDING_HOSTS_MAX);
    assert_eq!(world.run(&lead).refused_connections.len(), REFUSED_CONNECTIONS_MAX);
    world.unchanged(|world| connect_to(world, &lead, "one-more.test", 443));
    world.ask(&lead, "make");

    let mut asked = 0;
    for number in 0..200 {
        let open = world.team.pending_requests().find(|request| request.host.is_some());
        if let Some(request) = open.map(|request| request.id.clone()) {
            world.answer(OWNER, &request, Answer::Deny).unwrap();
            asked += 1;
        }
        connect_to(&mut world, &lead, &format!("m{number}.test"), 443);
    }
    assert_eq!(asked, ASKED_HOSTS_MAX);
}

#[test]
fn codex_has_no_outside_network_whatever_its_rules_allow() {
    let spec = json!({"seat": {"engine": "codex", "metered": true}, "delegation": {"allow": ["WebFetch"]}});
    let (mut world, lead) = World::with(spec);
    let context = Context::new("/srv/runs/a/work");
    world.give(Command::Claim { run: lead.clone(), host: HOST.into(), context }).unwrap();
    let connection = Connection { host: API.into(), port: 443, is_package_host: true };
    let ConnectionRuling { access, ruling } = try_connect(&mut world, &lead, connection).unwrap();
    assert_eq!((access, ruling.request), (Refused, None));
    assert_eq!(ruling.reasons[0].text, "is refused, since Codex has no outside network");
    assert!(world.team.view().hosts_refused_by_rules().is_empty());
}

#[test]
fn a_name_that_a_rule_or_a_url_would_read_otherwise_is_no_host() {
    let (mut world, lead) = World::new();
    let long = ["a"; 128].join(".");
    let odd = [
        "",
        "*",
        "*.test",
        "a*.test",
        "a.test/x",
        "a@b.test",
        "a.test:1",
        "a) b",
        "A.test",
        "a..test",
        "a.test.",
        "é.test",
        "<b>",
        "a'b",
        "2130706433",
        "0x7f.1",
        "a.0x1",
        "010.0.0.1",
        "::1",
        &long,
    ];
    for host in odd {
        assert_eq!(code(rule_for_host(host)), "invalid", "{host}");
        let connection = Connection { host: host.into(), port: 443, is_package_host: false };
        assert_eq!(code(try_connect(&mut world, &lead, connection)), "invalid");
        let connection =
            RefusedConnection { host: host.into(), port: 1, cause: ConnectionRefusal::Upload };
        let reported = world.give(Command::ReportRefusal { run: lead.clone(), connection });
        assert_eq!(code(reported), "invalid");
    }
    for host in ["203.0.113.9", "db", "_acme.a-1.test", "1password.test", "xn--caf-dma.test"] {
        world.govern(json!({"delegation": {"allow": [rule_for_host(host).unwrap()]}}));
        assert_eq!(connect_to(&mut world, &lead, host, 443).access, Full, "{host}");
    }
}
