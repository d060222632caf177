//! Putting the owner's requests to the terminal, one at a time.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use kedalio_api::{ClientError, PublicUrl, RequestAnswer};
use kedalio_core::{Answer, Request, RequestId, TeamView};

use super::screen::Screen;
use crate::commands::answer;
use crate::link::Link;
use crate::show;
use crate::terminal::{Text, Tone, Typed};

/// Keys that come this soon after one question went away were meant for that one.
const PAUSE_BETWEEN_QUESTIONS: Duration = Duration::from_millis(1_200);

const PROMPT: &str = "Allow it? [y]es, for this [s]ession, or [n]o with an optional note:";
const SERIOUS_PROMPT: &str = "Allow it at that link, or say [n]o with an optional note:";

pub(super) struct Questions {
    open: Option<Question>,
    /// Those that were answered here, or left for `kedalio answer`.
    done: HashSet<RequestId>,
    quiet_until: Instant,
}

struct Question {
    request: Request,
    is_asked: bool,
}

impl Questions {
    pub(super) fn new() -> Self {
        Self { open: None, done: HashSet::new(), quiet_until: Instant::now() }
    }

    /// Whether a person is looking at a question, which nothing may push away.
    pub(super) fn has_the_screen(&self, screen: &Screen) -> bool {
        self.open.is_some() && screen.keyboard.is_terminal()
    }

    /// Drops the open question. If its request still waits, it is shown again.
    pub(super) fn start_over(&mut self) {
        self.open = None;
        self.quiet_until = Instant::now() + PAUSE_BETWEEN_QUESTIONS;
    }

    /// Drops the open question if its request has changed, as when it is answered elsewhere.
    pub(super) async fn drop_if_ended(
        &mut self,
        waiting: &[Request],
        link: &mut Link,
        screen: &mut Screen,
    ) -> anyhow::Result<()> {
        let Some(open) = self.open.take_if(|it| !waiting.contains(&it.request)) else {
            return Ok(());
        };
        self.start_over();
        let now: Request = link.get(&format!("/requests/{}", open.request.id)).await?;
        let ending = show::request::ending(&now);
        screen.show(Text::new().line(format_args!("Request {}: {ending}", now.id)).end_line());
        Ok(())
    }

    /// Takes the next step, without waiting for input. `waiting` has the newest first.
    pub(super) async fn attend(
        &mut self,
        team: &TeamView,
        waiting: &[Request],
        link: &mut Link,
        screen: &mut Screen,
    ) -> anyhow::Result<()> {
        if self.open.is_none() {
            let next = waiting.iter().rev().find(|request| !self.done.contains(&request.id));
            let Some(request) = next else { return Ok(()) };
            self.open = Some(Question::show(request, team, &link.public_url().await?, screen));
        }
        let Some(question) = &mut self.open else { return Ok(()) };
        let is_terminal = screen.keyboard.is_terminal();
        if !question.is_asked && !screen.keyboard.is_closed() {
            let is_early = is_terminal && Instant::now() < self.quiet_until;
            if is_early || screen.keyboard.is_in_background() {
                return Ok(());
            }
            screen.prompt(if question.request.serious { SERIOUS_PROMPT } else { PROMPT });
            question.is_asked = true;
        }
        let mut told = match screen.take_line() {
            Typed::NothingYet => return Ok(()),
            Typed::Closed => {
                let mut text = Text::new();
                text.line(show::request::how_to_answer(&question.request));
                text
            }
            Typed::Line(line) => match parse(&line, question.request.serious) {
                Some(answer) => give(link, &question.request.id, &answer).await?,
                None => {
                    question.is_asked = !is_terminal;
                    return Ok(());
                }
            },
        };
        screen.show(told.end_line());
        self.done.insert(question.request.id.clone());
        self.start_over();
        Ok(())
    }
}

impl Question {
    fn show(request: &Request, team: &TeamView, app: &PublicUrl, screen: &mut Screen) -> Self {
        let asker = team.runs.iter().find(|run| run.id == request.run);
        let mut text = Text::new();
        show::request::describe(&mut text, request, asker.map_or("", |run| &run.brief));
        show::request::where_to_allow(&mut text, request, app);
        if text.is_taller_than_the_screen() {
            let warning = "This request does not fit the screen. Scroll up to read all of it.";
            text.toned(Tone::Bad, warning).end_line();
        }
        if screen.keyboard.is_in_background() {
            text.line(show::request::how_to_answer(request));
        }
        screen.show(&text);
        Self { request: request.clone(), is_asked: false }
    }
}

/// Words what came of an answer. A refusal, as when another answer came first, ends no run.
async fn give(link: &mut Link, id: &RequestId, answer: &RequestAnswer) -> anyhow::Result<Text> {
    match answer::give(link, id, answer).await {
        Ok((_, told)) => Ok(told),
        Err(error) if error.downcast_ref().is_some_and(ClientError::is_transient) => Err(error),
        Err(refusal) => {
            let mut text = Text::new();
            text.toned(Tone::Bad, format_args!("Request {id}: {refusal}")).end_line();
            Ok(text)
        }
    }
}

/// Only a denial takes a note, so that a sentence which starts with "yes" or "a" allows nothing.
fn parse(line: &str, is_serious: bool) -> Option<RequestAnswer> {
    let (word, note) = line.split_once([' ', ',', ':']).unwrap_or((line, ""));
    let note = Some(note.trim().to_owned()).filter(|note| !note.is_empty());
    let answer = match word.to_lowercase().as_str() {
        "n" | "no" | "d" | "deny" => Answer::Deny,
        _ if is_serious || note.is_some() => return None,
        "y" | "yes" | "a" | "allow" => Answer::Allow,
        "s" | "session" => Answer::Session,
        _ => return None,
    };
    Some(RequestAnswer { answer, note })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_plain_yes_allows() {
        let answer = |line| parse(line, false).map(|it| (it.answer, it.note));
        assert_eq!(answer("Y"), Some((Answer::Allow, None)));
        assert_eq!(answer("no, use make"), Some((Answer::Deny, Some("use make".into()))));
        for line in ["", "yy", "yes but not on main", "a bad idea"] {
            assert_eq!(answer(line), None, "{line}");
        }
        assert_eq!(parse("y", true), None);
    }
}
