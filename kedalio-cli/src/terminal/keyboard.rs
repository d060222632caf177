//! Prompts, and reads answers from standard input, whether a terminal or a pipe.

use std::io::{self, IsTerminal};

use console::Term;
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::termios::{
    LocalModes, OptionalActions, QueueSelector, tcflush, tcgetattr, tcgetpgrp, tcsetattr,
};

use super::{Text, Tone};

/// Reading stops at a line longer than this.
const LINE_BYTES_MAX: usize = 64 << 10;
/// A paste has ended once nothing has come for this long.
const PASTE_PAUSE: Timespec = Timespec { tv_sec: 0, tv_nsec: 50_000_000 };

#[derive(Debug)]
pub(crate) struct Keyboard {
    /// The terminal that prompts are written to. None when input is a pipe.
    terminal: Option<Term>,
    unread: Vec<u8>,
    is_closed: bool,
}

#[derive(Debug)]
pub(crate) enum Input {
    Line(String),
    NothingYet,
    Closed,
}

impl Keyboard {
    pub(crate) fn open() -> Self {
        let is_terminal = io::stdin().is_terminal();
        let outputs = [Term::stdout(), Term::stderr()];
        let terminal = outputs.into_iter().find(|terminal| is_terminal && terminal.is_term());
        // With both outputs redirected, nobody would see a prompt.
        Self { is_closed: is_terminal && terminal.is_none(), terminal, unread: Vec::new() }
    }

    pub(crate) fn is_terminal(&self) -> bool {
        self.terminal.is_some()
    }

    pub(crate) fn is_closed(&self) -> bool {
        self.is_closed && self.unread.is_empty()
    }

    /// A job in the background would be suspended for touching its terminal's input.
    pub(crate) fn is_in_background(&self) -> bool {
        let foreground = || tcgetpgrp(io::stdin());
        self.is_terminal() && foreground().is_ok_and(|group| group != rustix::process::getpgrp())
    }

    /// Prints where whoever answers will see it.
    pub(crate) fn show(&self, text: &Text) {
        let _ = match &self.terminal {
            Some(terminal) => terminal.write_str(text.as_str()),
            None => text.print(),
        };
    }

    /// Asks a question. At a terminal, nothing that was typed before it counts.
    pub(crate) fn prompt(&mut self, question: &str) {
        let mut text = Text::new();
        text.styled(Tone::Strong, question);
        if self.is_terminal() {
            self.unread.clear();
            self.is_closed |= tcflush(io::stdin(), QueueSelector::IFlush).is_err();
            self.show(text.add(" "));
        } else {
            self.show(text.end_line());
        }
    }

    /// Whether a person says yes. A pipe never does.
    pub(crate) fn confirm(&mut self, question: &str) -> bool {
        if !self.is_terminal() || self.is_in_background() {
            return false;
        }
        self.prompt(&format!("{question} [y/N]"));
        let is_yes = |line: &str| ["y", "yes"].contains(&line.trim().to_lowercase().as_str());
        matches!(self.read(None), Input::Line(line) if is_yes(&line))
    }

    /// Asks for a line with echo turned off. If more was pasted with it, that follows it.
    pub(crate) fn ask_hidden(&mut self, question: &str) -> io::Result<String> {
        let usual = tcgetattr(io::stdin())?;
        let mut hidden = usual.clone();
        hidden.local_modes = (usual.local_modes - LocalModes::ECHO) | LocalModes::ECHONL;
        // Before the question, since a paste can follow it at once.
        tcsetattr(io::stdin(), OptionalActions::Now, &hidden)?;
        self.prompt(question);
        let typed = self.read(None);
        // A last line with no end can be read only once the terminal stops waiting for lines.
        hidden.local_modes -= LocalModes::ICANON;
        tcsetattr(io::stdin(), OptionalActions::Now, &hidden)?;
        self.read_until(|_| false, Some(&PASTE_PAUSE));
        let rest = String::from_utf8_lossy(&std::mem::take(&mut self.unread)).into_owned();
        // The rest of a paste of several lines must not reach the shell.
        tcsetattr(io::stdin(), OptionalActions::Flush, &usual)?;
        Ok(if let Input::Line(line) = typed { line + &rest } else { String::new() })
    }

    /// The next line, without waiting for it.
    pub(crate) fn take_line(&mut self) -> Input {
        self.read(Some(&Timespec::default()))
    }

    /// The next line untrimmed, since spaces can be part of a secret.
    fn read(&mut self, timeout: Option<&Timespec>) -> Input {
        if !self.read_until(|unread| unread.contains(&b'\n'), timeout) {
            return Input::NothingYet;
        }
        if self.unread.is_empty() {
            return Input::Closed;
        }
        let end = self.unread.iter().position(|byte| *byte == b'\n');
        let line: Vec<_> = self.unread.drain(..=end.unwrap_or(self.unread.len() - 1)).collect();
        Input::Line(String::from_utf8_lossy(&line).trim_start_matches('\u{feff}').to_owned())
    }

    /// Reads until there is enough or the input ends. False if nothing more came in time.
    fn read_until(&mut self, is_enough: fn(&[u8]) -> bool, timeout: Option<&Timespec>) -> bool {
        let input = io::stdin();
        while !self.is_closed && !is_enough(&self.unread) {
            let ready = poll(&mut [PollFd::new(&input, PollFlags::IN)], timeout);
            if self.is_in_background() || !ready.is_ok_and(|count| count > 0) {
                return false;
            }
            let mut bytes = [0; 4096];
            let count = rustix::io::read(&input, &mut bytes).unwrap_or(0);
            self.unread.extend(&bytes[..count]);
            self.is_closed = count == 0 || self.unread.len() > LINE_BYTES_MAX;
        }
        true
    }
}
