//! Tests of schedules, dates and the assignment machine, through the public interface.
#![cfg(test)]

mod backlogs;
mod chains;
mod clocks;
mod edits;
mod firings;
mod harness;
mod schedules;

mod chrono_tz_zones;
mod dates;
mod descriptions;
mod words;
