//! Teams side by side: those at work, and those that ended.

use kedalio_core::{Request, TeamId, TeamView};
use serde::Deserialize;

use super::tree::{Tree, star, state_of};
use super::{budget, ended_at, lead, state_badge, summary, title};
use crate::requests;
use crate::ui::*;

const PAGE_LENGTH: u32 = 20;
/// How many of a team's agents a card shows as dots.
const STARS_MAX: usize = 60;
const SUMMARY_LENGTH: usize = 140;

#[derive(Deserialize)]
pub(super) struct Paging {
    before: Option<TeamId>,
}

pub(super) async fn all(page: Page, Query(Paging { before }): Query<Paging>) -> Shown {
    let body = list(&page, None, before.as_ref(), "/teams").await?;
    let screen = page.screen(Section::Today, t!(page, "teams-all"));
    let screen = screen.back("/", t!(page, "nav-today")).actions(super::new::button(&page, None));
    Ok(if before.is_none() { screen.live("/teams") } else { screen }.show(body))
}

/// The teams of a project, or all, as trees. `address` is where older ones are, by `?before=`.
pub(crate) async fn list(
    page: &Page,
    project: Option<&str>,
    before: Option<&TeamId>,
    address: &str,
) -> Result<Markup, Fault> {
    let caller = &page.caller;
    let live = match before {
        None => page.service.live_teams(caller, project).await?,
        Some(_) => Vec::new(),
    };
    let mut ended = page.service.ended_teams(caller, project, before, PAGE_LENGTH + 1).await?;
    let has_older = ended.len() > PAGE_LENGTH as usize;
    ended.truncate(PAGE_LENGTH as usize);
    let pending = requests::for_owner(page, None).await?;
    Ok(html! {
        @if live.is_empty() && ended.is_empty() {
            (empty(
                t!(page, "teams-none"),
                t!(page, "teams-none-advice"),
                Some((&super::new::address(project), t!(page, "teams-new"))),
            ))
        }
        @if !live.is_empty() {
            section #live-teams {
                h2 { (t!(page, "teams-at-work")) }
                @for team in &live {
                    article.card.stack id={ "team-" (team.id) } {
                        (heading(page, team))
                        (Tree::new(page, team, &pending).below(None))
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
                                    (Tree::new(page, team, &[]).below(None))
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

/// Live teams at a glance.
pub(crate) fn cards(words: &Words, teams: &[TeamView], pending: &[Request]) -> Markup {
    html! {
        .tiles {
            @for team in teams {
                article.card.tile.stack.tight id={ "team-" (team.id) } {
                    (heading(words, team))
                    .stars aria-hidden="true" {
                        @for run in team.runs.iter().take(STARS_MAX) {
                            (star(run, state_of(words, run, pending).0))
                        }
                    }
                }
            }
        }
    }
}

pub(crate) fn ended_rows(words: &Words, teams: &[TeamView]) -> Markup {
    html! {
        ul.list { @for team in teams { li id={ "team-" (team.id) } { (ended_row(words, team)) } } }
    }
}

fn heading(words: &Words, team: &TeamView) -> Markup {
    html! {
        header.team-heading {
            h3 { a href={ "/teams/" (team.id) } { (text(&title(lead(team)))) } }
            .item-meta.dotted {
                @if let Some(project) = &team.project { span { (text(project)) } }
                span { (t!(words, "teams-agents", count = team.runs.len())) }
                span { (words.ago(lead(team).started_at)) }
            }
            .spread.small {
                (budget::used(words, team.spent, team.budget.cost))
                (state_badge(words, team.state))
            }
            (budget::gauge(team.spent, team.budget.cost))
        }
    }
}

fn ended_row(words: &Words, team: &TeamView) -> Markup {
    html! {
        a.item href={ "/teams/" (team.id) } {
            .item-main {
                .spread.top {
                    span.item-title { (text(&title(lead(team)))) }
                    (state_badge(words, team.state))
                }
                @if let Some(summary) = summary(lead(team)) {
                    span.small { (text(&excerpt(summary, SUMMARY_LENGTH))) }
                }
                .item-meta.dotted {
                    @if let Some(project) = &team.project { span { (text(project)) } }
                    span { (t!(words, "teams-agents", count = team.runs.len())) }
                    span { (words.money(team.spent)) }
                    @if let Some(end) = ended_at(team) { span { (words.ago(end)) } }
                }
            }
        }
    }
}
