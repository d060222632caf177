//! One pull request: reading it, commenting on it, reviewing it and merging it.

use kedalio_api::{Merge, NewComment, NewReview, Pull, PullState, Remark, ReviewKind};

use super::patches::Room;
use super::{pull_address, screen, short, when};
use crate::ui::*;

type Which = Id<(String, u64)>;

pub(super) async fn show(page: Page, Id((project, number)): Which) -> Shown {
    pull_screen(&page, &project, number, &Form::default(), &Form::default()).await
}

/// A comment, or a review if the button that was pressed names one.
pub(super) async fn remark(page: Page, Id((project, number)): Which, mut form: Form) -> Shown {
    let (service, caller) = (&page.service, &page.caller);
    let review = form.parse_optional("review", chosen);
    if review != Some(ReviewKind::Approve) {
        form.required(&page, "body");
    }
    if form.is_good() {
        let body = form.text("body").to_owned();
        let said = match review {
            Some(review) => {
                service.review(caller, &project, number, NewReview { review, body }).await
            }
            None => service.comment(caller, &project, number, NewComment { body }).await,
        };
        match said {
            Ok(_) => return Ok(go_saved(pull_address(&project, number))),
            Err(error) => form.refuse(error),
        }
    }
    // A forge that is down cannot show the pull request either, and the text must not be lost.
    pull_screen(&page, &project, number, &form, &Form::default()).await.or_else(|_| {
        let alone = remark_form(&page, true, &pull_address(&project, number), &form);
        Ok(screen(&page, &project, format!("#{number}")).form(&form).show(alone))
    })
}

pub(super) async fn merge(page: Page, Id((project, number)): Which, mut form: Form) -> Shown {
    if let Some(method) = form.parse("method", chosen) {
        let merge = Merge { commit: form.text("commit").to_owned(), method };
        match page.service.merge(&page.caller, &project, number, merge).await {
            Ok(_) => return Ok(go(pull_address(&project, number))),
            Err(error) => form.refuse(error),
        }
    }
    pull_screen(&page, &project, number, &Form::default(), &form).await
}

pub(super) fn outline(pull: &Pull) -> Markup {
    html! {
        span { "#" (pull.number) }
        span { (text(&pull.author)) }
        span { (code(&pull.head)) " → " (code(&pull.base)) }
    }
}

pub(super) fn state_badge(words: &Words, state: PullState) -> Markup {
    match state {
        PullState::Open => badge(Tone::Warn, t!(words, "git-open")),
        PullState::Merged => badge(Tone::Good, t!(words, "git-merged")),
        PullState::Closed => badge(Tone::Neutral, t!(words, "git-closed")),
    }
}

async fn pull_screen(
    page: &Page,
    project: &str,
    number: u64,
    remark: &Form,
    merge: &Form,
) -> Shown {
    let (service, caller) = (&page.service, &page.caller);
    // The tip is read first, so that a merge never takes in more than the differences show.
    let pull = service.pull(caller, project, number).await?;
    let (patch, remarks) = tokio::join!(
        service.pull_diff(caller, project, number),
        service.remarks(caller, project, number),
    );
    let (patch, address) = (patch?.diff, pull_address(project, number));
    let lead = html! {
        .row { (state_badge(page, pull.state)) .dotted { (outline(&pull)) } }
    };
    let elsewhere = html! {
        @if let Some(url) = web_address(&pull.url) {
            a.button.small href=(url) rel="noreferrer" { (t!(page, "git-on-forge")) }
        }
    };
    let screen = screen(page, project, &pull.title).lead(lead).actions(elsewhere);
    Ok(screen.form(remark).form(merge).show(html! {
        (merge.problem())
        @if !pull.body.trim().is_empty() { .card { (prose(&pull.body)) } }
        section {
            h2 { (t!(page, "git-differences")) }
            .stack { (Room::new().show(page, &patch)) }
        }
        section {
            h2 { (t!(page, "git-conversation")) }
            .stack {
                @match &remarks {
                    Ok(remarks) => @for it in remarks { (said(page, it)) },
                    // A token may read code and not comments.
                    Err(error) => (notice(Tone::Warn, prose(&error.to_string()))),
                }
                (remark_form(page, pull.state == PullState::Open, &address, remark))
            }
        }
        @if pull.state == PullState::Open { section { (merge_form(page, &pull, &address, merge)) } }
    }))
}

fn said(page: &Page, Remark { author, date, body, review }: &Remark) -> Markup {
    html! {
        article.card.stack.remark {
            .row {
                strong { (text(author)) }
                span.muted.small { (when(page, date)) }
                @match review {
                    Some(ReviewKind::Approve) => (badge(Tone::Good, t!(page, "git-approved"))),
                    Some(ReviewKind::RequestChanges) => (badge(Tone::Warn, t!(page, "git-wants-changes"))),
                    Some(ReviewKind::Comment) | None => {},
                }
            }
            @if !body.trim().is_empty() { (prose(body)) }
        }
    }
}

fn remark_form(page: &Page, takes_reviews: bool, address: &str, form: &Form) -> Markup {
    html! {
        form.card.stack method="post" action=(address) {
            (form.problem())
            (form.field("body", t!(page, "git-your-comment")).textarea(3))
            .actions {
                button { (t!(page, "git-comment")) }
                @if takes_reviews {
                    button name="review" value="approve" { (t!(page, "git-approve")) }
                    button name="review" value="request_changes" { (t!(page, "git-request-changes")) }
                }
            }
        }
    }
}

fn merge_form(page: &Page, pull: &Pull, address: &str, form: &Form) -> Markup {
    let methods = [
        ("merge", t!(page, "git-method-merge")),
        ("squash", t!(page, "git-method-squash")),
        ("rebase", t!(page, "git-method-rebase")),
    ];
    html! {
        form.card.stack method="post" action={ (address) "/merge" } {
            @if pull.mergeable == Some(false) { (notice(Tone::Warn, t!(page, "git-not-mergeable"))) }
            input type="hidden" name="commit" value=(pull.commit);
            (form.field("method", t!(page, "git-method"))
                .hint(t!(page, "git-merge-hint", commit = short(&pull.commit)))
                .select(methods))
            .actions { button.primary { (t!(page, "git-merge-into", base = pull.base.as_str())) } }
        }
    }
}
