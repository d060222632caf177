//! Pages for teams: the list, a new team, one team, one agent, and stopping or funding a run.

mod activity;
mod agent;
mod budget;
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

pub(crate) use self::connections::address as connection_address;
pub(crate) use self::list::{cards, ended_rows, list};
pub(crate) use self::new::button as new_button;
use crate::labels;
use crate::ui::{self, Form, Page, PageResult, Path, Routes};

pub(super) fn routes() -> Routes {
    Routes::new()
        .route("/teams", get(list::all))
        .route("/teams/new", get(new::show).post(new::start))
        .route("/teams/{id}", get(detail::show))
        .route("/teams/{id}/hosts", post(connections::allow))
        .route("/runs/{id}", get(agent::show))
        .route("/runs/{id}/talk", post(talk::send))
        .route("/runs/{id}/stop", post(stop))
        .route("/runs/{id}/fund", post(fund))
}

/// A run that ran out has a summary written by the server, which only repeats its state.
fn summary(run: &RunView) -> Option<&str> {
    run.summary.as_deref().filter(|_| !labels::has_run_out(run.state))
}

/// When its last run ended, unless one is live.
fn ended_at(team: &TeamView) -> Option<Timestamp> {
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
