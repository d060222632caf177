//! Benchmarks the app's screens with 10,000 past teams and steps, as a ratio to that with 100.
//!
//! Two servers take turns, so that the machine's load falls on both alike. `PAST_TEAMS` sets
//! another number for the larger one.

use std::error::Error;
use std::time::{Duration, Instant};

use kedalio_api::{NewTeam, RequestAnswer};
use kedalio_core::{Answer, Call, RunId, TeamId, ToolCall};
use kedalio_service::{Caller, Service};
use secrecy::ExposeSecret;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::net::TcpListener;

const FEW: usize = 100;
const MANY: usize = 10_000;
const ROUNDS: usize = 100;
/// Each screen, with the most that its ratio may be.
const SCREENS: [(&str, &str, f64); 4] = [
    ("Today", "/", 2.0),
    ("A team", "/teams/LIVE", 2.0),
    ("All teams", "/teams", 2.0),
    ("An agent", "/runs/LIVE-1", 1.5),
];

type BenchResult<T> = Result<T, Box<dyn Error>>;

struct Site {
    url: String,
    cookie: String,
    /// A live team of 20 agents, one of which waits for the owner.
    live: TeamId,
    /// The median time in which a step of its lead was screened and stored.
    recording: Duration,
    _folder: TempDir,
}

fn main() -> BenchResult<()> {
    let many = std::env::var("PAST_TEAMS").map_or(Ok(MANY), |count| count.parse())?;
    let runtime = tokio::runtime::Runtime::new()?;
    let sites = [runtime.block_on(site(FEW))?, runtime.block_on(site(many))?];
    let http = ureq::Agent::config_builder().proxy(None).max_redirects(0).build().new_agent();

    let mut misses = Vec::new();
    for (screen, path, ratio_max) in SCREENS {
        let mut times = [Vec::new(), Vec::new()];
        for _ in 0..ROUNDS {
            for (site, times) in sites.iter().zip(&mut times) {
                let url = site.url.clone() + &path.replace("LIVE", site.live.as_str());
                let started = Instant::now();
                let mut response = http.get(url).header("Cookie", &site.cookie).call()?;
                let page = response.body_mut().read_to_string()?;
                times.push(started.elapsed());
                assert!(page.contains("Work tonight"), "{screen} shows the live team");
            }
        }
        let [with_few, with_many] = times.map(median);
        let ratio = with_many.div_duration_f64(with_few);
        println!("{screen:<10} {FEW}: {with_few:.2?}  {many}: {with_many:.2?}  ratio {ratio:.2}");
        misses.extend((ratio > ratio_max).then(|| format!("{screen} is past {ratio_max}")));
    }
    for site in &sites {
        println!("Recording a step, until it is stored: {:.2?}", site.recording);
    }
    if misses.is_empty() { Ok(()) } else { Err(misses.join("; ").into()) }
}

async fn site(past_teams: usize) -> BenchResult<Site> {
    let folder = tempfile::tempdir()?;
    let service = Service::open(folder.path()).await?;
    let owner = service.auth().authenticate(service.auth().create_owner_token(None).await?).await?;
    service
        .projects()
        .add(&owner, body(json!({"name": "site", "repository": folder.path()}))?)
        .await?;

    // Each past team has spent, asked, been answered and ended.
    for number in 0..past_teams {
        let lead = start(&service, &owner, &format!("Past work {number}")).await?;
        service.runs().spend(&owner, &lead, body(json!({"id": "1", "cost": "0.25"}))?).await?;
        let call = ToolCall::new("1", Call::bash("pnpm install"));
        let request =
            service.runs().call(&owner, &lead, call).await?.request.ok_or("no request")?;
        service
            .requests()
            .answer(&owner, &request, RequestAnswer { answer: Answer::Allow, note: None })
            .await?;
        service.runs().finish(&owner, &lead, body(json!({"summary": "Done"}))?).await?;
    }

    let lead = start(&service, &owner, "Work tonight").await?;
    for _ in 1..20 {
        let child =
            service.runs().start_child(&owner, &lead, body(json!({"brief": "Help"}))?).await?;
        service.runs().spend(&owner, &child.id, body(json!({"id": "1", "cost": "0.10"}))?).await?;
    }
    service.runs().call(&owner, &lead, ToolCall::new("1", Call::bash("pnpm publish"))).await?;

    let recording = record_steps(&service, &owner, &lead, past_teams).await?;
    let session =
        service.auth().sign_in_with_code(&service.auth().create_sign_in_code().await?).await?;
    let cookie = format!("kedalio_session={}", session.expose_secret());
    let listener = TcpListener::bind("127.0.0.1:0").await?;
    let url = format!("http://{}", listener.local_addr()?);
    let router = kedalio_server::router(
        service.clone(),
        kedalio_server::Readiness::default(),
        kedalio_web::router(&service),
    );
    tokio::spawn(axum::serve(listener, router).into_future());
    Ok(Site { url, cookie, live: lead.team().clone(), recording, _folder: folder })
}

/// Calls, each with 2 KB of output and a cost, one step at a time.
async fn record_steps(
    service: &Service,
    owner: &Caller,
    run: &RunId,
    count: usize,
) -> BenchResult<Duration> {
    let mut times = Vec::new();
    for number in 1..=count {
        let id = (number / 3).to_string();
        let mut step = match number % 3 {
            0 => {
                json!({"type": "call", "id": id, "tool": "Bash", "subject": "pnpm test", "verdict": "allow"})
            }
            1 => {
                json!({"type": "output", "id": id, "text": "ok 12 - signs in with a passkey\n".repeat(64), "is_error": false})
            }
            _ => json!({"type": "cost", "cost": "0.02", "estimate": false}),
        };
        (step["number"], step["at"]) = (json!(number), json!("2027-01-04T08:00:00Z"));
        let (steps, started) = (body(json!({"items": [step]}))?, Instant::now());
        service.conversations().record(owner, run, steps).await?;
        times.push(started.elapsed());
    }
    Ok(median(times))
}

async fn start(service: &Service, owner: &Caller, brief: &str) -> BenchResult<RunId> {
    let budget = json!({"concurrent": 20});
    let new = json!({"brief": brief, "project": "site", "engine": "external", "budget": budget});
    Ok(service.teams().start(owner, body::<NewTeam>(new)?).await?.lead.id)
}

fn body<T: DeserializeOwned>(json: Value) -> BenchResult<T> {
    Ok(serde_json::from_value(json)?)
}

fn median(mut times: Vec<Duration>) -> Duration {
    times.sort();
    times[times.len() / 2]
}
