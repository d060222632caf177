//! The loop that prompts an agent turn by turn, and waits in between for messages or money.

use std::time::Duration;

use kedalio_api::conversation::StepContent;
use kedalio_api::{EndTurn, UsageLimit};
use kedalio_core::{Actor, InboxEntry, MessageBody, RunView, Timestamp};

use super::agent::Agent;
use super::background::BackgroundWait;
use super::inbox::Polled;
use crate::driver::{Session, TurnEnd};
use crate::error::{HostError, Result};
use crate::meter::{CallProblem, now};
use crate::obstacle;

const AFTER_RESTART: &str = "You were interrupted, and the commands that you had running were \
    ended. Your files are as you left them. Check where you were, and go on with your brief.";
const AFTER_MOVE: &str = "You now work on another machine. Your files are those of your last pushed \
    commit, so later changes may be missing: check, and make them again. Your tree is now at";
const AFTER_FUNDING: &str = "Your last step was put off until it could be paid for. Go on.";
const AFTER_LIMIT_RESET: &str =
    "Your last step was put off by a usage limit, which has reset. Go on.";
const AFTER_OUTAGE: &str = "Your last step was put off, since the model was out of reach. Go on.";
const AFTER_CUT_OFF: &str =
    "Your last answer was cut off at its length limit. Go on, in smaller steps.";

/// Each warning costs a turn, and an agent may fail to mend its commits.
const WARNINGS_MAX: usize = 3;

/// The minimum wait, in seconds, at each consecutive usage limit. A provider may name no time for
/// the reset, or still refuse once that has come.
const RESET_PAUSES: [u64; 4] = [10, 300, 900, 3_600];

/// What a run needs once its engine is closed.
pub(super) enum Next {
    /// Nothing: it is ending, or its host is.
    End,
    /// To be taken up anew: for its check, on another account, or after its engine has died.
    StartOver,
}

/// Drives the agent for as long as its run needs this engine.
pub(super) async fn converse(
    session: &mut dyn Session,
    agent: &Agent,
    run: &RunView,
) -> Result<Next> {
    session.ready().await?;
    // A restart of the host does not end the wait for a usage limit to reset.
    if let Some(until) = agent.client.run(&agent.id).await?.limited_until
        && let Some(next) = wait_for_reset(agent, run, until).await?
    {
        return Ok(next);
    }
    session.prompt(&first_prompt(agent, run, session.is_resumed()).await?);
    let (mut limits_in_a_row, mut warnings, mut background) =
        (0, Vec::new(), BackgroundWait::default());
    loop {
        let turn = session.turn_end().await?;
        agent.inbox.confirm().await?;
        let ((), booked) = tokio::join!(agent.recorder.flush(), agent.ledger.flush());
        booked?;
        let earlier_limits = std::mem::take(&mut limits_in_a_row);
        let (next, prompt) = match (turn, agent.ledger.take_problem()) {
            (TurnEnd::Finished(summary), _) => {
                if background.wait(session, agent).await? {
                    continue;
                }
                match new_warning(agent, &mut warnings).await {
                    Some(warning) => {
                        agent.recorder.notice(&warning);
                        session.prompt(&warning);
                        (None, None)
                    }
                    None => (wait_for_next_turn(session, agent, summary).await?, None),
                }
            }
            (TurnEnd::Failed(reason), None) | (_, Some(CallProblem::Refused(reason))) => {
                return Err(HostError::Run(reason));
            }
            (_, Some(CallProblem::CutShort)) => (None, Some(AFTER_CUT_OFF)),
            (_, Some(CallProblem::Outage)) => {
                agent.ledger.outage.wait().await;
                (None, Some(AFTER_OUTAGE))
            }
            (_, Some(CallProblem::Unaffordable(needs))) => {
                ((!agent.ledger.wait_for(needs).await?).then_some(Next::End), Some(AFTER_FUNDING))
            }
            (_, Some(CallProblem::UsageLimit(reset))) => {
                limits_in_a_row = earlier_limits + 1;
                let pause = RESET_PAUSES[earlier_limits.min(RESET_PAUSES.len() - 1)];
                let soonest = now() + Duration::from_secs(pause);
                let until = reset.unwrap_or(soonest).max(soonest);
                (wait_for_reset(agent, run, until).await?, Some(AFTER_LIMIT_RESET))
            }
        };
        if let Some(next) = next {
            return Ok(next);
        }
        if let Some(prompt) = prompt {
            agent.recorder.notice(prompt);
            session.prompt(prompt);
        }
    }
}

/// None when this engine can go on. `started` is the run as it was when the engine started.
async fn wait_for_reset(
    agent: &Agent,
    started: &RunView,
    until: Timestamp,
) -> Result<Option<Next>> {
    let run = agent
        .ledger
        .wait_for_reset(&UsageLimit { until, account: started.account.clone() })
        .await?;
    Ok(match run.is_active() {
        true => (run.account != started.account).then_some(Next::StartOver),
        false => Some(Next::End),
    })
}

/// What screening has against the agent's commits, unless it was told so when an earlier turn ended.
/// A failure is left to the last push, which screens them again.
async fn new_warning(agent: &Agent, earlier: &mut Vec<String>) -> Option<String> {
    let obstacles = agent.publisher.screen_branch().await.ok().filter(|it| !it.is_empty())?;
    let warning =
        format!("{}. Then give your whole summary again.", obstacle::for_agent(&obstacles));
    let is_new = !earlier.contains(&warning) && earlier.len() < WARNINGS_MAX;
    is_new.then(|| {
        earlier.push(warning.clone());
        warning
    })
}

/// What a new engine is told first.
async fn first_prompt(agent: &Agent, run: &RunView, is_resumed: bool) -> Result<String> {
    let (brief, entries) = (&run.brief, agent.client.inbox(&agent.id).await?);
    if !is_resumed {
        let from = run.parent.clone().map_or(Actor::Owner, Actor::Run);
        agent.recorder.record(StepContent::Message { from, text: brief.clone() });
    }
    let is_new_work = |entry: &InboxEntry| {
        use MessageBody::{CheckFailed, Continued, FollowUp, Rework};
        matches!(
            entry.body,
            FollowUp { .. } | CheckFailed { .. } | Rework { .. } | Continued { .. }
        )
    };
    let moved =
        agent.has_moved.get().map(|()| format!("{AFTER_MOVE} {}\n", agent.context.worktree));
    if !entries.iter().any(is_new_work) {
        if !is_resumed {
            return Ok(brief.clone());
        }
        let notice = moved.map_or(AFTER_RESTART.to_owned(), |it| it + "Go on with your brief.");
        agent.recorder.notice(&notice);
        return Ok(notice);
    }
    let messages = agent.inbox.take(usize::MAX).await?.unwrap_or_default();
    Ok(if is_resumed {
        moved.unwrap_or_default() + &messages
    } else {
        format!("Your earlier brief was:\n{brief}\n\n{messages}")
    })
}

/// Waits, at no cost, for the next turn to start. None when one has.
async fn wait_for_next_turn(
    session: &mut dyn Session,
    agent: &Agent,
    summary: String,
) -> Result<Option<Next>> {
    let summary = agent.fit_text(&summary);
    let end = EndTurn { summary: Some(summary).filter(|summary| !summary.is_empty()) };
    loop {
        let run = agent.client.end_turn(&agent.id, &end).await?;
        if !run.is_active() || run.awaits_check() {
            return Ok(Some(if run.is_active() { Next::StartOver } else { Next::End }));
        }
        let polled = tokio::select! {
            biased;
            () = session.turn_start() => return Ok(None),
            polled = agent.inbox.poll() => polled?,
        };
        if let Polled::Messages(messages) = polled {
            session.prompt(&messages);
            return Ok(None);
        }
    }
}
