//! Access checks: who may see a run, and who may act on it.

use super::Team;
use super::run::Run;
use crate::refusal::ensure;
use crate::{Actor, Forbidden, Refusal, RequestId, Result, RunId, Timestamp};

impl Team {
    /// The owner sees every run, and a run sees its own subtree.
    pub fn may_see(&self, actor: &Actor, run: &RunId) -> Result<()> {
        let Actor::Run(viewer) = actor else { return self.tree.get(run).map(drop) };
        let viewer = self.tree.get(viewer).map_err(|_| Forbidden::OutsideSubtree)?;
        let run = self.tree.get(run)?;
        ensure!(self.tree.is_within(&run.id, &viewer.id), Forbidden::OutsideSubtree);
        Ok(())
    }

    /// A request is seen by those who see the run that asks.
    pub fn may_see_request(&self, actor: &Actor, request: &RequestId) -> Result<()> {
        self.may_see(actor, &self.request(request)?.run)
    }

    /// Whether `actor` may give a command as `run`. An ancestor may do so only for an external
    /// run: a hosted one's ledger and calls are its host's to report.
    pub fn may_act_as(&self, actor: &Actor, run: &RunId) -> Result<()> {
        self.may_see(actor, run)?;
        let is_ancestor = matches!(actor, Actor::Run(other) if other != run);
        let is_hosted = self.tree[run].is_hosted();
        ensure!(!(is_ancestor && is_hosted), Forbidden::OnlyHostActs);
        Ok(())
    }

    /// The branch that `actor` may offer in a pull request as `run`: its own, while it works.
    pub fn own_branch(&self, actor: &Actor, run: &RunId) -> Result<String> {
        self.may_act_as(actor, run)?;
        match (self.tree[run].outcome(), self.tree[run].is_hosted()) {
            (Some(outcome), _) => Err(Refusal::RunEnded { run: run.clone(), outcome }),
            (None, false) => Err(Forbidden::NoOwnBranch.into()),
            (None, true) => Ok(run.branch()),
        }
    }

    /// Whether `host` has taken this run, and so may have its secrets. That outlasts the run's
    /// end, since its work may still have to be pushed.
    pub fn may_read_secrets(&self, host: &str, run: &RunId) -> Result<()> {
        self.check_host(self.tree.get(run)?, host)?;
        ensure!(self.host.is_some(), Forbidden::ClaimFirst);
        Ok(())
    }

    /// The run behind an actor; none for the owner.
    pub(super) fn run_of(&self, actor: &Actor) -> Result<Option<&Run>> {
        match actor {
            Actor::Owner => Ok(None),
            Actor::Run(run) => self.tree.get(run).map(Some),
        }
    }

    /// Like `run_of`, but refuses a run that has ended.
    pub(super) fn active_run_of(&self, actor: &Actor, now: Timestamp) -> Result<Option<&Run>> {
        self.run_of(actor)?.map(|run| run.check_active(now)).transpose()
    }

    /// The run, if `actor` is the owner or one of its ancestors.
    pub(super) fn descendant(&self, actor: &Actor, run: &RunId) -> Result<&Run> {
        self.may_see(actor, run)?;
        ensure!(!matches!(actor, Actor::Run(same) if same == run), Forbidden::NotAncestor);
        Ok(&self.tree[run])
    }
}
