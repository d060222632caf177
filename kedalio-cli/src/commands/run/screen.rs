//! What `kedalio run` shows: lines that stay, and below them the live tree.

use std::collections::{HashMap, HashSet};
use std::fmt::Display;

use kedalio_core::{RunId, RunState, TeamView};

use crate::show;
use crate::terminal::{Keyboard, Live, Text, Tone, Typed};

/// A team outlives its audience, so a failure to write is ignored here.
pub(super) struct Screen {
    pub(super) keyboard: Keyboard,
    /// None when lines can only be appended.
    live: Option<Live>,
    states: HashMap<RunId, RunState>,
    /// The failed pushes that were told of.
    push_problems: HashSet<(RunId, String)>,
    /// Whether a person's answer is awaited at the end of the last line.
    is_prompting: bool,
}

impl Screen {
    pub(super) fn open() -> Self {
        let (keyboard, live) = (Keyboard::open(), Live::open());
        Self {
            keyboard,
            live,
            states: HashMap::new(),
            push_problems: HashSet::new(),
            is_prompting: false,
        }
    }

    pub(super) fn print(&mut self, text: &Text) {
        self.make_room();
        let _ = text.print();
    }

    pub(super) fn say(&mut self, news: impl Display) {
        self.print(Text::new().toned(Tone::Caution, news).end_line());
    }

    /// Prints where whoever answers will see it.
    pub(super) fn show(&mut self, text: &Text) {
        self.make_room();
        self.keyboard.show(text);
    }

    pub(super) fn prompt(&mut self, question: &str) {
        self.make_room();
        self.keyboard.prompt(question);
        self.is_prompting = self.keyboard.is_terminal();
    }

    pub(super) fn take_line(&mut self) -> Typed {
        let typed = self.keyboard.take_line();
        self.is_prompting &= !matches!(typed, Typed::Line(_));
        typed
    }

    /// Shows how the team stands. It is not called while a person looks at a question.
    pub(super) fn update(&mut self, team: &TeamView) {
        for run in &team.runs {
            if let Some(problem) = &run.push_problem
                && self.push_problems.insert((run.id.clone(), problem.clone()))
            {
                self.say(format_args!("The work of {} is not pushed: {problem}", run.id));
            }
            if self.states.insert(run.id.clone(), run.state) == Some(run.state) {
                continue;
            }
            if self.live.is_none() {
                let mut line = Text::new();
                show::team::run_line(line.add(&run.id), run);
                self.print(&line);
            }
            // The closing report tells of the lead's.
            if let Some(news) = show::team::exhaustion(run).filter(|_| run.parent.is_some()) {
                self.say(news);
            }
        }
        let Some(live) = &mut self.live else { return };
        while self.keyboard.is_terminal() && matches!(self.keyboard.take_line(), Typed::Line(_)) {
            live.note_enter();
        }
        // A job in the background must not draw over its shell.
        if self.keyboard.is_in_background() {
            return live.abandon();
        }
        let mut tree = Text::new();
        show::team::tree(&mut tree, &team.runs);
        tree.toned(Tone::Quiet, "Ctrl-C stops the team and keeps its work.").end_line();
        live.draw(tree);
    }

    fn make_room(&mut self) {
        if std::mem::take(&mut self.is_prompting) {
            self.keyboard.show(Text::new().end_line());
        }
        if let Some(live) = &mut self.live {
            live.erase();
        }
    }
}
