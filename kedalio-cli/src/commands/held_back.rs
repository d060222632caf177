//! Waits for a host to act on the answers to requests that held work back.

use std::time::Duration;

use anyhow::Result;
use kedalio_core::{HeldBack, Request, RunView, TeamId, TeamView};
use tokio::time::{Instant, sleep};

use crate::session::OwnerSession;

const POLL_INTERVAL: Duration = Duration::from_millis(100);
/// Past this the command returns, and the host goes on by itself.
const PUSH_TIMEOUT: Duration = Duration::from_secs(45);

/// The team, once none of its work waits for a request that has ended, or its host cannot act now.
pub(super) async fn await_pushes(session: &mut OwnerSession, id: &TeamId) -> Result<TeamView> {
    let deadline = Instant::now() + PUSH_TIMEOUT;
    loop {
        let team = session.client().await?.team(id).await?;
        let pending: Vec<Request> =
            session.client().await?.all_requests(&format!("team={id}&state=pending")).await?;
        let is_answered = |run: &&RunView| {
            let mut awaited = run.held_back.iter().flat_map(HeldBack::requests);
            awaited.any(|id| pending.iter().all(|request| request.id != *id))
        };
        let Some(host) = team.runs.iter().find(is_answered).and_then(|run| run.host.as_ref())
        else {
            return Ok(team);
        };
        if session.server().is_none() {
            if *host == session.own_host {
                session.push_saved_work(id).await?;
            }
            return Ok(session.client().await?.team(id).await?);
        }
        let hosts = session.fleet().await?.hosts;
        if Instant::now() >= deadline || !hosts.iter().any(|it| it.name == *host && it.is_online) {
            return Ok(team);
        }
        sleep(POLL_INTERVAL).await;
    }
}
