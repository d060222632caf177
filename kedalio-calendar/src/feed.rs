//! A whole calendar's text.

use std::fmt;

use calcard::icalendar::ICalendar;
use calcard::{Entry, Parser};

use crate::CalendarError;
use crate::limits::FEED_BYTES_MAX;
use crate::strict::strict;

/// One or more iCalendar documents, known to be complete.
#[derive(Clone)]
pub struct Feed {
    text: String,
    pub(crate) has_bad_bytes: bool,
}

impl fmt::Debug for Feed {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Feed").field("bytes", &self.text.len()).finish()
    }
}

impl Feed {
    /// Takes the bytes of an ICS file, unless they are no calendar or only part of one.
    pub fn new(bytes: &[u8]) -> Result<Self, CalendarError> {
        check_size(bytes.len())?;
        let unfolded = unfold(bytes);
        let (text, _, has_bad_bytes) = encoding_rs::UTF_8.decode(&unfolded);
        let text = text.trim();
        check_complete(text)?;
        let lines = text.lines().map(str::trim_end).map(strict);
        Ok(Self { text: Vec::from_iter(lines).join("\n"), has_bad_bytes })
    }

    pub(crate) fn documents(&self) -> Result<Vec<ICalendar>, CalendarError> {
        let (mut parser, mut documents) = (Parser::new(&self.text), Vec::new());
        loop {
            match parser.entry() {
                Entry::ICalendar(document) => documents.push(document),
                Entry::InvalidLine(_) => {}
                Entry::Eof => return Ok(documents),
                _ => return Err(CalendarError::CalendarNotIcs),
            }
        }
    }
}

pub(crate) fn check_size(bytes: usize) -> Result<(), CalendarError> {
    if bytes > FEED_BYTES_MAX {
        return Err(CalendarError::CalendarTooLarge { max: FEED_BYTES_MAX >> 20 });
    }
    Ok(())
}

/// Joins folded lines. It comes before decoding, since a fold can fall inside a character.
fn unfold(bytes: &[u8]) -> Vec<u8> {
    let mut joined = Vec::with_capacity(bytes.len());
    for line in bytes.split_inclusive(|byte| *byte == b'\n') {
        match line {
            [b' ' | b'\t', rest @ ..] => {
                joined.pop_if(|byte| *byte == b'\n');
                joined.pop_if(|byte| *byte == b'\r');
                joined.extend_from_slice(rest);
            }
            _ => joined.extend_from_slice(line),
        }
    }
    joined
}

/// The parser takes a document that stops anywhere, and a series that has lost its exceptions
/// would fire for cancelled events. So each `BEGIN` must have its `END`.
fn check_complete(text: &str) -> Result<(), CalendarError> {
    let first = text.lines().next().unwrap_or_default().trim_end();
    if !first.eq_ignore_ascii_case("BEGIN:VCALENDAR") {
        return Err(CalendarError::CalendarNotIcs);
    }
    let mut open = Vec::new();
    for (name, value) in text.lines().filter_map(|line| line.trim_end().split_once(':')) {
        if name.eq_ignore_ascii_case("BEGIN") {
            open.push(value);
        } else if name.eq_ignore_ascii_case("END")
            && !open.pop().is_some_and(|begun| begun.eq_ignore_ascii_case(value))
        {
            return Err(CalendarError::CalendarTruncated);
        }
    }
    if open.is_empty() { Ok(()) } else { Err(CalendarError::CalendarTruncated) }
}
