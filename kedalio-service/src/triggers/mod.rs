//! The outside events that fire assignments: webhook deliveries, labels, mail and calendars.
//!
//! Each makes a `TriggerEvent` whose id is the same however often it is seen, and an assignment
//! fires once for each id.

mod delivery;
mod labels;
mod polling;
mod rate_limiter;
mod reading;
mod setup;
#[cfg(test)]
mod tests;
mod webhooks;

use std::sync::Arc;

use kedalio_api::{NewWhen, Secret, SigningSecret};
use kedalio_core::assignment::{Assignment, AssignmentId, Firing, TriggerEvent, When};

pub use self::delivery::Delivery;
use self::delivery::fingerprint;
use self::rate_limiter::RateLimiter;
use self::reading::{carry_over, reads_the_same};
pub use self::setup::{AssignmentSetup, SetupNotice, WatchStatus};
use crate::random::random_hex;
use crate::steps::{Attempt, save_firing};
use crate::store::{Cursor, Position, ReaderProgress, Store, Transaction, Watch};
use crate::vault::Vault;
use crate::{Caller, Forges, Result, Settings, Sources};
use kedalio_core::Timestamp;

/// What a new assignment needs beside its plan, found before any lock is taken.
pub(crate) enum Trigger {
    None,
    Webhook(Option<SigningSecret>),
    Label(Cursor),
    Source(Position),
}

/// A stored trigger. A webhook's address is kept here, since only its hash is stored.
pub(crate) enum SavedTrigger {
    None,
    Webhook { address: Secret },
    Label(Box<Watch>),
}

part! {
    /// The webhooks, labels, mail and calendar events that fire assignments.
    pub struct Triggers {
        store: Arc<Store>,
        vault: Arc<Vault>,
        settings: Arc<Settings>,
        forges: Arc<Forges>,
        sources: Arc<Sources>;
        rate_limiter: RateLimiter,
    }
}

impl Triggers {
    /// Gives an assignment's own webhook a new address, or its label's webhook a new secret. The
    /// old one stops working.
    pub async fn renew_webhook(
        self: &Arc<Self>,
        caller: &Caller,
        id: &AssignmentId,
    ) -> Result<AssignmentSetup> {
        caller.owner()?;
        self.store.load_assignment(id).await?;
        let saved = match self.open_watch(id).await? {
            Some(watch) => SavedTrigger::Label(Box::new(self.renew_secret(watch).await?)),
            None => SavedTrigger::Webhook { address: self.move_webhook(id).await? },
        };
        self.finish_setup(id.clone(), saved, Vec::new()).await
    }

    pub(crate) async fn prepare_trigger(&self, when: &NewWhen, project: &str) -> Result<Trigger> {
        Ok(match (&when.webhook, &when.label) {
            (Some(webhook), _) => Trigger::Webhook(webhook.secret.clone()),
            (_, Some(_)) => Trigger::Label(self.first_cursor(project).await?),
            _ => self.first_position(when).await?.map_or(Trigger::None, Trigger::Source),
        })
    }

    /// Stores a trigger in the transaction that adds its assignment.
    pub(crate) async fn save_trigger(
        &self,
        transaction: &mut Transaction,
        caller: &Caller,
        assignment: &Assignment,
        key: Option<&str>,
        trigger: Trigger,
    ) -> Result<SavedTrigger> {
        let id = assignment.id();
        Ok(match trigger {
            Trigger::None => SavedTrigger::None,
            Trigger::Webhook(secret) => {
                let address = webhooks::first_address(caller, assignment, key);
                let hash = fingerprint(address.expose());
                transaction.add_webhook(id, &hash, self.seal_signing(id, secret)?.as_ref()).await?;
                SavedTrigger::Webhook { address }
            }
            Trigger::Source(position) => {
                transaction.add_reader(id, &ReaderProgress::new(position)).await?;
                SavedTrigger::None
            }
            Trigger::Label(cursor) => {
                let watch = self.new_watch(id, cursor)?;
                transaction.add_watch(&watch).await?;
                SavedTrigger::Label(Box::new(watch))
            }
        })
    }

    /// Stores the trigger of an assignment that was edited, and had the trigger `old`. One of the
    /// same kind keeps its address and its position.
    pub(crate) async fn replace_trigger(
        &self,
        transaction: &mut Transaction,
        caller: &Caller,
        assignment: &Assignment,
        old: &When,
        trigger: Trigger,
    ) -> Result<SavedTrigger> {
        let id = assignment.id();
        match (old, trigger) {
            (When::Webhook { .. }, Trigger::Webhook(secret)) => {
                transaction.rekey_webhook(id, self.seal_signing(id, secret)?.as_ref()).await?;
            }
            (When::Label { .. }, Trigger::Label(_)) => {}
            (_, Trigger::Source(fresh)) if reads_the_same(old, &assignment.plan().when) => {
                let new = &assignment.plan().when;
                transaction.renew_reader(id, |kept| carry_over(kept, fresh, old, new)).await?;
            }
            (_, trigger) => {
                transaction.close_triggers(id).await?;
                return self.save_trigger(transaction, caller, assignment, None, trigger).await;
            }
        }
        Ok(SavedTrigger::None)
    }

    /// Answers a repeated `key` as it was answered first.
    pub(crate) async fn repeat_trigger(
        self: &Arc<Self>,
        caller: &Caller,
        id: AssignmentId,
        key: &str,
        trigger: Trigger,
        mut warnings: Vec<SetupNotice>,
    ) -> Result<AssignmentSetup> {
        let saved = match trigger {
            Trigger::None | Trigger::Source(_) => None,
            Trigger::Label(_) => {
                self.open_watch(&id).await?.map(|watch| SavedTrigger::Label(Box::new(watch)))
            }
            Trigger::Webhook(secret) => {
                let address = self.repeat_webhook(caller, &id, key, secret).await?;
                if address.is_none() {
                    warnings.push(SetupNotice::FirstAddressGone { id: id.clone() });
                }
                address.map(|address| SavedTrigger::Webhook { address })
            }
        };
        self.finish_setup(id, saved.unwrap_or(SavedTrigger::None), warnings).await
    }

    /// After the commit: sets up the forge, and says what the owner must keep or do.
    pub(crate) async fn finish_setup(
        self: &Arc<Self>,
        id: AssignmentId,
        saved: SavedTrigger,
        warnings: Vec<SetupNotice>,
    ) -> Result<AssignmentSetup> {
        let added = AssignmentSetup {
            id,
            webhook_url: None,
            webhook_secret: None,
            webhook_steps: None,
            warnings,
        };
        match saved {
            SavedTrigger::None => Ok(added),
            SavedTrigger::Webhook { address } => {
                let url =
                    self.settings.daemon_url().await?.join(&format!("/hooks/{}", address.expose()));
                Ok(AssignmentSetup { webhook_url: Some(url), ..added })
            }
            SavedTrigger::Label(watch) => self.finish_watch_setup(*watch, added).await,
        }
    }

    /// Says that an event happened for an assignment. A repeat of its id gives its first firing.
    pub(crate) async fn fire(&self, id: &AssignmentId, event: TriggerEvent) -> Result<Firing> {
        self.fire_late(id, event, None).await
    }

    /// The same for one that may have fallen `due` earlier.
    async fn fire_late(
        &self,
        id: &AssignmentId,
        event: TriggerEvent,
        due: Option<Timestamp>,
    ) -> Result<Firing> {
        let mut transaction = self.store.begin().await?;
        let mut assignment = transaction.load_assignment(id).await?;
        if let Some(earlier) = transaction.firing_of_event(id, &event.id).await? {
            return Ok(earlier);
        }
        let events =
            assignment.fire_late(transaction.now, &event, due.unwrap_or(transaction.now))?;
        let origin = (Some(event.id.as_str()), event.truncated_data());
        let firing =
            save_firing(&mut transaction, &assignment, &events, origin, Attempt::Now).await?;
        transaction.commit().await?;
        Ok(firing)
    }
}

fn random_secret() -> Secret {
    random_hex::<32>().try_into().expect("hexadecimal is one plain word")
}
