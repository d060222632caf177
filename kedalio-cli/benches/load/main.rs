//! Benchmarks the real server under load on loopback.
//!
//! It uses SQLite, or PostgreSQL under `scripts/with-postgres`. An argument picks the parts whose
//! name contains it. The two sides of a ratio take turns, and the median round counts.

mod clients;
mod fleet;
mod history;

use std::cell::Cell;
use std::error::Error;
use std::fs;
use std::time::Duration;

use futures_util::future::try_join_all;
use kedalio_testkit::e2e::{TestServer, text};
use serde_json::json;
use sqlx::{AnyConnection, Connection as _};
use tokio::sync::Mutex;

use crate::clients::{CLIENTS, Connection, rate, repeat};

const ROUNDS: usize = 7;
const ROUND: Duration = Duration::from_secs(1);
/// So that the audit trail's last batch does not slow the other side down.
const PAUSE: Duration = Duration::from_millis(350);
const EVENTS: usize = 100_000;
const TEAMS: usize = 10_000;
const CALL: &str =
    r#"{"id":"1","tool":"Bash","input":{"command":"cargo test -p parser -- --nocapture"}}"#;

type BenchResult<T> = Result<T, Box<dyn Error>>;

/// A team's lead, with the paths that it calls.
struct Lead {
    token: String,
    path: String,
}

struct Bench {
    server: TestServer,
    /// Numbers the ledger's entries, and deals calls out among teams.
    count: Cell<usize>,
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> BenchResult<()> {
    let part =
        std::env::args().skip(1).find(|argument| !argument.starts_with('-')).unwrap_or_default();
    let mut are_met = Vec::new();
    if "calls".contains(&part) {
        calls().await?;
    }
    if "spend".contains(&part) {
        are_met.extend(spend().await?);
    }
    if "growth".contains(&part) {
        are_met.extend(growth().await?);
    }
    if "memory".contains(&part) {
        are_met.push(memory().await?);
    }
    if "history".contains(&part) {
        are_met.extend(history::measure().await?);
    }
    if "fleet".contains(&part) {
        are_met.push(fleet::measure().await?);
    }
    if are_met.contains(&false) { Err("an aim is missed".into()) } else { Ok(()) }
}

async fn calls() -> BenchResult<()> {
    let (bench, mut clients) = Bench::start().await?;
    let mut idle = Connection::all_to(&bench.server.owner.url).await?;
    for teams in [1, CLIENTS] {
        let leads = bench.teams(&mut clients, teams).await?;
        let ratio = compare(
            format!("allowed calls in {teams} teams, to /healthz"),
            async || {
                rate(&mut clients, ROUND, async |client| bench.call(client, &leads).await).await
            },
            async || rate(&mut idle, ROUND, Connection::health).await,
        );
        ratio.await?;
    }
    Ok(())
}

async fn spend() -> BenchResult<Vec<bool>> {
    let (bench, mut clients) = Bench::start().await?;
    let (connections, mut are_met) = (bare_connections(&bench.server).await?, Vec::new());
    let mut bare: Vec<_> = connections.iter().cycle().take(CLIENTS).collect();
    let commit = async |connection: &mut &Mutex<AnyConnection>| {
        let insert = sqlx::query("INSERT INTO bare (id, body) VALUES ($1, 'a cost')");
        insert.bind(bench.next() as i64).execute(&mut *connection.lock().await).await?;
        Ok(())
    };
    for teams in [1, CLIENTS] {
        let leads = bench.teams(&mut clients, teams).await?;
        let ratio = compare(
            format!("spend in {teams} teams, to bare commits"),
            async || {
                rate(&mut clients, ROUND, async |client| bench.spend(client, &leads).await).await
            },
            async || rate(&mut bare, ROUND, commit).await,
        );
        are_met.push(ratio.await? >= 0.5);
    }
    Ok(are_met)
}

/// Against one new team, on a server that has no other.
async fn growth() -> BenchResult<Vec<bool>> {
    let ((new, mut of_new), (old, mut of_old)) = (Bench::start().await?, Bench::start().await?);
    let (first, long) = (new.teams(&mut of_new, 1).await?, old.teams(&mut of_old, 1).await?);
    repeat(&mut of_old, EVENTS, async |client| old.spend(client, &long).await).await?;
    let mut cost = async |what: &str, leads: &[Lead], of_old: &mut [Connection]| {
        let ratio = compare(
            format!("calls at the start, to calls {what}"),
            async || rate(&mut of_new, ROUND, async |client| new.call(client, &first).await).await,
            async || rate(of_old, ROUND, async |client| old.call(client, leads).await).await,
        );
        BenchResult::Ok(ratio.await? <= 1.5)
    };
    let mut are_met = vec![cost(&format!("after {EVENTS} events"), &long, &mut of_old).await?];
    let many = old.teams(&mut of_old, TEAMS).await?;
    repeat(&mut of_old, TEAMS, async |client| old.call(client, &many).await).await?;
    are_met.push(cost(&format!("of one of {TEAMS} live teams"), &many[..1], &mut of_old).await?);
    are_met.push(cost(&format!("of all {TEAMS} live teams"), &many, &mut of_old).await?);
    Ok(are_met)
}

async fn memory() -> BenchResult<bool> {
    let (bench, mut clients) = Bench::start().await?;
    let whole_life = async |client: &mut Connection| {
        let lead = [bench.team(client).await?];
        bench.call(client, &lead).await?;
        bench.spend(client, &lead).await?;
        client.post(&lead[0].token, &format!("{}/finish", lead[0].path), "{}").await.map(drop)
    };
    // The first teams fill the caches, which are of a fixed size.
    let mut sizes = Vec::new();
    for _ in 0..2 {
        repeat(&mut clients, TEAMS, whole_life).await?;
        sizes.push(bench.mebibytes("RssAnon:")?);
    }
    let (what, ratio) =
        (format!("MiB after {} ended teams, to {TEAMS}", 2 * TEAMS), sizes[1] / sizes[0]);
    println!("{what:<60} {:>7.1} {:>7.1}  {ratio:.2}", sizes[1], sizes[0]);
    Ok(ratio <= 1.1)
}

impl Bench {
    async fn start() -> BenchResult<(Self, Vec<Connection>)> {
        let server = TestServer::start();
        let clients = Connection::all_to(&server.owner.url).await?;
        Ok((Self { server, count: Cell::new(0) }, clients))
    }

    async fn teams(&self, clients: &mut [Connection], count: usize) -> BenchResult<Vec<Lead>> {
        repeat(clients, count, async |client| self.team(client).await).await
    }

    async fn team(&self, client: &mut Connection) -> BenchResult<Lead> {
        let allow = ["Bash(cargo test:*)", "Bash(git commit:*)", "Bash(make:*)", "Edit(/**)"];
        let delegation = json!({"allow": allow, "deny": ["Bash(git push:*)", "Read(.env)"]});
        let new = json!({"brief": "Work", "delegation": delegation, "budget": {"cost": "1000000"}});
        let lead = client.post_json(&self.server.owner.token, "/teams", new).await?["lead"].take();
        Ok(Lead { token: text(&lead["token"]), path: format!("/runs/{}", text(&lead["id"])) })
    }

    async fn call(&self, client: &mut Connection, leads: &[Lead]) -> BenchResult<()> {
        let Lead { token, path } = &leads[self.next() % leads.len()];
        match client.post(token, &format!("{path}/calls"), CALL).await? {
            ruling if ruling.starts_with(r#"{"verdict":"allow""#) => Ok(()),
            ruling => Err(ruling.into()),
        }
    }

    async fn spend(&self, client: &mut Connection, leads: &[Lead]) -> BenchResult<()> {
        let id = self.next();
        let (Lead { token, path }, body) =
            (&leads[id % leads.len()], format!(r#"{{"id":"{id}","cost":"0.01"}}"#));
        client.post(token, &format!("{path}/spend"), &body).await.map(drop)
    }

    /// One of the kernel's figures for the server's memory.
    fn mebibytes(&self, name: &str) -> BenchResult<f64> {
        let status = fs::read_to_string(format!("/proc/{}/status", self.server.runner.0.id()))?;
        let size = status.lines().find_map(|line| line.strip_prefix(name)).ok_or("no size")?;
        Ok(size.trim_end_matches("kB").trim().parse::<f64>()? / 1024.0)
    }

    fn next(&self) -> usize {
        self.count.replace(self.count.get() + 1)
    }
}

/// Connections to a separate table, as durable as the server's. PostgreSQL gets one for each
/// client, so that it can share syncs among them. SQLite is quickest with a single, shared one.
async fn bare_connections(server: &TestServer) -> BenchResult<Vec<Mutex<AnyConnection>>> {
    sqlx::any::install_default_drivers();
    let file = server.data().with_file_name("bare.db");
    let (url, count, setup) = match fs::read_to_string(server.data().join("database.url")) {
        Ok(url) => (url, CLIENTS, "SELECT 1"),
        Err(_) => {
            let durable = "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL";
            (format!("sqlite:{}?mode=rwc", file.display()), 1, durable)
        }
    };
    let mut connections = try_join_all((0..count).map(|_| AnyConnection::connect(&url))).await?;
    for sql in [setup, "CREATE TABLE bare (id BIGINT PRIMARY KEY, body TEXT)"] {
        sqlx::raw_sql(sql).execute(&mut connections[0]).await?;
    }
    Ok(connections.into_iter().map(Mutex::new).collect())
}

/// Prints the rates of the median round, and returns their ratio.
async fn compare(
    what: String,
    mut one: impl AsyncFnMut() -> BenchResult<f64>,
    mut other: impl AsyncFnMut() -> BenchResult<f64>,
) -> BenchResult<f64> {
    let mut rounds = Vec::new();
    for _ in 0..ROUNDS {
        let first = one().await?;
        tokio::time::sleep(PAUSE).await;
        let rates = [first, other().await?];
        tokio::time::sleep(PAUSE).await;
        rounds.push((rates[0] / rates[1], rates));
    }
    rounds.sort_by(|one, other| one.0.total_cmp(&other.0));
    let ((ratio, [one, other]), least, most) =
        (rounds[ROUNDS / 2], rounds[0].0, rounds[ROUNDS - 1].0);
    println!("{what:<60} {one:>7.0} {other:>7.0}  {ratio:.2}  ({least:.2} to {most:.2})");
    Ok(ratio)
}
