//! The team machine, through its public interface and on a clock that the tests move.
#![cfg(test)]

mod connector;
mod contexts;
mod ends;
mod engines;
mod fleet_seats;
mod follow_ups;
mod funding;
mod harness;
mod held;
mod hosted;
mod inbox;
mod limits;
mod metering;
mod money;
mod projects;
mod pushes;
mod replay;
mod requests;
mod seats;
mod telling;
mod verdicts;
