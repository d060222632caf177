//! The connections that a team's programs were refused, and allowing their hosts for the project.

use kedalio_core::{ConnectionRefusal, RefusedConnection, TeamId, TeamView};
use kedalio_text::t;
use maud::{Markup, html};

use crate::ui::{self, Form, Locale, Page, PageError, PageResult, Path};

pub(super) async fn section(page: &Page, team: &TeamView) -> PageResult<Markup> {
    let refused = team.refused_connections();
    if refused.is_empty() {
        return Ok(html! {});
    }
    let allowable = match &team.project {
        Some(project) => {
            let hosts = team.hosts_refused_by_rules();
            page.service.projects().allowable_hosts(&page.caller, project, hosts).await?
        }
        None => Vec::new(),
    };
    Ok(html! {
        section #connections {
            h2 { (t!(page, "connections-refused")) }
            @if !allowable.is_empty() { p.muted.small { (t!(page, "connections-advice")) } }
            ul.list {
                @for connection in refused {
                    @let can_allow = connection.cause == ConnectionRefusal::Rules
                        && allowable.contains(&connection.host.as_str());
                    li.item {
                        .item-main { (address(connection)) .item-meta { (cause(page, connection)) } }
                        @if can_allow {
                            form method="post" action={ "/teams/" (team.id) "/hosts" } {
                                input type="hidden" name="host" value=(connection.host);
                                button.small { (t!(page, "connections-allow")) }
                            }
                        }
                    }
                }
            }
        }
    })
}

pub(super) async fn allow(page: Page, Path(id): Path<TeamId>, form: Form) -> PageResult {
    let team = page.service.teams().get(&page.caller, &id).await?;
    let project = team.project.ok_or(PageError::NotFound)?;
    page.service.projects().allow_host(&page.caller, &project, form.text("host")).await?;
    Ok(ui::redirect_saved(format!("/teams/{id}")))
}

pub(crate) fn address(RefusedConnection { host, port, .. }: &RefusedConnection) -> Markup {
    ui::code(&format!("{host}:{port}"))
}

fn cause(locale: &Locale, connection: &RefusedConnection) -> String {
    match connection.cause {
        ConnectionRefusal::Rules => t!(locale, "connections-cause-rules"),
        ConnectionRefusal::LocalAddress => t!(locale, "connections-cause-local"),
        ConnectionRefusal::NameMismatch => t!(locale, "connections-cause-name"),
        ConnectionRefusal::Upload => t!(locale, "connections-cause-upload"),
        ConnectionRefusal::UnlistedFile => t!(locale, "connections-cause-file"),
    }
}
