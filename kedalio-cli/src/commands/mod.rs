//! One module for each command.

pub(crate) mod check;
pub(crate) mod serve;
pub(crate) mod token;
