//! Reading, awaiting and answering requests.

mod queue;

use std::sync::Arc;
use std::time::Duration;

use kedalio_api::{PassUp, RequestAnswer};
use kedalio_core::{Actor, Answer, Command, Passkey, Refusal, Request, RequestId, RequestState};

pub use self::queue::{OwnerQueue, QueuePage};
use crate::cache::{TeamCache, wait_if};
use crate::clock::now;
use crate::store::{ChallengeBinding, Store};
use crate::{Auth, Caller, Challenge, Error, RequestFilter, Result, Settings, SignedChallenge};

/// The most requests that one listing gives.
const PAGE_MAX: u32 = 500;
/// A listing also ends with the request that takes it past this size.
const PAGE_BYTES_MAX: usize = 2 << 20;

part! {
    /// Requests that wait for an answer.
    pub struct Requests {
        store: Arc<Store>,
        settings: Arc<Settings>,
        cache: Arc<TeamCache>,
        auth: Arc<Auth>,
    }
}

impl Requests {
    /// One request, after waiting up to `timeout` for its end.
    pub async fn get(&self, caller: &Caller, id: &RequestId, timeout: Duration) -> Result<Request> {
        let actor = caller.actor()?;
        let watched = self.cache.watch_team(id.team(), timeout, |team| {
            team.may_see_request(&actor, id)?;
            let request = team.request(id)?.clone();
            Ok(wait_if(request.state == RequestState::Pending, request))
        });
        self.store.whole_request(watched.await?).await
    }

    /// Waits up to `timeout` for a request's end, on behalf of its call. Once that call has waited
    /// long enough for the owner, the request is deferred.
    pub async fn await_answer(
        &self,
        caller: &Caller,
        id: &RequestId,
        timeout: Duration,
    ) -> Result<Request> {
        let actor = caller.actor()?;
        let defer_at = self.cache.read_team(id.team(), |team| {
            team.may_act_as(&actor, &team.request(id)?.run)?;
            Ok(team.defer_at(id)?)
        });
        let defer_at = defer_at.await?;
        let left = defer_at.map(|at| (at - now()).to_std().unwrap_or_default());
        let watched =
            self.cache.watch_team(id.team(), left.unwrap_or(timeout).min(timeout), |team| {
                let request = team.request(id)?.clone();
                Ok(wait_if(request.blocks_call() && team.defer_at(id)? == defer_at, request))
            });
        let request = watched.await?;
        if request.blocks_call() && defer_at.is_some_and(|at| at <= now()) {
            return self.defer(caller, id).await;
        }
        self.store.whole_request(request).await
    }

    /// Says that a request's call waits no longer.
    pub async fn defer(&self, caller: &Caller, id: &RequestId) -> Result<Request> {
        let (actor, request) = (caller.actor()?, id.clone());
        let changed = self.cache.change_team(id.team(), move |team| {
            team.may_act_as(&actor, &team.request(&request)?.run)?;
            team.handle(Command::Defer { request: request.clone() })?;
            Ok(team.request(&request)?.clone())
        });
        self.store.whole_request(changed.await?).await
    }

    /// Requests of all teams, the newest first.
    pub async fn list(&self, caller: &Caller, filter: &RequestFilter) -> Result<Vec<Request>> {
        caller.owner()?;
        self.store.requests(filter, PAGE_MAX, PAGE_BYTES_MAX).await
    }

    /// Answers a request. No token is a passkey, so a serious one can only be denied here.
    pub async fn answer(
        &self,
        caller: &Caller,
        id: &RequestId,
        RequestAnswer { answer, note }: RequestAnswer,
    ) -> Result<Request> {
        let (by, request) = (caller.actor()?, id.clone());
        match self.resolve(id, Command::Answer { by, request, answer, note, passkey: None }).await {
            Err(error) if matches!(error.refusal(), Some(Refusal::NeedsPasskey { .. })) => {
                let request = id.clone();
                let link = self.settings.public_url().await?.join(&format!("/requests/{request}"));
                Err(Error::Serious { request, link })
            }
            settled => settled,
        }
    }

    /// Sends a request on from its holder.
    pub async fn pass_up(&self, caller: &Caller, id: &RequestId, body: PassUp) -> Result<Request> {
        let (by, request) = (caller.actor()?, id.clone());
        self.resolve(id, Command::PassUp { by, request, note: body.note }).await
    }

    async fn resolve(&self, id: &RequestId, command: Command) -> Result<Request> {
        let request = id.clone();
        let changed = self.cache.change_team(id.team(), move |team| {
            team.handle(command)?;
            Ok(team.request(&request)?.clone())
        });
        self.store.whole_request(changed.await?).await
    }

    /// The challenge whose answer allows this one request.
    pub async fn begin_allowing(&self, caller: &Caller, id: &RequestId) -> Result<Challenge> {
        self.auth.challenge(&self.binding_of_request(caller, id).await?).await
    }

    /// Allows a request, serious or not, once.
    pub async fn allow_with_passkey(
        &self,
        caller: &Caller,
        id: &RequestId,
        signed: &SignedChallenge,
    ) -> Result<Request> {
        let binding = self.binding_of_request(caller, id).await?;
        let credential = self.auth.verify(&binding, signed).await?.name;
        let passkey = Some(Passkey { request: id.clone(), credential });
        let (by, request, answer) = (Actor::Owner, id.clone(), Answer::Allow);
        self.resolve(id, Command::Answer { by, request, answer, note: None, passkey }).await
    }

    /// What a request asks for never changes, so this is what the owner was shown.
    async fn binding_of_request(
        &self,
        caller: &Caller,
        id: &RequestId,
    ) -> Result<ChallengeBinding> {
        let session = caller.session()?;
        let read = self.cache.read_team(id.team(), |team| match team.request(id)? {
            Request { state: RequestState::Pending, run, call, context, pushes, .. } => {
                Ok(ChallengeBinding::new(session, &("allow", id, run, call, context, pushes)))
            }
            ended => Err(Refusal::RequestClosed { request: id.clone(), state: ended.state }.into()),
        });
        read.await
    }
}
