//! Prompts the owner with each waiting request during `kedalio run`, and sends the answer.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use anyhow::Result;
use kedalio_api::{ClientError, PublicUrl};
use kedalio_core::{Answer, Request, RequestId, TeamView};

use super::display::RunDisplay;
use crate::commands::answer::{self, Choice};
use crate::render;
use crate::session::OwnerSession;
use crate::terminal::{Input, Text, Tone};

/// Keys typed this soon after a prompt went away were meant for it, and not for the next one.
const PAUSE_BETWEEN_PROMPTS: Duration = Duration::from_millis(1_200);

const PROMPT: &str = "Allow it? [y]es, for this [s]ession, or [n]o with an optional note:";
const PROMPT_WITH_RULE: &str =
    "Allow it? [y]es, for this [s]ession, always in this [p]roject, or [n]o with an optional note:";
const PUSH_PROMPT: &str = "Push it? [y]es, or [n]o with an optional note:";
const SERIOUS_PROMPT: &str = "Allow it at that link, or say [n]o with an optional note:";

const QUESTION_PROMPT: &str = "Your answer, or a choice's number:";

pub(super) struct RequestPrompter {
    open: Option<Prompt>,
    /// Those that were answered here, or left for `kedalio answer`.
    done: HashSet<RequestId>,
    quiet_until: Instant,
}

struct Prompt {
    request: Request,
    /// The allow rules that "always" would add to the project.
    rules: Vec<String>,
    is_asked: bool,
}

impl RequestPrompter {
    pub(super) fn new() -> Self {
        Self { open: None, done: HashSet::new(), quiet_until: Instant::now() }
    }

    /// Whether a person is reading a prompt, which no other output may scroll away.
    pub(super) fn is_being_read(&self, display: &RunDisplay) -> bool {
        self.open.is_some() && display.keyboard.is_terminal()
    }

    /// Whether a person is at the terminal, and one of `waiting` is still to be answered there.
    pub(super) fn has_more_to_ask(&self, waiting: &[Request], display: &RunDisplay) -> bool {
        let keyboard = &display.keyboard;
        keyboard.is_terminal()
            && !keyboard.is_closed()
            && !keyboard.is_in_background()
            && waiting.iter().any(|request| !self.done.contains(&request.id))
    }

    /// Drops the open question. If its request still waits, it is shown again.
    pub(super) fn start_over(&mut self) {
        self.open = None;
        self.quiet_until = Instant::now() + PAUSE_BETWEEN_PROMPTS;
    }

    /// Drops the open question if its request has changed, as when it is answered elsewhere.
    pub(super) async fn drop_if_ended(
        &mut self,
        waiting: &[Request],
        session: &mut OwnerSession,
        display: &mut RunDisplay,
    ) -> Result<()> {
        // That the agent has stopped waiting changes nothing about the question.
        let is_same =
            |shown: &Request, now: &Request| (&shown.id, shown.serious) == (&now.id, now.serious);
        let Some(open) =
            self.open.take_if(|open| !waiting.iter().any(|now| is_same(&open.request, now)))
        else {
            return Ok(());
        };
        self.start_over();
        let now: Request = session.get(&format!("/requests/{}", open.request.id)).await?;
        let ending = render::request::ending(&now);
        display.show(
            Text::new().prose(format_args!("Request {}: {ending}", now.id)).end_line().end_line(),
        );
        Ok(())
    }

    /// Takes the next step, without waiting for input. `waiting` has the newest first.
    pub(super) async fn step(
        &mut self,
        team: &TeamView,
        waiting: &[Request],
        session: &mut OwnerSession,
        display: &mut RunDisplay,
    ) -> Result<()> {
        if self.open.is_none() {
            let next = waiting.iter().rev().find(|request| !self.done.contains(&request.id));
            let Some(request) = next else { return Ok(()) };
            let rules = session.list(&format!("/requests/{}/rules", request.id)).await?;
            self.open =
                Some(Prompt::show(request, rules, team, &session.public_url().await?, display));
        }
        let Some(prompt) = &mut self.open else { return Ok(()) };
        let is_terminal = display.keyboard.is_terminal();
        if !prompt.is_asked && !display.keyboard.is_closed() {
            let is_early = is_terminal && Instant::now() < self.quiet_until;
            if is_early || display.keyboard.is_in_background() {
                return Ok(());
            }
            display.prompt(match (prompt.request.serious, prompt.rules.is_empty()) {
                (true, _) => SERIOUS_PROMPT,
                _ if prompt.request.question.is_some() => QUESTION_PROMPT,
                _ if prompt.request.holds_back_work() => PUSH_PROMPT,
                (false, true) => PROMPT,
                (false, false) => PROMPT_WITH_RULE,
            });
            prompt.is_asked = true;
        }
        let mut outcome = match display.take_line() {
            Input::NothingYet => return Ok(()),
            Input::Closed => {
                Text::new().line(render::request::how_to_answer(&prompt.request)).clone()
            }
            Input::Line(line) => {
                let (line, has_rule) = (line.trim(), !prompt.rules.is_empty());
                let parsed = match &prompt.request.question {
                    Some(question) => (!line.is_empty()).then(|| answer::reply(question, line)),
                    None => parse(line, prompt.request.serious, has_rule),
                };
                match parsed {
                    Some((choice, note)) => send(session, &prompt.request.id, choice, note).await?,
                    None => {
                        prompt.is_asked = !is_terminal;
                        return Ok(());
                    }
                }
            }
        };
        display.show(outcome.end_line());
        self.done.insert(prompt.request.id.clone());
        self.start_over();
        Ok(())
    }
}

impl Prompt {
    fn show(
        request: &Request,
        rules: Vec<String>,
        team: &TeamView,
        app: &PublicUrl,
        display: &mut RunDisplay,
    ) -> Self {
        let asker = team.runs.iter().find(|run| run.id == request.run);
        let mut text = Text::new();
        render::request::describe(&mut text, request, asker.map_or("", |run| &run.brief));
        render::request::where_to_allow(&mut text, request, app);
        let held = asker.and_then(|run| run.held_back.as_ref());
        if let Some(held) = held.filter(|_| request.holds_back_work()) {
            text.line(format_args!("To see the work, on its host: {}", held.fetch));
        }
        for rule in &rules {
            text.line(format_args!("\"Always\" would add {rule} to the project's allow rules."));
        }
        if text.is_taller_than_the_screen() {
            let warning = "This request does not fit the screen. Scroll up to read all of it.";
            text.styled_line(Tone::Bad, warning);
        }
        if display.keyboard.is_in_background() {
            text.line(render::request::how_to_answer(request));
        }
        display.show(&text);
        Self { request: request.clone(), rules, is_asked: false }
    }
}

/// Sends an answer. A refusal, as when another answer came first, is shown and is not fatal.
async fn send(
    session: &mut OwnerSession,
    id: &RequestId,
    choice: Choice,
    note: Option<String>,
) -> Result<Text> {
    match answer::send(session, id, choice, note).await {
        Ok((_, outcome)) => Ok(outcome),
        Err(error) if error.downcast_ref().is_some_and(ClientError::is_transient) => Err(error),
        Err(refusal) => {
            Ok(Text::new().styled_line(Tone::Bad, format_args!("Request {id}: {refusal}")).clone())
        }
    }
}

/// Whether a line is one word that would answer a request.
pub(super) fn is_an_answer(line: &str) -> bool {
    matches!(parse(line, false, true), Some((_, None)))
}

/// Only a denial takes a note, so that a sentence which starts with "yes" or "a" allows nothing.
fn parse(line: &str, is_serious: bool, has_rule: bool) -> Option<(Choice, Option<String>)> {
    let (word, note) = line.split_once([' ', ',', ':']).unwrap_or((line, ""));
    let note = Some(note.trim().to_owned()).filter(|note| !note.is_empty());
    let answer = match word.to_lowercase().as_str() {
        "n" | "no" | "d" | "deny" => Answer::Deny,
        _ if is_serious || note.is_some() => return None,
        "y" | "yes" | "a" | "allow" => Answer::Allow,
        "s" | "session" => Answer::Session,
        "p" | "project" | "always" if has_rule => return Some((Choice::Always, None)),
        _ => return None,
    };
    Some((Choice::Answer(answer), note))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_plain_yes_allows() {
        let answer = |line| parse(line, false, false);
        assert_eq!(answer("Y"), Some((Choice::Answer(Answer::Allow), None)));
        assert_eq!(
            answer("no, use make"),
            Some((Choice::Answer(Answer::Deny), Some("use make".into())))
        );
        for line in ["", "yy", "yes but not on main", "a bad idea", "always"] {
            assert_eq!(answer(line), None, "{line}");
        }
        assert_eq!(parse("y", true, false), None);
        assert_eq!(parse("p", false, true), Some((Choice::Always, None)));
        assert_eq!(parse("always, but ask me", false, true), None);
    }
}
