//! The Claude Code engine, driven by JSON lines on its standard input and output.

mod command;
mod control;
mod session;
mod skills;
mod steps;

pub(super) use self::command::NO_TELEMETRY;
pub(super) use self::session::start;
