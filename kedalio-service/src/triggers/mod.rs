//! The events that come from outside: an assignment's own webhook, and labelled issues.
//!
//! Each makes an `TriggerEvent` whose id is the same however often it is seen, and the assignment
//! fires once for an id.

mod delivery;
mod flood;
mod labels;
mod looks;
#[cfg(test)]
mod tests;
mod webhooks;

use kedalio_api::{AddedAssignment, NewAssignment, Secret, SigningSecret};
use kedalio_core::assignment::{Assignment, AssignmentId};

pub use self::delivery::Delivery;
pub(crate) use self::flood::Floodgate;
pub(crate) use self::labels::Watch;
use self::looks::Floor;
pub(crate) use self::looks::Progress;
use crate::store::Desk;
use crate::tokens::random_bytes;
use crate::{Caller, Error, Result, Service};

/// What a new assignment needs beside its plan, found before any lock is taken.
pub(crate) enum Trigger {
    None,
    Webhook(Option<SigningSecret>),
    Label(Floor),
}

/// A trigger that is stored, and what only its adder will ever see of it.
pub(crate) enum Armed {
    None,
    Webhook { address: Secret },
    Label(Box<Watch>),
}

impl Service {
    /// Gives an assignment's own webhook a new address, or its label's webhook a new secret. The
    /// old one stops working.
    pub async fn renew_hook(&self, caller: &Caller, id: &AssignmentId) -> Result<AddedAssignment> {
        self.assignment(caller, id).await?;
        let armed = match self.open_watch(id).await? {
            Some(watch) => Armed::Label(Box::new(self.rekey(watch).await?)),
            None => Armed::Webhook { address: self.move_webhook(id).await? },
        };
        self.show_trigger(id.clone(), armed, Vec::new()).await
    }

    pub(crate) async fn prepare_trigger(&self, new: &NewAssignment) -> Result<Trigger> {
        Ok(match (&new.when.webhook, &new.when.label) {
            (Some(hook), _) => Trigger::Webhook(hook.secret.clone()),
            (_, Some(_)) => Trigger::Label(self.first_floor(&new.project).await?),
            _ => Trigger::None,
        })
    }

    /// Stores a trigger in the transaction that adds its assignment.
    pub(crate) async fn arm(
        &self,
        desk: &mut Desk,
        caller: &Caller,
        assignment: &Assignment,
        key: Option<&str>,
        trigger: Trigger,
    ) -> Result<Armed> {
        let id = assignment.id();
        Ok(match trigger {
            Trigger::None => Armed::None,
            Trigger::Webhook(secret) => {
                let address = webhooks::first_address(caller, assignment, key);
                self.add_webhook(desk, id, &address, secret).await?;
                Armed::Webhook { address }
            }
            Trigger::Label(floor) => Armed::Label(Box::new(self.add_watch(desk, id, floor).await?)),
        })
    }

    /// Answers a repeated `key` as it was answered first.
    pub(crate) async fn repeat_trigger(
        &self,
        caller: &Caller,
        id: AssignmentId,
        key: &str,
        trigger: Trigger,
        mut warnings: Vec<String>,
    ) -> Result<AddedAssignment> {
        let armed = match trigger {
            Trigger::None => None,
            Trigger::Label(_) => self.open_watch(&id).await?.map(|it| Armed::Label(Box::new(it))),
            Trigger::Webhook(secret) => {
                let address = self.repeat_webhook(caller, &id, key, secret).await?;
                warnings.extend(address.is_none().then(|| {
                    format!(
                        "its first address is gone, or was given to another token; `kedalio \
                         assignments new-hook {id}` makes a new one"
                    )
                }));
                address.map(|address| Armed::Webhook { address })
            }
        };
        self.show_trigger(id, armed.unwrap_or(Armed::None), warnings).await
    }

    /// After the commit: sets up the forge, and says what the owner must keep or do.
    pub(crate) async fn show_trigger(
        &self,
        id: AssignmentId,
        armed: Armed,
        warnings: Vec<String>,
    ) -> Result<AddedAssignment> {
        let added = AddedAssignment::new(id, warnings);
        match armed {
            Armed::None => Ok(added),
            Armed::Webhook { address } => {
                let url = self.lasting_url().await?.join(&format!("/hooks/{}", address.expose()));
                Ok(AddedAssignment { hook_url: Some(url), ..added })
            }
            Armed::Label(watch) => self.show_watch(*watch, added).await,
        }
    }
}

fn random_secret() -> Secret {
    hex::encode(random_bytes::<32>()).try_into().expect("hexadecimal is one plain word")
}

/// It never repeats the address, which may be a secret with a slip in it.
fn no_hook() -> Error {
    Error::NotFound("there is no such hook; its assignment may be closed, or have a new one".into())
}
