//! The `bodies!` macro, which gives the API's JSON structs their derives and OpenAPI names.

/// Declares structs with the derives that every body needs.
///
/// In the OpenAPI document, a struct is named by its `as Name`, and a field has the schema of its
/// `as Type`.
macro_rules! bodies {
    ($(
        $(#[$attribute:meta])*
        pub struct $name:ident $(as $schema_name:ident)? {
            $($(#[$field_attribute:meta])* pub $field:ident: $type:ty $(as $schema:ty)?,)*
        }
    )*) => {$(
        #[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize, utoipa::ToSchema)]
        $(#[schema(as = $schema_name)])?
        $(#[$attribute])*
        pub struct $name {$(
            $(#[$field_attribute])*
            $(#[schema(value_type = $schema)])?
            pub $field: $type,
        )*}
    )*};
}
pub(crate) use bodies;

/// Reads a field whose `null` means something other than its absence.
pub(crate) fn present<'de, T: serde::Deserialize<'de>, D: serde::Deserializer<'de>>(
    deserializer: D,
) -> Result<Option<T>, D::Error> {
    T::deserialize(deserializer).map(Some)
}
