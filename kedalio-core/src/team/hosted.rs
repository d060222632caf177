//! A host taking a run, giving it back, and going silent.

use super::run::{Phase, Run};
use super::{Change, Outcome, RunState, Step, Team};
use crate::api::HostRun;
use crate::refusal::{check_name, check_text};
use crate::{Context, Refusal, RunId, Timestamp, Usd, check_commit};

impl Team {
    /// What a host has still to do for the run: work on it, end it, or save what it left.
    pub fn host_duty(&self, id: &RunId) -> Result<Option<HostRun>, Refusal> {
        let run = self.tree.get(id)?;
        let state = match run.phase {
            _ if !run.seat.engine.is_hosted() => return Ok(None),
            Phase::Queued => RunState::Queued,
            Phase::Ended(outcome) if run.is_stranded => outcome.into(),
            Phase::Ended(_) => return Ok(None),
            Phase::Working | Phase::Waiting(_) | Phase::Ending(_) => RunState::Working,
        };
        let (id, seat) = (id.clone(), Some(run.seat.clone()));
        Ok(Some(HostRun { id, state, ending: run.outcome(), resumes: run.resumes, seat }))
    }

    /// When it ended, if nothing more is to come of it: no follow-up, and no work that a host has
    /// yet to save or push. Only such a team may be forgotten.
    pub fn settled_at(&self) -> Option<Timestamp> {
        let is_open = |run: &Run| {
            run.is_live()
                || run.is_stranded
                || run.end.problem.is_some()
                || run.publication.problem.is_some()
        };
        let is_settled = self.poll_timeout().is_none() && !self.tree.runs().any(is_open);
        self.tree.runs().filter_map(|run| run.end.at).max().filter(|_| is_settled)
    }

    pub(super) fn check_host(&self, run: &Run, host: &str) -> Result<(), Refusal> {
        if !run.seat.engine.is_hosted() || self.host().is_some_and(|it| it != host) {
            return Err(Refusal::Forbidden("this run is not for this host"));
        }
        Ok(())
    }
}

impl Step<'_> {
    pub(super) fn claim(
        &mut self,
        run: RunId,
        host: String,
        context: Context,
    ) -> Result<(), Refusal> {
        let claimed = self.team.tree.get(&run)?;
        check_name("host's name", &host)?;
        self.team.check_host(claimed, &host)?;
        context.validate()?;
        if let Phase::Ended(outcome) = claimed.phase {
            return if claimed.is_stranded { Ok(()) } else { Err(Refusal::Ended { run, outcome }) };
        }
        if !claimed.claimed || claimed.context != context {
            self.record(Change::Claimed { run: run.clone(), host, context: Box::new(context) });
        }
        // A host claims only before it starts an engine, so waiting calls and holds are a dead one's.
        self.withdraw_requests_of(&run);
        if self.team.tree[&run].ledger.money.held > Usd::ZERO {
            self.record(Change::HoldsPresumed { run });
        }
        Ok(())
    }

    pub(super) fn release(
        &mut self,
        id: RunId,
        host: &str,
        commit: Option<String>,
        problem: Option<String>,
    ) -> Result<(), Refusal> {
        let run = self.team.tree.get(&id)?;
        self.team.check_host(run, host)?;
        check_commit(commit.as_deref())?;
        check_text("problem", problem.as_deref().unwrap_or_default())?;
        match run.phase {
            Phase::Ending(_) => self.close(id, commit, problem),
            Phase::Ended(_) if run.is_stranded => {
                self.record(Change::Salvaged { run: id, commit, problem });
            }
            // A repeat, which may come after the run was resumed.
            Phase::Ended(_) => {}
            Phase::Queued if run.resumes > 0 => {}
            _ => return Err(Refusal::NotEnding(id)),
        }
        Ok(())
    }

    pub(super) fn lose_host(&mut self) {
        // Queued runs are lost too, since no other host may take them.
        let needing = self.ids_of(|it| it.seat.engine.is_hosted() && it.is_live());
        let Some(host) = self.team.host.clone().filter(|_| !needing.is_empty()) else { return };
        let summary = Some(format!("Its host {host} is gone."));
        self.record(Change::HostLost { host });
        for run in needing {
            if self.team.tree[&run].is_active() {
                let summary = summary.clone();
                self.record(Change::RunEnding { run, outcome: Outcome::Lost, summary });
            }
        }
        let problem = "Its latest work may not be saved until its host returns";
        for run in self.ids_of(|it| it.claimed) {
            self.close(run, None, Some(problem.to_owned()));
        }
    }
}
