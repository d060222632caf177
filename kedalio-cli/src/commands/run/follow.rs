//! Following a team to its end, through any restart of its server.

use std::time::Duration;

use kedalio_api::ClientError;
use kedalio_core::{Request, TeamId, TeamView};
use tokio::time::{Instant, sleep, timeout_at};

use super::own_server;
use super::questions::Questions;
use super::screen::Screen;
use crate::link::Link;

/// How often the screen and the keyboard are attended to.
const TICK: Duration = Duration::from_millis(100);
const LOOK_FOR_SERVER: Duration = Duration::from_millis(300);

pub(super) struct Follower<'a> {
    link: &'a mut Link,
    team: &'a TeamId,
    screen: &'a mut Screen,
    questions: Questions,
    is_cut_off: bool,
}

impl<'a> Follower<'a> {
    pub(super) fn new(link: &'a mut Link, team: &'a TeamId, screen: &'a mut Screen) -> Self {
        Self { link, team, screen, questions: Questions::new(), is_cut_off: false }
    }

    pub(super) async fn until_the_end(mut self) -> anyhow::Result<TeamView> {
        loop {
            match self.while_connected().await {
                Ok(Some(team)) => return Ok(team),
                // A stream also ends when its token is renewed, so only a new try tells.
                Ok(None) => continue,
                Err(error) if error.downcast_ref().is_some_and(ClientError::is_transient) => {}
                Err(error) => return Err(error),
            }
            self.regain_server().await?;
        }
    }

    /// The team at its end, or None if its stream of events ends first.
    async fn while_connected(&mut self) -> anyhow::Result<Option<TeamView>> {
        let id = self.team;
        // Events only say when to look again. The stream opens first, so that none is missed.
        let mut events = self.link.client().await?.stream(&format!("/events?team={id}")).await?;
        if std::mem::take(&mut self.is_cut_off) {
            self.screen.say("The server is back.");
        }
        loop {
            let team = self.link.client().await?.team(id).await?;
            let waiting = format!("/requests?team={id}&holder=owner&state=pending");
            let waiting: Vec<Request> = self.link.list(&waiting).await?;
            self.questions.drop_if_ended(&waiting, self.link, self.screen).await?;
            if !team.state.is_live() {
                return Ok(Some(team));
            }
            let mut has_changed = false;
            while !has_changed {
                if !self.questions.has_the_screen(self.screen) {
                    self.screen.update(&team);
                }
                self.questions.attend(&team, &waiting, self.link, self.screen).await?;
                let next_tick = Instant::now() + TICK;
                while let Ok(chunk) = timeout_at(next_tick, events.chunk()).await {
                    if !matches!(chunk, Ok(Some(_))) {
                        return Ok(None);
                    }
                    has_changed = true;
                    if Instant::now() >= next_tick {
                        break;
                    }
                }
            }
        }
    }

    /// A temporary server is started again. The user's own is theirs to start, with its options.
    async fn regain_server(&mut self) -> anyhow::Result<()> {
        let is_temporary = self.link.server().is_some_and(|server| server.is_temporary);
        self.questions.start_over();
        if !std::mem::replace(&mut self.is_cut_off, true) {
            self.screen.say(match is_temporary {
                true => "The server went away. Starting it again.",
                false => "The server went away. The team goes on when `kedalio serve` is back.",
            });
        }
        loop {
            sleep(LOOK_FOR_SERVER).await;
            self.link.reconnect().await?;
            if self.link.server().is_some() {
                return Ok(());
            }
            if is_temporary {
                return own_server::start(self.link).await;
            }
            // It may have been stopped meanwhile, which takes no server.
            if !self.link.client().await?.team(self.team).await?.state.is_live() {
                self.is_cut_off = false;
                return Ok(());
            }
        }
    }
}
