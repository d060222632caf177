//! One assignment: what it does, its history, and what the owner does to it.

use std::time::Duration;

use chrono::TimeDelta;
use kedalio_core::assignment::{
    AssignmentId, AssignmentState, AssignmentView, Audience, Plan, When,
};
use serde::Deserialize;

use super::{address, history, state_badge, title, when};
use crate::projects::Tab;
use crate::ui::*;

#[derive(Deserialize)]
pub(super) struct Older {
    before: Option<u64>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Action {
    Run,
    Pause,
    Resume,
    Close,
    Delete,
}

pub(super) async fn act(
    page: Page,
    Id((id, action)): Id<(AssignmentId, Action)>,
    form: Form,
) -> Shown {
    let (service, caller) = (&page.service, &page.caller);
    match action {
        Action::Run => drop(service.run_assignment(caller, &id, form.optional("key")).await?),
        Action::Pause => drop(service.pause_assignment(caller, &id).await?),
        Action::Resume => drop(service.resume_assignment(caller, &id).await?),
        Action::Close => drop(service.close_assignment(caller, &id).await?),
        Action::Delete => {
            service.delete_assignment(caller, &id).await?;
            return Ok(go("/assignments"));
        }
    }
    Ok(go(address(&id)))
}

pub(super) async fn show(
    page: Page,
    Id(id): Id<AssignmentId>,
    Query(older): Query<Older>,
) -> Shown {
    let assignment = page.service.assignment(&page.caller, &id).await?;
    let history = history::list(&page, &assignment, older.before).await?;
    let problem = page.service.watch(&page.caller, &id).await?.and_then(|watch| watch.problem);
    let (AssignmentView { plan, state, .. }, here) = (&assignment, address(&id));
    let lead = html! {
        .row { (state_badge(&page, *state)) (text(&when::in_words(&page, &plan.when))) }
    };
    let query = older.before.map(|number| format!("?before={number}")).unwrap_or_default();
    let screen = page
        .screen(Section::Assignments, title(&assignment))
        .back("/assignments", t!(page, "nav-assignments"))
        .lead(lead)
        .actions(actions(&page, &here, *state))
        .live(format!("{here}{query}"));
    Ok(screen.show(html! {
        @if let Some(problem) = problem { (notice(Tone::Warn, html! { div lang="en" { (prose(&problem)) } })) }
        .columns {
            section { h2 { (t!(page, "assignments-history")) } (history) }
            section {
                h2 { (t!(page, "assignments-details")) }
                .card.stack {
                    @if plan.brief.trim() != title(&assignment) { (prose(&plan.brief)) }
                    (details(&page, &assignment))
                }
                .actions { (last_resorts(&page, &here, &assignment)) }
            }
        }
    }))
}

fn actions(page: &Page, here: &str, state: AssignmentState) -> Markup {
    html! {
        @match state {
            AssignmentState::Active => (post_button(format!("{here}/pause"), t!(page, "assignments-pause"))),
            AssignmentState::Paused => (post_button(format!("{here}/resume"), t!(page, "assignments-resume"))),
            AssignmentState::Done | AssignmentState::Closed => {},
        }
        @if state != AssignmentState::Closed {
            form method="post" action={ (here) "/run" } {
                (Form::default().key())
                button.primary { (t!(page, "assignments-run-now")) }
            }
        }
    }
}

/// What cannot be undone.
fn last_resorts(page: &Page, here: &str, assignment: &AssignmentView) -> Markup {
    let is_open = assignment.state != AssignmentState::Closed;
    html! {
        @if is_open && matches!(assignment.plan.when, When::Webhook { .. } | When::Label { .. }) {
            (confirm(page, t!(page, "assignments-renew"), t!(page, "assignments-renew-warning"),
                format!("{here}/renew"), t!(page, "assignments-renew-for-good")))
        }
        @if is_open {
            (confirm(page, t!(page, "assignments-close"), t!(page, "assignments-close-warning"),
                format!("{here}/close"), t!(page, "assignments-close-for-good")))
        }
        (confirm(page, t!(page, "assignments-delete"), t!(page, "assignments-delete-warning"),
            format!("{here}/delete"), t!(page, "assignments-delete-for-good")))
    }
}

fn details(page: &Page, assignment: &AssignmentView) -> Markup {
    let AssignmentView { id, plan, next, charged_today, .. } = assignment;
    let Plan { project, produces, account, host, grace, daily_cap, .. } = plan;
    let told = plan.tell.iter().filter_map(|audience| match audience {
        Audience::Notification => Some(t!(page, "assignments-tell-notification")),
        Audience::Journal => Some(t!(page, "assignments-tell-journal")),
        Audience::Report => None,
    });
    let told: Vec<_> = told.chain([t!(page, "assignments-tell-report")]).collect();
    let (used, cap) = (page.money(*charged_today), page.money(*daily_cap));
    let grace = TimeDelta::from_std(Duration::from(*grace)).unwrap_or_default();
    let project = html! { a href=(Tab::Assignments.address(project)) { (text(project)) } };
    facts([
        (t!(page, "assignments-project"), Some(project)),
        trigger(page, &plan.when),
        (t!(page, "assignments-next"), next.map(|at| page.time(at))),
        (t!(page, "assignments-produces"), produces.as_deref().map(text)),
        (t!(page, "assignments-tell"), Some(text(&told.join(" · ")))),
        (t!(page, "assignments-budget"), Some(text(&page.money(plan.team_cost())))),
        (
            t!(page, "assignments-daily-cap"),
            Some(text(&t!(page, "assignments-used-today", used = used, cap = cap))),
        ),
        (t!(page, "assignments-grace"), Some(text(&page.duration(grace)))),
        (t!(page, "assignments-account"), account.as_deref().map(text)),
        (t!(page, "assignments-host"), host.as_deref().map(text)),
        (t!(page, "assignments-name"), Some(code(id.as_str()))),
    ])
}

fn trigger(page: &Page, when: &When) -> (String, Option<Markup>) {
    match when {
        When::Cron { cron } => (t!(page, "assignments-cron"), Some(code(&cron.to_string()))),
        When::At { .. } => (t!(page, "assignments-at"), None),
        When::Label { label } => (t!(page, "assignments-label"), Some(code(label))),
        When::Webhook { webhook } => {
            let guard = match webhook.signed {
                true => t!(page, "assignments-hook-signed"),
                false => t!(page, "assignments-hook-unsigned"),
            };
            (t!(page, "assignments-kind-webhook"), Some(text(&guard)))
        }
        When::After { after, .. } => {
            (t!(page, "assignments-after"), Some(html! { a href=(address(after)) { (after) } }))
        }
    }
}
