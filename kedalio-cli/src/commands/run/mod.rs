//! `kedalio run`.

mod follow;
mod local;
mod own_server;
mod plan;
mod questions;
mod screen;

use std::path::PathBuf;
use std::process::ExitCode;

use kedalio_core::{BudgetSpec, DurationSpec, Engine, RunId, RunState, TeamId, TeamView, Usd};

use self::follow::Follower;
use self::plan::Plan;
use self::screen::Screen;
use super::{RestrictiveRules, stop};
use crate::data::DataOption;
use crate::link::Link;
use crate::show;
use crate::signals::Signals;
use crate::terminal::{Text, Tone};

const FAILED: u8 = 3;
const RAN_OUT: u8 = 4;
const STOPPED: u8 = 5;
const UNPUSHED: u8 = 6;
const INTERRUPTED: u8 = 130;

#[derive(Debug, clap::Args)]
pub(crate) struct Arguments {
    #[command(flatten)]
    start: Option<Start>,
    /// Follow a team that is already there, instead of starting one
    #[arg(long, value_name = "TEAM", conflicts_with_all = ["Start", "RestrictiveRules"])]
    follow: Option<TeamId>,
    #[command(flatten)]
    rules: RestrictiveRules,
    #[command(flatten)]
    data: DataOption,
}

#[derive(Debug, clap::Args)]
struct Start {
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
    /// How long an agent may hold a request before it climbs [default: 5m]
    #[arg(long, value_name = "TIME", allow_hyphen_values = true)]
    answer_within: Option<DurationSpec>,
    /// The lead's engine, which its children inherit [default: the project's, or claude-code]
    #[arg(long, value_parser = super::hosted_engine())]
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
    /// Add the allow rules of .claude/settings.json to the project, with no question
    #[arg(long)]
    trust_settings: bool,
}

impl Start {
    fn budget(&self) -> BudgetSpec {
        let Self { budget: cost, depth, concurrent, agents, deadline, .. } = *self;
        BudgetSpec { cost, depth, concurrent, agents, deadline }
    }
}

pub(crate) async fn run(arguments: Arguments) -> anyhow::Result<ExitCode> {
    let Arguments { start, follow, rules, data } = arguments;
    let plan = start.map(|start| Plan::new(start, &rules)).transpose()?;
    let folder = data.folder()?;
    let status = Link::with(&folder, async |link| {
        let mut screen = Screen::open();
        let (team, signals) = match (plan, follow) {
            (Some(plan), _) => plan.start(link, &mut screen).await?,
            (None, team) => {
                let team = team.expect("the arguments have a brief or a team");
                take_up(link, &team, &mut screen).await?;
                (team, Signals::catch()?)
            }
        };
        attend(link, &team, &mut screen, signals).await
    })
    .await;
    own_server::await_end(&folder).await?;
    status
}

async fn take_up(link: &mut Link, team: &TeamId, screen: &mut Screen) -> anyhow::Result<()> {
    let team = link.client().await?.team(team).await?;
    if team.state.is_live() {
        link.check_continues(&team.runs[0]).await?;
        own_server::ensure(link, Some(&team.id), screen).await?;
    }
    Ok(())
}

/// Follows the team to its end, or stops it at Ctrl-C, and reports.
async fn attend(
    link: &mut Link,
    id: &TeamId,
    screen: &mut Screen,
    mut signals: Signals,
) -> anyhow::Result<ExitCode> {
    let ended = tokio::select! {
        team = Follower::new(link, id, screen).until_the_end() => Some(team?),
        _ = signals.next() => None,
    };
    if let Some(team) = ended {
        report(screen, &team);
        return Ok(status_of(&team).into());
    }
    screen.say("Stopping the team, and saving its work. Ctrl-C again leaves at once.");
    let lead = RunId::lead_of(id);
    tokio::select! {
        stopped = stop::stop(link, &lead) => {
            stopped?;
            report(screen, &link.client().await?.team(id).await?);
        }
        _ = signals.next() => screen.say(format_args!("To finish: kedalio stop {id}")),
    }
    Ok(INTERRUPTED.into())
}

fn report(screen: &mut Screen, team: &TeamView) {
    let mut text = Text::new();
    show::team::report(text.end_line(), team);
    let lead = &team.runs[0];
    if let Some(exhaustion) = show::team::exhaustion(lead) {
        text.toned(Tone::Caution, exhaustion).end_line();
    }
    screen.print(&text);
}

fn status_of(team: &TeamView) -> u8 {
    match team.state {
        RunState::Done if team.runs.iter().any(|run| run.push_problem.is_some()) => UNPUSHED,
        RunState::Done => 0,
        RunState::OutOfBudget | RunState::Expired => RAN_OUT,
        RunState::Stopped => STOPPED,
        _ => FAILED,
    }
}
