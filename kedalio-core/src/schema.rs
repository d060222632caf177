//! OpenAPI schemas for validated strings, to name in a field's `schema(value_type = …)`.
//!
//! The checks in [`validate`](crate::validate) decide what is taken. No pattern here refuses any
//! of that.

use serde_json::Value;
use utoipa::openapi::schema::SchemaType;
use utoipa::openapi::{Object, RefOr, Schema};

use crate::limits::{AGENTS_MAX, DEPTH_MAX, NAME_BYTES_MAX, PUSHED_REFS_MAX, TEXT_BYTES_MAX};

/// White space, for a pattern's character class. No two dialects agree on `\s`.
pub const BLANK: &str = r"\t-\r \x85\xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000";
const CONTROL: &str = r"\x00-\x1f\x7f-\x9f";
pub(crate) const DECIMALS: &str = r"(\.[0-9]{1,9}0*)?";

// `schema(...)` attributes take only literals, so they and the descriptions here repeat these.
const _: () = assert!(DEPTH_MAX == 64 && AGENTS_MAX == 10_000 && PUSHED_REFS_MAX == 100);
const _: () = assert!(TEXT_BYTES_MAX == 262_144);

/// The schema with these keywords, which can be ones that `utoipa` has no field for.
pub fn from_json(keywords: Value) -> RefOr<Schema> {
    let mut object = Object::with_type(SchemaType::AnyValue);
    object.extensions = keywords.as_object().map(|map| map.clone().into_iter().collect());
    object.into()
}

/// Declares marker types for kinds of strings, each with its description and JSON Schema keywords.
#[doc(hidden)]
#[macro_export]
macro_rules! string_schemas {
    ($(#[doc = $description:literal] $type:ident $keywords:tt)+) => {$(
        #[doc = $description]
        #[derive(Debug)]
        pub struct $type;
        $crate::string_schemas!(impl $type, $description.trim(), $keywords);
    )+};
    (impl $type:ident $(as $name:ident)?, $description:expr, { $($keywords:tt)* }) => {
        impl utoipa::PartialSchema for $type {
            fn schema() -> utoipa::openapi::RefOr<utoipa::openapi::Schema> {
                $crate::schema::from_json(serde_json::json!({
                    "type": "string", "description": $description, $($keywords)*
                }))
            }
        }

        impl utoipa::ToSchema for $type {$(
            fn name() -> std::borrow::Cow<'static, str> {
                stringify!($name).into()
            }
        )?}
    };
}

// The texts have no `maxLength`. A repeated command is answered without reading its text, and so
// great a length beside a pattern makes generators of test data give up.
string_schemas! {
    /// A text of at most 262144 bytes
    Text {}
    /// A text that is not blank, of at most 262144 bytes
    FilledText { "pattern": format!("[^{BLANK}]") }
    /// A title or a name that is not blank
    Label { "pattern": format!("[^{BLANK}]") }
    /// A key, an id or a name that the caller chooses
    Name { "pattern": format!("^[^{CONTROL}]+$"), "maxLength": NAME_BYTES_MAX }

    /// A commit's full hash
    CommitHash { "pattern": "^[0-9a-fA-F]{40}([0-9a-fA-F]{24})?$" }
    /// A name that git takes for a branch
    BranchName { "pattern": branch(), "not": {"pattern": NOT_IN_REF}, "maxLength": NAME_BYTES_MAX }
    /// A branch's name, in which `*` stands for any text
    BranchPattern {
        "pattern": branch().replace("?*", "?"),
        "not": {"pattern": NOT_IN_REF}, "maxLength": NAME_BYTES_MAX
    }
    /// A ref's full name, such as `refs/heads/main`
    RefName {
        "pattern": format!("^refs/[^{0}]*[^{0}./]$", banned_in_ref()),
        "not": {"pattern": NOT_IN_REF}, "maxLength": NAME_BYTES_MAX
    }
    /// Dollars as a decimal string, at most a billion
    Amount { "pattern": dollars(9) }
    /// Dollars as a decimal string, above zero and at most a billion
    Cap { "pattern": dollars(9), "not": {"pattern": "^[0.]+$"} }
    /// Dollars as a decimal string, at most a million
    Rate { "pattern": dollars(6) }
}

const NOT_IN_REF: &str = r"\.\.|@\{";

fn banned_in_ref() -> String {
    format!(r"{CONTROL}{BLANK}~^:?*\[\\")
}

fn branch() -> String {
    format!("^[^{0}./-]([^{0}]*[^{0}./])?$", banned_in_ref())
}

/// Amounts up to and including a one with so many zeros.
fn dollars(zeros: u8) -> String {
    format!(r"^0*([0-9]{{1,{zeros}}}{DECIMALS}|10{{{zeros}}}(\.0+)?)$")
}
