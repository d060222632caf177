//! Recording, reading and following agents' conversations.

use std::sync::Arc;
use std::time::Duration;

use futures_util::{Stream, stream};
use kedalio_api::conversation::{NewSteps, PAGE_MAX, Step};
use kedalio_core::{RunId, TeamId};
use tokio::sync::broadcast::{self, error::RecvError};
use tokio::sync::oneshot;
use tokio::time::{Instant, timeout_at};

use crate::cache::{Queue, TeamCache};
use crate::clock::wait_until;
use crate::store::Store;
use crate::{Caller, Error, InvalidInput, Result};

/// How soon a reader who waits sees the steps that another server has recorded.
const POLL_EVERY: Duration = Duration::from_secs(1);
/// No agent waits for its steps to be stored, so a busy server leaves the disk to holds and costs.
const BUSY_PAUSE: Duration = Duration::from_millis(10);

/// Names each team that this server records steps for.
struct Recordings(broadcast::Sender<TeamId>);

/// A run's steps, and the caller who waits until they are stored.
type Recording = ((RunId, Vec<Step>), oneshot::Sender<Result<()>>);

impl Default for Recordings {
    fn default() -> Self {
        Self(broadcast::Sender::new(64))
    }
}

part! {
    /// What agents have said and done.
    pub struct Conversations {
        store: Arc<Store>,
        cache: Arc<TeamCache>;
        recordings: Recordings,
        unstored: Arc<Queue<Recording>>,
    }
}

/// Steps that come during one commit share the next.
async fn store_steps(store: Arc<Store>, unstored: Arc<Queue<Recording>>) {
    while let Some(recordings) = unstored.take() {
        let (steps, callers): (Vec<_>, Vec<_>) = recordings.into_iter().unzip();
        let (outcome, is_shared) = (screen_and_store(&store, steps).await, callers.len() > 1);
        callers.into_iter().for_each(|caller| drop(caller.send(outcome.clone())));
        if is_shared {
            tokio::time::sleep(BUSY_PAUSE).await;
        }
    }
}

async fn screen_and_store(store: &Store, mut of_runs: Vec<(RunId, Vec<Step>)>) -> Result<()> {
    let screened = tokio::task::spawn_blocking(move || {
        of_runs.iter_mut().flat_map(|(_, steps)| steps).for_each(|step| step.content.screen());
        of_runs
    });
    let screened = screened.await.map_err(|_| Error::Interrupted)?;
    store.abort_on_outage(store.add_steps(&screened)).await
}

impl Conversations {
    /// Screens and stores a run's steps, also after its end.
    pub async fn record(&self, caller: &Caller, run: &RunId, new: NewSteps) -> Result<()> {
        self.cache.read_as(caller, run, |team, actor| Ok(team.may_act_as(&actor, run)?)).await?;
        let steps = new.items;
        if steps.len() > PAGE_MAX as usize || steps.iter().any(|step| step.number == 0) {
            return Err(InvalidInput::BadSteps { max: PAGE_MAX }.into());
        }
        let (stored, outcome) = oneshot::channel();
        if self.unstored.push(((run.clone(), steps), stored)) {
            tokio::spawn(store_steps(self.store.clone(), self.unstored.clone()));
        }
        outcome.await.map_err(|_| Error::Interrupted)??;
        let _ = self.recordings.0.send(run.team().clone());
        Ok(())
    }

    /// A run's last steps, or the last before a number, the oldest first.
    pub async fn latest(
        &self,
        caller: &Caller,
        run: &RunId,
        before: Option<u32>,
        limit: u32,
    ) -> Result<Vec<Step>> {
        self.cache.read_as(caller, run, |_, _| Ok(())).await?;
        self.store.steps_before(run, before, limit.min(PAGE_MAX)).await
    }

    /// The steps that follow a number, after waiting up to `timeout` for one while the run is live.
    pub async fn after(
        &self,
        caller: &Caller,
        run: &RunId,
        after: u32,
        limit: u32,
        timeout: Duration,
    ) -> Result<Vec<Step>> {
        let (until, mut recordings) = (wait_until(timeout), self.recordings.0.subscribe());
        loop {
            let is_live =
                self.cache.read_as(caller, run, |team, _| Ok(team.run(run)?.state.is_live()));
            let is_live = is_live.await?;
            let steps = self.store.steps_after(run, after, limit.min(PAGE_MAX)).await?;
            if !steps.is_empty() || !is_live || Instant::now() >= until {
                return Ok(steps);
            }
            let recorded = next_of(&mut recordings, run.team());
            let _ = timeout_at(until.min(Instant::now() + POLL_EVERY), recorded).await;
        }
    }

    /// Gives an item whenever this server may have recorded steps for the team.
    pub fn recordings(
        &self,
        caller: &Caller,
        team: TeamId,
    ) -> Result<impl Stream<Item = ()> + use<>> {
        caller.owner()?;
        Ok(stream::unfold((self.recordings.0.subscribe(), team), |(mut recordings, team)| async {
            next_of(&mut recordings, &team).await.map(|()| ((), (recordings, team)))
        }))
    }
}

/// None once the service is gone.
async fn next_of(recordings: &mut broadcast::Receiver<TeamId>, team: &TeamId) -> Option<()> {
    loop {
        match recordings.recv().await {
            Ok(other) if other != *team => {}
            Ok(_) | Err(RecvError::Lagged(_)) => return Some(()),
            Err(RecvError::Closed) => return None,
        }
    }
}
