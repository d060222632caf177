//! `kedalio project offers`: suggests rules for calls that the owner keeps allowing, and adds them.

use anyhow::{Result, ensure};
use kedalio_api::{Items, Offer, Project};

use crate::session::OwnerSession;
use crate::terminal::{Format, Keyboard, Text, Tone};

#[derive(Debug, clap::Args)]
pub(crate) struct OffersArgs {
    /// Only the offers for this project
    name: Option<String>,
    /// Add this offered rule, without asking
    #[arg(long, value_name = "RULE")]
    accept: Option<String>,
}

pub(super) async fn run(
    session: &mut OwnerSession,
    OffersArgs { name, accept }: OffersArgs,
    format: Format,
) -> Result<()> {
    let mut items: Vec<Offer> = session.list("/offers").await?;
    items.retain(|offer| name.as_ref().is_none_or(|name| *name == offer.project));
    if let Some(rule) = accept {
        items.retain(|offer| offer.rule == rule);
        ensure!(!items.is_empty(), "`{rule}` is not on offer; `project set --allow` adds any rule");
        ensure!(items.len() == 1, "`{rule}` is on offer for several projects; name one");
        return add(session, &items[0], format).await;
    }

    let mut keyboard = Keyboard::open();
    if format.json || items.is_empty() || !keyboard.is_terminal() {
        return format.print(&Items { items }, |text, offers| {
            offers.items.iter().for_each(|offer| describe(text, offer));
            text.line(if offers.items.is_empty() {
                "No rule is on offer. One comes when you have allowed three like calls."
            } else {
                "To add one: kedalio project offers --accept RULE"
            });
        });
    }
    for offer in &items {
        let mut text = Text::new();
        describe(&mut text, offer);
        keyboard.show(&text);
        if keyboard.confirm("Add this rule?") {
            add(session, offer, format).await?;
        }
    }
    Ok(())
}

async fn add(session: &mut OwnerSession, offer: &Offer, format: Format) -> Result<()> {
    let project: Project = session.post("/offers/accept", offer).await?;
    let place = if offer.is_default { " in a closed sandbox" } else { "" };
    format.print_line(
        &project,
        format_args!("Agents in {} may now use {}{place}.", project.name, offer.rule),
    )
}

fn describe(text: &mut Text, offer: &Offer) {
    text.styled_line(Tone::Strong, format_args!("For {}", offer.project));
    text.list("allow", [&offer.rule]);
    if offer.is_default {
        text.line("Only in a closed sandbox, and with the other default rules of a new project.");
    }
}
