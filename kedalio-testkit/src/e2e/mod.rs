//! Fixtures for end-to-end tests: the `kedalio` program, its clients, and the programs around it.
#![allow(missing_debug_implementations, reason = "no test prints a fixture")]

mod api_client;
mod assertions;
mod demo;
mod engines;
pub mod fake_host;
mod gitea;
pub mod installed;
mod listener;
mod ntfy;
mod owner_device;
mod postgres;
mod private_network;
mod process;
mod scripted_model;
mod server;
mod site;

pub use self::api_client::{ApiClient, ApiResponse, RunClient, column, http_agent, text};
pub use self::assertions::{TIMEOUT, assert_has, eventually};
pub use self::demo::Demo;
pub use self::engines::{Account, EngineFixture, SECRET, TeamHandle};
pub use self::gitea::Gitea;
pub use self::listener::{Listener, runtime};
pub use self::ntfy::{NTFY_TOKEN, Ntfy};
pub use self::owner_device::{OwnerDevice, Page};
pub use self::postgres::Postgres;
pub use self::private_network::{NAME_SERVER, PUBLIC, in_private_network};
pub use self::process::{ChildGuard, CommandOutcome, git, isolated, kedalio, write_script};
pub use self::scripted_model::{
    Conversation, LEAD, Script, ScriptedModel, event_frame, message_events,
};
pub use self::server::{TestServer, unused_address};
pub use self::site::Site;
