//! A builder of styled terminal text, which escapes every piece that is added to it.

use std::fmt::Display;
use std::io::{self, Write};

use console::{Style, Term};

use super::escape;

const LABEL_WIDTH: usize = 10;
/// The label, a space, the bar and a space.
const GUTTER_WIDTH: usize = LABEL_WIDTH + 3;

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Text {
    safe: String,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Tone {
    Strong,
    Quiet,
    Busy,
    Good,
    Caution,
    Bad,
}

impl Text {
    pub(crate) fn new() -> Self {
        Self::default()
    }

    pub(crate) fn add(&mut self, piece: impl Display) -> &mut Self {
        self.safe += &escape::line(&piece.to_string());
        self
    }

    /// Adds prose, such as a brief, which is escaped less strictly than a command.
    pub(crate) fn prose(&mut self, piece: impl Display) -> &mut Self {
        self.safe += &escape::prose(&piece.to_string());
        self
    }

    /// In colour, when standard output supports it.
    pub(crate) fn styled(&mut self, tone: Tone, piece: impl Display) -> &mut Self {
        self.push_styled(tone, escape::line(&piece.to_string()))
    }

    pub(crate) fn styled_prose(&mut self, tone: Tone, piece: impl Display) -> &mut Self {
        self.push_styled(tone, escape::prose(&piece.to_string()))
    }

    fn push_styled(&mut self, tone: Tone, escaped: String) -> &mut Self {
        let style = match tone {
            Tone::Strong => Style::new().bold(),
            Tone::Quiet => Style::new().dim(),
            Tone::Busy => Style::new().cyan(),
            Tone::Good => Style::new().green(),
            Tone::Caution => Style::new().yellow(),
            Tone::Bad => Style::new().red(),
        };
        self.safe += &style.apply_to(escaped).to_string();
        self
    }

    pub(crate) fn end_line(&mut self) -> &mut Self {
        self.safe.push('\n');
        self
    }

    pub(crate) fn line(&mut self, piece: impl Display) -> &mut Self {
        self.add(piece).end_line()
    }

    pub(crate) fn styled_line(&mut self, tone: Tone, piece: impl Display) -> &mut Self {
        self.styled(tone, piece).end_line()
    }

    /// Describes each item, or adds the line `if_empty` when there is none.
    pub(crate) fn each<T>(
        &mut self,
        items: &[T],
        if_empty: &str,
        describe: impl Fn(&mut Self, &T),
    ) {
        if items.is_empty() {
            self.line(if_empty);
        }
        items.iter().for_each(|item| describe(self, item));
    }

    /// A label, and the whole value behind a bar. Every row on the screen starts with that bar, so
    /// no value can pose as other output. A dotted bar continues the line above.
    pub(crate) fn field(&mut self, label: &'static str, value: impl Display) -> &mut Self {
        self.push_field(label, value.to_string().split('\n').map(escape::line))
    }

    pub(crate) fn prose_field(&mut self, label: &'static str, value: impl Display) -> &mut Self {
        self.prose_list(label, value.to_string().split('\n'))
    }

    /// A field with one value on each line, unless there are none.
    pub(crate) fn list(
        &mut self,
        label: &'static str,
        values: impl IntoIterator<Item: Display>,
    ) -> &mut Self {
        self.push_field(label, values.into_iter().map(|value| escape::line(&value.to_string())))
    }

    pub(crate) fn prose_list(
        &mut self,
        label: &'static str,
        values: impl IntoIterator<Item: Display>,
    ) -> &mut Self {
        self.push_field(label, values.into_iter().map(|value| escape::prose(&value.to_string())))
    }

    fn push_field(&mut self, mut label: &str, escaped: impl Iterator<Item = String>) -> &mut Self {
        let columns = screen_size().map(|(_, columns)| columns.saturating_sub(GUTTER_WIDTH));
        for line in escaped {
            let mut bar = '│';
            for row in rows(&line, columns.unwrap_or(usize::MAX)) {
                self.styled(Tone::Quiet, format_args!("{label:>LABEL_WIDTH$} {bar} ")).safe += row;
                self.end_line();
                (label, bar) = ("", '┆');
            }
        }
        self
    }

    pub(crate) fn is_taller_than_the_screen(&self) -> bool {
        screen_size().is_some_and(|(rows, _)| self.safe.lines().count() + 2 > rows)
    }

    pub(crate) fn print(&self) -> io::Result<()> {
        let mut output = io::stdout().lock();
        output.write_all(self.safe.as_bytes()).and_then(|()| output.flush())
    }

    pub(crate) fn as_str(&self) -> &str {
        &self.safe
    }
}

/// Rows and columns. Standard error counts too, since piped output may still reach the terminal.
fn screen_size() -> Option<(usize, usize)> {
    let size = Term::stdout().size_checked().or_else(|| Term::stderr().size_checked());
    size.map(|(rows, columns)| (rows.into(), columns.into()))
}

/// Cuts a line into rows that fit, after a space where it can. Terminals disagree on the width of
/// symbols, so those count as wide.
fn rows(line: &str, columns: usize) -> Vec<&str> {
    let width = |character: char| if character < '\u{800}' { 1 } else { 2 };
    let (mut rows, mut rest) = (Vec::new(), line);
    loop {
        let mut used = 0;
        let overflow = rest.char_indices().find(|&(at, character)| {
            used += width(character);
            used > columns && at > 0
        });
        let Some((end, _)) = overflow else { break };
        let space = rest[..end].rfind(' ').filter(|at| *at > end / 2);
        let (row, after) = rest.split_at(space.map_or(end, |at| at + 1));
        rows.push(row);
        rest = after;
    }
    rows.push(rest);
    rows
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rows_fit_and_lose_nothing() {
        assert_eq!(rows("git commit -m message", 12), ["git commit ", "-m message"]);
        assert_eq!(rows("日本語です", 5), ["日本", "語で", "す"]);
        assert_eq!(rows("ab", 0), ["a", "b"]);
        assert_eq!(rows("", 5), [""]);
    }
}
