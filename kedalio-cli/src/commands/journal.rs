//! `kedalio journal`: prints the latest lines of the journal of events.

use anyhow::Result;
use kedalio_api::{Items, JournalLine};

use crate::render::local_time;
use crate::session::OwnerSession;
use crate::terminal::{Format, Tone};

#[derive(Debug, clap::Args)]
pub(crate) struct JournalArgs {
    /// How many lines, at most 500
    #[arg(long, default_value_t = 50, value_parser = clap::value_parser!(u32).range(1..=500))]
    limit: u32,
    /// Only the lines before the one with this number
    #[arg(long, value_name = "NUMBER")]
    before: Option<u32>,
}

pub(crate) async fn run(
    session: &mut OwnerSession,
    JournalArgs { limit, before }: JournalArgs,
    format: Format,
) -> Result<()> {
    let before = before.map(|number| format!("&before={number}")).unwrap_or_default();
    let lines: Items<JournalLine> = session.get(&format!("/journal?limit={limit}{before}")).await?;
    let zone = session.localizer().await?.zone;
    format.print(&lines, |text, Items { items }| {
        if items.is_empty() {
            text.line("The journal has no lines.");
        }
        for line in items.iter().rev() {
            let at = local_time(line.at, &zone);
            text.styled(Tone::Quiet, format_args!("{:>5}  {at}  ", line.number));
            if let Some(project) = &line.project {
                text.styled(Tone::Strong, project).add(": ");
            }
            text.prose(&line.text).end_line();
        }
    })
}
