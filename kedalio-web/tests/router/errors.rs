//! A service error reaches the response's extensions, from where the server logs it.

use axum::http::StatusCode;
use kedalio_service::Error;

use crate::app::App;

#[tokio::test]
async fn an_error_page_and_a_refused_form_both_carry_their_error() {
    let app = App::new("en").await;
    let page = app.get("/projects/nowhere").await;
    assert_eq!(page.status(), StatusCode::NOT_FOUND);
    assert_eq!(page.extensions().get().map(Error::code), Some("not_found"));

    let form = app.post("/teams/new", &[("brief", "Work"), ("project", "nowhere")]).await;
    assert_eq!(form.status(), StatusCode::UNPROCESSABLE_ENTITY);
    assert_eq!(form.extensions().get().map(Error::code), Some("not_found"));
}
