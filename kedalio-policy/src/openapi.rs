//! OpenAPI descriptions of the types whose JSON is not derived from their fields.

use std::borrow::Cow;

use utoipa::openapi::{RefOr, Schema};
use utoipa::{PartialSchema, ToSchema};

use crate::{Delegation, Restrictions};

/// What one level of a team may do, in Claude Code's permission syntax.
#[derive(ToSchema)]
#[schema(rename_all = "camelCase")]
#[expect(dead_code, reason = "only its schema is used")]
struct DelegationShape {
    /// Calls that run with no question.
    allow: Option<Vec<String>>,
    /// Calls that wait for an ancestor or the owner.
    ask: Option<Vec<String>>,
    /// Calls that only the owner can allow.
    serious: Option<Vec<String>>,
    /// Calls that never run.
    deny: Option<Vec<String>>,
    /// `false` removes the built-in allow list.
    baseline: Option<bool>,
    /// `acceptEdits` allows edits inside the worktree. Other modes grant nothing.
    default_mode: Option<String>,
    /// Folders that count as part of the worktree at this level.
    additional_directories: Option<Vec<String>>,
}

/// The owner's own rules, which restrict every chain.
#[derive(ToSchema)]
#[expect(dead_code, reason = "only its schema is used")]
struct RestrictionsShape {
    /// Calls that wait for the owner.
    ask: Option<Vec<String>>,
    /// Calls that only the owner can allow, with a passkey.
    serious: Option<Vec<String>>,
    /// Calls that never run.
    deny: Option<Vec<String>>,
}

macro_rules! described_by {
    ($name:ident, $shape:ident) => {
        impl PartialSchema for $name {
            fn schema() -> RefOr<Schema> {
                $shape::schema()
            }
        }

        impl ToSchema for $name {
            fn name() -> Cow<'static, str> {
                Cow::Borrowed(stringify!($name))
            }
        }
    };
}

described_by!(Delegation, DelegationShape);
described_by!(Restrictions, RestrictionsShape);
