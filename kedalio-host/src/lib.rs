//! The host: the part of Kedalio that runs agents.
//!
//! It claims runs from a server over HTTP, gives each a working tree and an engine, puts every tool
//! call and every cost to the server, and pushes the work. It decides nothing itself:
//! with no answer, nothing runs and nothing is spent.
//!
//! ```no_run
//! use std::process::ExitCode;
//!
//! use kedalio_host::{Host, HostConfig, HostError, KEEPER_ARGUMENT, keeper_main};
//! use tokio_util::sync::CancellationToken;
//!
//! fn main() -> Result<ExitCode, HostError> {
//!     if std::env::args_os().nth(1).is_some_and(|first| first == KEEPER_ARGUMENT) {
//!         return Ok(keeper_main());
//!     }
//!     let config = HostConfig::from_env("http://127.0.0.1:7700", "token".into(), "host".into());
//!     tokio::runtime::Runtime::new().expect("a runtime").block_on(async {
//!         Host::connect(config).await?.run(CancellationToken::new()).await
//!     })?;
//!     Ok(ExitCode::SUCCESS)
//! }
//! ```
#![warn(missing_docs)]

mod crew;
mod engine;
mod error;
mod folder;
mod gate;
mod git;
mod host;
mod keeper;
mod links;
mod loopback;
mod meter;
mod run;
mod sandbox;
mod untrusted;

use std::sync::{Mutex, MutexGuard, PoisonError};

// Part of the signature of `Meter::for_run`.
pub use engine::demo::{demo_assignments, demo_project, demo_team};
pub use error::HostError;
pub use host::{Host, HostConfig, survey};
pub use kedalio_api::Client;
pub use keeper::{KEEPER_ARGUMENT, keeper_main};
pub use links::links_among;
pub use meter::{Api, Meter, Provider};

/// Every change under these locks is a single step, so a panic elsewhere leaves their data whole.
fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
