//! Macros that keep a type's text form and its JSON form the same.

use std::fmt::{self, Display};

/// Derives a type's JSON form from its `Display` and `FromStr`. With JSON Schema keywords after the
/// description, it also gets an OpenAPI schema.
#[doc(hidden)]
#[macro_export]
macro_rules! text_form {
    ($type:ident $(as $name:ident)?, $expected:literal, $keywords:tt) => {
        $crate::text_form!($type, $expected);
        #[cfg(feature = "openapi")]
        $crate::string_schemas!(impl $type $(as $name)?, $expected, $keywords);
    };
    ($type:ident, $expected:literal) => {
        impl serde::Serialize for $type {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_str(self)
            }
        }

        impl<'de> serde::Deserialize<'de> for $type {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                deserializer.deserialize_str($crate::text_form::Parser($expected, str::parse))
            }
        }

        impl std::fmt::Debug for $type {
            fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                std::fmt::Display::fmt(self, formatter)
            }
        }
    };
}

/// Displays enums without fields as their names in JSON.
macro_rules! display_as_json_name {
    ($($type:ty),+) => {$(
        impl std::fmt::Display for $type {
            fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                serde::Serialize::serialize(self, formatter)
            }
        }
    )+};
}
pub(crate) use display_as_json_name;

/// A serde visitor: what it expects, and the function that parses it.
#[derive(Debug)]
pub struct Parser<T, E>(pub &'static str, pub fn(&str) -> Result<T, E>);

impl<T, E: Display> serde::de::Visitor<'_> for Parser<T, E> {
    type Value = T;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.0)
    }

    fn visit_str<F: serde::de::Error>(self, text: &str) -> Result<T, F> {
        (self.1)(text).map_err(F::custom)
    }
}
