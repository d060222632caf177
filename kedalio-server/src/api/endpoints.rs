//! The `endpoints!` macro, which makes a handler, its route and its OpenAPI entry from a signature.

/// Declares calls under `/api/v1`, and a function `routes` that lists them.
///
/// The structs that come first are queries, each of which refuses a parameter that it lacks.
///
/// Every call is authenticated, and its body sees the service and the caller under the names in
/// `Api`. It may take these [extractors](crate::extract), in this order: `Id` for `{id}` or `Path`
/// for several parameters, `Query`, `Extension` and `Body`. It may use `?`, and its value is sent
/// as JSON. Its name is its `operationId`, and so is part of the API.
macro_rules! endpoints {
    ($(struct $parameters:ident $fields:tt)* Api($service:ident, $caller:ident); $(
        $(#[doc = $doc:tt])*
        #[route($method:ident, $route:tt, $status:tt)]
        async fn $name:ident(
            $(Id($id:ident): Id<$id_type:ty> $(,)?)?
            $(Path($path:ident): Path<$path_type:ident> $(,)?)?
            $(Query($query:ident): Query<$query_type:ident> $(,)?)?
            $(Extension($extension:ident): Extension<$extension_type:ty> $(,)?)?
            $(Body($body:ident): Body<$body_type:ty> $(,)?)?
        ) -> $reply:ty $answer:block
    )*) => {
        $(
            #[derive(serde::Deserialize, utoipa::IntoParams)]
            #[into_params(parameter_in = Query)]
            #[serde(deny_unknown_fields)]
            struct $parameters $fields
        )*
        pub(super) fn routes() -> super::Routes {
            vec![$(super::Route {
                path: concat!("/api/v1", $route),
                handler: axum::routing::$method($name),
                describe: || utoipa_axum::routes!($name),
            }),*]
        }
        $(
            $(#[doc = $doc])*
            #[utoipa::path(
                $method, context_path = "/api/v1", path = $route,
                params($(("id" = $id_type, Path),)? $($path_type,)? $($query_type)?),
                $(request_body = $body_type,)?
                responses((status = $status, body = $reply))
            )]
            async fn $name(
                $crate::extract::Api($service, $caller): $crate::extract::Api,
                $($crate::extract::Path($id): $crate::extract::Path<$id_type>,)?
                $($crate::extract::Path($path): $crate::extract::Path<$path_type>,)?
                $($crate::extract::Query($query): $crate::extract::Query<$query_type>,)?
                $(axum::Extension($extension): axum::Extension<$extension_type>,)?
                $($crate::extract::Body($body): $crate::extract::Body<$body_type>,)?
            ) -> super::Reply<$reply> {
                super::reply($status, $answer)
            }
        )*
    };
}
pub(super) use endpoints;
