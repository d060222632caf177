//! Benchmarks a service with 10,000 assignments, as a ratio to one with 100.
//!
//! The two take turns, so that the machine's load falls on both alike. The measure is the
//! process's CPU time, since the wall clock would show mostly the timers' tick and the disk.

use std::error::Error;
use std::time::Duration;

use futures_util::FutureExt;
use kedalio_api::{NewAssignment, NewWhen, ProjectChange};
use kedalio_core::Engine;
use kedalio_core::assignment::FiringState;
use kedalio_service::{Caller, Service};
use tempfile::TempDir;
use tokio::time::sleep;
use tokio_util::sync::CancellationToken;

const SIZES: [usize; 2] = [100, 10_000];
const ROUNDS: usize = 5;
const DUE_IN_A_ROUND: u32 = 100;
const IDLE: Duration = Duration::from_secs(4);
const RATIO_MAX: f64 = 2.0;

type BenchResult<T> = Result<T, Box<dyn Error>>;

struct Server {
    service: Service,
    owner: Caller,
    _folder: TempDir,
}

#[tokio::main]
async fn main() -> BenchResult<()> {
    let servers =
        [Server::with_assignments(SIZES[0]).await?, Server::with_assignments(SIZES[1]).await?];
    let (mut due, mut idle) = ([Vec::new(), Vec::new()], [Vec::new(), Vec::new()]);
    for _ in 0..ROUNDS {
        for (index, server) in servers.iter().enumerate() {
            idle[index].push(server.cpu_time_of(sleep(IDLE).map(Ok)).await?);
            due[index].push(server.cost_of_a_due_one().await?);
        }
    }
    let ratios = [report("a due assignment", due), report(&format!("{IDLE:?} idle"), idle)];
    let is_met = ratios.iter().all(|ratio| *ratio <= RATIO_MAX);
    if is_met { Ok(()) } else { Err(format!("a ratio is past {RATIO_MAX}").into()) }
}

impl Server {
    /// With schedules, dates and chains, none of which falls due during the run.
    async fn with_assignments(count: usize) -> BenchResult<Self> {
        let folder = tempfile::tempdir()?;
        let service = Service::open(folder.path()).await?;
        let owner =
            service.auth().authenticate(service.auth().create_owner_token(None).await?).await?;
        let project = ProjectChange {
            name: "site".into(),
            repository: Some(folder.path().to_string_lossy().into()),
            engine: Some(Engine::External),
            ..ProjectChange::default()
        };
        service.projects().add(&owner, project).await?;
        let server = Self { service, owner, _folder: folder };
        let mut last = String::new();
        for number in 0..count {
            let when = match number % 100 {
                99 => NewWhen { after: Some(last), ..NewWhen::default() },
                ..60 => NewWhen::typed(&format!("{} 8 29 2 */7", number % 60)),
                _ => NewWhen::typed("+30d"),
            };
            last = server.service.assignments().add(&server.owner, new(when)).await?.id.to_string();
        }
        Ok(server)
    }

    /// From the timer to the stored team.
    async fn cost_of_a_due_one(&self) -> BenchResult<Duration> {
        let Self { service, owner, .. } = self;
        let mut ids = Vec::new();
        for _ in 0..DUE_IN_A_ROUND {
            ids.push(service.assignments().add(owner, new(NewWhen::typed("+1s"))).await?.id);
        }
        sleep(Duration::from_secs(1)).await;
        let all_start = async {
            for id in &ids {
                let latest =
                    async || service.assignments().get(owner, id).await.map(|view| view.latest);
                while latest().await?.is_none_or(|firing| firing.state != FiringState::Started) {
                    sleep(Duration::from_millis(100)).await;
                }
            }
            Ok(())
        };
        let cost = self.cpu_time_of(all_start).await? / DUE_IN_A_ROUND;
        for id in &ids {
            service.assignments().delete(owner, id).await?;
        }
        Ok(cost)
    }

    /// Runs the server for as long as `work` takes.
    async fn cpu_time_of(
        &self,
        work: impl Future<Output = BenchResult<()>>,
    ) -> BenchResult<Duration> {
        let (stop, before) = (CancellationToken::new(), cpu_time()?);
        let work = async {
            let _stop = stop.drop_guard_ref();
            work.await
        };
        tokio::join!(work, self.service.run(stop.clone())).0?;
        Ok(cpu_time()?.saturating_sub(before))
    }
}

fn new(when: NewWhen) -> NewAssignment {
    NewAssignment { brief: "Check it".into(), project: "site".into(), when, ..Default::default() }
}

/// Of all threads, in nanoseconds: `/proc/self/stat` has only hundredths of a second.
fn cpu_time() -> BenchResult<Duration> {
    let mut total = Duration::ZERO;
    for thread in std::fs::read_dir("/proc/self/task")? {
        let figures = std::fs::read_to_string(thread?.path().join("schedstat"))?;
        total += Duration::from_nanos(figures.split(' ').next().unwrap_or_default().parse()?);
    }
    Ok(total)
}

fn report(what: &str, mut times: [Vec<Duration>; 2]) -> f64 {
    let [few, many] = times.each_mut().map(|times| *times.select_nth_unstable(ROUNDS / 2).1);
    let ratio = many.div_duration_f64(few);
    println!(
        "{what:<16}  among {} {few:.2?}  among {} {many:.2?}  ratio {ratio:.2}",
        SIZES[0], SIZES[1]
    );
    ratio
}
