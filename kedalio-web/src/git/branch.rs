//! A branch's page: its commits, its diff, and the form that opens a pull request.

use kedalio_api::{NewPull, Project, Pull};
use kedalio_text::t;
use maud::{Markup, html};
use serde::Deserialize;

use super::{branch_address, commit_list, diffs, pull_address, screen, short_id};
use crate::labels;
use crate::ui::{self, Form, Page, PageResult, Path, Query, Tone};

#[derive(Deserialize)]
pub(super) struct BranchQuery {
    name: String,
    page: Option<u32>,
}

pub(super) async fn show(
    page: Page,
    Path(name): Path<String>,
    Query(branch): Query<BranchQuery>,
) -> PageResult {
    let project = page.service.projects().get(&page.caller, &name).await?;
    if branch.name != project.base_branch {
        return differences(&page, &project, &branch.name, None).await;
    }
    let number = branch.page.unwrap_or(1).max(1);
    let commits = page.service.forges().commits(&page.caller, &name, &branch.name, number).await?;
    Ok(screen(&page, &name, &branch.name).subtitle(html! { (t!(page, "git-base-lead")) }).render(html! {
        section {
            h2 { (t!(page, "git-commits")) }
            (commit_list(&page, &name, &commits.items))
            @if let Some(next) = commits.next {
                .actions {
                    a.button.small href={ (branch_address(&name, &branch.name)) "&page=" (next) } {
                        (t!(page, "projects-older"))
                    }
                }
            }
        }
    }))
}

pub(super) async fn open_pull(
    page: Page,
    Path(name): Path<String>,
    Query(BranchQuery { name: head, .. }): Query<BranchQuery>,
    mut form: Form,
) -> PageResult {
    let project = page.service.projects().get(&page.caller, &name).await?;
    let title = form.required(&page, "title").unwrap_or_default();
    let new = NewPull { head: head.clone(), base: None, title, body: form.text("body").into() };
    let forges = page.service.forges();
    // One that was opened meanwhile would not get the typed text, which then stays on the page.
    let existing = forges.pull_from(&page.caller, &name, &head).await.ok().flatten();
    if existing.is_none()
        && let Some(pull) = form.submit(forges.open_pull(&page.caller, &name, new)).await
    {
        return Ok(ui::redirect(pull_address(&name, pull.number)));
    }
    // A forge that is down cannot show the branch either, and the text must not be lost.
    differences(&page, &project, &head, Some(&form)).await.or_else(|_| {
        Ok(screen(&page, &name, &head).form(&form).render(pull_form(&page, &project, &head, &form)))
    })
}

pub(super) async fn commit(page: Page, Path((name, commit)): Path<(String, String)>) -> PageResult {
    let patch = page.service.forges().commit_diff(&page.caller, &name, &commit).await;
    let patch = diffs::unless_too_large(patch)?;
    let title = t!(page, "git-commit", commit = short_id(&commit));
    Ok(screen(&page, &name, title).render(diffs::render(&page, patch.as_deref())))
}

async fn differences(
    page: &Page,
    project: &Project,
    head: &str,
    typed: Option<&Form>,
) -> PageResult {
    let (service, caller) = (&page.service, &page.caller);
    let Project { name, base_branch: base, .. } = project;
    let (ahead, changes) = tokio::try_join!(
        service.forges().compare(caller, name, base, head),
        service.forges().branch_diff(caller, name, base, head),
    )?;
    let existing = service.forges().pull_from(caller, name, head).await.ok().flatten();
    let screen = screen(page, name, head);
    let Some(oldest) = ahead.commits.last() else {
        let title = t!(page, "git-nothing-new", base = base.as_str());
        return Ok(screen.render(html! {
            (ui::empty_state(title, t!(page, "git-nothing-new-advice"), None))
            @if let Some(form) = typed { (pull_form(page, project, head, form)) }
        }));
    };
    let suggested = Form::with([("title", labels::title(&oldest.message))]);
    let form = typed.unwrap_or(&suggested);
    let patch = changes.patches.first().map(|patch| patch.diff.as_str());
    let (commits, files) = (ahead.commits.len(), ahead.files.len());
    let subtitle = t!(page, "git-ahead", commits = commits, files = files, base = base.as_str());
    Ok(screen.subtitle(html! { (subtitle) }).form(form).render(html! {
        @if !ahead.complete { (ui::notice(Tone::Warn, t!(page, "git-incomplete"))) }
        @match &existing {
            Some(pull) => (existing_pull(page, name, pull, typed)),
            None if project.local_path().is_none() => (pull_form(page, project, head, form)),
            None => {},
        }
        section { h2 { (t!(page, "git-commits")) } (commit_list(page, name, &ahead.commits)) }
        section { h2 { (t!(page, "git-differences")) } (diffs::render(page, patch)) }
    }))
}

fn existing_pull(page: &Page, project: &str, pull: &Pull, typed: Option<&Form>) -> Markup {
    let link = html! { a href=(pull_address(project, pull.number)) { "#" (pull.number) " " (ui::text(&pull.title)) } };
    html! {
        (ui::notice(Tone::Neutral, html! { p { (t!(page, "git-has-pull")) " " (link) } }))
        @if let Some(form) = typed { (ui::code_block(&[form.text("title"), form.text("body")].join("\n\n"))) }
    }
}

fn pull_form(page: &Page, project: &Project, head: &str, form: &Form) -> Markup {
    html! {
        details.card open[!form.is_valid()] {
            summary { (t!(page, "git-open-pull")) }
            form.stack method="post" action=(branch_address(&project.name, head)) {
                (form.error_notice(page))
                (form.field("title", t!(page, "git-title")).required().input())
                (form.field("body", t!(page, "git-description")).textarea(4))
                .actions {
                    button.primary { (t!(page, "git-open-into", base = project.base_branch.as_str())) }
                }
            }
        }
    }
}
