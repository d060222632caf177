//! The requests that wait for the owner, in the order in which to answer them.

use std::collections::HashSet;

use kedalio_core::{Actor, Request, RequestState, RunId, TeamId};

use super::Requests;
use crate::{Caller, Result};

/// Which part of the owner's queue to give.
#[derive(Clone, Copy, Debug, Default)]
pub struct QueuePage<'a> {
    /// Only this team's requests.
    pub team: Option<&'a TeamId>,
    /// Of those, the page has only this run's.
    pub run: Option<&'a RunId>,
    /// How many to pass over.
    pub from: usize,
}

/// The requests that wait for the owner: serious ones first, and then the oldest.
#[derive(Debug, Default)]
pub struct OwnerQueue {
    /// How many there are.
    pub total: usize,
    /// The runs that have one.
    pub askers: HashSet<RunId>,
    /// One page of them.
    pub requests: Vec<Request>,
}

impl OwnerQueue {
    /// The most requests on a page.
    pub const PAGE: usize = 50;
}

impl Requests {
    /// A page of the owner's queue.
    pub async fn for_owner(&self, caller: &Caller, page: QueuePage<'_>) -> Result<OwnerQueue> {
        caller.owner()?;
        let teams = match page.team {
            Some(team) => vec![team.clone()],
            None => self.store.teams_with_pending_requests().await?,
        };
        let mut waiting = Vec::new();
        for team in &teams {
            let read = self.cache.read_team(team, |team| {
                for request in team.pending_requests().filter(|it| it.holder == Actor::Owner) {
                    let since = request.trail.last().map(|step| step.at);
                    waiting.push((
                        (!request.serious, since),
                        request.id.clone(),
                        request.run.clone(),
                    ));
                }
                Ok(())
            });
            read.await?;
        }
        waiting.sort_by_key(|(order, ..)| *order);
        let mut requests = Vec::new();
        let of_run = waiting.iter().filter(|(.., run)| page.run.is_none_or(|only| only == run));
        for (_, id, _) in of_run.skip(page.from).take(OwnerQueue::PAGE) {
            let request =
                self.cache.read_known_team(id.team(), |team| Ok(team.request(id)?.clone()));
            requests.extend(Some(request.await?).filter(|it| it.state == RequestState::Pending));
        }
        let (total, askers) = (waiting.len(), waiting.into_iter().map(|(.., run)| run).collect());
        Ok(OwnerQueue { total, askers, requests })
    }
}
