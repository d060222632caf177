//! One module for each command.

pub(crate) mod serve;
pub(crate) mod token;
