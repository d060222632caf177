//! A load of clients that each tell stories: every kind of durable command, sent until it is
//! acknowledged and then never again. So in the end a lost one is missing, and a doubled one shows.
#![allow(clippy::unwrap_used, reason = "a failure here should fail the test")]

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::time::Duration;

use hmac::{Hmac, KeyInit, Mac};
use serde_json::{Value, json};
use sha2::Sha256;

use crate::support::{Answer, Client, column, eventually, text};

const CLIENTS: usize = 6;
/// So many stories at a time try `HOLDS` holds of $1 each on one team, which has `CAP` dollars.
const RIVALS: usize = 3;
const HOLDS: usize = 3;
const CAP: usize = 5;
const HOOK_SECRET: &str = "hunter2";

pub(crate) struct Load {
    /// The owner at each server. Calls take them in turn.
    servers: Vec<Client>,
    turn: AtomicUsize,
    /// The team on which every story spends.
    shared: String,
    begun: AtomicUsize,
    acknowledged: AtomicUsize,
    retried: AtomicUsize,
    told: Mutex<Vec<Story>>,
    has_failed: AtomicBool,
}

#[derive(Clone)]
pub(crate) struct Story {
    number: usize,
    child: String,
    request: String,
    hook: String,
    /// The lead of the team that it raced on, and how many holds it got.
    race: (String, usize),
}

/// How often a test kills a server: a few times, unless `KEDALIO_TEST_KILLS` says more.
pub(crate) fn kills() -> usize {
    std::env::var("KEDALIO_TEST_KILLS").map_or(6, |it| it.parse().unwrap())
}

impl Load {
    pub(crate) fn on(servers: Vec<Client>) -> Self {
        let project = json!({"name": "site", "repository": "/srv/site", "engine": "external"});
        servers[0].post("/projects", project).created();
        let shared = json!({"brief": "shared", "budget": {"cost": "1000000"}});
        let shared = text(&servers[0].post("/teams", shared).created()["lead"]["id"]);
        let ([turn, begun, acknowledged, retried], told, has_failed) = Default::default();
        Self { servers, turn, shared, begun, acknowledged, retried, told, has_failed }
    }

    /// Tells stories while `faults` runs, and then finishes those that are begun.
    pub(crate) fn during<T>(&self, faults: impl FnOnce() -> T) -> T {
        let is_over = AtomicBool::new(false);
        let client = || {
            while !is_over.load(SeqCst) {
                let story = self.tell(self.begun.fetch_add(1, SeqCst));
                self.told.lock().unwrap().push(story);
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
    /// all points of a story.
    pub(crate) fn go_on(&self, round: usize) {
        let goal = self.acknowledged.load(SeqCst) + 5 + round * 17 % 41;
        eventually("calls are acknowledged", || self.acknowledged.load(SeqCst) >= goal);
    }

    pub(crate) fn retried(&self) -> usize {
        self.retried.load(SeqCst)
    }

    pub(crate) fn told(&self) -> Vec<Story> {
        self.told.lock().unwrap().clone()
    }

    /// Checks every story at every server, and that they are all that happened.
    pub(crate) fn check(&self) {
        let stories = self.told();
        for owner in &self.servers {
            check_stories(owner, &stories);
            let spent = owner.get(&format!("/runs/{}", self.shared)).ok()["spent"].take();
            assert_eq!(spent, format!("{}.00", stories.len()));
            let mut races = BTreeMap::<_, (usize, usize)>::new();
            for Story { race: (lead, granted), .. } in &stories {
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
            "{} stories: {acknowledged} calls, {retried} of them cut or failed",
            stories.len()
        );
    }

    fn tell(&self, number: usize) -> Story {
        let key = format!("story-{number}");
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
        let refusals = holds.filter(|it| it.status != 200).map(|it| it.refused(409, "cost"));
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
        Story { number, child, request, hook, race: (lead, granted) }
    }

    fn send(&self, call: impl Fn(&Client) -> Result<Answer, ureq::Error>) -> Answer {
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

/// Each story happened wholly and once, and its webhook still knows its secret and its delivery.
pub(crate) fn check_stories(owner: &Client, stories: &[Story]) {
    assert!(!stories.is_empty());
    for Story { number, child, request, hook, .. } in stories {
        let lead = owner.get(&format!("/runs/{}-1/tree", child.trim_end_matches("-2"))).ok();
        assert_eq!(column(&lead, "spent"), ["0.25", "0.25"], "{child}");
        assert_eq!(column(&lead, "state"), ["working", "done"], "{child}");
        assert_eq!(column(&owner.get(&format!("/runs/{child}/inbox")).ok(), "text"), ["Hurry"]);
        assert_eq!(owner.request(request)["state"], "denied");
        assert_eq!(deliver(owner, hook, &format!("story-{number}")).unwrap().body["firing"], 1);
        for kind in ["date", "hook"] {
            let states = || {
                column(&owner.get(&format!("/assignments/{kind}-{number}/firings")).ok(), "state")
            };
            eventually(&format!("{kind}-{number} starts once"), || states() == ["started"]);
        }
    }
    let teams = teams_by_brief(owner);
    assert!(teams.values().all(|count| *count == 1), "{teams:?}");
    for Story { number, .. } in stories {
        for kind in ["story", "date", "hook"] {
            assert!(teams.contains_key(&format!("{kind}-{number}")), "{kind}-{number}");
        }
    }
}

/// How many teams have a brief with each first line.
fn teams_by_brief(owner: &Client) -> BTreeMap<String, usize> {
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

fn post(owner: &Client, path: &str, body: &Value) -> Result<Answer, ureq::Error> {
    owner.try_send("POST", path, body.to_string().as_bytes())
}

pub(crate) fn deliver(owner: &Client, hook: &str, id: &str) -> Result<Answer, ureq::Error> {
    let mac = Hmac::<Sha256>::new_from_slice(HOOK_SECRET.as_bytes()).unwrap().chain_update(id);
    let config = ureq::Agent::config_builder().http_status_as_error(false).proxy(None);
    let mut response = (config
        .timeout_global(Some(Duration::from_secs(20)))
        .build()
        .new_agent()
        .post(format!("{}{hook}", owner.url)))
    .header("X-GitHub-Delivery", id)
    .header("X-Hub-Signature-256", format!("sha256={}", hex::encode(mac.finalize().into_bytes())))
    .send(id)?;
    let body = serde_json::from_slice(&response.body_mut().read_to_vec()?).unwrap();
    Ok(Answer { status: response.status().as_u16(), body })
}
