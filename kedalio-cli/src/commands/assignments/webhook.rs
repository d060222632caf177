//! `kedalio assignments new-hook`, and the one-time display of a webhook's address and secret.

use anyhow::Result;
use kedalio_api::{AddedAssignment, Secret};
use kedalio_core::assignment::AssignmentId;
use serde_json::json;

use crate::session::OwnerSession;
use crate::terminal::{Format, Text};

pub(super) async fn renew(
    session: &mut OwnerSession,
    id: &AssignmentId,
    format: Format,
) -> Result<()> {
    let path = format!("/assignments/{id}/hook");
    let renewed = session.client().await?.post(&path, &json!({})).await?;
    format.print(&renewed, |text, renewed| {
        describe(text.line(format_args!("{id} has a new webhook.")), renewed);
    })
}

/// An address or a secret stands alone on its line, so that it is copied whole.
pub(super) fn describe(text: &mut Text, added: &AddedAssignment) {
    let AddedAssignment { webhook_url, webhook_secret, webhook_steps, warnings, .. } = added;
    match (webhook_url, webhook_secret.as_ref().map(Secret::expose).zip(webhook_steps.as_ref())) {
        (Some(url), Some((secret, steps))) => {
            text.line(format_args!("Add its webhook on the forge. {steps} The address:")).line(url);
            text.line("The secret, which is not shown again:").line(secret);
        }
        (Some(url), None) => {
            text.line("Keep the webhook's address, since it is not shown again:").line(url);
        }
        (None, _) => {}
    }
    text.list("warning", warnings);
}
