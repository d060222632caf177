//! Schedules, dates and the assignment machine, through the library's public face.
#![cfg(test)]

mod chains;
mod dates;
mod firings;
mod harness;
mod schedules;
mod walker;
mod words;
mod year;
