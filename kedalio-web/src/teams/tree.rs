//! A team's agents, drawn as a tree.

use std::collections::{HashMap, HashSet};

use kedalio_core::{RunId, RunState, RunView, TeamId, TeamView};
use kedalio_service::QueuePage;
use kedalio_text::t;
use maud::{Markup, html};
use serde::Deserialize;

use super::controls;
use crate::labels::{self, agent_name, engine_name, state_label};
use crate::ui::{self, Icon, Locale, Page, PageResult, Path, Query, Section, Tone};

/// The most agents that one page draws.
pub(super) const NODES_MAX: usize = 100;

#[derive(Deserialize)]
pub(super) struct Place {
    #[serde(default)]
    from: usize,
}

/// A page of all of a large team's agents.
pub(super) async fn show_all(
    page: Page,
    Path(id): Path<TeamId>,
    Query(Place { from }): Query<Place>,
) -> PageResult {
    let team = page.service.teams().get(&page.caller, &id).await?;
    let part = QueuePage { team: Some(&id), ..QueuePage::default() };
    let askers = page.service.requests().for_owner(&page.caller, part).await?.askers;
    let (tree, next) = (Tree::new(&page, &team, &askers), from.saturating_add(NODES_MAX));
    let body = html! {
        section {
            .card { ul.tree {
                @for run in team.runs.iter().skip(from).take(NODES_MAX) {
                    li id={ "run-" (run.id) } { (tree.node(run, tree.can_stop(run))) }
                }
            } }
            @if next < team.runs.len() {
                a.button href={ "/teams/" (id) "/agents?from=" (next) } {
                    (t!(page, "teams-more-agents", count = team.runs.len() - next))
                }
            }
        }
    };
    let screen = page.screen(Section::Today, t!(page, "teams-all-agents", count = team.runs.len()));
    Ok(screen.back(format!("/teams/{id}"), labels::team_title(&team)).render(body))
}

pub(super) struct Tree<'a> {
    locale: &'a Locale,
    children: HashMap<Option<&'a RunId>, Vec<&'a RunView>>,
    askers: &'a HashSet<RunId>,
    team: &'a TeamView,
}

impl<'a> Tree<'a> {
    /// `askers` are the runs whose requests wait for the owner, of this team or of all.
    pub(super) fn new(locale: &'a Locale, team: &'a TeamView, askers: &'a HashSet<RunId>) -> Self {
        let mut children = HashMap::<_, Vec<_>>::new();
        for run in &team.runs {
            children.entry(run.parent.as_ref()).or_default().push(run);
        }
        Self { locale, children, askers, team }
    }

    /// The runs that `parent` started, or the whole team, and all below them.
    pub(super) fn below(&self, parent: Option<&RunId>) -> Markup {
        let mut room = NODES_MAX;
        let branches = self.branches(parent, &mut room);
        html! {
            ul.tree { (branches) }
            @if room == 0 && self.team.runs.len() > NODES_MAX {
                a.button href={ "/teams/" (self.team.id) "/agents" } {
                    (t!(self.locale, "teams-all-agents", count = self.team.runs.len()))
                }
            }
        }
    }

    /// Whether stopping the run's branch would stop anything.
    pub(super) fn can_stop(&self, run: &RunView) -> bool {
        is_active(run) || self.children_of(Some(&run.id)).iter().any(|child| self.can_stop(child))
    }

    pub(super) fn children_of<'b>(&'b self, parent: Option<&'b RunId>) -> &'b [&'b RunView] {
        let children: &HashMap<Option<&'b RunId>, Vec<&'b RunView>> = &self.children;
        children.get(&parent).map_or(&[], Vec::as_slice)
    }

    /// The list items of `parent`'s children, for as many agents as there is `room`.
    fn branches(&self, parent: Option<&RunId>, room: &mut usize) -> Markup {
        let mut items = String::new();
        for run in self.children_of(parent) {
            let Some(left) = room.checked_sub(1) else { break };
            *room = left;
            let below = self.branches(Some(&run.id), room);
            let item = html! {
                li id={ "run-" (run.id) } {
                    (self.node(run, self.can_stop(run)))
                    @if !below.0.is_empty() { ul { (below) } }
                }
            };
            items.push_str(&item.0);
        }
        maud::PreEscaped(items)
    }

    fn node(&self, run: &RunView, can_stop: bool) -> Markup {
        let locale = self.locale;
        let (tone, state) = state_of(locale, run, self.askers);
        html! {
            .node.(tone.class()) {
                (dot(run, tone))
                a.node-title href={ "/runs/" (run.id) } { (ui::text(&labels::title(&run.brief))) }
                span.node-cost { (locale.money(run.own_spent)) }
                @if can_stop {
                    (controls::stop_button(locale, run, html! {
                        (ui::icon(Icon::Stop))
                        span data-short=(t!(locale, "teams-stop")) { (t!(locale, "teams-stop-branch")) }
                    }))
                }
                .item-meta.dotted {
                    span.node-state { (state) }
                    span { (agent_name(locale, &run.id)) }
                    span { (engine_name(locale, run.engine)) }
                    @for name in [&run.model, &run.account, &run.host].into_iter().flatten() {
                        span { (ui::text(name)) }
                    }
                }
                @if let Some(step) = &run.step { p.item-meta.one-line.node-step { (ui::text(step)) } }
                @if run.push_problem.is_some() { span.fault { (t!(locale, "teams-unpushed")) } }
            }
        }
    }
}

fn is_active(run: &RunView) -> bool {
    run.state.is_live() && run.ending.is_none()
}

/// A run's state, unless it waits for the owner, is ending, is at a usage limit or is held up.
pub(super) fn state_of(locale: &Locale, run: &RunView, askers: &HashSet<RunId>) -> (Tone, String) {
    if askers.contains(&run.id) {
        (Tone::Warn, t!(locale, "teams-waits-for-you"))
    } else if run.ending.is_some() {
        (Tone::Neutral, t!(locale, "teams-ending"))
    } else if let Some(until) = run.limited_until {
        (Tone::Neutral, t!(locale, "teams-limited", time = locale.short_time(until, locale.now)))
    } else if let Some(delay) = run.waiting_for {
        (Tone::Neutral, labels::delay_name(locale, delay.cause))
    } else {
        state_label(locale, run.state)
    }
}

/// An agent as a dot: it pulses at work, is hollow while it waits, and is solid once it has ended.
pub(super) fn dot(run: &RunView, tone: Tone) -> Markup {
    let is_idle = matches!(run.state, RunState::Queued | RunState::Waiting);
    html! { span.star.(tone.class()).lit[run.state == RunState::Working].hollow[is_idle] {} }
}
