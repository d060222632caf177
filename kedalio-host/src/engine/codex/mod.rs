//! The Codex engine, driven by JSON-RPC to its app server.
//!
//! Codex runs commands in a sandbox of its own, with no network. It never opens a request: a call
//! is allowed or refused.

mod background;
mod command;
mod handshake;
mod hook_server;
mod rpc;
mod session;
mod steps;

pub(super) use self::session::start;
