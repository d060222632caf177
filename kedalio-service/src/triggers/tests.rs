//! A test that probing a forge for labels writes nothing to the store.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use axum::http::Uri;
use kedalio_testkit::scratch::Scratch;
use serde_json::{from_value, json};

use crate::clock::now;
use crate::testing::Installation;

/// A Gitea with one issue, which has the label `fix` once `is_labelled`.
async fn forge(is_labelled: Arc<AtomicBool>) -> String {
    let answer = move |uri: Uri| {
        let items = match uri.path().rsplit('/').next() {
            Some("issues") => json!([{"number": 1, "title": "Broken", "html_url": ""}]),
            Some("timeline") if is_labelled.load(Ordering::Relaxed) => json!([
                {"id": 1, "created_at": now(), "type": "label", "body": "1", "label": {"name": "fix"}}
            ]),
            _ => json!([]),
        };
        std::future::ready(items.to_string())
    };
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    tokio::spawn(axum::serve(listener, axum::Router::new().fallback(answer)).into_future());
    url
}

#[tokio::test]
async fn a_probe_writes_nothing_until_there_is_a_label_to_read() {
    for (kind, expected) in [("gitea", 1), ("github", 0)] {
        // Only SQLite has a log that shows whether anything was written.
        let Installation { folder, service, owner } =
            Installation::in_folder(Scratch::on(None)).await;
        let is_labelled = Arc::new(AtomicBool::new(false));
        let url = forge(is_labelled.clone()).await;
        let saved = json!({"name": "home", "kind": kind, "url": url, "token": "dummy"});
        service.forges().save(&owner, from_value(saved).unwrap()).await.unwrap();
        let repository = format!("{url}/team/site");
        let project = json!({"name": "site", "repository": repository, "engine": "external"});
        service.projects().add(&owner, from_value(project).unwrap()).await.unwrap();
        let new = json!({"brief": "Fix it", "project": "site", "when": {"label": "fix"}});
        let id = service.assignments().add(&owner, from_value(new).unwrap()).await.unwrap().id;
        let name = service.store().watch_names().await.unwrap().remove(0);

        let log = || std::fs::read(folder.path().join("kedalio.db-wal")).unwrap();
        let before = log();
        service.triggers().clone().probe(name.clone()).await;
        assert!(log() == before, "{kind}");

        is_labelled.store(true, Ordering::Relaxed);
        service.triggers().clone().probe(name).await;
        let firings = service.assignments().firings(&owner, &id, None, 10).await.unwrap();
        assert_eq!(firings.len(), expected);
    }
}
