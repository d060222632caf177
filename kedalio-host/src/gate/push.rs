//! Handles one push at the gate: parses it, has the server judge it, and forwards it if allowed.

use kedalio_api::{Client, Push};
use kedalio_core::{RequestState, RunId, Verdict};

use super::protocol;
use crate::error::{HostError, Result};
use crate::publisher::BranchPublisher;
use crate::text::{denial, refusal};

/// Returns git's report on the push in `body`. A refusal is part of that report.
pub(super) async fn receive(
    client: &Client,
    publisher: &BranchPublisher,
    body: &[u8],
) -> Result<Vec<u8>> {
    let unreadable = || HostError::Run("that is not a push of git's".to_owned());
    let mut received = protocol::read_push(body).ok_or_else(unreadable)?;
    // Git tries the address with an empty push before it sends a large one.
    if received.moves.is_empty() {
        return Ok(Vec::new());
    }
    let forwarded = async {
        let (tree, moves) = (&publisher.tree, &mut received.moves);
        tree.store.receive_pack(moves, received.pack.to_vec()).await?;
        let push = Push { updates: moves.iter().map(|moved| moved.update.clone()).collect() };
        authorize(client, &tree.run, &push).await?;
        publisher.forward(moves).await?;
        Ok::<_, HostError>(client.push_landed(&tree.run, &push).await?)
    };
    let refusal = forwarded.await.err().map(|error| format!("Kedalio: {error}\n"));
    Ok(received.report(refusal.as_deref()))
}

/// Succeeds if the push is allowed. It waits only briefly for an answer to a request, since the
/// command that pushes has a timeout of its own.
async fn authorize(client: &Client, run: &RunId, push: &Push) -> Result<()> {
    loop {
        let ruling = client.decide_push(run, push).await?;
        let request = match (ruling.verdict, &ruling.request) {
            (Verdict::Allow, _) => return Ok(()),
            (_, Some(request)) => client.wait_for_request(request).await?,
            (_, None) => return Err(HostError::Run(denial(&ruling.reasons))),
        };
        if request.state != RequestState::Allowed {
            return Err(HostError::Run(refusal(&request)));
        }
    }
}
