//! The host: the part of Kedalio that runs agents.
//!
//! A host claims runs from a server over HTTP, gives each a working tree and an engine, sends every
//! tool call and every cost to the server, and pushes the work. It decides nothing itself: with no
//! answer from the server, nothing runs and nothing is spent.
//!
//! ```no_run
//! use std::process::ExitCode;
//!
//! use kedalio_host::{Host, HostConfig, HostError, REAPER_ARGUMENT, reaper_main};
//! use tokio_util::sync::CancellationToken;
//!
//! fn main() -> Result<ExitCode, HostError> {
//!     if std::env::args_os().nth(1).is_some_and(|first| first == REAPER_ARGUMENT) {
//!         return Ok(reaper_main());
//!     }
//!     let config = HostConfig::from_env("http://127.0.0.1:7700", "token".into(), "host".into());
//!     tokio::runtime::Runtime::new().expect("a runtime").block_on(async {
//!         Host::connect(config).await?.run(CancellationToken::new()).await
//!     })?;
//!     Ok(ExitCode::SUCCESS)
//! }
//! ```
#![warn(missing_docs)]

mod bounds;
mod config;
mod context;
pub mod data_folder;
pub mod driver;
mod engine;
mod error;
mod folder;
mod fs_util;
mod gate;
mod git;
mod host;
mod loopback;
mod meter;
mod namespace;
mod network;
mod notices;
mod obstacle;
mod packages;
mod platform;
mod publisher;
mod push_check;
mod reaper;
mod recorder;
mod redactor;
mod run;
mod sandbox;
mod setup;
mod supervisor;
mod sweep;
mod text;
mod tree_reader;
mod untrusted;
mod variables;

pub use config::HostConfig;
pub use engine::{install_engine, tested_version};
pub use error::HostError;
pub use host::{Host, probe};
// Part of the signature of `Meter::for_run`.
pub use kedalio_api::Client;
pub use kedalio_disk::resolve_links;
pub use meter::{Api, Meter, Provider};
pub use reaper::{REAPER_ARGUMENT, reaper_main};
