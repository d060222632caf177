//! Requests on a page that is about several teams, where each must say whose it is.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use kedalio_core::{Request, TeamId, TeamView};
use maud::{Markup, html};

use super::{age, preview_of, question, state_badge};
use crate::labels;
use crate::ui::{self, Locale, Page, PageResult};

/// The teams of some requests. One may have ended, and still have work that awaits an answer.
pub(crate) struct Teams(HashMap<TeamId, TeamView>);

impl Teams {
    pub(crate) async fn of(page: &Page, requests: &[Request]) -> PageResult<Self> {
        let mut teams = HashMap::new();
        for id in requests.iter().map(|request| request.id.team()) {
            if let Entry::Vacant(entry) = teams.entry(id.clone()) {
                entry.insert(page.service.teams().get(&page.caller, id).await?);
            }
        }
        Ok(Self(teams))
    }

    pub(crate) fn get(&self, request: &Request) -> Option<&TeamView> {
        self.0.get(request.id.team())
    }

    /// The request's project and team, as parts of a dotted line.
    pub(super) fn names(&self, request: &Request) -> Markup {
        html! {
            @if let Some(team) = self.get(request) {
                @if let Some(project) = &team.project { span { (ui::text(project)) } }
                span { (ui::text(&labels::team_title(team))) }
            }
        }
    }

    pub(crate) fn rows(&self, locale: &Locale, requests: &[Request]) -> Markup {
        html! {
            ul.list {
                @for request in requests {
                    li id={ "request-" (request.id) } {
                        a.item href={ "/requests/" (request.id) } {
                            .item-main {
                                .spread.top {
                                    span.item-title { (question(locale, request)) }
                                    (state_badge(locale, request))
                                }
                                (preview_of(request))
                                .item-meta.dotted { (self.names(request)) (age(locale, request)) }
                            }
                        }
                    }
                }
            }
        }
    }
}
