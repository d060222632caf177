//! `kedalio run`: starts a team, follows it to its end, and sets the exit status.

mod display;
mod follow;
mod launch;
mod local;
mod prompts;
mod temporary_server;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use kedalio_core::{
    BudgetSpec, DurationSpec, Engine, RunId, RunState, TeamId, TeamView, Usd, Verification,
};

use self::display::RunDisplay;
use self::launch::Launch;
use super::{review, stop};
use crate::arguments::{Finishing, RestrictiveRules, engine_among};
use crate::data_folder::DataOption;
use crate::render;
use crate::session::OwnerSession;
use crate::signals::Signals;
use crate::terminal::Text;

const FAILED: u8 = 3;
const RAN_OUT: u8 = 4;
const STOPPED: u8 = 5;
const UNPUSHED: u8 = 6;
const CHECK_FAILED: u8 = 7;
const INTERRUPTED: u8 = 130;

#[derive(Debug, clap::Args)]
pub(crate) struct RunArgs {
    #[command(flatten)]
    start: Option<StartOptions>,
    /// Follow a team that already exists, instead of starting one
    #[arg(long, value_name = "TEAM", conflicts_with_all = ["StartOptions", "RestrictiveRules", "Finishing"])]
    follow: Option<TeamId>,
    #[command(flatten)]
    finishing: Finishing,
    #[command(flatten)]
    rules: RestrictiveRules,
    #[command(flatten)]
    data: DataOption,
}

#[derive(Debug, clap::Args)]
struct StartOptions {
    /// What the team is to do: the goal, the context, and what "done" means
    #[arg(required = false, required_unless_present = "follow")]
    brief: String,
    /// The most that the whole team may spend, in dollars [default: 10]
    #[arg(long, value_name = "AMOUNT", value_parser = Usd::from_typed, allow_hyphen_values = true)]
    budget: Option<Usd>,
    /// How long it may work, such as 90m or 2d [default: 24h]
    #[arg(long, value_name = "TIME", allow_hyphen_values = true)]
    deadline: Option<DurationSpec>,
    /// Levels of agents, the lead's included [default: 3]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    depth: Option<u32>,
    /// Agents at work at once [default: 4]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    concurrent: Option<u32>,
    /// Agents in all [default: 20]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    agents: Option<u32>,
    /// How long a request waits for an agent before it is passed up [default: 5m]
    #[arg(long, value_name = "TIME", allow_hyphen_values = true)]
    answer_within: Option<DurationSpec>,
    /// How long a request waits for you before it ends as unanswered [default: to the deadline]
    #[arg(long, value_name = "TIME", allow_hyphen_values = true)]
    owner_answer_within: Option<DurationSpec>,
    #[arg(help = format!(
        "The lead's engine, which its children inherit [default: the project's, or {}]",
        Engine::DEFAULT_HOSTED
    ))]
    #[arg(long, value_parser = engine_among(Engine::hosted()))]
    engine: Option<Engine>,
    /// The lead's model, which its children inherit [default: the project's first, or the engine's]
    #[arg(long, value_name = "NAME")]
    model: Option<String>,
    /// The host to run on [default: any that is online]
    #[arg(long, value_name = "NAME")]
    host: Option<String>,
    /// A folder in the git repository to work on [default: the current one]
    #[arg(long, value_name = "PATH")]
    repo: Option<PathBuf>,
    /// Work on this project, from its base branch, instead of on a checkout
    #[arg(long, value_name = "NAME", conflicts_with_all = ["repo", "trust_settings"])]
    project: Option<String>,
    /// Add the allow rules of .claude/settings.json to the project, without asking
    #[arg(long)]
    trust_settings: bool,
}

impl StartOptions {
    fn budget(&self) -> BudgetSpec {
        let Self { budget: cost, depth, concurrent, agents, deadline, .. } = *self;
        BudgetSpec { cost, depth, concurrent, agents, deadline }
    }
}

pub(crate) async fn run(
    RunArgs { start, follow, finishing, rules, data }: RunArgs,
) -> Result<ExitCode> {
    let launch = start.map(|start| Launch::new(start, finishing, &rules)).transpose()?;
    let installation = data.installation()?;
    let status = OwnerSession::with(&installation, async |session| {
        let mut display = RunDisplay::open();
        let (team, signals) = match (launch, follow) {
            (Some(launch), _) => launch.start(session, &mut display).await?,
            (None, team) => {
                let team = team.expect("the arguments have a brief or a team");
                attach(session, &team, &mut display).await?;
                (team, Signals::catch()?)
            }
        };
        follow_to_end(session, &team, &mut display, signals).await
    })
    .await;
    temporary_server::await_end(&installation).await?;
    status
}

async fn attach(session: &mut OwnerSession, team: &TeamId, display: &mut RunDisplay) -> Result<()> {
    let team = session.client().await?.team(team).await?;
    if team.state.is_live() {
        session.check_continues(&team.runs[0]).await?;
        temporary_server::ensure(session, Some(&team.id), display).await?;
    }
    Ok(())
}

/// Follows the team to its end, or stops it at Ctrl-C, and reports.
async fn follow_to_end(
    session: &mut OwnerSession,
    id: &TeamId,
    display: &mut RunDisplay,
    mut signals: Signals,
) -> Result<ExitCode> {
    let ended = tokio::select! {
        team = follow::until_the_end(session, id, display) => Some(team?),
        _ = signals.next() => None,
    };
    if let Some(team) = ended {
        report(session, display, &team).await;
        return Ok(status_of(&team).into());
    }
    display.warn("Stopping the team, and saving its work. Ctrl-C again leaves at once.");
    let lead = RunId::lead_of(id);
    tokio::select! {
        stopped = stop::stop(session, &lead) => {
            stopped?;
            let team = session.client().await?.team(id).await?;
            report(session, display, &team).await;
        }
        _ = signals.next() => display.warn(format_args!("To finish: kedalio stop {id}")),
    }
    Ok(INTERRUPTED.into())
}

async fn report(session: &mut OwnerSession, display: &mut RunDisplay, team: &TeamView) {
    let (mut text, changes) = (Text::new(), review::changes(session, team).await);
    render::team::report(text.end_line(), team, changes.as_ref());
    display.print(&text);
}

fn status_of(team: &TeamView) -> u8 {
    match team.state {
        RunState::Stopped => STOPPED,
        _ if team.verification == Verification::CheckFailed => CHECK_FAILED,
        RunState::Done if team.runs.iter().any(|run| run.push_problem.is_some()) => UNPUSHED,
        RunState::Done => 0,
        RunState::OutOfBudget | RunState::Expired => RAN_OUT,
        _ => FAILED,
    }
}
