//! Queueing briefs in a project's backlog.

use kedalio_api::backlog::NewBriefs;
use kedalio_api::{ApiRefusal, PreferencesChange};
use kedalio_core::Digest;
use kedalio_core::assignment::{Assignment, AssignmentEvent, AssignmentView};
use kedalio_core::validate::{Field, check_name};

use super::{Assignments, preferences};
use crate::steps::{Attempt, save_assignment};
use crate::store::Transaction;
use crate::{Caller, Result};

impl Assignments {
    /// Queues all of the briefs, or none. The project's first ones make its backlog.
    pub async fn queue(&self, caller: &Caller, new: NewBriefs) -> Result<AssignmentView> {
        caller.owner()?;
        new.key.iter().try_for_each(|key| check_name(Field::Key, key))?;
        if new.briefs.is_empty() {
            return Err(ApiRefusal::NoBriefs.into());
        }
        let pull_request = new.pull_request.unwrap_or_default();
        self.teams.check_finishing(&new.project, new.check.as_deref(), pull_request).await?;
        self.catch_up_before(&PreferencesChange::default()).await?;
        let mut event = new
            .key
            .as_ref()
            .map(|key| format!("briefs:{}", Digest::of(&(key, &new.briefs)).as_str()));

        let mut transaction = self.store.begin().await?;
        let mut backlog = match transaction.backlog_of(&new.project).await? {
            Some(id) => transaction.load_assignment(&id).await?,
            None => add_backlog(&mut transaction, &new).await?,
        };
        if let Some(event) = &event
            && transaction.firing_of_event(backlog.id(), event).await?.is_some()
        {
            return Ok(backlog.view(transaction.now));
        }
        self.apply_change(&mut transaction, &mut backlog, new.change()).await?;
        let events = backlog.queue(transaction.now, &new.briefs)?;
        save_assignment(&mut transaction, &backlog, &events, Attempt::Now).await?;
        for (firing, brief) in events.iter().filter_map(AssignmentEvent::firing).zip(new.briefs) {
            transaction.set_firing_origin(firing, event.take().as_deref(), Some(brief)).await?;
        }
        let view = backlog.view(transaction.now);
        transaction.commit().await.map(|()| view)
    }
}

async fn add_backlog(transaction: &mut Transaction, new: &NewBriefs) -> Result<Assignment> {
    let zone = preferences::apply(transaction, PreferencesChange::default()).await?.zone;
    let mut names = new.names();
    let id = loop {
        let id = names.next().expect("there are more numbers than assignments");
        if transaction.assignment(&id).await?.is_none() {
            break id;
        }
    };
    let (backlog, events) = Assignment::create(transaction.now, id, new.first_plan(), zone)?;
    transaction.add_assignment(&backlog, None).await?;
    save_assignment(transaction, &backlog, &events, Attempt::Now).await?;
    Ok(backlog)
}
