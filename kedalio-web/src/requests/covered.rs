//! Requests that still wait although a new rule covers them, and allowing those in one tap.

use std::time::Duration;

use kedalio_api::{RequestAnswer, lacks_project_rule};
use kedalio_core::{Answer, Refusal, Request, RequestId};
use kedalio_service::QueuePage;
use kedalio_text::t;
use maud::{Markup, html};

use super::{Teams, call};
use crate::labels::agent_name;
use crate::ui::{self, Form, Page, PageError, PageResult, Path};

/// Takes out the reasons that a new rule has made untrue.
pub(super) async fn update_reasons(page: &Page, request: &mut Request) -> PageResult<()> {
    if page.service.projects().now_covers(&page.caller, request).await? {
        request.reasons.retain(|reason| !lacks_project_rule(reason));
    }
    Ok(())
}

/// The offer to allow a project's covered requests, for the page of the request `shown`.
pub(super) async fn offer(
    page: &Page,
    shown: &RequestId,
    project: Option<&str>,
) -> PageResult<Markup> {
    let mut covered = Vec::new();
    for request in
        page.service.requests().for_owner(&page.caller, QueuePage::default()).await?.requests
    {
        if page.service.projects().now_covers(&page.caller, &request).await? {
            covered.push(request);
        }
    }
    let teams = Teams::of(page, &covered).await?;
    covered.retain(|request| {
        teams.get(request).is_some_and(|team| team.project.as_deref() == project)
    });
    Ok(html! {
        @if !covered.is_empty() {
            form.card.calling.warn.stack #covered method="post" action={ "/requests/" (shown) "/covered" } {
                h2 { (t!(page, "requests-covered-title", count = covered.len())) }
                @for request in &covered {
                    .stack.snug {
                        input type="hidden" name="request" value=(request.id);
                        .item-meta.dotted {
                            span { a href={ "/requests/" (request.id) } { (agent_name(page, &request.run)) } }
                            (teams.names(request))
                        }
                        (call::full(page, request))
                    }
                }
                .actions { button.primary { (t!(page, "requests-covered-allow", count = covered.len())) } }
            }
        }
    })
}

/// Allows the requests that the form showed, as far as they still wait and are covered.
pub(super) async fn allow(page: Page, Path(shown): Path<RequestId>, form: Form) -> PageResult {
    let (requests, caller) = (page.service.requests(), &page.caller);
    for id in form.all("request") {
        let id: RequestId = id.parse().map_err(|_| PageError::NotFound)?;
        let request = requests.get(caller, &id, Duration::ZERO).await?;
        if page.service.projects().now_covers(caller, &request).await?
            && let Err(error) = requests
                .answer(caller, &id, RequestAnswer { answer: Answer::Allow, note: None })
                .await
            && !matches!(error.refusal(), Some(Refusal::RequestClosed { .. }))
        {
            return Err(error.into());
        }
    }
    Ok(ui::redirect_saved(format!("/requests/{shown}")))
}
