//! Holds a run to its bounds on memory, processes and disk, by counting what its sandbox uses.
//!
//! A run that passes a bound loses the commands that use the most, is told so, and goes on. It is
//! ended only if it stays above the bound and keeps growing.

mod disk;
mod files;
mod memory;
mod verdict;

use std::collections::BTreeMap;
use std::fs::File;
use std::sync::Arc;
use std::time::{Duration, Instant};

use futures_util::future::select_all;
use kedalio_api::ResourceLimits;
use rustix::process::Signal;

use self::verdict::{Bound, Verdict};
use crate::error::HostError;
use crate::notices::Notices;
use crate::platform::pidfd_send_signal;
use crate::sandbox::Sandbox;
use crate::sandbox::processes::{Process, ProcessTable};

const MIB: u64 = 1 << 20;
const PAUSE_MIN: Duration = Duration::from_millis(500);
/// A count that takes long is made less often, so that counting takes a small share of one core.
const PAUSE_PER_COUNT: u32 = 10;
const PAUSE_MAX: Duration = Duration::from_secs(5);
/// How long killed processes get to give back what they held.
const RELEASE_TIMEOUT: Duration = Duration::from_secs(3);
const RELEASE_PAUSE: Duration = Duration::from_millis(10);

const PROCESSES_DEFAULT_MIN: u64 = 4_096;
const PROCESSES_DEFAULT_PER_CORE: u64 = 256;

/// What a run uses of one resource.
#[derive(Debug, Default)]
struct Usage {
    total: u64,
    /// What each of the counted processes is to blame for. It may be empty within the bound.
    shares: Vec<u64>,
}

/// Something that a run has a bound on.
trait Resource: Send {
    fn name(&self) -> &'static str;

    /// An amount, for people.
    fn describe(&self, amount: u64) -> String {
        format!("{} MiB", amount / MIB)
    }

    /// How an agent can use less.
    fn advice(&self) -> &'static str;

    fn limit(&self) -> u64;

    /// A total that is at most `enough` need not be exact.
    fn measure(&mut self, processes: &[Process], enough: u64) -> Usage;
}

/// Counts threads too, as the kernel's own limits do.
struct Processes(u64);

impl Resource for Processes {
    fn name(&self) -> &'static str {
        "processes"
    }

    fn describe(&self, amount: u64) -> String {
        format!("{amount} processes and threads")
    }

    fn advice(&self) -> &'static str {
        "Run fewer jobs at once."
    }

    fn limit(&self) -> u64 {
        self.0
    }

    fn measure(&mut self, processes: &[Process], _: u64) -> Usage {
        let shares: Vec<_> = processes.iter().map(|process| process.threads).collect();
        Usage { total: shares.iter().sum(), shares }
    }
}

/// The bounds of one run.
#[derive(Debug)]
pub(crate) struct Bounds {
    sandbox: Arc<Sandbox>,
    limits: ResourceLimits,
    notices: Notices,
}

impl Bounds {
    pub(crate) fn new(sandbox: Arc<Sandbox>, limits: ResourceLimits, notices: Notices) -> Self {
        // Above the bound, so that a count finds the run there and it is told.
        sandbox.limit_processes(2 * processes_limit(limits));
        Self { sandbox, limits, notices }
    }

    /// Watches the engine and its commands, and returns only when the run must be ended.
    pub(crate) async fn watch(&self) -> HostError {
        self.watch_with(Some(&self.notices)).await
    }

    /// Watches the set-up command, and returns as soon as it passes a bound.
    pub(crate) async fn watch_setup(&self) -> HostError {
        self.watch_with(None).await
    }

    async fn watch_with(&self, notices: Option<&Notices>) -> HostError {
        let Some(folder) = self.sandbox.written_folder() else {
            return std::future::pending().await;
        };
        let bytes = |mib: Option<u32>| mib.map(|mib| u64::from(mib) * MIB);
        let resources: [Box<dyn Resource>; 3] = [
            Box::new(memory::Memory::new(bytes(self.limits.memory_mib))),
            Box::new(Processes(processes_limit(self.limits))),
            Box::new(disk::Disk::new(bytes(self.limits.disk_mib), folder)),
        ];
        let watch = |resource| {
            let (sandbox, notices) = (self.sandbox.clone(), notices.cloned());
            Box::pin(Watcher { resource, sandbox, notices, bound: Bound::default() }.run())
        };
        HostError::Run(select_all(resources.map(watch)).await.0)
    }
}

fn processes_limit(limits: ResourceLimits) -> u64 {
    let cores = std::thread::available_parallelism().map_or(1, |cores| cores.get() as u64);
    let default = PROCESSES_DEFAULT_MIN.max(cores * PROCESSES_DEFAULT_PER_CORE);
    limits.processes.map_or(default, u64::from)
}

/// Holds a run to one bound.
struct Watcher {
    resource: Box<dyn Resource>,
    sandbox: Arc<Sandbox>,
    /// None if there is no agent to tell.
    notices: Option<Notices>,
    bound: Bound,
}

impl Watcher {
    /// Returns why the run must end.
    async fn run(mut self) -> String {
        let mut pause = PAUSE_MIN;
        loop {
            tokio::time::sleep(pause).await;
            let check = tokio::task::spawn_blocking(move || {
                let started = Instant::now();
                self.check().map(|()| (self, started.elapsed()))
            });
            let took;
            (self, took) = match check.await {
                Ok(Ok(next)) => next,
                Ok(Err(why)) => return why,
                Err(error) => return format!("its use of the machine cannot be counted: {error}"),
            };
            pause = match self.bound.is_passed() {
                true => PAUSE_MIN,
                false => (took * PAUSE_PER_COUNT).clamp(PAUSE_MIN, PAUSE_MAX),
            };
        }
    }

    fn check(&mut self) -> Result<(), String> {
        let Some(table) = self.sandbox.processes() else { return Ok(()) };
        let processes = table.list();
        let enough = self.bound.allowance(self.resource.limit());
        let usage = self.resource.measure(&processes, enough);
        // A command has a session of its own, which what it leaves behind keeps.
        let mut commands = BTreeMap::new();
        for (process, share) in processes.iter().zip(&usage.shares) {
            if self.sandbox.is_command(process.id) {
                *commands.entry(process.session).or_default() += share;
            }
        }
        let (name, limit) = (self.resource.name(), self.resource.limit());
        let [used, bound] = [usage.total, limit].map(|amount| self.resource.describe(amount));
        let passed = format!("passed its bound on {name}: it used {used}, and may use {bound}");
        let verdict = self.bound.judge(usage.total, limit, &commands);
        let (sessions, notices) = match (verdict, &self.notices) {
            (Verdict::Within, _) => return Ok(()),
            (Verdict::Kill(sessions), Some(notices)) => (sessions, notices),
            (Verdict::Kill(_), None) | (Verdict::End, _) => {
                return Err(format!(
                    "The run {passed}. The project's settings for the sandbox can raise the bound."
                ));
            }
        };
        let is_killed = |process: &Process| {
            sessions.contains(&process.session) && self.sandbox.is_command(process.id)
        };
        let shares = processes.iter().zip(&usage.shares).filter(|(process, _)| is_killed(process));
        let killed = match shares.max_by_key(|(_, share)| **share) {
            Some((largest, _)) => format!(" The command that ran {:?} was killed.", largest.name),
            None => String::new(),
        };
        // Before the kill, so that the agent reads it along with the command's result.
        notices.add(format!(
            "Your run {passed}.{killed} {} A run that stays above a bound and grows is ended.",
            self.resource.advice()
        ));
        tracing::warn!("a run {passed}");
        kill(&table, is_killed);
        self.bound.settle(self.resource.measure(&table.list(), limit).total, limit);
        Ok(())
    }
}

/// Stops the chosen processes before it kills them, or a fork bomb would fill each freed place.
fn kill(table: &ProcessTable, is_chosen: impl Fn(&Process) -> bool) {
    let chosen = || table.list().into_iter().filter(&is_chosen).collect::<Vec<_>>();
    let signal = |process: &Process, signal| {
        // One that has ended meanwhile needs no signal.
        let _ = File::open(&process.folder).map(|folder| pidfd_send_signal(folder, signal));
    };
    let started = Instant::now();
    loop {
        chosen().iter().for_each(|process| signal(process, Signal::STOP));
        let left = chosen();
        left.iter().for_each(|process| signal(process, Signal::KILL));
        if left.is_empty() || started.elapsed() > RELEASE_TIMEOUT {
            return;
        }
        std::thread::sleep(RELEASE_PAUSE);
    }
}
