//! `kedalio journal`.

use std::process::ExitCode;

use kedalio_api::{Items, JournalLine, Preferences};

use crate::data::DataOption;
use crate::link::Link;
use crate::show::wall;
use crate::terminal::{Format, Tone};

#[derive(Debug, clap::Args)]
pub(crate) struct Arguments {
    /// How many lines, at most 500
    #[arg(long, default_value_t = 50, value_parser = clap::value_parser!(u32).range(1..=500))]
    limit: u32,
    /// Only the lines before the one with this number
    #[arg(long, value_name = "NUMBER")]
    before: Option<u32>,
    #[command(flatten)]
    data: DataOption,
    #[command(flatten)]
    format: Format,
}

pub(crate) async fn run(arguments: Arguments) -> anyhow::Result<ExitCode> {
    let Arguments { limit, before, data, format } = arguments;
    Link::with(&data.folder()?, async |link| {
        let before = before.map(|number| format!("&before={number}")).unwrap_or_default();
        let lines: Items<JournalLine> =
            link.get(&format!("/journal?limit={limit}{before}")).await?;
        let Preferences { zone, .. } = link.get("/preferences").await?;
        format.print(&lines, |text, Items { items }| {
            if items.is_empty() {
                text.line("The journal has no lines.");
            }
            for line in items.iter().rev() {
                let at = wall(line.at, &zone);
                text.toned(Tone::Quiet, format_args!("{:>5}  {at}  ", line.number));
                if let Some(project) = &line.project {
                    text.toned(Tone::Strong, project).add(": ");
                }
                text.line(&line.text);
            }
        })?;
        Ok(ExitCode::SUCCESS)
    })
    .await
}
