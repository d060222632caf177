//! The loop in which `kedalio run` follows a team to its end, reconnecting if the server restarts.

use std::time::Duration;

use anyhow::Result;
use kedalio_api::ClientError;
use kedalio_core::{TeamId, TeamView};
use tokio::time::{Instant, sleep, timeout_at};

use super::display::RunDisplay;
use super::prompts::RequestPrompter;
use super::temporary_server;
use super::typing::Typing;
use crate::commands::held_back;
use crate::session::OwnerSession;

/// How often the display is redrawn and input is read.
const TICK: Duration = Duration::from_millis(100);
/// An agent's present step changes with no event.
const REFRESH: Duration = Duration::from_secs(1);
/// Only a hint to look at once, so a chunk may cut it in two.
const RUN_ENDED: &str = r#""type":"run_ended""#;
const SERVER_POLL_INTERVAL: Duration = Duration::from_millis(300);

struct Follower<'a> {
    session: &'a mut OwnerSession,
    team: &'a TeamId,
    display: &'a mut RunDisplay,
    prompter: RequestPrompter,
    typing: Typing,
    is_disconnected: bool,
}

/// Returns the team once it has ended.
pub(super) async fn until_the_end(
    session: &mut OwnerSession,
    team: &TeamId,
    display: &mut RunDisplay,
) -> Result<TeamView> {
    let prompter = RequestPrompter::new();
    let mut follower = Follower {
        session,
        team,
        display,
        prompter,
        typing: Typing::default(),
        is_disconnected: false,
    };
    loop {
        match follower.while_connected().await {
            Ok(Some(team)) => return Ok(team),
            // A stream also ends when its token is renewed, so retry before assuming an outage.
            Ok(None) => continue,
            Err(error) if error.downcast_ref().is_some_and(ClientError::is_transient) => {}
            Err(error) => return Err(error),
        }
        follower.recover_server().await?;
    }
}

impl Follower<'_> {
    /// The team at its end, or None if its stream of events ends first.
    async fn while_connected(&mut self) -> Result<Option<TeamView>> {
        let id = self.team;
        // Events only say when to fetch again. The stream opens first, so that none is missed.
        let mut events = self.session.client().await?.stream(&format!("/events?team={id}")).await?;
        if std::mem::take(&mut self.is_disconnected) {
            self.display.warn("The server is back.");
        }
        loop {
            let team = self.session.client().await?.team(id).await?;
            let waiting = format!("team={id}&holder=owner&state=pending");
            let waiting = self.session.client().await?.all_requests(&waiting).await?;
            self.prompter.drop_if_ended(&waiting, self.session, self.display).await?;
            let (mut has_changed, fetched) = (false, Instant::now());
            while !has_changed && fetched.elapsed() < REFRESH {
                // What still waits after the end is work that is held back.
                if !team.state.is_live()
                    && !self.typing.is_open(self.display)
                    && !self.prompter.has_more_to_ask(&waiting, self.display)
                {
                    return Ok(Some(held_back::await_pushes(self.session, id).await?));
                }
                let is_reading = self.prompter.is_being_read(self.display);
                if is_reading
                    || !self.typing.step(&team.runs[0].id, self.session, self.display).await
                {
                    if !is_reading {
                        self.display.update(&team);
                    }
                    self.prompter.step(&team, &waiting, self.session, self.display).await?;
                }
                let next_tick = Instant::now() + TICK;
                while let Ok(chunk) = timeout_at(next_tick, events.chunk()).await {
                    let Ok(Some(chunk)) = chunk else { return Ok(None) };
                    has_changed = true;
                    let may_be_over = String::from_utf8_lossy(&chunk).contains(RUN_ENDED);
                    if may_be_over || Instant::now() >= next_tick {
                        break;
                    }
                }
            }
        }
    }

    /// Restarts a temporary server. A daemon is waited for, since only the user knows its options.
    async fn recover_server(&mut self) -> Result<()> {
        let is_temporary = self.session.server().is_some_and(|server| server.is_temporary);
        self.prompter.start_over();
        if !std::mem::replace(&mut self.is_disconnected, true) {
            self.display.warn(if is_temporary {
                "The server went away. Starting it again."
            } else {
                "The server went away. The team goes on when `kedalio serve` is back."
            });
        }
        loop {
            sleep(SERVER_POLL_INTERVAL).await;
            self.session.reconnect().await?;
            if self.session.server().is_some() {
                return Ok(());
            }
            if is_temporary {
                return temporary_server::start(self.session).await;
            }
            // It may have been stopped meanwhile, which needs no server.
            if !self.session.client().await?.team(self.team).await?.state.is_live() {
                self.is_disconnected = false;
                return Ok(());
            }
        }
    }
}
