//! Bounds a model call before it is sent, and reads what it cost. It does no I/O and reads no clock.
//!
//! A [`ModelRequest`] is a provider's request as it goes over the wire, and a [`Description`] is an
//! agent framework's account of one. Either gives a prompt and a bound on its cost. Once that is
//! held, an [`Exchange`] follows the answer, and ends in the [`Settlement`] to book.
#![warn(missing_docs)]

mod description;
mod exchange;
mod failure;
mod list_prices;
mod rejection;
mod wire;

pub use description::{Description, ReportedUsage};
pub use exchange::{EndlessResponse, Exchange, History, Settlement};
pub use failure::{ErrorResponse, Failure};
pub use list_prices::list_price;
pub use rejection::Rejection;
pub use wire::{Api, ModelRequest, Unbounded, Unreadable};
