//! Sends what the owner types in `kedalio run` to the lead, while no request is being asked.

use kedalio_core::RunId;

use super::display::RunDisplay;
use super::prompts::is_an_answer;
use crate::commands::message;
use crate::session::OwnerSession;
use crate::terminal::{Input, Text};

const PROMPT: &str = "Message to the lead, or nothing to go back:";

#[derive(Default)]
pub(super) struct Typing {
    is_open: bool,
}

impl Typing {
    pub(super) fn is_open(&self, display: &RunDisplay) -> bool {
        self.is_open && !display.keyboard.is_closed()
    }

    /// Takes the next step, and says whether a message is being typed, which nothing may disturb.
    pub(super) async fn step(
        &mut self,
        lead: &RunId,
        session: &mut OwnerSession,
        display: &mut RunDisplay,
    ) -> bool {
        if !display.keyboard.is_terminal() {
            return false;
        }
        // A paste of several lines is one message.
        let mut lines = String::new();
        while let Input::Line(line) = display.take_line() {
            lines += &line;
        }
        if lines.is_empty() {
            return self.is_open(display);
        }
        let (text, was_open) = (lines.trim(), std::mem::take(&mut self.is_open));
        if text.is_empty() && !was_open {
            display.prompt(PROMPT);
            self.is_open = true;
        // A stray "y" was meant for a request that has just gone.
        } else if !text.is_empty() && (was_open || !text.lines().all(is_an_answer)) {
            match message::send(session, lead, text.to_owned()).await {
                Ok(_) => display.show(Text::new().prose_field("sent", text)),
                Err(error) => {
                    display.show(Text::new().prose_field("not sent", text));
                    display.warn(error);
                }
            }
        }
        self.is_open
    }
}
