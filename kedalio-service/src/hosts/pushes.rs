//! A host's calls that have the edits of a push judged, also after the run's end.

use std::time::Duration;

use kedalio_api::{EditRequest, EditScope, FindingsRuling};
use kedalio_core::{
    PushFindings, PushedEdits, Refusal, Request, RequestState, RestrictedEdit, Ruling, RunId, Team,
};

use super::Hosts;
use crate::cache::wait_if;
use crate::{Caller, Result};

impl Hosts {
    /// What tells a run's own changes from the base's and from other runs'.
    pub async fn edit_scope(&self, caller: &Caller, run: &RunId) -> Result<EditScope> {
        let read = self.read_as_host(caller, run, |team| {
            Ok((team.run(&team.lead())?.start, team.lineage(run)?, team.askers()))
        });
        let (start, lineage, askers) = read.await?;
        let base_branch = self.cache.project_of(run).await?.base_branch;
        Ok(EditScope { base_branch, start, lineage, askers })
    }

    /// Those of the edits that may not be pushed as things are.
    pub async fn check_edits(
        &self,
        caller: &Caller,
        run: &RunId,
        edits: &PushedEdits,
    ) -> Result<Vec<RestrictedEdit>> {
        self.read_as_host(caller, run, |team| Ok(team.restricted_edits(run, edits)?)).await
    }

    /// Decides the edits, which may open a request.
    pub async fn decide_edits(
        &self,
        caller: &Caller,
        run: &RunId,
        edits: PushedEdits,
    ) -> Result<Ruling> {
        let (host, id) = (caller.host_for(run)?.to_owned(), run.clone());
        let decided = self.cache.change_team(run.team(), move |team| {
            team.may_read_secrets(&host, &id)?;
            team.apply(|team, now| team.push_edits(now, &id, &edits))
        });
        decided.await
    }

    /// Decides what the host has found in a push, which may open a request.
    pub async fn decide_findings(
        &self,
        caller: &Caller,
        run: &RunId,
        found: PushFindings,
    ) -> Result<FindingsRuling> {
        let (host, id) = (caller.host_for(run)?.to_owned(), run.clone());
        let decided = self.cache.change_team(run.team(), move |team| {
            team.may_read_secrets(&host, &id)?;
            team.apply(|team, now| team.push_findings(now, &id, &found))
        });
        Ok(FindingsRuling { obstacle: decided.await? })
    }

    /// A request that holds work back, after waiting up to `timeout` for its end.
    pub async fn wait_for_edits(
        &self,
        caller: &Caller,
        run: &RunId,
        EditRequest { request: id }: &EditRequest,
        timeout: Duration,
    ) -> Result<Request> {
        let host = caller.host_for(run)?;
        let watched = self.cache.watch_team(run.team(), timeout, |team| {
            team.may_read_secrets(host, run)?;
            let request = team.request(id).ok().filter(|request| request.holds_back_work());
            let request = request.ok_or_else(|| Refusal::UnknownRequest { request: id.clone() })?;
            Ok(wait_if(request.state == RequestState::Pending, request.clone()))
        });
        watched.await
    }

    pub(super) async fn read_as_host<T>(
        &self,
        caller: &Caller,
        run: &RunId,
        read: impl FnOnce(&Team) -> Result<T>,
    ) -> Result<T> {
        let host = caller.host_for(run)?;
        let read = self.cache.read_team(run.team(), |team| {
            team.may_read_secrets(host, run)?;
            read(team)
        });
        read.await
    }
}
