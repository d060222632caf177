//! Who may see a run, and who may act on it.

use super::Team;
use super::run::Run;
use crate::{Actor, Refusal, RequestId, RunId, Timestamp};

const OUTSIDE_SUBTREE: Refusal =
    Refusal::Forbidden("a run reaches only itself and the runs below it");

impl Team {
    /// The owner sees every run, and a run sees its own subtree.
    pub fn may_see(&self, actor: &Actor, run: &RunId) -> Result<(), Refusal> {
        let Actor::Run(viewer) = actor else { return self.tree.get(run).map(drop) };
        let viewer = self.tree.get(viewer).map_err(|_| OUTSIDE_SUBTREE)?;
        let mut lineage = self.tree.lineage(self.tree.get(run)?);
        if lineage.any(|it| it.id == viewer.id) { Ok(()) } else { Err(OUTSIDE_SUBTREE) }
    }

    /// A request is seen by those who see the run that asks.
    pub fn may_see_request(&self, actor: &Actor, request: &RequestId) -> Result<(), Refusal> {
        self.may_see(actor, &self.request(request)?.run)
    }

    /// Whether `actor` may give a command as `run`. An ancestor may do so only for an external
    /// run: a hosted one's ledger and calls are its host's to report.
    pub fn may_act_as(&self, actor: &Actor, run: &RunId) -> Result<(), Refusal> {
        self.may_see(actor, run)?;
        let is_ancestor = matches!(actor, Actor::Run(other) if other != run);
        if is_ancestor && self.tree[run].seat.engine.is_hosted() {
            return Err(Refusal::Forbidden("only its host speaks for a hosted run"));
        }
        Ok(())
    }

    /// The branch that `actor` may offer in a pull request as `run`: its own, while it works.
    pub fn own_branch(&self, actor: &Actor, run: &RunId) -> Result<String, Refusal> {
        self.may_act_as(actor, run)?;
        match (self.tree[run].outcome(), self.tree[run].seat.engine.is_hosted()) {
            (Some(outcome), _) => Err(Refusal::Ended { run: run.clone(), outcome }),
            (None, false) => Err(Refusal::Forbidden("an external run has no branch of its own")),
            (None, true) => Ok(run.branch()),
        }
    }

    /// Whether `host` has taken this run, and so may have its secrets. That outlasts the run's
    /// end, since its work may still have to reach the forge.
    pub fn may_hold_secrets(&self, host: &str, run: &RunId) -> Result<(), Refusal> {
        self.check_host(self.tree.get(run)?, host)?;
        self.host.as_ref().map(drop).ok_or(Refusal::Forbidden("a host must claim the run first"))
    }

    /// The run behind an actor; none for the owner.
    pub(super) fn run_of(&self, actor: &Actor) -> Result<Option<&Run>, Refusal> {
        match actor {
            Actor::Owner => Ok(None),
            Actor::Run(run) => self.tree.get(run).map(Some),
        }
    }

    /// The same, but a run that has ended has no say over others.
    pub(super) fn acting_run_of(
        &self,
        actor: &Actor,
        now: Timestamp,
    ) -> Result<Option<&Run>, Refusal> {
        self.run_of(actor)?.map(|run| run.acting(now)).transpose()
    }

    /// The run that `actor` stands above.
    pub(super) fn below(&self, actor: &Actor, run: &RunId) -> Result<&Run, Refusal> {
        self.may_see(actor, run)?;
        if matches!(actor, Actor::Run(same) if same == run) {
            return Err(Refusal::Forbidden(
                "only the owner or a run above it can do this to a run",
            ));
        }
        Ok(&self.tree[run])
    }
}
