//! Waits, at no cost, for the commands that an agent has left running at the end of its turn.

use std::collections::BTreeSet;
use std::time::Duration;

use kedalio_core::{Delay, DelayCause, truncate};
use serde_json::json;
use tokio::time::{Instant, timeout};

use super::agent::Agent;
use crate::driver::{Background, Session};
use crate::error::Result;
use crate::meter::now;
use crate::sandbox::processes::Process;

const SAMPLE_EVERY: Duration = Duration::from_secs(2);
/// Commands that together use less of a processor than this between two samples are idle.
const BUSY_TICKS: u64 = 5;
/// How long an idle server is waited for, and an engine that has a result to pass on.
const SERVER_IDLE_MAX: Duration = Duration::from_secs(15);
/// The same for any other command, which may be waiting for something itself.
const IDLE_MAX: Duration = Duration::from_secs(5 * 60);
const WAIT_MAX: Duration = Duration::from_secs(60 * 60);
const COMMAND_SHOWN_MAX: usize = 200;

/// The commands that are not waited for again, by their ids.
#[derive(Default)]
pub(super) struct BackgroundWait {
    given_up: BTreeSet<String>,
}

impl BackgroundWait {
    /// Says whether a new turn has begun. If not, nothing is left that is worth waiting for.
    pub(super) async fn wait(&mut self, session: &mut dyn Session, agent: &Agent) -> Result<bool> {
        let (began, since) = (Instant::now(), now());
        let (mut busy_at, mut ticks, mut count) = (began, 0, 0);
        let has_new_turn = loop {
            let Background { mut running, mut unheard } = session.background();
            let all = running.len();
            running.retain(|id, _| !self.given_up.contains(id));
            unheard.retain(|id| !self.given_up.contains(id));
            if running.is_empty() && unheard.is_empty() {
                break false;
            }
            let processes = commands_of(agent);
            // With no sandbox to count them in, they are taken to be busy.
            let used = processes
                .as_ref()
                .map_or(ticks + BUSY_TICKS, |all| all.iter().map(|it| it.ticks).sum());
            let is_busy = !running.is_empty() && used.abs_diff(ticks) >= BUSY_TICKS;
            if is_busy || count != running.len() {
                busy_at = Instant::now();
            }
            (ticks, count) = (used, running.len());

            let are_servers =
                || running.is_empty() || servers_among(&processes.unwrap_or_default()) >= all;
            if busy_at.elapsed() > SERVER_IDLE_MAX && are_servers() {
                self.given_up.extend(running.into_keys().chain(unheard));
                break false;
            }
            if busy_at.elapsed() > IDLE_MAX || began.elapsed() > WAIT_MAX {
                let notice = still_running(running.values());
                agent.recorder.notice(&notice);
                session.prompt(&notice);
                self.given_up.extend(running.into_keys());
                break true;
            }
            if !running.is_empty() {
                agent
                    .ledger
                    .outage
                    .show(Some(Delay { cause: DelayCause::Background, since, until: None }))
                    .await;
            }
            if timeout(SAMPLE_EVERY, session.turn_start()).await.is_ok() {
                break true;
            }
            if let Some(messages) = agent.inbox.take_waking().await? {
                session.prompt(&messages);
                break true;
            }
        };
        agent.ledger.outage.show(None).await;
        Ok(has_new_turn)
    }
}

fn commands_of(agent: &Agent) -> Option<Vec<Process>> {
    let sandbox = agent.sandbox.get()?;
    let mut processes = sandbox.processes()?.list();
    processes.retain(|process| sandbox.is_command(process.id));
    Some(processes)
}

/// An engine gives each command a session of its own.
fn servers_among(processes: &[Process]) -> usize {
    let listening = processes.iter().filter(|process| process.is_listening());
    BTreeSet::from_iter(listening.map(|process| process.session)).len()
}

fn still_running<'a>(commands: impl Iterator<Item = &'a String>) -> String {
    let commands = json!(Vec::from_iter(commands.map(|it| truncate(it, COMMAND_SHOWN_MAX))));
    format!(
        "These commands of yours still run, and are not waited for any longer: {commands}. If you \
         need a result, `sleep` and look again. Otherwise give your whole summary, and they are ended."
    )
}
