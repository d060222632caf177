//! A pull request's page: its diff and conversation, and the forms to review and merge it.

use kedalio_api::{Merge, MergeMethod, NewComment, NewReview, Pull, PullState, Remark, ReviewKind};
use kedalio_text::t;
use maud::{Markup, html};

use super::{diffs, forge_date, pull_address, screen, short_id};
use crate::labels::merge_method_name;
use crate::ui::{self, Form, Locale, Page, PageResult, Path, Tone};

type PullPath = Path<(String, u64)>;

pub(super) async fn show(page: Page, Path((project, number)): PullPath) -> PageResult {
    pull_screen(&page, &project, number, &Form::default(), &Form::default()).await
}

/// A comment, or a review if the button that was pressed names one.
pub(super) async fn comment(
    page: Page,
    Path((project, number)): PullPath,
    mut form: Form,
) -> PageResult {
    let (service, caller) = (&page.service, &page.caller);
    let review = form.optional("review").and_then(|_| form.choice(&page, "review"));
    if review != Some(ReviewKind::Approve) {
        form.required(&page, "body");
    }
    let body = form.text("body").to_owned();
    let posting = async {
        match review {
            Some(review) => {
                service.forges().review(caller, &project, number, NewReview { review, body }).await
            }
            None => service.forges().comment(caller, &project, number, NewComment { body }).await,
        }
    };
    if form.submit(posting).await.is_some() {
        return Ok(ui::redirect_saved(pull_address(&project, number)));
    }
    // A forge that is down cannot show the pull request either, and the text must not be lost.
    pull_screen(&page, &project, number, &form, &Form::default()).await.or_else(|_| {
        let alone = comment_form(&page, true, &pull_address(&project, number), &form);
        Ok(screen(&page, &project, format!("#{number}")).form(&form).render(alone))
    })
}

pub(super) async fn merge(
    page: Page,
    Path((project, number)): PullPath,
    mut form: Form,
) -> PageResult {
    if let Some(method) = form.choice(&page, "method") {
        let merge = Merge { commit: form.text("commit").to_owned(), method };
        let merging = page.service.forges().merge(&page.caller, &project, number, merge);
        if form.submit(merging).await.is_some() {
            return Ok(ui::redirect(pull_address(&project, number)));
        }
    }
    pull_screen(&page, &project, number, &Form::default(), &form).await
}

pub(super) fn outline(pull: &Pull) -> Markup {
    html! {
        span { "#" (pull.number) }
        span { (ui::text(&pull.author)) }
        span { (ui::code(&pull.head)) " → " (ui::code(&pull.base)) }
    }
}

pub(super) fn state_badge(locale: &Locale, state: PullState) -> Markup {
    match state {
        PullState::Open => ui::badge(Tone::Warn, t!(locale, "git-open")),
        PullState::Merged => ui::badge(Tone::Good, t!(locale, "git-merged")),
        PullState::Closed => ui::badge(Tone::Neutral, t!(locale, "git-closed")),
    }
}

async fn pull_screen(
    page: &Page,
    project: &str,
    number: u64,
    remark: &Form,
    merge: &Form,
) -> PageResult {
    let (service, caller) = (&page.service, &page.caller);
    // The tip is read first, so that a merge never takes in more than the differences show.
    let pull = service.forges().pull(caller, project, number).await?;
    let (patch, remarks) = tokio::join!(
        service.forges().pull_diff(caller, project, number),
        service.forges().remarks(caller, project, number),
    );
    let (patch, address) = (diffs::unless_too_large(patch)?, pull_address(project, number));
    let subtitle = html! { .row { (state_badge(page, pull.state)) .dotted { (outline(&pull)) } } };
    let forge_link = html! {
        @if let Some(url) = ui::web_address(&pull.url) {
            a.button.small href=(url) rel="noreferrer" { (t!(page, "git-on-forge")) }
        }
    };
    let screen = screen(page, project, &pull.title).subtitle(subtitle).actions(forge_link);
    Ok(screen.form(remark).form(merge).render(html! {
        (merge.error_notice(page))
        @if !pull.body.trim().is_empty() { .card { (ui::prose(&pull.body)) } }
        section {
            h2 { (t!(page, "git-differences")) }
            (diffs::render(page, patch.as_deref()))
        }
        section {
            h2 { (t!(page, "git-conversation")) }
            .stack {
                @match &remarks {
                    Ok(remarks) => @for remark in remarks { (remark_card(page, remark)) },
                    // A token may read code and not comments.
                    Err(error) => (ui::notice(Tone::Warn, page.paragraph(error))),
                }
                (comment_form(page, pull.state == PullState::Open, &address, remark))
            }
        }
        @if pull.state == PullState::Open { section { (merge_form(page, &pull, &address, merge)) } }
    }))
}

fn remark_card(page: &Page, remark: &Remark) -> Markup {
    let Remark { author, date, body, review, path, line } = remark;
    html! {
        article.card.stack.remark {
            .row {
                strong { (ui::text(author)) }
                span.muted.small { (forge_date(page, date)) }
                @match review {
                    Some(ReviewKind::Approve) => (ui::badge(Tone::Good, t!(page, "git-approved"))),
                    Some(ReviewKind::RequestChanges) => (ui::badge(Tone::Warn, t!(page, "git-wants-changes"))),
                    Some(ReviewKind::Comment) | None => {},
                }
            }
            @if let Some(path) = path {
                p.small { (ui::code(&line.map_or(path.clone(), |line| format!("{path}:{line}")))) }
            }
            @if !body.trim().is_empty() { (ui::prose(body)) }
        }
    }
}

fn comment_form(page: &Page, takes_reviews: bool, address: &str, form: &Form) -> Markup {
    html! {
        form.card.stack method="post" action=(address) {
            (form.error_notice(page))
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
        ("merge", MergeMethod::Merge),
        ("squash", MergeMethod::Squash),
        ("rebase", MergeMethod::Rebase),
    ];
    let methods = methods.map(|(value, method)| (value, merge_method_name(page, method)));
    html! {
        form.card.stack method="post" action={ (address) "/merge" } {
            @if pull.is_draft { (ui::notice(Tone::Warn, t!(page, "git-draft"))) }
            @else if pull.mergeable == Some(false) { (ui::notice(Tone::Warn, t!(page, "git-not-mergeable"))) }
            input type="hidden" name="commit" value=(pull.commit);
            (form.field("method", t!(page, "git-method"))
                .hint(t!(page, "git-merge-hint", commit = short_id(&pull.commit)))
                .select(methods))
            .actions { button.primary { (t!(page, "git-merge-into", base = pull.base.as_str())) } }
        }
    }
}
