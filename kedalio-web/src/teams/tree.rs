//! A team's agents, drawn as a tree.

use std::collections::HashMap;

use kedalio_core::{Request, RunId, RunState, RunView, TeamView};
use kedalio_text::t;
use maud::{Markup, html};

use super::controls;
use crate::labels::{self, agent_name, engine_name, state_label};
use crate::ui::{self, Icon, Locale, Tone};

pub(super) struct Tree<'a> {
    locale: &'a Locale,
    children: HashMap<Option<&'a RunId>, Vec<&'a RunView>>,
    pending: &'a [Request],
}

impl<'a> Tree<'a> {
    /// `pending` are the requests that wait for the owner, of this team or of all.
    pub(super) fn new(locale: &'a Locale, team: &'a TeamView, pending: &'a [Request]) -> Self {
        let mut children = HashMap::<_, Vec<_>>::new();
        for run in &team.runs {
            children.entry(run.parent.as_ref()).or_default().push(run);
        }
        Self { locale, children, pending }
    }

    /// The runs that `parent` started, or the whole team, and all below them.
    pub(super) fn below(&self, parent: Option<&RunId>) -> Markup {
        html! { ul.tree { (self.branches(parent).0) } }
    }

    /// Whether stopping the run's branch would stop anything.
    pub(super) fn can_stop(&self, run: &RunView) -> bool {
        is_active(run) || self.children_of(Some(&run.id)).iter().any(|child| self.can_stop(child))
    }

    pub(super) fn children_of<'b>(&'b self, parent: Option<&'b RunId>) -> &'b [&'b RunView] {
        let children: &HashMap<Option<&'b RunId>, Vec<&'b RunView>> = &self.children;
        children.get(&parent).map_or(&[], Vec::as_slice)
    }

    /// The list items of `parent`'s children, and whether any run in or below them is active.
    fn branches(&self, parent: Option<&RunId>) -> (Markup, bool) {
        let (mut items, mut is_any_active) = (String::new(), false);
        for run in self.children_of(parent) {
            let (below, is_active_below) = self.branches(Some(&run.id));
            let can_stop = is_active(run) || is_active_below;
            is_any_active |= can_stop;
            let item = html! {
                li id={ "run-" (run.id) } {
                    (self.node(run, can_stop))
                    @if !below.0.is_empty() { ul { (below) } }
                }
            };
            items.push_str(&item.0);
        }
        (maud::PreEscaped(items), is_any_active)
    }

    fn node(&self, run: &RunView, can_stop: bool) -> Markup {
        let locale = self.locale;
        let (tone, state) = state_of(locale, run, self.pending);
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
pub(super) fn state_of(locale: &Locale, run: &RunView, pending: &[Request]) -> (Tone, String) {
    if pending.iter().any(|request| request.run == run.id) {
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
