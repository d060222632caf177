//! The host's use of git: working trees, saving their work, and pushing it.
//!
//! A host has one bare [`GitStore`] for each repository. A run's [`WorkTree`] is a repository of
//! its own that borrows the store's objects, so runs share history but no refs, configuration or
//! hooks. Once an agent has used a tree, the host's own git works only on the store. It fetches
//! from the tree as from an untrusted server, whose git runs in a sandbox, and writes to it with
//! plain files. Work goes from a tree to the store, and only from there to the [`Remote`].

mod attributes;
mod checkout;
mod command;
mod create;
mod edits;
mod errors;
mod files;
mod findings;
mod fingerprint;
mod forget;
mod hooks;
mod large_files;
mod merge;
mod objects;
mod omissions;
mod origin;
mod own_refs;
mod owner;
mod partial_clone;
mod prepare;
mod publish;
mod reader;
mod remote;
mod renames;
mod save;
mod secrets;
mod source;
mod store;
mod team_start;
#[cfg(test)]
mod tests;
mod work_tree;

pub(crate) use checkout::Checkout;
pub(crate) use edits::{Outgoing, Paths};
pub(crate) use files::CommitFilter;
pub(crate) use merge::Merged;
pub(crate) use omissions::LeftOut;
pub(crate) use origin::RefMove;
pub(crate) use publish::Destination;
pub(crate) use remote::Remote;
pub(crate) use secrets::secret_in_name;
pub(crate) use store::GitStore;
pub(crate) use work_tree::WorkTree;
