//! Lists of live and ended teams, as trees, cards or rows.

use std::collections::HashSet;

use kedalio_core::{RunId, TeamId, TeamView};
use kedalio_service::QueuePage;
use kedalio_text::{excerpt, t};
use maud::{Markup, html};

use super::tree::{Tree, dot, state_of};
use super::{budget, ended_at, new, summary};
use crate::labels::{self, lead};
use crate::ui::{self, Locale, Page, PageResult, Paging, Query, Section};

const PAGE_LENGTH: u32 = 20;
/// How many of a team's agents a card shows as dots.
const DOTS_MAX: usize = 60;
const SUMMARY_LENGTH: usize = 140;

pub(super) async fn all(page: Page, Query(Paging { before }): Query<Paging<TeamId>>) -> PageResult {
    let body = list(&page, None, before.as_ref(), "/teams").await?;
    let screen =
        page.subscreen(Section::Today, t!(page, "teams-all")).actions(new::button(&page, None));
    Ok(if before.is_none() { screen.live("/teams") } else { screen }.render(body))
}

/// The teams of a project, or all, as trees. `address` is where older ones are, by `?before=`.
pub(crate) async fn list(
    page: &Page,
    project: Option<&str>,
    before: Option<&TeamId>,
    address: &str,
) -> PageResult<Markup> {
    let caller = &page.caller;
    let live = match before {
        None => page.service.teams().live(caller, project).await?,
        Some(_) => Vec::new(),
    };
    let mut ended = page.service.teams().ended(caller, project, before, PAGE_LENGTH + 1).await?;
    let has_older = ended.len() > PAGE_LENGTH as usize;
    ended.truncate(PAGE_LENGTH as usize);
    let askers =
        page.service.requests().for_owner(&page.caller, QueuePage::default()).await?.askers;
    Ok(html! {
        @if live.is_empty() && ended.is_empty() {
            @let address = ui::with_project("/teams/new", project);
            @let action = Some((address.as_str(), t!(page, "teams-new")));
            (ui::empty_state(t!(page, "teams-none"), t!(page, "teams-none-advice"), action))
        }
        @if !live.is_empty() {
            section #live-teams {
                h2 { (t!(page, "teams-at-work")) }
                @for team in &live {
                    article.card.stack id={ "team-" (team.id) } {
                        (heading(page, team))
                        (Tree::new(page, team, &askers).below(None))
                    }
                }
            }
        }
        @if let Some(last) = ended.last() {
            section #ended-teams {
                h2 { (t!(page, "teams-ended")) }
                ul.list {
                    @for team in &ended {
                        li id={ "team-" (team.id) } {
                            (ended_row(page, team))
                            @if team.runs.len() > 1 {
                                details.folded {
                                    summary { (t!(page, "teams-show-tree")) }
                                    (Tree::new(page, team, &HashSet::new()).below(None))
                                }
                            }
                        }
                    }
                }
                @if has_older {
                    a.button href={ (address) "?before=" (last.id) } { (t!(page, "teams-older")) }
                }
            }
        }
    })
}

/// A small card for each live team.
pub(crate) fn cards(locale: &Locale, teams: &[TeamView], askers: &HashSet<RunId>) -> Markup {
    html! {
        .tiles {
            @for team in teams {
                article.card.tile.stack.tight id={ "team-" (team.id) } {
                    (heading(locale, team))
                    .stars aria-hidden="true" {
                        @for run in team.runs.iter().take(DOTS_MAX) {
                            (dot(run, state_of(locale, run, askers).0))
                        }
                    }
                }
            }
        }
    }
}

pub(crate) fn ended_rows(locale: &Locale, teams: &[TeamView]) -> Markup {
    html! {
        ul.list { @for team in teams { li id={ "team-" (team.id) } { (ended_row(locale, team)) } } }
    }
}

fn heading(locale: &Locale, team: &TeamView) -> Markup {
    html! {
        header.team-heading {
            h3 { a href={ "/teams/" (team.id) } { (ui::text(&labels::team_title(team))) } }
            .item-meta.dotted {
                @if let Some(project) = &team.project { span { (ui::text(project)) } }
                span { (t!(locale, "teams-agents", count = team.runs.len())) }
                span { (locale.ago(lead(team).started_at)) }
            }
            .spread.small {
                (budget::used(locale, team.spent, team.budget.cost))
                (super::check::team_badges(locale, team))
            }
            (budget::gauge(team.spent, team.budget.cost))
        }
    }
}

fn ended_row(locale: &Locale, team: &TeamView) -> Markup {
    html! {
        a.item href={ "/teams/" (team.id) } {
            .item-main {
                .spread.top {
                    span.item-title { (ui::text(&labels::team_title(team))) }
                    (super::check::team_badges(locale, team))
                }
                @if let Some(summary) = summary(lead(team)) {
                    span.small { (ui::text(&excerpt(summary, SUMMARY_LENGTH))) }
                }
                .item-meta.dotted {
                    @if let Some(project) = &team.project { span { (ui::text(project)) } }
                    span { (t!(locale, "teams-agents", count = team.runs.len())) }
                    span { (locale.money(team.spent)) }
                    @if let Some(end) = ended_at(team) { span { (locale.ago(end)) } }
                }
            }
        }
    }
}
