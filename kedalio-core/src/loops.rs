//! Finds an agent that repeats calls with the same results while its files stay the same.
//!
//! ```
//! use kedalio_core::Call;
//! use kedalio_core::loops::{LoopDetector, Progress, Step};
//!
//! let (mut detector, step) = (LoopDetector::default(), Step::new(&Call::bash("make"), "Error 2"));
//! let seen: Vec<_> = (0..20).map(|_| detector.observe(step.clone(), None)).collect();
//! assert_eq!((seen[7], seen[19]), (Progress::Looping, Progress::Stuck));
//! ```

use std::collections::VecDeque;

use crate::{Call, Digest};

/// The longest cycle that is found.
pub const CYCLE_MAX: usize = 12;
/// The fewest calls that count as a loop. A cycle must also have come round twice, and go on.
const CALLS_MIN: usize = 8;
/// How many more calls of the loop an agent gets once it is told.
const CALLS_AFTER_WARNING: usize = 12;

/// One call with its result.
#[derive(Clone, Debug, PartialEq)]
pub struct Step {
    /// None for a call that only waits.
    fingerprint: Option<Digest>,
}

/// What an agent's latest steps amount to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Progress {
    /// There is nothing to do about them.
    Fine,
    /// A loop has begun. Tell the agent; this comes once for each loop.
    Looping,
    /// It was told, and has gone on. End it.
    Stuck,
}

/// The latest steps of one agent.
#[derive(Clone, Debug, Default)]
pub struct LoopDetector {
    /// The newest first, each with the state of the files after it, if that was read.
    recent: VecDeque<(Digest, Option<Digest>)>,
    /// For each length of a cycle, how many steps in a row have matched the one that far back.
    matches: [usize; CYCLE_MAX],
    /// How many steps the loop has had since the agent was told of it.
    since_warning: Option<usize>,
}

impl Step {
    /// How long a call took does not count as part of its result.
    pub fn new(call: &Call, result: &str) -> Self {
        let fingerprint = || Digest::of(&(&call.tool, call.shown_input(), without_timings(result)));
        Self { fingerprint: (!waits(call)).then(fingerprint) }
    }
}

impl LoopDetector {
    /// Whether `step` repeats a recent one. Only then does [`Self::observe`] need the files.
    pub fn is_repeat(&self, step: &Step) -> bool {
        self.recent.iter().any(|(earlier, _)| Some(earlier) == step.fingerprint.as_ref())
    }

    /// Takes the next step, with a fingerprint of the agent's files after it.
    pub fn observe(&mut self, step: Step, files: Option<Digest>) -> Progress {
        let Some(fingerprint) = step.fingerprint else {
            *self = Self::default();
            return Progress::Fine;
        };
        for (count, (earlier, earlier_files)) in self.matches.iter_mut().zip(&self.recent) {
            let have_changed = earlier_files.is_some() && *earlier_files != files;
            *count = if *earlier == fingerprint && !have_changed { *count + 1 } else { 0 };
        }
        self.recent.push_front((fingerprint, files));
        self.recent.truncate(CYCLE_MAX);

        let is_loop =
            |(cycle, count): (usize, &usize)| cycle + count >= CALLS_MIN.max(2 * cycle + 2);
        let is_looping = (1..).zip(&self.matches).any(is_loop);
        self.since_warning = is_looping.then(|| self.since_warning.map_or(0, |steps| steps + 1));
        match self.since_warning {
            Some(0) => Progress::Looping,
            Some(CALLS_AFTER_WARNING..) => Progress::Stuck,
            _ => Progress::Fine,
        }
    }
}

/// The team's `wait` tool, or a command line with a `sleep` or a `wait` among its commands.
fn waits(call: &Call) -> bool {
    let line = call.subject().filter(|_| call.tool == "Bash").unwrap_or_default();
    let mut programs = line.split([';', '&', '|', '(', '\n']).filter_map(|command| {
        command.split_whitespace().find(|word| !["do", "then", "else", "{"].contains(word))
    });
    call.tool == "mcp__kedalio__wait" || programs.any(|name| ["sleep", "wait"].contains(&name))
}

/// Drops figures such as the `0.42s` and `17 ms` that test runners print, but not counts or clocks.
fn without_timings(text: &str) -> String {
    let is_figure = |letter: char| letter.is_ascii_digit() || letter == '.';
    let (mut kept, mut rest) = (String::with_capacity(text.len()), text);
    while let Some(start) = rest.find(|letter: char| letter.is_ascii_digit()) {
        kept.push_str(&rest[..start]);
        rest = &rest[start..];
        let (figure, after) = rest.split_at(rest.find(|it| !is_figure(it)).unwrap_or(rest.len()));
        let unit = after.strip_prefix(' ').unwrap_or(after);
        let unit = &unit[..unit.find(|it: char| !it.is_alphabetic()).unwrap_or(unit.len())];
        let is_timing = ["ms", "µs"].contains(&unit)
            || figure.contains('.') && ["s", "sec", "secs", "seconds"].contains(&unit)
            || kept.trim_end_matches([':', ' ']).ends_with("duration_ms");
        if !is_timing {
            kept.push_str(figure);
        }
        rest = after;
    }
    kept + rest
}
