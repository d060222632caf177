//! Schedules, dates and the assignment machine, through the library's public face.
#![cfg(test)]

mod chains;
mod firings;
mod harness;
mod schedules;

mod words;
