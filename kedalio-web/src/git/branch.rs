//! A branch: its commits, what it changes, and the pull request that would bring it in.

use kedalio_api::{BranchDiff, NewPull, Patch, Project};
use serde::Deserialize;

use super::patches::Room;
use super::{TITLE_LENGTH, branch_address, commit_list, pull_address, screen, short};
use crate::ui::*;

#[derive(Deserialize)]
pub(super) struct Which {
    name: String,
    page: Option<u32>,
}

pub(super) async fn show(page: Page, Id(name): Id<String>, Query(branch): Query<Which>) -> Shown {
    let project = page.service.project(&page.caller, &name).await?;
    if branch.name != project.base_branch {
        return differences(&page, &project, &branch.name, None).await;
    }
    let number = branch.page.unwrap_or(1).max(1);
    let commits = page.service.commits(&page.caller, &name, &branch.name, number).await?;
    Ok(screen(&page, &name, &branch.name).lead(html! { (t!(page, "git-base-lead")) }).show(html! {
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
    Id(name): Id<String>,
    Query(Which { name: head, .. }): Query<Which>,
    mut form: Form,
) -> Shown {
    let project = page.service.project(&page.caller, &name).await?;
    if let Some(title) = form.required(&page, "title") {
        let new = NewPull { head: head.clone(), base: None, title, body: form.text("body").into() };
        match page.service.open_pull(&page.caller, &name, new).await {
            Ok(pull) => return Ok(go(pull_address(&name, pull.number))),
            Err(error) => form.refuse(error),
        }
    }
    // A forge that is down cannot show the branch either, and the text must not be lost.
    differences(&page, &project, &head, Some(&form)).await.or_else(|_| {
        Ok(screen(&page, &name, &head).form(&form).show(pull_form(&page, &project, &head, &form)))
    })
}

pub(super) async fn commit(page: Page, Id((name, commit)): Id<(String, String)>) -> Shown {
    let patch = page.service.commit_diff(&page.caller, &name, &commit).await?.diff;
    let title = t!(page, "git-commit", commit = short(&commit));
    Ok(screen(&page, &name, title).show(html! { .stack { (Room::new().show(&page, &patch)) } }))
}

async fn differences(page: &Page, project: &Project, head: &str, typed: Option<&Form>) -> Shown {
    let (service, caller, Project { name, base_branch: base, .. }) =
        (&page.service, &page.caller, project);
    let (ahead, changes) = tokio::try_join!(
        service.compare(caller, name, base, head),
        service.branch_diff(caller, name, base, head),
    )?;
    let screen = screen(page, name, head);
    let Some(oldest) = ahead.commits.last() else {
        let title = t!(page, "git-nothing-new", base = base.as_str());
        return Ok(screen.show(html! {
            (empty(title, t!(page, "git-nothing-new-advice"), None))
            @if let Some(form) = typed { (pull_form(page, project, head, form)) }
        }));
    };
    let suggested = Form::with([("title", excerpt(&oldest.message, TITLE_LENGTH))]);
    let form = typed.unwrap_or(&suggested);
    let (commits, files) = (ahead.commits.len(), ahead.files.len());
    let lead = t!(page, "git-ahead", commits = commits, files = files, base = base.as_str());
    Ok(screen.lead(html! { (lead) }).form(form).show(html! {
        @if !(ahead.complete && changes.complete) { (notice(Tone::Warn, t!(page, "git-incomplete"))) }
        @if project.local_path().is_none() { (pull_form(page, project, head, form)) }
        section { h2 { (t!(page, "git-commits")) } (commit_list(page, name, &ahead.commits)) }
        section { h2 { (t!(page, "git-differences")) } (patches(page, &changes)) }
    }))
}

fn patches(page: &Page, changes: &BranchDiff) -> Markup {
    let mut room = Room::new();
    html! {
        .stack { @for Patch { commit, diff } in changes.patches.iter().rev() {
            @if let Some(commit) = commit.as_ref().filter(|_| changes.patches.len() > 1) {
                h3 { (text(&excerpt(&commit.message, TITLE_LENGTH))) }
            }
            (room.show(page, diff))
        } }
    }
}

fn pull_form(page: &Page, project: &Project, head: &str, form: &Form) -> Markup {
    html! {
        details.card open[!form.is_good()] {
            summary { (t!(page, "git-open-pull")) }
            form.stack method="post" action=(branch_address(&project.name, head)) {
                (form.problem())
                (form.field("title", t!(page, "git-title")).required().input())
                (form.field("body", t!(page, "git-description")).textarea(4))
                .actions {
                    button.primary { (t!(page, "git-open-into", base = project.base_branch.as_str())) }
                }
            }
        }
    }
}
