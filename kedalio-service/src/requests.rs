//! Reading, awaiting and answering requests.

use std::time::Duration;

use kedalio_api::{PassUp, RequestAnswer};
use kedalio_core::{Actor, Command, Refusal, Request, RequestId, RequestState, TeamId};

use crate::machines::Look;
use crate::{Caller, Error, Result, Service};

/// The most requests that one listing gives.
const PAGE_MAX: u32 = 500;

/// Which requests to list.
#[derive(Clone, Debug, Default)]
pub struct RequestFilter {
    /// Only those in this state.
    pub state: Option<RequestState>,
    /// Only those of this team.
    pub team: Option<TeamId>,
    /// Only those with this holder.
    pub holder: Option<Actor>,
    /// Only those older than this one.
    pub before: Option<RequestId>,
}

impl Service {
    /// One request, after waiting up to `patience` for its end.
    pub async fn request(
        &self,
        caller: &Caller,
        id: &RequestId,
        patience: Duration,
    ) -> Result<Request> {
        let actor = caller.actor()?;
        self.watch_team(id.team(), patience, |team| {
            team.may_see_request(&actor, id)?;
            let request = team.request(id)?.clone();
            Ok(Look::new(request.state == RequestState::Pending, request))
        })
        .await
    }

    /// Requests of all teams, the newest first.
    pub async fn requests(&self, caller: &Caller, filter: &RequestFilter) -> Result<Vec<Request>> {
        caller.owner()?;
        self.store().requests(filter, PAGE_MAX).await
    }

    /// Answers a request. No token is a passkey, so a serious one can only be denied here.
    pub async fn answer(
        &self,
        caller: &Caller,
        id: &RequestId,
        RequestAnswer { answer, note }: RequestAnswer,
    ) -> Result<Request> {
        let (by, request) = (caller.actor()?, id.clone());
        match self.settle(id, Command::Answer { by, request, answer, note, passkey: None }).await {
            Err(Error::Refused(Refusal::NeedsPasskey(request))) => {
                let link = self.public_url().await?.join(&format!("/requests/{request}"));
                Err(Error::Serious { request, link })
            }
            settled => settled,
        }
    }

    /// Sends a request on from its holder.
    pub async fn pass_up(&self, caller: &Caller, id: &RequestId, body: PassUp) -> Result<Request> {
        let (by, request) = (caller.actor()?, id.clone());
        self.settle(id, Command::PassUp { by, request, note: body.note }).await
    }

    pub(crate) async fn settle(&self, id: &RequestId, command: Command) -> Result<Request> {
        let request = id.clone();
        self.change_team(id.team(), move |team| {
            team.handle(command)?;
            Ok(team.request(&request)?.clone())
        })
        .await
    }
}
