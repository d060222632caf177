//! Typed messages: errors and reasons that a program can match on, and a front end can translate.

use std::fmt::Display;

use serde::{Serialize, Serializer};

/// A message for a person. `Display` gives it in English. Its serde form is an object with a stable
/// `kind` and that kind's fields.
pub trait Message: Display + Serialize {
    /// The name of every variant with the names of its fields, for tests of translations.
    fn variants() -> Vec<(&'static str, &'static [&'static str])>;
}

/// For `#[serde(serialize_with)]`: writes a message as a string of its English text.
pub fn serialize_english<S: Serializer>(
    message: &impl Display,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    serializer.collect_str(message)
}

/// Declares an enum of [`Message`]s, each with its English text in `thiserror`'s syntax. A last
/// `..Variant(Type);` wraps another such enum, and converts from it. No field may be named
/// `kind`, which serde writes, or `source`, which `thiserror` takes for a cause.
#[doc(hidden)]
#[macro_export]
macro_rules! messages {
    ($(
        $(#[$($attribute:tt)*])*
        $visibility:vis enum $name:ident {
            $(
                $(#[$($variant_attribute:tt)*])*
                $variant:ident $({ $($(#[$($field_attribute:tt)*])* $field:ident: $type:ty),* $(,)? })?
                    => $text:literal $(, $argument:expr)*;
            )*
            $(..$wrapper:ident($wrapped:ty);)*
        }
    )+) => {$(
        #[derive(Clone, Debug, PartialEq, serde::Serialize, thiserror::Error)]
        #[serde(tag = "kind", rename_all = "snake_case")]
        #[allow(missing_docs, reason = "each variant's text describes it and its fields")]
        $(#[$($attribute)*])*
        $visibility enum $name {
            $(
                $(#[$($variant_attribute)*])*
                #[error($text $(, $argument)*)]
                $variant $({ $($(#[$($field_attribute)*])* $field: $type),* })?,
            )*
            $(
                #[error(transparent)]
                #[serde(untagged)]
                $wrapper(#[from] $wrapped),
            )*
        }

        impl $crate::Message for $name {
            fn variants() -> Vec<(&'static str, &'static [&'static str])> {
                let own = vec![$((stringify!($variant), &[$($(stringify!($field)),*)?] as &[&str])),*];
                [own $(, <$wrapped as $crate::Message>::variants())*].concat()
            }
        }
    )+};
}
