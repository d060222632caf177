//! A run's conversation: its turns, and the waits between them.

use kedalio_core::api::Rest;

use super::inbox::Heard;
use super::{Active, Agent, clipped};
use crate::engine::{Session, Turn};
use crate::error::HostError;

const AFTER_A_RESTART: &str = "You were interrupted, and the commands that you had running were \
    ended. Your files are as you left them. Check where you were, and go on with your brief.";
const AFTER_A_STALL: &str = "Your last step was put off until it could be paid for. Go on.";

/// Drives the agent until the server says that its run is ending.
pub(super) async fn converse(
    session: &mut dyn Session,
    agent: &Agent,
    brief: &str,
) -> Result<(), HostError> {
    session.ready().await?;
    session.prompt(if session.is_resumed() { AFTER_A_RESTART } else { brief });
    loop {
        let turn = session.turn_end().await?;
        agent.confirm_mail().await?;
        agent.ledger().flush().await?;
        let goes_on = match (turn, agent.ledger().take_stall()) {
            (Turn::Said(words), _) => rest(session, agent, words).await?,
            (Turn::Failed(reason), None) => return Err(HostError::Run(reason)),
            (Turn::Failed(_), Some(needs)) => {
                let affordable = agent.ledger().wait_for(needs).await?;
                if affordable {
                    session.prompt(AFTER_A_STALL);
                }
                affordable
            }
        };
        if !goes_on {
            return Ok(());
        }
    }
}

/// Waits, at no cost, for the next turn to start. Says whether there is one.
async fn rest(session: &mut dyn Session, agent: &Agent, words: String) -> Result<bool, HostError> {
    let rest = Rest { summary: Some(clipped(words)).filter(|words| !words.is_empty()) };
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
