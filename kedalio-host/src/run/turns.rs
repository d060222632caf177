//! A run's conversation: its turns, and the waits between them.

use std::time::{Duration, SystemTime};

use kedalio_api::EndTurn;
use kedalio_core::{MessageBody, Timestamp};

use super::inbox::Heard;
use super::{Active, Agent, clipped};
use crate::engine::{Session, Turn};
use crate::error::HostError;
use crate::meter::Setback;

const AFTER_A_RESTART: &str = "You were interrupted, and the commands that you had running were \
    ended. Your files are as you left them. Check where you were, and go on with your brief.";
const AFTER_A_STALL: &str = "Your last step was put off until it could be paid for. Go on.";
const AFTER_A_RESET: &str = "Your last step was put off by a usage limit, which has reset. Go on.";
const AFTER_A_CUT: &str =
    "Your last answer was cut off at its length limit. Go on, in smaller steps.";

/// The least waits at usage limits in a row, in seconds. A provider may name no time for the reset,
/// or still refuse once that has come.
const RESET_PAUSES: [u64; 4] = [10, 300, 900, 3_600];

/// Drives the agent until the server says that its run is ending.
pub(super) async fn converse(
    session: &mut dyn Session,
    agent: &Agent,
    brief: &str,
) -> Result<(), HostError> {
    session.ready().await?;
    session.prompt(&opening(agent, brief, session.is_resumed()).await?);
    let mut limits_in_a_row = 0;
    loop {
        let turn = session.turn_end().await?;
        agent.confirm_mail().await?;
        agent.ledger().flush().await?;
        let earlier_limits = std::mem::take(&mut limits_in_a_row);
        let (goes_on, prompt) = match (turn, agent.ledger().take_setback()) {
            (Turn::Said(words), _) => (rest(session, agent, words).await?, None),
            (Turn::Failed(reason), None) | (_, Some(Setback::Fault(reason))) => {
                return Err(HostError::Run(reason));
            }
            (_, Some(Setback::CutShort)) => (true, Some(AFTER_A_CUT)),
            (_, Some(Setback::Unaffordable(needs))) => {
                (agent.ledger().wait_for(needs).await?, Some(AFTER_A_STALL))
            }
            (_, Some(Setback::UsageLimit(reset))) => {
                limits_in_a_row = earlier_limits + 1;
                (wait_for_reset(agent, reset, earlier_limits).await?, Some(AFTER_A_RESET))
            }
        };
        if !goes_on {
            return Ok(());
        }
        if let Some(prompt) = prompt {
            session.prompt(prompt);
        }
    }
}

/// Says whether the run is still active after it.
async fn wait_for_reset(
    agent: &Agent,
    reset: Option<Timestamp>,
    earlier_limits: usize,
) -> Result<bool, HostError> {
    let pause = Duration::from_secs(RESET_PAUSES[earlier_limits.min(RESET_PAUSES.len() - 1)]);
    let soonest = Timestamp::from(SystemTime::now() + pause);
    Ok(agent.ledger().wait_for_reset(reset.unwrap_or(soonest).max(soonest)).await?)
}

/// What a new engine is told first.
async fn opening(agent: &Agent, brief: &str, is_resumed: bool) -> Result<String, HostError> {
    let mail = agent.client.inbox(&agent.id).await?;
    if !mail.iter().any(|mail| matches!(mail.letter, MessageBody::FollowUp { .. })) {
        return Ok(if is_resumed { AFTER_A_RESTART } else { brief }.to_owned());
    }
    let news = agent.news(usize::MAX).await?.unwrap_or_default();
    Ok(if is_resumed { news } else { format!("Your earlier brief was:\n{brief}\n\n{news}") })
}

/// Waits, at no cost, for the next turn to start. Says whether there is one.
async fn rest(session: &mut dyn Session, agent: &Agent, words: String) -> Result<bool, HostError> {
    let rest = EndTurn { summary: Some(clipped(words)).filter(|words| !words.is_empty()) };
    while agent.client.rest(&agent.id, &rest).await?.is_active() {
        let heard = tokio::select! {
            biased;
            () = session.turn_start() => return Ok(true),
            heard = agent.listen() => heard?,
        };
        if let Heard::News(news) = heard {
            session.prompt(&news);
            return Ok(true);
        }
    }
    Ok(false)
}
