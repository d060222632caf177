//! OpenAPI schemas of the types whose JSON is not derived from their fields.
#![allow(dead_code, reason = "only the schemas of these types are used")]

use std::borrow::Cow;

use serde_json::Value;
use utoipa::openapi::schema::{Object, SchemaType, Type};
use utoipa::openapi::{RefOr, Schema};
use utoipa::{PartialSchema, ToSchema};

use crate::{Delegation, Reason, Restrictions, Verdict};

/// A rule that restricts, as `Tool` or `Tool(pattern)`
#[derive(ToSchema)]
#[schema(as = Rule, examples("Bash(git push:*)"))]
// No pattern that every dialect reads can tell the letters of other scripts from their signs.
#[schema(pattern = r"^\s*([A-Za-z0-9_]|[^\x00-\x9f]|[.*-])+(:\*)*\s*(\([\s\S]+\)\s*)?$")]
struct RuleSchema(String);

/// What one level of a team may do, in Claude Code's permission syntax.
#[derive(ToSchema)]
#[schema(rename_all = "camelCase")]
struct DelegationShape {
    /// Calls that run with no question.
    allow: Option<Vec<String>>,
    /// Calls that wait for an ancestor or the owner.
    ask: Option<Vec<RuleSchema>>,
    /// Calls that only the owner can allow.
    serious: Option<Vec<RuleSchema>>,
    /// Calls that never run.
    deny: Option<Vec<RuleSchema>>,
    /// `false` removes the built-in allow list.
    baseline: Option<bool>,
    /// `acceptEdits` allows edits inside the worktree. Other modes grant nothing.
    default_mode: Option<Value>,
    /// Folders that count as part of the worktree at this level.
    additional_directories: Option<Vec<String>>,
}

/// The owner's own rules, which restrict every chain.
#[derive(ToSchema)]
#[serde(deny_unknown_fields)]
struct RestrictionsShape {
    /// Calls that wait for the owner.
    ask: Option<Vec<RuleSchema>>,
    /// Calls that only the owner can allow, with a passkey.
    serious: Option<Vec<RuleSchema>>,
    /// Calls that never run.
    deny: Option<Vec<RuleSchema>>,
}

/// Why one part of a call got its verdict. The fields after `kind` come with some kinds only.
#[derive(ToSchema)]
struct ReasonShape {
    /// The command, file or tool that was judged.
    part: String,
    /// The level that decided, from 0 at the root. Absent for a guard or one of the owner's rules.
    level: Option<usize>,
    /// The rule that decided, as it was written. Absent when no rule did.
    rule: Option<String>,
    /// The reason, in English.
    text: String,
    /// A stable name, such as `matches_rule` or `no_rule`. An old reason may have none.
    kind: Option<String>,
    /// The list that the rule is in.
    list: Option<Verdict>,
    /// Whether the rule is one of the owner's.
    owner: Option<bool>,
    /// The variable that the command sets.
    variable: Option<String>,
    /// Whether the file is written, and not only read.
    writes: Option<bool>,
    /// The file that no rule covers, or the path that is not absolute.
    path: Option<String>,
    /// How many more parts have the verdict, and are not listed.
    count: Option<usize>,
    /// What leaves a restricted file out of a search or a copy.
    option: Option<String>,
    /// The protected branch.
    branch: Option<String>,
    /// The engine that never asks.
    engine: Option<String>,
    /// The request whose answer settled the call.
    request: Option<String>,
    /// The note that came with that answer.
    note: Option<String>,
    /// The tool that lacks an input.
    tool: Option<String>,
    /// The key of the input or the context that is not valid.
    field: Option<String>,
}

/// An unknown key of a delegation is ignored, unless it is a list, which may be misspelt rules.
fn refuse_unknown_lists(mut schema: RefOr<Schema>) -> RefOr<Schema> {
    if let RefOr::T(Schema::Object(object)) = &mut schema {
        let types = [Type::Object, Type::String, Type::Number, Type::Boolean, Type::Null];
        let not_a_list = Object::with_type(SchemaType::from_iter(types));
        object.additional_properties = Some(Box::new(RefOr::T(Schema::Object(not_a_list)).into()));
    }
    schema
}

macro_rules! described_by {
    ($name:ident, $shape:ident $(, $adjust:ident)?) => {
        impl PartialSchema for $name {
            fn schema() -> RefOr<Schema> {
                $($adjust)?($shape::schema())
            }
        }

        impl ToSchema for $name {
            fn name() -> Cow<'static, str> {
                Cow::Borrowed(stringify!($name))
            }

            fn schemas(schemas: &mut Vec<(String, RefOr<Schema>)>) {
                $shape::schemas(schemas);
            }
        }
    };
}

described_by!(Delegation, DelegationShape, refuse_unknown_lists);
described_by!(Restrictions, RestrictionsShape);
described_by!(Reason, ReasonShape);
