//! The checks that an agent's own push must pass. They wait only briefly for an answer to a
//! request, since the command that pushes has a timeout of its own.

use std::time::Duration;

use kedalio_api::{Client, Push};
use kedalio_core::{RequestState, RunId, Verdict};

use crate::error::{HostError, Result};
use crate::git::{Outgoing, RefMove, secret_in_name};
use crate::obstacle;
use crate::publisher::BranchPublisher;
use crate::text::{denial, refusal};

const ANSWER_TIMEOUT: Duration = Duration::from_secs(30);

pub(super) async fn screen(publisher: &BranchPublisher, moves: &[RefMove]) -> Result<()> {
    let check = publisher.check();
    let in_name = |moved: &RefMove| secret_in_name(&moved.update.name, check.secrets);
    let mut obstacles: Vec<_> = moves.iter().filter_map(in_name).collect();
    let objects: Vec<_> = moves.iter().filter_map(|moved| moved.update.commit.clone()).collect();
    publisher.tree.copy_out_large_files().await?;
    obstacles.extend(check.screen(&publisher.remote().await?, &objects).await?.obstacles);
    if obstacles.is_empty() { Ok(()) } else { Err(HostError::Run(obstacle::for_agent(&obstacles))) }
}

pub(super) async fn authorize_refs(client: &Client, run: &RunId, push: &Push) -> Result<()> {
    loop {
        let ruling = client.decide_push(run, push).await?;
        let id = match (ruling.verdict, ruling.request) {
            (Verdict::Allow, _) => return Ok(()),
            (_, Some(request)) => request,
            (_, None) => return Err(HostError::Run(denial(&ruling.reasons))),
        };
        let mut request = client.request_now(&id).await?;
        if request.blocks_call() {
            client.wait_for_request(&id).await?;
            request = client.defer(&id).await?;
        }
        if request.state != RequestState::Allowed {
            return Err(HostError::Run(refusal(&request)));
        }
    }
}

pub(super) async fn authorize_edits(publisher: &BranchPublisher, moves: &[RefMove]) -> Result<()> {
    let own = publisher.tree.run.branch();
    // The push is made only if the ref really holds `from`.
    let outgoing = |RefMove { update, from }: &RefMove| {
        let replaces = from.clone().filter(|_| update.branch() != Some(&own));
        Some(Outgoing { object: update.commit.clone()?, replaces })
    };
    let outgoing: Vec<_> = moves.iter().filter_map(outgoing).collect();
    loop {
        let obstacles = publisher.check().edits(&outgoing).await?.obstacles;
        if obstacles.is_empty() {
            return Ok(());
        }
        let can_pass = obstacles.iter().all(|obstacle| obstacle.request().is_some());
        if !(can_pass && publisher.wait_for_answer(&obstacles, ANSWER_TIMEOUT).await) {
            return Err(HostError::Run(obstacle::for_agent(&obstacles)));
        }
    }
}
