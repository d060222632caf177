//! The output of `kedalio run`: permanent lines, and below them the live tree of runs.

use std::collections::{HashMap, HashSet};
use std::fmt::Display;

use kedalio_core::{DelayCause, RunId, RunState, TeamView};

use crate::render;
use crate::terminal::{Input, Keyboard, LiveRegion, Text, Tone};

/// Write errors are ignored, since a team must go on when its terminal closes.
pub(super) struct RunDisplay {
    pub(super) keyboard: Keyboard,
    /// None when lines can only be appended.
    live: Option<LiveRegion>,
    states: HashMap<RunId, (RunState, Option<DelayCause>)>,
    /// The failed pushes that were already reported.
    push_problems: HashSet<(RunId, String)>,
    /// Whether a person's answer is awaited at the end of the last line.
    is_prompting: bool,
}

impl RunDisplay {
    pub(super) fn open() -> Self {
        let (keyboard, live) = (Keyboard::open(), LiveRegion::open());
        let (states, push_problems) = Default::default();
        Self { keyboard, live, states, push_problems, is_prompting: false }
    }

    pub(super) fn print(&mut self, text: &Text) {
        self.clear_for_output();
        let _ = text.print();
    }

    pub(super) fn warn(&mut self, notice: impl Display) {
        self.print(Text::new().styled_line(Tone::Caution, notice));
    }

    /// Prints where whoever answers will see it.
    pub(super) fn show(&mut self, text: &Text) {
        self.clear_for_output();
        self.keyboard.show(text);
    }

    pub(super) fn prompt(&mut self, question: &str) {
        self.clear_for_output();
        self.keyboard.prompt(question);
        self.is_prompting = self.keyboard.is_terminal();
    }

    pub(super) fn take_line(&mut self) -> Input {
        let typed = self.keyboard.take_line();
        if let Input::Line(_) = typed {
            self.is_prompting = false;
            self.live
                .iter_mut()
                .filter(|_| self.keyboard.is_terminal())
                .for_each(LiveRegion::note_enter);
        }
        typed
    }

    /// Shows the team's current state. It must not be called while a person reads a prompt.
    pub(super) fn update(&mut self, team: &TeamView) {
        for run in &team.runs {
            if let Some(problem) = &run.push_problem
                && self.push_problems.insert((run.id.clone(), problem.clone()))
            {
                self.warn(format_args!("The work of {} is not pushed: {problem}", run.id));
            }
            let state = (run.state, run.waiting_for.map(|delay| delay.cause));
            if self.states.insert(run.id.clone(), state) == Some(state) {
                continue;
            }
            if self.live.is_none() {
                let mut line = Text::new();
                render::team::run_line(line.add(&run.id), run);
                self.print(&line);
            }
            // The final report covers the lead.
            if let Some(notice) = render::team::resume_hint(run).filter(|_| run.parent.is_some()) {
                self.warn(notice);
            }
        }
        let Some(live) = &mut self.live else { return };
        // A job in the background must not draw over its shell.
        if self.keyboard.is_in_background() {
            return live.abandon();
        }
        let mut tree = Text::new();
        render::team::tree(&mut tree, &team.runs);
        tree.styled_line(Tone::Quiet, "Enter writes to the lead. Ctrl-\\ leaves the team working.");
        tree.styled_line(Tone::Quiet, "Ctrl-C stops the team and keeps its work.");
        live.draw(tree);
    }

    fn clear_for_output(&mut self) {
        if std::mem::take(&mut self.is_prompting) {
            self.keyboard.show(Text::new().end_line());
        }
        if let Some(live) = &mut self.live {
            live.erase();
        }
    }
}
