//! The Hosts page: the machines that run agents, their sandboxes, and the form that adds one.

use kedalio_api::{HostChange, HostView, NewHost, OWN_HOST, check_host_name};
use kedalio_text::t;
use maud::{Markup, html};

use crate::host_token;
use crate::labels::engine_name;
use crate::ui::{self, Form, Icon, Page, PageResult, Path, Section, Tone};

pub(super) const PATH: &str = "/system/hosts";

pub(super) async fn show(page: Page) -> PageResult {
    screen(&page, "", &Form::default()).await
}

/// `form` was posted for the host called `edited`.
async fn screen(page: &Page, edited: &str, form: &Form) -> PageResult {
    let hosts = page.service.hosts().list(&page.caller).await?;
    let new = html! {
        a.button href="/system/hosts/new" { (ui::icon(Icon::Plus)) (t!(page, "system-new-host")) }
    };
    let screen = page.subscreen(Section::System, t!(page, "system-hosts")).form(form);
    Ok(screen.actions(new).live(PATH).render(html! {
        @if hosts.is_empty() {
            (ui::empty_state(t!(page, "system-no-host"), t!(page, "system-no-host-advice"), None))
        }
        @for host in &hosts { (card(page, host, (host.name == edited).then_some(form))) }
    }))
}

fn card(page: &Page, host: &HostView, posted: Option<&Form>) -> Markup {
    let HostView { name, report, settings, teams, .. } = host;
    let presence = match (host.is_online, host.heard_at) {
        (true, _) => ui::badge(Tone::Good, t!(page, "system-host-online")),
        (_, Some(_)) => ui::badge(Tone::Warn, t!(page, "system-host-offline")),
        (_, None) => ui::badge(Tone::Neutral, t!(page, "system-host-not-joined")),
    };
    let heard = host.heard_at.filter(|_| !host.is_online).map(|at| page.ago(at));
    let teams = html! { (teams) @if let Some(capacity) = report.capacity { " / " (capacity) } };
    let engines = report.engines.iter().filter_map(|found| {
        Some(format!("{} {}", engine_name(page, found.engine), found.version.as_ref()?))
    });
    let accounts = report.accounts.iter().map(|account| account.name.clone());
    let sandbox = if settings.is_sandboxed {
        html! { (t!(page, "system-sandbox-is-on")) }
    } else {
        ui::badge(Tone::Bad, t!(page, "system-sandbox-is-off"))
    };
    let sandbox_problem = report.sandbox_problem.iter().filter(|_| settings.is_sandboxed);
    let lacks_engines = report.engines.iter().all(|found| found.problem.is_some());
    let engine_problems =
        report.engines.iter().flat_map(|found| &found.problem).filter(|_| lacks_engines);
    html! {
        article.card.stack id={ "host-" (name) } {
            .spread { h2 { (ui::text(name)) } (presence) }
            @if name == OWN_HOST { p.muted { (t!(page, "system-host-own")) } }
            (ui::description_list([
                (t!(page, "system-host-heard"), heard),
                (t!(page, "system-host-teams"), Some(teams)),
                (t!(page, "system-host-engines"), listed(engines)),
                (t!(page, "system-accounts"), listed(accounts)),
                (t!(page, "system-sandbox"), Some(sandbox)),
            ]))
            @for problem in sandbox_problem.chain(&report.git_problem).chain(engine_problems) {
                (ui::notice(Tone::Warn, ui::untranslated(&ui::capitalize(problem))))
            }
            .actions { (actions(page, host)) }
            (settings_form(page, host, posted))
        }
    }
}

fn settings_form(page: &Page, host: &HostView, posted: Option<&Form>) -> Markup {
    let saved = Form::with([("lost_after", host.settings.lost_after.to_string())]);
    let form = posted.unwrap_or(&saved);
    html! {
        details.folded open[posted.is_some()] {
            summary { (t!(page, "more-settings")) }
            form.stack method="post" action={ (PATH) "/" (ui::url_encode(&host.name)) "/settings" } {
                (form.error_notice(page))
                (form.field("lost_after", t!(page, "host-lost-after")).id(format!("lost-after-{}", host.name))
                    .hint(t!(page, "host-lost-after-hint")).required().mono().input())
                .actions { button { (t!(page, "system-save")) } }
            }
        }
    }
}

pub(super) async fn change(page: Page, Path(name): Path<String>, mut form: Form) -> PageResult {
    form.required(&page, "lost_after");
    let change = HostChange { lost_after: form.duration(&page, "lost_after"), is_sandboxed: None };
    if form.submit(page.service.hosts().change(&page.caller, &name, change)).await.is_some() {
        return Ok(ui::redirect_saved(PATH));
    }
    screen(&page, &name, &form).await
}

fn listed(names: impl Iterator<Item = String>) -> Option<Markup> {
    let names = Vec::from_iter(names);
    (!names.is_empty()).then(|| ui::text(&names.join(", ")))
}

fn actions(page: &Page, HostView { name, settings, .. }: &HostView) -> Markup {
    let path = format!("{PATH}/{}", ui::url_encode(name));
    let (off, revoke) = (t!(page, "system-sandbox-off"), t!(page, "system-revoke"));
    html! {
        @if settings.is_sandboxed {
            @let warning = t!(page, "system-sandbox-warning");
            (ui::confirm_button(page, &off, warning, format!("{path}/sandbox/off"), &off))
        } @else {
            (ui::post_button(format!("{path}/sandbox/on"), t!(page, "system-sandbox-on")))
        }
        @if name != OWN_HOST {
            @let warning = t!(page, "system-host-warning");
            (ui::confirm_button(page, &revoke, warning, format!("{path}/remove"), &revoke))
        }
    }
}

pub(super) async fn new(page: Page) -> PageResult {
    host_form(&page, &Form::default()).await
}

pub(super) async fn add(page: Page, mut form: Form) -> PageResult {
    // Only a field's first error is shown, so an empty name is just "required".
    let name = form.required(&page, "name").unwrap_or_default();
    form.check(&page, "name", check_host_name(&name));
    form.check_replacing(&page, &replaceable(&page).await?);
    let adding = page.service.hosts().add(&page.caller, NewHost { name });
    if let Some(host) = form.submit_once(&page, adding).await {
        return host_token::show(&page, &host).await;
    }
    host_form(&page, &form).await
}

async fn replaceable(page: &Page) -> PageResult<Vec<(String, String)>> {
    let hosts = page.service.hosts().list(&page.caller).await?.into_iter();
    let joined = hosts.filter(|host| check_host_name(&host.name).is_ok());
    Ok(joined.map(|host| (host.name, t!(page, "replace-host"))).collect())
}

async fn host_form(page: &Page, form: &Form) -> PageResult {
    let saved = replaceable(page).await?;
    let name = form.field("name", t!(page, "system-name")).hint(t!(page, "system-host-name-hint"));
    let screen = page.screen(Section::System, t!(page, "system-new-host"));
    let fields = html! {
        p { (t!(page, "system-host-trust")) }
        (ui::idempotency_key())
        (name.required().mono().input())
        (form.replacing(page, &saved))
    };
    let body = form.card(page, "/system/hosts/new", t!(page, "system-host-add"), fields);
    Ok(screen.back(PATH, t!(page, "system-hosts")).form(form).render(body))
}

pub(super) async fn set_sandbox<const IS_ON: bool>(
    page: Page,
    Path(name): Path<String>,
) -> PageResult {
    let change = HostChange { is_sandboxed: Some(IS_ON), ..HostChange::default() };
    page.service.hosts().change(&page.caller, &name, change).await?;
    Ok(ui::redirect_saved(PATH))
}

pub(super) async fn remove(page: Page, Path(name): Path<String>) -> PageResult {
    page.service.hosts().remove(&page.caller, &name).await?;
    Ok(ui::redirect(PATH))
}
