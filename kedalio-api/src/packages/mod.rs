//! Which addresses a run may download packages from.
//!
//! An [`Index`] serves whatever lies below its address. Any other address is served only exactly as
//! a lock file, an index's page or a redirect has spelled it, so that its host learns nothing that
//! an agent chose.

mod downloads;
mod index;
#[cfg(test)]
mod tests;

pub use self::downloads::{Download, Downloads};
pub use self::index::{Index, IndexKind, endpoint_of, web_address};
