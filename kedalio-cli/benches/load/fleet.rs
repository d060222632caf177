//! Many simulated hosts, each with a team whose agents take a step every ten seconds.
//!
//! A step is what a real host sends: a hold, its spend, a tool call, a look at the inbox, and the
//! conversation's new lines. Each host also keeps its poll for runs open. `HOSTS` sets their number.

use std::cell::RefCell;
use std::fs;
use std::time::Duration;

use futures_util::future::try_join_all;
use kedalio_testkit::e2e::fake_host::{add_host, report};
use kedalio_testkit::e2e::text;
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use serde_json::{Value, json};
use tokio::time::{Instant, sleep_until};

use crate::clients::Connection;
use crate::{Bench, BenchResult, CALL, Lead};

const HOSTS: usize = 1_000;
const AGENTS_EACH: u32 = 10;
const STEP_EVERY: Duration = Duration::from_secs(10);
const MEASURED: Duration = Duration::from_secs(40);

struct Host {
    token: String,
    agents: Vec<Lead>,
}

pub(crate) async fn measure() -> BenchResult<bool> {
    let count = std::env::var("HOSTS").map_or(Ok(HOSTS), |count| count.parse())?;
    let files = getrlimit(Resource::Nofile).maximum;
    setrlimit(Resource::Nofile, Rlimit { current: files, maximum: files })?;
    let (mut bench, mut clients) = Bench::start().await?;
    let allow = ["Bash(cargo test:*)", "Edit(/**)"];
    bench.server = bench.server.with_project(json!({"delegation": {"allow": allow}}));

    let mut hosts = vec![join(&bench, &mut clients[0], 0).await?];
    let idle = idle_verdicts(&mut clients[0], &hosts[0].agents[0]).await?;
    let started = Instant::now();
    for number in 1..count {
        hosts.push(join(&bench, &mut clients[0], number).await?);
    }
    println!("{count} hosts have joined and claimed their agents in {:.0?}", started.elapsed());

    // The first round fills the caches, and is not measured.
    let (url, start) = (&bench.server.owner.url, Instant::now() + Duration::from_secs(1));
    let (from, times) = (start + STEP_EVERY, RefCell::new(Vec::new()));
    let share = |number: usize| number as f64 / count as f64;
    let working = hosts.iter().enumerate().map(|(number, host)| {
        let first = start + (STEP_EVERY / AGENTS_EACH).mul_f64(share(number));
        work(url, host, first, from, &times)
    });
    let polling = hosts
        .iter()
        .enumerate()
        .map(|(number, host)| poll(url, host, start + STEP_EVERY.mul_f64(share(number))));
    let cores = async {
        sleep_until(from).await;
        let before = cpu_seconds(&bench)?;
        sleep_until(from + MEASURED).await;
        BenchResult::Ok((cpu_seconds(&bench)? - before) / MEASURED.as_secs_f64())
    };
    let (_, cores) = tokio::select! {
        worked = async { tokio::try_join!(try_join_all(working), cores) } => worked?,
        polled = try_join_all(polling) => return polled.map(|_| false),
    };

    let (steps, size) = (times.borrow().len(), bench.mebibytes("VmRSS:")?);
    let rate = steps as f64 / MEASURED.as_secs_f64();
    println!("{rate:.0} steps a second take {cores:.2} cores and {size:.0} MiB");
    let [idle, loaded] = [idle, times.take()].map(percentiles);
    let ratio = loaded[1].div_duration_f64(idle[1]);
    println!(
        "a verdict's median and 99th percentile: idle {idle:.2?}, loaded {loaded:.2?}: {ratio:.2}"
    );
    Ok(ratio <= 5.0 && rate >= 0.99 * count as f64)
}

async fn join(bench: &Bench, client: &mut Connection, number: usize) -> BenchResult<Host> {
    let name = format!("host-{number}");
    let host = add_host(&bench.server, &name);
    report(&host, json!({}));
    let budget = json!({"cost": "1000", "concurrent": AGENTS_EACH});
    let team = json!({"brief": "Work", "project": "site", "host": name, "budget": budget});
    let mut run = client.post_json(&bench.server.owner.token, "/teams", team).await?["lead"].take();
    let mut agents = Vec::<Lead>::new();
    for _ in 0..AGENTS_EACH {
        if let Some(Lead { token, path }) = agents.first() {
            run = client
                .post_json(token, &format!("{path}/children"), json!({"brief": "Help"}))
                .await?;
        }
        let path = format!("/runs/{}", text(&run["id"]));
        let claim = json!({"context": {"worktree": format!("/srv{path}/work")}});
        let claimed = client.post_json(&host.token, &format!("{path}/claim"), claim).await?;
        agents.push(Lead { token: text(&claimed["token"]), path });
    }
    Ok(Host { token: host.token, agents })
}

/// With pauses, as an agent makes its calls.
async fn idle_verdicts(client: &mut Connection, agent: &Lead) -> BenchResult<Vec<Duration>> {
    let mut times = Vec::new();
    for _ in 0..7_000 {
        tokio::time::sleep(Duration::from_millis(4)).await;
        times.push(verdict(client, agent).await?);
    }
    Ok(times)
}

async fn verdict(client: &mut Connection, Lead { token, path }: &Lead) -> BenchResult<Duration> {
    let started = Instant::now();
    match client.post(token, &format!("{path}/calls"), CALL).await? {
        ruling if ruling.starts_with(r#"{"verdict":"allow""#) => Ok(started.elapsed()),
        ruling => Err(ruling.into()),
    }
}

async fn work(
    url: &str,
    host: &Host,
    first: Instant,
    from: Instant,
    times: &RefCell<Vec<Duration>>,
) -> BenchResult<()> {
    sleep_until(first).await;
    let mut client = Connection::to(url).await?;
    for (turn, agent @ Lead { token, path }) in (0..).zip(host.agents.iter().cycle()) {
        sleep_until(first + STEP_EVERY / AGENTS_EACH * turn).await;
        if Instant::now() >= from + MEASURED {
            break;
        }
        let demand = json!({"input_tokens": 30_000, "output_tokens": 32_000});
        let hold = json!({"id": turn.to_string(), "model": "claude-sonnet-5-6", "demand": demand});
        client.post(token, &format!("{path}/model-calls"), &hold.to_string()).await?;
        let spend = json!({"id": turn.to_string(), "cost": "0.02"});
        client.post(token, &format!("{path}/spend"), &spend.to_string()).await?;
        let time = verdict(&mut client, agent).await?;
        times.borrow_mut().extend((Instant::now() >= from).then_some(time));
        client.call("GET", token, &format!("{path}/inbox"), "").await?;
        client.post(token, &format!("{path}/steps"), &lines(turn / AGENTS_EACH)).await?;
    }
    Ok(())
}

/// What the conversation has of one step: its cost, its call, and 1 KB of output.
fn lines(step: u32) -> String {
    let output = "ok 12 - signs in with a passkey\n".repeat(32);
    let mut items = [
        json!({"type": "cost", "cost": "0.02", "estimate": false}),
        json!({"type": "call", "id": "1", "tool": "Bash", "subject": "cargo test", "verdict": "allow"}),
        json!({"type": "output", "id": "1", "text": output, "is_error": false}),
    ];
    for (item, number) in items.iter_mut().zip(3 * step + 1..) {
        (item["number"], item["at"]) = (json!(number), json!("2027-01-04T08:00:00Z"));
    }
    json!({ "items": items }).to_string()
}

async fn poll(url: &str, host: &Host, first: Instant) -> BenchResult<()> {
    sleep_until(first).await;
    let (mut client, mut seen) = (Connection::to(url).await?, "none".to_owned());
    loop {
        let path = format!("/host/runs?seen={seen}&wait=60");
        let runs: Value = client.call("GET", &host.token, &path, "").await?.parse()?;
        seen = text(&runs["tag"]);
    }
}

fn cpu_seconds(bench: &Bench) -> BenchResult<f64> {
    let stat = fs::read_to_string(format!("/proc/{}/stat", bench.server.runner.0.id()))?;
    let ticks = stat.split(' ').skip(13).take(2).map(str::parse::<f64>);
    Ok(ticks.sum::<Result<f64, _>>()? / 100.0)
}

fn percentiles(mut times: Vec<Duration>) -> [Duration; 2] {
    times.sort();
    [50, 99].map(|percent| times[times.len() * percent / 100])
}
