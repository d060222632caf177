//! The manifest, icons and service worker that let a browser install the app and show Web Push.

use crate::ui::{Routes, asset, script};

const MANIFEST: &str = include_str!("../assets/manifest.webmanifest");
const SERVICE_WORKER: &str = include_str!("../assets/service-worker.js");
const SMALL_ICON: &[u8] = include_bytes!("../assets/icon-192.png");
const LARGE_ICON: &[u8] = include_bytes!("../assets/icon-512.png");

pub(super) fn routes() -> Routes {
    Routes::new()
        .route("/manifest.webmanifest", asset("application/manifest+json", MANIFEST))
        // A service worker's scope is its own folder, so it must be served from the root.
        .route("/service-worker.js", script(SERVICE_WORKER))
        .route("/assets/icon-192.png", asset("image/png", SMALL_ICON))
        .route("/assets/icon-512.png", asset("image/png", LARGE_ICON))
        .route("/apple-touch-icon.png", asset("image/png", SMALL_ICON))
}
