//! A concurrent workload that detects lost and duplicated writes while a test injects faults.
//!
//! Each scenario sends every kind of durable command until it is acknowledged, and never again.

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::time::Duration;

use hmac::{Hmac, KeyInit, Mac};
use kedalio_testkit::e2e::{ApiClient, ApiResponse, column, eventually, http_agent, text};
use serde_json::{Value, json};
use sha2::Sha256;

const CLIENTS: usize = 6;
/// This many scenarios at a time try `HOLDS` holds of $1 each on one team, which has `CAP` dollars.
const RIVALS: usize = 3;
const HOLDS: usize = 3;
const CAP: usize = 5;
const HOOK_SECRET: &str = "hunter2";

pub(crate) struct Workload {
    /// The owner at each server. Calls take them in turn.
    servers: Vec<ApiClient>,
    turn: AtomicUsize,
    /// The team on which every scenario spends.
    shared: String,
    begun: AtomicUsize,
    acknowledged: AtomicUsize,
    retried: AtomicUsize,
    completed: Mutex<Vec<Scenario>>,
    has_failed: AtomicBool,
}

#[derive(Clone)]
pub(crate) struct Scenario {
    number: usize,
    child: String,
    request: String,
    hook: String,
    /// The lead of the team that it raced on, and how many holds it got.
    race: (String, usize),
}

/// How often a test kills a server: a few times, unless `KEDALIO_TEST_KILLS` says more.
pub(crate) fn kills() -> usize {
    std::env::var("KEDALIO_TEST_KILLS").map_or(6, |count| count.parse().unwrap())
}

impl Workload {
    pub(crate) fn on(servers: Vec<ApiClient>) -> Self {
        let project = json!({"name": "site", "repository": "/srv/site", "engine": "external"});
        servers[0].post("/projects", project).created();
        let shared = json!({"brief": "shared", "budget": {"cost": "1000000"}});
        let shared = text(&servers[0].post("/teams", shared).created()["lead"]["id"]);
        let ([turn, begun, acknowledged, retried], completed, has_failed) = Default::default();
        Self { servers, turn, shared, begun, acknowledged, retried, completed, has_failed }
    }

    /// Runs scenarios for as long as `faults` runs, and then finishes those in progress.
    pub(crate) fn during<T>(&self, faults: impl FnOnce() -> T) -> T {
        let is_over = AtomicBool::new(false);
        let client = || {
            while !is_over.load(SeqCst) {
                let scenario = self.run_scenario(self.begun.fetch_add(1, SeqCst));
                self.completed.lock().unwrap().push(scenario);
            }
        };
        std::thread::scope(|scope| {
            let _clients = [(); CLIENTS].map(|()| scope.spawn(client));
            let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(faults));
            self.has_failed.store(outcome.is_err(), SeqCst);
            is_over.store(true, SeqCst);
            outcome.unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        })
    }

    /// Waits for more acknowledgements. Their number changes with `round`, so that faults fall at
    /// all points of a scenario.
    pub(crate) fn await_progress(&self, round: usize) {
        let goal = self.acknowledged.load(SeqCst) + 5 + round * 17 % 41;
        eventually("calls are acknowledged", || self.acknowledged.load(SeqCst) >= goal);
    }

    pub(crate) fn retried(&self) -> usize {
        self.retried.load(SeqCst)
    }

    pub(crate) fn completed(&self) -> Vec<Scenario> {
        self.completed.lock().unwrap().clone()
    }

    /// Checks every scenario at every server, and that they are all that happened.
    pub(crate) fn check(&self) {
        let scenarios = self.completed();
        for owner in &self.servers {
            check_scenarios(owner, &scenarios);
            let spent = owner.get(&format!("/runs/{}", self.shared)).ok()["spent"].take();
            assert_eq!(spent, format!("{}.00", scenarios.len()));
            let mut races = BTreeMap::<_, (usize, usize)>::new();
            for Scenario { race: (lead, granted), .. } in &scenarios {
                let race = races.entry(lead).or_default();
                *race = (race.0 + HOLDS, race.1 + granted);
            }
            for (lead, (tried, granted)) in races {
                assert_eq!(granted, tried.min(CAP), "holds on {lead}");
                let available = owner.get(&format!("/runs/{lead}")).ok()["available"].take();
                assert_eq!(available, format!("{}.00", CAP - granted));
            }
        }
        let (acknowledged, retried) = (self.acknowledged.load(SeqCst), self.retried());
        println!(
            "{} scenarios: {acknowledged} calls, {retried} of them cut or failed",
            scenarios.len()
        );
    }

    fn run_scenario(&self, number: usize) -> Scenario {
        let key = format!("scenario-{number}");
        let post = |path: &str, body: Value| self.send(|owner| post(owner, path, &body));
        let team = post("/teams", json!({"brief": key, "key": key})).created();
        let children = format!("/runs/{}/children", text(&team["lead"]["id"]));
        let child = text(&post(&children, json!({"brief": "Help", "key": "c"})).created()["id"]);
        let on_child = |call: &str, body| post(&format!("/runs/{child}/{call}"), body).ok();
        on_child("holds", json!({"id": "h", "max": "1"}));
        on_child("spend", json!({"id": "h", "cost": "0.25"}));
        on_child("messages", json!({"text": "Hurry", "key": "m"}));
        let call = json!({"id": "c", "tool": "Bash", "input": {"command": "make"}});
        let request = text(&on_child("calls", call)["request"]);
        post(&format!("/requests/{request}/answer"), json!({"answer": "deny"})).ok();
        on_child("finish", json!({"summary": "Done"}));
        post(&format!("/runs/{}/spend", self.shared), json!({"id": key, "cost": "1"})).ok();

        let race = format!("race-{}", number / RIVALS);
        let race = json!({"brief": race, "key": race, "budget": {"cost": CAP.to_string()}});
        let lead = text(&post("/teams", race).created()["lead"]["id"]);
        let holds = (0..HOLDS).map(|hold| json!({"id": format!("{key}-{hold}"), "max": "1"}));
        let holds = holds.map(|hold| post(&format!("/runs/{lead}/holds"), hold));
        let refusals =
            holds.filter(|hold| hold.status != 200).map(|hold| hold.refused(409, "cost"));
        let granted = HOLDS - refusals.count();

        let assign = |kind: &str, when: Value| {
            let name = format!("{kind}-{number}");
            let new =
                json!({"name": name, "key": name, "brief": name, "project": "site", "when": when});
            post("/assignments", new).created()
        };
        assign("date", json!({"at": "+1s"}));
        let hook = text(&assign("hook", json!({"webhook": {"secret": HOOK_SECRET}}))["hook_url"]);
        let hook = hook[hook.find("/hooks/").unwrap()..].to_owned();
        assert_eq!(self.send(|owner| deliver(owner, &hook, &key)).status, 202);
        Scenario { number, child, request, hook, race: (lead, granted) }
    }

    fn send(&self, call: impl Fn(&ApiClient) -> Result<ApiResponse, ureq::Error>) -> ApiResponse {
        for attempt in (0..6_000).take_while(|_| !self.has_failed.load(SeqCst)) {
            match call(&self.servers[self.turn.fetch_add(1, SeqCst) % self.servers.len()]) {
                Ok(answer) if answer.status != 503 => {
                    self.acknowledged.fetch_add(1, SeqCst);
                    return answer;
                }
                _ => self.retried.fetch_add(usize::from(attempt == 0), SeqCst),
            };
            std::thread::sleep(Duration::from_millis(20));
        }
        panic!("no server answers");
    }
}

/// Checks that each scenario happened completely and exactly once, including its webhook delivery.
pub(crate) fn check_scenarios(owner: &ApiClient, scenarios: &[Scenario]) {
    assert!(!scenarios.is_empty());
    for Scenario { number, child, request, hook, .. } in scenarios {
        let lead = owner.get(&format!("/runs/{}-1/tree", child.trim_end_matches("-2"))).ok();
        assert_eq!(column(&lead, "spent"), ["0.25", "0.25"], "{child}");
        assert_eq!(column(&lead, "state"), ["working", "done"], "{child}");
        assert_eq!(column(&owner.get(&format!("/runs/{child}/inbox")).ok(), "text"), ["Hurry"]);
        assert_eq!(owner.request(request)["state"], "denied");
        assert_eq!(deliver(owner, hook, &format!("scenario-{number}")).unwrap().body["firing"], 1);
        for kind in ["date", "hook"] {
            let states = || {
                column(&owner.get(&format!("/assignments/{kind}-{number}/firings")).ok(), "state")
            };
            eventually(&format!("{kind}-{number} starts once"), || states() == ["started"]);
        }
    }
    let teams = teams_by_brief(owner);
    assert!(teams.values().all(|count| *count == 1), "{teams:?}");
    for Scenario { number, .. } in scenarios {
        for kind in ["scenario", "date", "hook"] {
            assert!(teams.contains_key(&format!("{kind}-{number}")), "{kind}-{number}");
        }
    }
}

/// How many teams have a brief with each first line.
fn teams_by_brief(owner: &ApiClient) -> BTreeMap<String, usize> {
    let (mut counts, mut before) = (BTreeMap::new(), String::new());
    loop {
        let page = owner.get(&format!("/teams?limit=200{before}")).ok();
        let Some(last) = column(&page, "id").pop() else { return counts };
        for runs in column(&page, "runs") {
            let brief = text(&runs[0]["brief"]);
            *counts.entry(brief.lines().next().unwrap().to_owned()).or_default() += 1;
        }
        before = format!("&before={}", text(&last));
    }
}

fn post(owner: &ApiClient, path: &str, body: &Value) -> Result<ApiResponse, ureq::Error> {
    owner.try_send("POST", path, body.to_string().as_bytes())
}

pub(crate) fn deliver(owner: &ApiClient, hook: &str, id: &str) -> Result<ApiResponse, ureq::Error> {
    let request = http_agent().post(format!("{}{hook}", owner.url)).header("X-GitHub-Delivery", id);
    let signed = request.header("X-Hub-Signature-256", signature(HOOK_SECRET, id.as_bytes()));
    ApiResponse::read(
        signed.config().timeout_global(Some(Duration::from_secs(20))).build().send(id)?,
    )
}

/// The value of `X-Hub-Signature-256`.
pub(crate) fn signature(secret: &str, body: &[u8]) -> String {
    let mac = Hmac::<Sha256>::new_from_slice(secret.as_bytes()).unwrap().chain_update(body);
    format!("sha256={}", hex::encode(mac.finalize().into_bytes()))
}
