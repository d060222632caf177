//! The owner's side of proposals.

use kedalio_api::connector::{Proposal, ProposalEdits, ProposalState};

use crate::{Caller, Error, Result, Service};

/// How many answered proposals a listing has.
const ANSWERED_SHOWN: usize = 20;

impl Service {
    /// The proposals that wait, the newest first.
    pub async fn pending_proposals(&self, caller: &Caller) -> Result<Vec<Proposal>> {
        caller.owner()?;
        self.store().proposals(true, Proposal::PENDING_MAX).await
    }

    /// Those, and then the latest that were answered.
    pub async fn proposals(&self, caller: &Caller) -> Result<Vec<Proposal>> {
        let mut proposals = self.pending_proposals(caller).await?;
        proposals.extend(self.store().proposals(false, ANSWERED_SHOWN).await?);
        Ok(proposals)
    }

    /// One proposal, in any state.
    pub async fn proposal(&self, caller: &Caller, id: &str) -> Result<Proposal> {
        caller.owner()?;
        let missing = || Error::NotFound(format!("there is no proposal {id:?}"));
        self.store().proposal(id).await?.ok_or_else(missing)
    }

    /// Starts a proposal's team. The first answer stands: approving again gives the same team.
    pub async fn approve_proposal(
        &self,
        caller: &Caller,
        id: &str,
        edits: ProposalEdits,
    ) -> Result<Proposal> {
        let proposal = self.proposal(caller, id).await?;
        if proposal.state == ProposalState::Pending {
            let (team, events) = self.draft_team(proposal.edited(edits)).await?;
            self.check_startable(&team).await?;
            let (state, started) = (ProposalState::Approved, Some(team.id().clone()));
            let approved = Proposal { state, team: started, ..proposal };
            self.store().approve_proposal(&approved, &team, &events).await?;
            self.announce();
        }
        answered(self.proposal(caller, id).await?, ProposalState::Approved)
    }

    /// Drops a proposal.
    pub async fn decline_proposal(&self, caller: &Caller, id: &str) -> Result<Proposal> {
        let state = ProposalState::Declined;
        let declined = Proposal { state, ..self.proposal(caller, id).await? };
        self.store().decline_proposal(&declined).await?;
        answered(self.proposal(caller, id).await?, state)
    }
}

fn answered(proposal: Proposal, wanted: ProposalState) -> Result<Proposal> {
    let Proposal { id, state, team, .. } = &proposal;
    match (state, team) {
        _ if *state == wanted => Ok(proposal),
        (ProposalState::Pending, _) => Err(Error::Raced),
        (_, Some(team)) => {
            Err(Error::InUse(format!("the proposal {id} was approved; stop its team {team}")))
        }
        (_, None) => Err(Error::InUse(format!("the proposal {id} was declined"))),
    }
}
