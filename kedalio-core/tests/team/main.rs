//! Tests of the team machine, through its public interface and on a virtual clock.
#![cfg(test)]

mod archive;
mod caps;
mod connections;
mod contexts;
mod deferral;
mod ends;
mod engine_configs;
mod finishing;
mod follow_ups;
mod funding;
mod hosted;
mod inbox;
mod limits;
mod loops;
mod metering;
mod money;
mod pushed_edits;
mod pushes;
mod replay;
mod requests;
mod running_total;
mod talk;
mod tokens;
mod verdicts;
