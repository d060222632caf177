//! `kedalio logs`: prints an agent's conversation, and follows it.

use std::time::Duration;

use anyhow::Result;
use kedalio_api::ClientError;
use kedalio_api::conversation::Step;
use kedalio_core::RunId;

use crate::arguments::run_or_team;
use crate::render::conversation::Printer;
use crate::session::OwnerSession;
use crate::terminal::{Format, print_line};

/// How soon the end of a run, or the return of its server, is noticed.
const WAIT: Duration = Duration::from_secs(2);

#[derive(Debug, clap::Args)]
pub(crate) struct LogsArgs {
    /// A run, or a team for its lead
    #[arg(value_name = "ID", value_parser = run_or_team)]
    run: RunId,
    /// Go on printing until the run ends
    #[arg(short, long)]
    follow: bool,
    /// Begin with the last N steps
    #[arg(long, value_name = "N")]
    tail: Option<u32>,
    /// Print all that is kept of each input, edit and output, and not only its first and last lines
    #[arg(long)]
    full: bool,
}

pub(crate) async fn run(session: &mut OwnerSession, args: LogsArgs, format: Format) -> Result<()> {
    let LogsArgs { run, follow, tail, full } = args;
    let last = session.client().await?.last_steps(&run, 1).await?.pop().map(|step| step.number);
    if last.is_none() && !follow && !format.json {
        return print_line(format_args!("{run} has no conversation yet."));
    }
    let mut after = last.zip(tail).map_or(0, |(last, tail)| last.saturating_sub(tail));
    let mut printer = Printer::new(full);
    loop {
        match next_page(session, &run, after, follow).await {
            Ok(None) => return Ok(()),
            Ok(Some(steps)) => {
                for step in &steps {
                    format.print(step, |text, step| printer.step(text, step))?;
                    after = step.number;
                }
            }
            Err(error) if follow && error.downcast_ref().is_some_and(ClientError::is_transient) => {
                tokio::time::sleep(WAIT).await;
                session.reconnect().await?;
            }
            Err(error) => return Err(error),
        }
    }
}

/// None when nothing more is to come.
async fn next_page(
    session: &mut OwnerSession,
    run: &RunId,
    after: u32,
    follow: bool,
) -> Result<Option<Vec<Step>>> {
    let client = session.client().await?;
    // Asked first, since a host sends the last steps before the run ends.
    let may_go_on = follow && client.run(run).await?.state.is_live();
    let steps = client.steps_after(run, after, if follow { WAIT } else { Duration::ZERO }).await?;
    Ok((may_go_on || !steps.is_empty()).then_some(steps))
}
