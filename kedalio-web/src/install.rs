//! What a browser needs to install the app, and to show its notifications while it is closed.

use super::ui::{JAVASCRIPT, Routes, asset};

const MANIFEST: &str = include_str!("../assets/manifest.webmanifest");
const SERVICE_WORKER: &str = include_str!("../assets/service-worker.js");
const SMALL_ICON: &[u8] = include_bytes!("../assets/icon-192.png");
const LARGE_ICON: &[u8] = include_bytes!("../assets/icon-512.png");

pub(super) fn routes() -> Routes {
    Routes::new()
        .route("/manifest.webmanifest", asset("application/manifest+json", MANIFEST))
        // A worker serves only the folder that it is in.
        .route("/service-worker.js", asset(JAVASCRIPT, SERVICE_WORKER))
        .route("/assets/icon-192.png", asset("image/png", SMALL_ICON))
        .route("/assets/icon-512.png", asset("image/png", LARGE_ICON))
        .route("/apple-touch-icon.png", asset("image/png", SMALL_ICON))
}
