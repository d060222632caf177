//! A region at the bottom of the terminal that is redrawn as its text changes.

use console::{Term, truncate_str};

use super::Text;

/// Write errors are ignored, since a team must go on when its terminal closes.
#[derive(Debug)]
pub(crate) struct LiveRegion {
    terminal: Term,
    drawn: Text,
    rows: usize,
}

impl LiveRegion {
    /// None unless standard output is a terminal that can move its cursor.
    pub(crate) fn open() -> Option<Self> {
        let terminal = Term::buffered_stdout();
        let is_dumb = std::env::var_os("TERM").is_none_or(|name| name == "dumb");
        (terminal.is_term() && !is_dumb).then(|| Self { terminal, drawn: Text::new(), rows: 0 })
    }

    pub(crate) fn draw(&mut self, text: Text) {
        if text == self.drawn {
            return;
        }
        let (rows_max, columns) = self.terminal.size();
        let (rows_max, columns) = (usize::from(rows_max).saturating_sub(2), usize::from(columns));
        let mut lines: Vec<_> = text.as_str().lines().collect();
        // What scrolls off the screen could not be erased.
        let more = format!("… and {} more", lines.len().saturating_sub(rows_max));
        if lines.len() > rows_max + 1 {
            lines.truncate(rows_max);
            lines.push(&more);
        }
        let _ = self.terminal.move_cursor_up(self.rows).and(self.terminal.clear_to_end_of_screen());
        for line in &lines {
            let _ = self.terminal.write_line(&truncate_str(line, columns.saturating_sub(1), "…"));
        }
        let _ = self.terminal.flush();
        (self.rows, self.drawn) = (lines.len(), text.clone());
    }

    pub(crate) fn erase(&mut self) {
        self.draw(Text::new());
    }

    /// Leaves what was drawn where it is, since something else has written below it.
    pub(crate) fn abandon(&mut self) {
        (self.rows, self.drawn) = (0, Text::new());
    }

    /// The terminal echoed a press of Enter, which moved its cursor down.
    pub(crate) fn note_enter(&mut self) {
        self.rows += usize::from(self.rows > 0);
    }
}
