//! Working trees, and getting their work into the project's repository.
//!
//! A host has one bare [`Store`] for each repository. A run's [`Tree`] is a repository of its own
//! that borrows the store's objects, so runs share history but no refs, configuration or hooks.
//! Once an agent has had a tree, the host's own git works only on the store. It fetches from the
//! tree as from a stranger's server, whose git runs in a sandbox, and writes to it with plain files.
//! Work goes from a tree to the store, and only from there to the [`Remote`].

mod command;
mod complaint;
mod files;
mod origin;
mod preparing;
mod publish;
mod reader;
mod remote;
mod save;
mod store;
#[cfg(test)]
mod tests;
mod tree;

pub(crate) use files::Screen;
pub(crate) use origin::Move;
pub(crate) use publish::Arrival;
pub(crate) use remote::Remote;
pub(crate) use store::Store;
pub(crate) use tree::Tree;
