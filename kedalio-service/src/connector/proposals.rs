//! Listing, approving and declining the work that chats propose.

use kedalio_api::connector::{Proposal, ProposalEdits, ProposalState};

use super::Connector;
use crate::{Caller, Error, InUse, NotFound, Result};

/// How many answered proposals a listing has.
const ANSWERED_SHOWN: usize = 20;

impl Connector {
    /// The proposals that wait, the newest first.
    pub async fn pending_proposals(&self, caller: &Caller) -> Result<Vec<Proposal>> {
        caller.owner()?;
        self.store.proposals(true, Proposal::PENDING_MAX).await
    }

    /// The pending proposals, and then the latest that were answered.
    pub async fn proposals(&self, caller: &Caller) -> Result<Vec<Proposal>> {
        let mut proposals = self.pending_proposals(caller).await?;
        proposals.extend(self.store.proposals(false, ANSWERED_SHOWN).await?);
        Ok(proposals)
    }

    /// One proposal, in any state.
    pub async fn proposal(&self, caller: &Caller, id: &str) -> Result<Proposal> {
        caller.owner()?;
        let missing = || NotFound::NoProposal { id: id.into() };
        Ok(self.store.proposal(id).await?.ok_or_else(missing)?)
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
            let proposal = proposal.edited(edits);
            let (team, events) = self.teams.prepare_team(proposal.new_team()).await?;
            let (state, started) = (ProposalState::Approved, Some(team.id().clone()));
            let approved = Proposal { state, team: started, ..proposal };
            // One transaction, so that a proposal starts at most one team.
            let mut transaction = self.store.begin().await?;
            transaction.spending().await?.check_start(&team)?;
            if transaction.insert_team(&team, &events, None).await?
                && transaction.close_proposal(&approved).await?
            {
                transaction.notify([approved.notification()]).await?;
                transaction.commit().await?;
            }
            self.feed.wake_subscribers();
        }
        answered(self.proposal(caller, id).await?, ProposalState::Approved)
    }

    /// Drops a proposal.
    pub async fn decline_proposal(&self, caller: &Caller, id: &str) -> Result<Proposal> {
        let state = ProposalState::Declined;
        let declined = Proposal { state, ..self.proposal(caller, id).await? };
        let mut transaction = self.store.begin().await?;
        transaction.close_proposal(&declined).await?;
        transaction.notify([declined.notification()]).await?;
        transaction.commit().await?;
        answered(self.proposal(caller, id).await?, state)
    }
}

fn answered(proposal: Proposal, wanted: ProposalState) -> Result<Proposal> {
    let Proposal { id, state, team, .. } = &proposal;
    match (state, team) {
        _ if *state == wanted => Ok(proposal),
        (ProposalState::Pending, _) => Err(Error::TeamIdTaken),
        (_, Some(team)) => {
            Err(InUse::ProposalApproved { id: id.into(), team: team.clone() }.into())
        }
        (_, None) => Err(InUse::ProposalDeclined { id: id.into() }.into()),
    }
}
