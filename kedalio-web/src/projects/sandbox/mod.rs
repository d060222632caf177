//! A project's Sandbox tab: its network, files and limits, above the lists of what it is given.

mod entries;
mod forms;
mod mcp_servers;

use axum::routing::{get, post};
use kedalio_api::{
    Project, ProjectChange, ResourceLimits, SandboxChange, parse_process_count, parse_size,
    size_text,
};
use kedalio_text::t;
use maud::html;

use super::{SEEN, Tab, check_unchanged, fingerprint, seen_field};
use crate::ui::{self, Form, Page, PageResult, Path, Routes};

const OPEN: &str = "open";
const CLOSED: &str = "closed";

pub(super) fn routes() -> Routes {
    Routes::new()
        .route("/projects/{name}/sandbox", get(show).post(save))
        .route("/projects/{name}/sandbox/{kind}", get(forms::show).post(forms::save))
        .route("/projects/{name}/sandbox/{kind}/remove", post(entries::remove))
}

async fn show(page: Page, Path(name): Path<String>) -> PageResult {
    let project = page.service.projects().get(&page.caller, &name).await?;
    let mut form = Form::with(values(&project));
    form.set(SEEN, fingerprint(&values(&project)));
    screen(&page, &project, &form).await
}

async fn save(page: Page, Path(name): Path<String>, mut form: Form) -> PageResult {
    let project = page.service.projects().get(&page.caller, &name).await?;
    check_unchanged(&mut form, &values(&project));
    // Fields that were not edited stay `None`, so that they cannot undo a change saved meanwhile.
    let saved = &project.sandbox;
    let mut limit = |field, parse: fn(&str) -> Result<u32, _>, saved: Option<u32>| {
        let typed = parse(form.text(field));
        form.check(&page, field, typed).filter(|typed| *typed != saved.unwrap_or(0))
    };
    let limits = ResourceLimits {
        memory_mib: limit("memory", parse_size, saved.limits.memory_mib),
        processes: limit("processes", parse_process_count, saved.limits.processes),
        disk_mib: limit("disk", parse_size, saved.limits.disk_mib),
    };
    let is_open = |field, saved| Some(form.text(field) == OPEN).filter(|typed| *typed != saved);
    let edit = SandboxChange {
        is_network_open: is_open("network", saved.is_network_open),
        are_files_open: is_open("files", saved.are_files_open),
        limits,
        ..SandboxChange::default()
    };
    if form.submit(change(&page, &name, edit)).await.is_some() {
        return Ok(ui::redirect_saved(Tab::Sandbox.address(&name)));
    }
    screen(&page, &project, &form).await
}

async fn change(page: &Page, name: &str, sandbox: SandboxChange) -> kedalio_service::Result<()> {
    let change = ProjectChange { name: name.to_owned(), sandbox, ..ProjectChange::default() };
    page.service.projects().change(&page.caller, change).await.map(drop)
}

fn values(Project { sandbox, .. }: &Project) -> [(&'static str, String); 5] {
    let state = |is_open| if is_open { OPEN } else { CLOSED }.to_owned();
    let ResourceLimits { memory_mib, processes, disk_mib } = sandbox.limits;
    [
        ("network", state(sandbox.is_network_open)),
        ("files", state(sandbox.are_files_open)),
        ("memory", memory_mib.map(size_text).unwrap_or_default()),
        ("processes", processes.map(|count| count.to_string()).unwrap_or_default()),
        ("disk", disk_mib.map(size_text).unwrap_or_default()),
    ]
}

async fn screen(page: &Page, project: &Project, form: &Form) -> PageResult {
    let secrets = page.service.projects().secrets(&page.caller, &project.name).await?;
    let network =
        [(CLOSED, t!(page, "sandbox-network-closed")), (OPEN, t!(page, "sandbox-network-open"))];
    let files =
        [(CLOSED, t!(page, "sandbox-files-closed")), (OPEN, t!(page, "sandbox-files-open"))];
    let limit =
        |name, label| form.field(name, label).placeholder(t!(page, "sandbox-default")).mono();
    Ok(Tab::Sandbox.screen(page, project).form(form).render(html! {
        form.stack method="post" action=(Tab::Sandbox.address(&project.name)) {
            (form.error_notice(page))
            (seen_field(form))
            .columns {
                section.card.stack {
                    h2 { (t!(page, "sandbox-boundary")) }
                    (form.field("network", t!(page, "sandbox-network"))
                        .hint(t!(page, "sandbox-network-hint")).radios(network))
                    (form.field("files", t!(page, "sandbox-files"))
                        .hint(t!(page, "sandbox-files-hint")).radios(files))
                }
                section.card.stack {
                    h2 { (t!(page, "sandbox-limits")) }
                    (limit("memory", t!(page, "sandbox-memory"))
                        .hint(t!(page, "sandbox-size-hint")).input())
                    (limit("processes", t!(page, "sandbox-processes")).input())
                    (limit("disk", t!(page, "sandbox-disk")).input())
                }
            }
            .actions { button.primary { (t!(page, "projects-save")) } }
        }
        (entries::lists(page, project, &secrets))
    }))
}
