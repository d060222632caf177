//! The machines that run agents.

use kedalio_api::{AddedHost, HostChange, HostView, NewHost, OWN_HOST, check_host_name};

use super::part;
use crate::teams::engine_name;
use crate::ui::*;

pub(super) const PATH: &str = "/system/hosts";

pub(super) fn routes() -> Routes {
    Routes::new()
        .route(PATH, get(show))
        .route("/system/hosts/new", get(new).post(add))
        .route("/system/hosts/{name}/sandbox/on", post(sandbox_on))
        .route("/system/hosts/{name}/sandbox/off", post(sandbox_off))
        .route("/system/hosts/{name}/remove", post(remove))
}

/// The one time that a host's token is shown.
pub(crate) async fn host_token(page: &Page, AddedHost { name, token }: &AddedHost) -> Shown {
    let command = format!("kedalio host --server {}", page.service.public_url().await?);
    Ok(host_screen(page, name.clone()).show(html! {
        (notice(Tone::Warn, t!(page, "system-shown-once")))
        .card.stack {
            p { (t!(page, "system-host-run")) }
            (copyable(page, "command", &command))
            p { (t!(page, "system-host-paste")) }
            (copyable(page, "token", token.expose()))
        }
        .actions { a.button.primary href=(PATH) { (t!(page, "system-done")) } }
    }))
}

async fn show(page: Page) -> Shown {
    let hosts = page.service.hosts(&page.caller).await?;
    let new = html! {
        a.button href="/system/hosts/new" { (icon(Icon::Plus)) (t!(page, "system-new-host")) }
    };
    Ok(part(&page, t!(page, "system-hosts")).actions(new).live(PATH).show(html! {
        @if hosts.is_empty() {
            (empty(t!(page, "system-no-host"), t!(page, "system-no-host-advice"), None))
        }
        @for host in &hosts { (card(&page, host)) }
    }))
}

fn card(page: &Page, host: &HostView) -> Markup {
    let HostView { name, report, settings, teams, .. } = host;
    let presence = match (host.is_online, host.heard_at) {
        (true, _) => badge(Tone::Good, t!(page, "system-host-online")),
        (_, Some(_)) => badge(Tone::Warn, t!(page, "system-host-offline")),
        (_, None) => badge(Tone::Neutral, t!(page, "system-host-not-joined")),
    };
    let heard = host.heard_at.filter(|_| !host.is_online).map(|at| page.ago(at));
    let teams = html! { (teams) @if let Some(capacity) = report.capacity { " / " (capacity) } };
    let engines = report.engines.iter().filter_map(|it| {
        Some(format!("{} {}", engine_name(page, it.engine), it.version.as_ref()?))
    });
    let accounts = report.accounts.iter().map(|account| account.name.clone());
    let sandbox = match settings.is_sandboxed {
        true => html! { (t!(page, "system-sandbox-is-on")) },
        false => badge(Tone::Bad, t!(page, "system-sandbox-is-off")),
    };
    let sandbox_problem = report.sandbox_problem.iter().filter(|_| settings.is_sandboxed);
    let lacks_engines = report.engines.iter().all(|it| it.problem.is_some());
    let engine_problems =
        report.engines.iter().flat_map(|it| &it.problem).filter(|_| lacks_engines);
    html! {
        article.card.stack id={ "host-" (name) } {
            .spread { h2 { (text(name)) } (presence) }
            @if name == OWN_HOST { p.muted { (t!(page, "system-host-own")) } }
            (facts([
                (t!(page, "system-host-heard"), heard),
                (t!(page, "system-host-teams"), Some(teams)),
                (t!(page, "system-host-engines"), listed(engines)),
                (t!(page, "system-accounts"), listed(accounts)),
                (t!(page, "system-sandbox"), Some(sandbox)),
            ]))
            @for problem in sandbox_problem.chain(&report.git_problem).chain(engine_problems) {
                (notice(Tone::Warn, prose(&sentence(problem))))
            }
            .actions { (actions(page, host)) }
        }
    }
}

fn listed(names: impl Iterator<Item = String>) -> Option<Markup> {
    let names = Vec::from_iter(names);
    (!names.is_empty()).then(|| text(&names.join(", ")))
}

fn actions(page: &Page, HostView { name, settings, .. }: &HostView) -> Markup {
    let path = format!("{PATH}/{}", segment(name));
    let (off, revoke) = (t!(page, "system-sandbox-off"), t!(page, "system-revoke"));
    html! {
        @if settings.is_sandboxed {
            (confirm(page, &off, t!(page, "system-sandbox-warning"), format!("{path}/sandbox/off"), &off))
        } @else {
            (post_button(format!("{path}/sandbox/on"), t!(page, "system-sandbox-on")))
        }
        @if name != OWN_HOST {
            (confirm(page, &revoke, t!(page, "system-host-warning"), format!("{path}/remove"), &revoke))
        }
    }
}

async fn new(page: Page) -> Shown {
    host_form(&page, &Form::default())
}

async fn add(page: Page, mut form: Form) -> Shown {
    let name = form.required(&page, "name");
    if let Some(name) = name.filter(|_| form.parse("name", check_host_name).is_some()) {
        match page.service.add_host(&page.caller, NewHost { name }).await {
            Ok(host) => return host_token(&page, &host).await,
            Err(error) => form.refuse(error),
        }
    }
    host_form(&page, &form)
}

fn host_form(page: &Page, form: &Form) -> Shown {
    let name = form.field("name", t!(page, "system-name")).hint(t!(page, "system-host-name-hint"));
    Ok(host_screen(page, t!(page, "system-new-host")).form(form).show(html! {
        form.card.stack method="post" action="/system/hosts/new" {
            (form.problem())
            p { (t!(page, "system-host-trust")) }
            (name.required().mono().input())
            .actions { button.primary { (t!(page, "system-host-add")) } }
        }
    }))
}

async fn sandbox_on(page: Page, Id(name): Id<String>) -> Shown {
    set_sandbox(&page, &name, true).await
}

async fn sandbox_off(page: Page, Id(name): Id<String>) -> Shown {
    set_sandbox(&page, &name, false).await
}

async fn set_sandbox(page: &Page, name: &str, is_on: bool) -> Shown {
    let change = HostChange { is_sandboxed: Some(is_on), ..HostChange::default() };
    page.service.change_host(&page.caller, name, change).await?;
    Ok(go_saved(PATH))
}

async fn remove(page: Page, Id(name): Id<String>) -> Shown {
    page.service.remove_host(&page.caller, &name).await?;
    Ok(go(PATH))
}

fn host_screen(page: &Page, title: String) -> Screen<'_> {
    page.screen(Section::System, title).back(PATH, t!(page, "system-hosts"))
}
