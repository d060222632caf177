//! One push through the gate: from what git sends, by way of its verdict, to the repository.

use kedalio_api::Push;
use kedalio_core::{RequestState, Verdict};

use super::{Porter, wire};
use crate::error::HostError;
use crate::git::Move;
use crate::run::{denial, refusal};

impl Porter {
    /// Gives git's report on a push. A refusal is part of that report.
    pub(super) async fn receive(&self, body: &[u8]) -> Result<Vec<u8>, HostError> {
        let unreadable = || HostError::Run("that is not a push of git's".to_owned());
        let mut push = wire::read_push(body).ok_or_else(unreadable)?;
        // Git tries the address with an empty push before it sends a large one.
        if push.moves.is_empty() {
            return Ok(Vec::new());
        }
        let refusal = self.carry_out(&mut push.moves, push.pack).await.err();
        Ok(push.report(refusal.map(|it| format!("Kedalio: {it}\n")).as_deref()))
    }

    async fn carry_out(&self, moves: &mut [Move], pack: &[u8]) -> Result<(), HostError> {
        let tree = &self.courier.tree;
        tree.store().weigh(moves, pack.to_vec()).await?;
        let push = Push { updates: moves.iter().map(|it| it.update.clone()).collect() };
        self.clear(&push).await?;
        self.courier.pass_on(moves).await?;
        Ok(self.client.landed(tree.run(), &push).await?)
    }

    /// Succeeds if the push may go. It waits only a short while for an answer, since the command
    /// that pushes has a time limit of its own.
    async fn clear(&self, push: &Push) -> Result<(), HostError> {
        loop {
            let ruling = self.client.decide_push(self.courier.tree.run(), push).await?;
            let request = match (ruling.verdict, &ruling.request) {
                (Verdict::Allow, _) => return Ok(()),
                (_, Some(request)) => self.client.wait_for_request(request).await?,
                (_, None) => return Err(HostError::Run(denial(&ruling.reasons))),
            };
            if request.state != RequestState::Allowed {
                return Err(HostError::Run(refusal(&request)));
            }
        }
    }
}
