//! The macro that declares a part of the service.

/// Declares a struct of shared handles, and a `new` that takes them in order. Fields after a `;`
/// are the part's own state, and start at their defaults.
///
/// The fields are private, so one part cannot reach through another to what it was not given.
macro_rules! part {
    (
        $(#[$attribute:meta])*
        $visibility:vis struct $name:ident {
            $($handle:ident: $handle_type:ty),+
            $(; $($(#[$state_attribute:meta])* $state:ident: $state_type:ty),+)? $(,)?
        }
    ) => {
        $(#[$attribute])*
        $visibility struct $name {
            $($handle: $handle_type,)+
            $($($(#[$state_attribute])* $state: $state_type,)+)?
        }

        // The fields would repeat every lower part, and show cached secrets' hashes.
        impl std::fmt::Debug for $name {
            fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                formatter.write_str(stringify!($name))
            }
        }

        impl $name {
            #[allow(clippy::too_many_arguments, reason = "each dependency is named")]
            pub(crate) fn new($($handle: &$handle_type),+) -> std::sync::Arc<Self> {
                Self { $($handle: $handle.clone(),)+ $($($state: Default::default(),)+)? }.into()
            }
        }
    };
}
