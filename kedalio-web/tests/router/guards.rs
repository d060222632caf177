//! Every page needs a session, confines its content, and escapes what agents wrote.

use axum::http::header::{CONTENT_SECURITY_POLICY, LOCATION};
use axum::http::{Request, StatusCode};

use crate::app::App;

#[tokio::test]
async fn every_page_needs_a_session_and_refuses_a_post_from_another_site() {
    let app = App::new("en").await;
    for path in app.fill_pages("Work").await {
        let signed_out = app.send(Request::get(&path), String::new()).await;
        assert_eq!(signed_out.status(), StatusCode::SEE_OTHER, "{path}");
        assert!(signed_out.headers()[LOCATION].as_bytes().starts_with(b"/login?next="), "{path}");

        let post = app.signed_in(Request::post(&path).header("sec-fetch-site", "cross-site"));
        assert_eq!(app.send(post, String::new()).await.status(), StatusCode::FORBIDDEN, "{path}");
    }
}

#[tokio::test]
async fn every_page_has_the_content_policy_and_shows_markup_as_text() {
    let (app, mut showing) = (App::new("en").await, 0);
    for path in app.fill_pages("<marquee>\u{202e}").await {
        let page = app.get(&path).await;
        assert_eq!(page.status(), StatusCode::OK, "{path}");
        let policy = page.headers()[CONTENT_SECURITY_POLICY].as_bytes();
        assert!(policy.starts_with(b"default-src 'none'; script-src 'self';"), "{path}");
        assert!(!page.body().contains("<marquee") && !page.body().contains('\u{202e}'), "{path}");
        showing += usize::from(page.body().contains("&lt;marquee&gt;"));
    }
    assert!(showing >= 9, "only {showing} pages show the text");
}
