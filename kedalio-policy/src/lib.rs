//! Decides an agent's tool calls against rules in Claude Code's permission syntax.
//!
//! A [`Delegation`] contains `allow`, `ask`, `serious` and `deny` lists. A [`Chain`] is the
//! delegations from the root of a team down to one agent, and allows only what every level allows.
//!
//! ```
//! use kedalio_policy::{Call, Chain, Context, Delegation, Verdict};
//!
//! let lead = Delegation::from_lists(["Bash(git:*)"], [], ["Bash(git push:*)"])?;
//! let chain = Chain::new([lead]);
//! let context = Context::new("/home/dev/app");
//!
//! assert_eq!(chain.check(&Call::bash("git add ."), &context).verdict(), Verdict::Allow);
//! assert_eq!(chain.check(&Call::bash("git push"), &context).verdict(), Verdict::Deny);
//! # Ok::<(), kedalio_policy::PolicyError>(())
//! ```
//!
//! The crate opens no file and reads no clock. Whatever it does not understand is never allowed.

#![warn(missing_docs)]

mod analysis;
mod arena;
mod braces;
mod bytes;
mod call;
mod chain;
mod context;
mod decision;
mod delegation;
mod effect;
mod error;
mod glob;
mod hidden_paths;
mod judge;
mod links;
mod lint;
mod message;
#[cfg(feature = "openapi")]
mod openapi;
mod path;
mod path_filter;
mod permissions;
mod pool;
mod problem;
mod programs;
mod pushed_files;
mod reason;
mod rules;
mod search;
mod settings;
mod suggest;
mod syntax;
mod truncate;
mod verdict;
mod widening;

pub use call::Call;
pub use chain::Chain;
#[cfg(feature = "openapi")]
pub use context::AbsolutePathSchema;
pub use context::{Context, Isolation};
pub use decision::Decision;
pub use delegation::{Delegation, Restrictions};
pub use effect::{Effect, Refspec};
pub use error::{CallError, PolicyError, Position, Warning};
pub use hidden_paths::HiddenPaths;
pub use links::{find_links, follow_links};
pub use lint::{Lint, LintKind, LintSource, lint};
pub use message::{Message, serialize_english};
pub use path::normalize_path;
pub use pool::Pool;
pub use problem::{Hint, RuleFault, RuleLocation, RulesProblem};
pub use pushed_files::{WrittenPaths, pushed_path};
pub use reason::{Part, Reason, ReasonKind, Uncertainty};
pub use rules::Reach;
pub use search::Search;
pub use suggest::{Suggestion, suggest};
pub use truncate::truncate;
pub use verdict::Verdict;

/// The longest command, path or URL that is judged, in bytes.
pub const SUBJECT_BYTES_MAX: usize = 1 << 20;

/// How deeply a command may nest subshells, substitutions, loops and other shells.
pub const NESTING_MAX: usize = 64;
