//! Pages for teams: the list, a new team, one team, one agent, and stopping or funding a run.

mod activity;
mod agent;
pub(crate) mod budget;
pub(crate) mod check;
mod connections;
mod controls;
mod conversation;
mod detail;
pub(crate) mod held_back;
mod list;
mod new;
mod talk;
mod tree;

use axum::routing::{get, post};
use kedalio_api::Ending;
use kedalio_core::{Extension, RunId, RunView, TeamView, Timestamp};
use kedalio_text::t;
use maud::{Markup, html};

pub(crate) use self::connections::address as connection_address;
pub(crate) use self::list::{cards, ended_rows, list};
pub(crate) use self::new::button as new_button;
use crate::ui::{self, Form, Page, PageError, PageResult, Path, Routes};
use crate::{git, labels};

pub(super) fn routes() -> Routes {
    Routes::new()
        .route("/teams", get(list::all))
        .route("/teams/new", get(new::show).post(new::start))
        .route("/teams/{id}", get(detail::show))
        .route("/teams/{id}/agents", get(tree::show_all))
        .route("/teams/{id}/hosts", post(connections::allow))
        .route("/runs/{id}", get(agent::show))
        .route("/runs/{id}/talk", post(talk::send))
        .route("/runs/{id}/branch", get(open_branch))
        .route("/runs/{id}/stop", post(stop))
        .route("/runs/{id}/fund", post(fund))
}

fn summary(run: &RunView) -> Option<&str> {
    labels::own_summary(run.state, run.summary.as_deref())
}

/// A hosted run's branch, as a link once the repository has it.
fn branch(run: &RunView) -> Option<Markup> {
    let name = ui::code(run.branch.as_deref()?);
    Some(if run.pushed.is_some() {
        html! { a href={ "/runs/" (run.id) "/branch" } { (name) } }
    } else {
        name
    })
}

async fn open_branch(page: Page, Path(run): Path<RunId>) -> PageResult {
    let team = page.service.teams().get(&page.caller, run.team()).await?;
    let project = team.project.ok_or(PageError::NotFound)?;
    Ok(ui::redirect(git::branch_address(&project, &run.branch())))
}

/// When its last run ended, unless one is live.
pub(crate) fn ended_at(team: &TeamView) -> Option<Timestamp> {
    team.runs.iter().filter_map(|run| run.ended_at).max().filter(|_| !team.state.is_live())
}

async fn stop(page: Page, Path(run): Path<RunId>) -> PageResult {
    page.service.runs().stop(&page.caller, &run, Ending::default()).await?;
    Ok(ui::redirect(format!("/teams/{}", run.team())))
}

async fn fund(page: Page, Path(run): Path<RunId>, mut form: Form) -> PageResult {
    let extension = Extension {
        cost: form.amount(&page, "cost"),
        deadline: form.parse("deadline", t!(page, "bad-duration"), |typed| typed.parse().ok()),
        key: form.optional("key"),
    };
    let resumes = form.is_filled("resume");
    if !resumes && !form.is_filled("deadline") {
        form.required(&page, "cost");
    }
    if resumes && form.is_valid() {
        let least = page.service.runs().least_to_resume(&page.caller, &run).await?;
        if extension.cost.unwrap_or_default() < least {
            form.set_error("cost", t!(page, "teams-too-little", amount = page.money(least)));
        }
    }
    let funding = async {
        if resumes {
            page.service.runs().resume(&page.caller, &run, extension).await
        } else {
            page.service.runs().fund(&page.caller, &run, extension).await
        }
    };
    if form.submit(funding).await.is_some() {
        return Ok(ui::redirect_saved(format!("/teams/{}", run.team())));
    }
    if run == RunId::lead_of(run.team()) {
        detail::screen(&page, run.team(), Some(form)).await
    } else {
        agent::screen(&page, &run, agent::Shown::with_funding(form)).await
    }
}
