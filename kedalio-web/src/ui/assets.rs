//! Static files compiled into the program: the stylesheet, scripts, icons and manifest.

use std::hash::{DefaultHasher, Hash, Hasher};

use axum::http::header::{CACHE_CONTROL, CONTENT_TYPE, ETAG, IF_NONE_MATCH};
use axum::http::{HeaderMap, StatusCode};
use axum::response::IntoResponse;
use axum::routing::{MethodRouter, get};
use kedalio_service::Service;

use super::Routes;

const STYLESHEET: &str = concat!(
    include_str!("../../assets/css/base.css"),
    include_str!("../../assets/css/layout.css"),
    include_str!("../../assets/css/components.css"),
    include_str!("../../assets/css/forms.css"),
    include_str!("../../assets/css/teams.css"),
    include_str!("../../assets/css/conversation.css"),
    include_str!("../../assets/css/projects.css"),
    include_str!("../../assets/css/passkeys.css"),
);

pub(super) fn routes() -> Routes {
    let small_icon = asset("image/png", include_bytes!("../../assets/icon-192.png"));
    let large_icon = asset("image/png", include_bytes!("../../assets/icon-512.png"));
    let manifest = include_str!("../../assets/manifest.webmanifest");
    Routes::new()
        .route("/assets/app.css", asset("text/css; charset=utf-8", STYLESHEET))
        .route("/assets/app.js", script(include_str!("../../assets/app.js")))
        .route("/assets/passkeys.js", script(include_str!("../../assets/passkeys.js")))
        .route("/assets/push.js", script(include_str!("../../assets/push.js")))
        // A service worker's scope is its own folder, so it must be served from the root.
        .route("/service-worker.js", script(include_str!("../../assets/service-worker.js")))
        .route("/assets/icon.svg", asset("image/svg+xml", include_str!("../../assets/icon.svg")))
        .route("/assets/icon-192.png", small_icon.clone())
        .route("/assets/icon-512.png", large_icon)
        .route("/apple-touch-icon.png", small_icon)
        .route("/manifest.webmanifest", asset("application/manifest+json", manifest))
}

fn script(source: &'static str) -> MethodRouter<Service> {
    asset("text/javascript; charset=utf-8", source)
}

/// Serves a file that a browser may cache until an upgrade changes it.
fn asset(
    media_type: &'static str,
    content: &'static (impl AsRef<[u8]> + ?Sized),
) -> MethodRouter<Service> {
    let (content, mut hasher) = (content.as_ref(), DefaultHasher::new());
    content.hash(&mut hasher);
    let tag = format!("\"{:x}\"", hasher.finish());
    get(async move |request: HeaderMap| {
        let is_cached = request.get(IF_NONE_MATCH).is_some_and(|cached| *cached == tag);
        let headers = [(CONTENT_TYPE, media_type), (CACHE_CONTROL, "no-cache"), (ETAG, &tag)];
        if is_cached {
            (StatusCode::NOT_MODIFIED, headers).into_response()
        } else {
            (headers, content).into_response()
        }
    })
}
