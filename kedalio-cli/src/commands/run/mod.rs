//! `kedalio run`: starts a team, follows it to its end, and sets the exit status.

mod detach;
mod display;
mod follow;
mod launch;
mod local;
mod prompts;
mod temporary_server;
mod typing;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use kedalio_api::Continuation;
use kedalio_core::{
    BudgetSpec, DurationSpec, Effort, Engine, RunId, RunState, RunView, TeamId, TeamView, Usd,
    Verification,
};
use tokio::signal::unix::{SignalKind, signal};

use self::display::RunDisplay;
use self::launch::Launch;
use super::{review, stop};
use crate::arguments::{Finishing, RestrictiveRules, engine_among, one_of, run_or_team};
use crate::data_folder::DataOption;
use crate::render;
use crate::session::OwnerSession;
use crate::signals::Signals;
use crate::terminal::Text;
use crate::typed_text;

const FAILED: u8 = 3;
const RAN_OUT: u8 = 4;
const STOPPED: u8 = 5;
const UNPUSHED: u8 = 6;
const CHECK_FAILED: u8 = 7;
const INTERRUPTED: u8 = 130;

/// What is settled when a team starts.
const NOT_WITH_CONTINUE: [&str; 15] = [
    "follow",
    "RestrictiveRules",
    "Finishing",
    "depth",
    "concurrent",
    "agents",
    "answer_within",
    "owner_answer_within",
    "engine",
    "model",
    "effort",
    "host",
    "repo",
    "project",
    "trust_settings",
];

#[derive(Debug, clap::Args)]
pub(crate) struct RunArgs {
    #[command(flatten)]
    start: Option<StartOptions>,
    /// Follow a team that already exists, instead of starting one
    #[arg(long, value_name = "TEAM", conflicts_with_all = ["StartOptions", "RestrictiveRules", "Finishing"])]
    follow: Option<TeamId>,
    /// Give the brief to a team or a run that has ended, in the same conversation and on the same
    /// branch. --budget then adds to what it has left
    #[arg(long = "continue", value_name = "ID", value_parser = run_or_team, conflicts_with_all = NOT_WITH_CONTINUE)]
    continued: Option<RunId>,
    /// Leave the team working, and print its id as the last line
    #[arg(short, long)]
    detach: bool,
    #[command(flatten)]
    finishing: Finishing,
    #[command(flatten)]
    rules: RestrictiveRules,
    #[command(flatten)]
    data: DataOption,
}

#[derive(Debug, clap::Args)]
struct StartOptions {
    /// What the team is to do: the goal, the context, and what "done" means. With -, standard input
    #[arg(required_unless_present_any = ["follow", "brief_file"])]
    brief: Option<String>,
    /// Read the brief from this file
    #[arg(long, value_name = "PATH", conflicts_with = "brief")]
    brief_file: Option<PathBuf>,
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
    /// What models that cost nothing may read and write for the team [default: 25000000]
    #[arg(long, value_name = "N")]
    tokens: Option<u64>,
    /// The lead's model, which its children inherit [default: the project's first, or the engine's]
    #[arg(long, value_name = "NAME")]
    model: Option<String>,
    /// How hard the team's models think [default: as each engine chooses]
    #[arg(long, value_name = "LEVEL", value_parser = one_of::<Effort>(&Effort::NAMES))]
    effort: Option<Effort>,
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
    fn read_brief(&self) -> Result<String> {
        match &self.brief_file {
            Some(path) => typed_text::of_file(path),
            None => typed_text::of_argument(self.brief.clone().unwrap_or_default()),
        }
    }

    fn budget(&self) -> BudgetSpec {
        let Self { budget: cost, depth, concurrent, agents, deadline, tokens, .. } = *self;
        BudgetSpec { cost, depth, concurrent, agents, deadline, tokens }
    }
}

/// Which team the command is about.
enum Target {
    New(Box<Launch>),
    Continued(RunId, Continuation),
    Existing(TeamId),
}

pub(crate) async fn run(args: RunArgs) -> Result<ExitCode> {
    let RunArgs { start, follow, continued, detach, finishing, rules, data } = args;
    let target = match (start, continued) {
        (None, _) => Target::Existing(follow.expect("the arguments have a brief or a team")),
        (Some(start), None) => Target::New(Launch::new(start, finishing, &rules)?.into()),
        (Some(start), Some(run)) => {
            let (brief, cost, deadline) = (start.read_brief()?, start.budget, start.deadline);
            Target::Continued(run, Continuation { brief, cost, deadline, key: None })
        }
    };
    let installation = data.installation()?;
    let status = OwnerSession::with(&installation, async |session| {
        let mut display = RunDisplay::open();
        let (team, signals) = match target {
            Target::New(launch) => launch.start(session, &mut display).await?,
            Target::Continued(run, more) => {
                continue_run(session, &run, &more, &mut display).await?
            }
            Target::Existing(team) => {
                attach(session, &team, &mut display).await?;
                (team, Signals::catch()?)
            }
        };
        if detach {
            return detach::leave(session, &team, &mut display).await.map(|()| ExitCode::SUCCESS);
        }
        follow_to_end(session, &team, &mut display, signals).await
    })
    .await;
    temporary_server::await_end(&installation).await?;
    status
}

async fn continue_run(
    session: &mut OwnerSession,
    id: &RunId,
    more: &Continuation,
    display: &mut RunDisplay,
) -> Result<(TeamId, Signals)> {
    let run = session.client().await?.run(id).await?;
    session.check_continues(&run).await?;
    temporary_server::ensure(session, Some(id.team()), display).await?;
    let signals = Signals::catch()?;
    let run: RunView = session.post(&format!("/runs/{id}/continue"), more).await?;
    display.print(Text::new().line(render::team::funds(&run)));
    Ok((run.team, signals))
}

async fn attach(session: &mut OwnerSession, team: &TeamId, display: &mut RunDisplay) -> Result<()> {
    let team = session.client().await?.team(team).await?;
    if team.state.is_live() {
        session.check_continues(&team.runs[0]).await?;
        temporary_server::ensure(session, Some(&team.id), display).await?;
    }
    Ok(())
}

/// Follows the team to its end, or stops it at Ctrl-C, and reports. Ctrl-\ leaves it working.
async fn follow_to_end(
    session: &mut OwnerSession,
    id: &TeamId,
    display: &mut RunDisplay,
    mut signals: Signals,
) -> Result<ExitCode> {
    let mut quits = signal(SignalKind::quit())?;
    let ended = tokio::select! {
        team = follow::until_the_end(session, id, display) => Some(team?),
        _ = signals.next() => None,
        _ = quits.recv() => return detach::leave(session, id, display).await.map(|()| ExitCode::SUCCESS),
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
