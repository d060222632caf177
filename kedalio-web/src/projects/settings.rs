//! A project's Settings tab: the form for everything but its rules and its sandbox.

use kedalio_api::{Account, Forge, Project, ProjectChange};
use kedalio_core::Engine;
use kedalio_service::Error;
use kedalio_text::t;
use maud::{Markup, html};

use super::{SEEN, Tab, check_unchanged, fingerprint, seen_field};
use crate::labels::{DATA_CLASSES, data_class_name, engine_name};
use crate::ui::{self, Form, Page, PageResult, Path};

const BRANCHES_NAMED: usize = 5;

pub(super) async fn show(page: Page, Path(name): Path<String>) -> PageResult {
    let project = page.service.projects().get(&page.caller, &name).await?;
    screen(&page, &project, &saved_form(&project)).await
}

pub(super) async fn save(page: Page, Path(name): Path<String>, mut form: Form) -> PageResult {
    let project = page.service.projects().get(&page.caller, &name).await?;
    check_unchanged(&mut form, &values(&project));
    let location = read_repository(&page, &mut form, &project).await?;
    let setup = form.text("setup_command").to_owned();
    // Fields that were not edited stay `None`, so that they cannot undo a change saved meanwhile.
    let change = ProjectChange {
        name: name.clone(),
        repository: edited(location.repository, &project.repository),
        forge: edited(location.forge, &project.forge.clone().unwrap_or_default()),
        base_branch: edited(location.base_branch, &project.base_branch),
        protected: edited_names(&form, "protected", &project.protected_branches()),
        engine: edited(form.choice(&page, "engine"), &project.engine),
        other_engines: edited(Some(form.choices("other_engines")), &project.other_engines),
        data_class: edited(form.choice(&page, "data_class"), &project.data_class),
        accounts: edited(Some(accounts(&form, &project)), &project.accounts),
        models: edited_names(&form, "models", &project.models),
        setup_command: edited(Some(setup), &project.setup_command.clone().unwrap_or_default()),
        setup_timeout: edited(form.duration(&page, "setup_timeout"), &project.setup_timeout),
        check_command: edited(
            Some(form.text("check_command").to_owned()),
            &project.check_command.clone().unwrap_or_default(),
        ),
        check_timeout: edited(form.duration(&page, "check_timeout"), &project.check_time()),
        fallback_account: edited(
            Some(form.text("fallback_account").trim().to_owned()),
            &project.fallback_account.clone().unwrap_or_default(),
        ),
        ..ProjectChange::default()
    };
    if change.repository.is_some() || change.base_branch.is_some() {
        check_exists(&page, &mut form).await;
    }
    let protected = ProjectChange { protected: change.protected.clone(), ..Default::default() };
    check(&mut form, "protected", &project, protected, t!(page, "projects-bad-branch"));
    let models = ProjectChange { models: change.models.clone(), ..Default::default() };
    check(&mut form, "models", &project, models, t!(page, "projects-bad-model"));
    if form.submit(page.service.projects().change(&page.caller, change)).await.is_some() {
        return Ok(ui::redirect_saved(Tab::Settings.address(&name)));
    }
    screen(&page, &project, &form).await
}

pub(super) async fn remove(page: Page, Path(name): Path<String>) -> PageResult {
    let project = page.service.projects().get(&page.caller, &name).await?;
    let mut form = saved_form(&project);
    if form.submit(page.service.projects().remove(&page.caller, &name)).await.is_some() {
        return Ok(ui::redirect("/projects"));
    }
    screen(&page, &project, &form).await
}

fn values(project: &Project) -> Vec<(&'static str, String)> {
    let mut values = vec![
        ("repository", project.repository.clone()),
        ("forge", project.forge.clone().unwrap_or_default()),
        ("base_branch", project.base_branch.clone()),
        ("protected", project.protected_branches().join(", ")),
        ("engine", project.engine.to_string()),
        ("account", project.accounts.first().cloned().unwrap_or_default()),
        ("models", project.models.join(", ")),
        ("data_class", project.data_class.to_string()),
        ("setup_command", project.setup_command.clone().unwrap_or_default()),
        ("setup_timeout", project.setup_timeout.to_string()),
        ("check_command", project.check_command.clone().unwrap_or_default()),
        ("check_timeout", project.check_time().to_string()),
        ("fallback_account", project.fallback_account.clone().unwrap_or_default()),
    ];
    values.extend(project.other_engines.iter().map(|engine| ("other_engines", engine.to_string())));
    values.extend(project.accounts.iter().skip(1).map(|name| ("other_accounts", name.clone())));
    values
}

fn saved_form(project: &Project) -> Form {
    let mut form = Form::with(values(project));
    form.set(SEEN, fingerprint(&values(project)));
    form
}

/// Reads the fields of [`repository_fields`].
pub(super) async fn read_repository(
    page: &Page,
    form: &mut Form,
    project: &Project,
) -> PageResult<ProjectChange> {
    let base_branch = form.required(page, "base_branch");
    let branch = ProjectChange { base_branch: base_branch.clone(), ..Default::default() };
    check(form, "base_branch", project, branch, t!(page, "projects-bad-branch"));

    let (repository, forge) = (form.required(page, "repository"), form.text("forge").to_owned());
    let names_forge = repository.is_some() && !forge.is_empty();
    let location = ProjectChange { repository, forge: Some(forge), ..Default::default() };
    let forges = page.service.forges().list(&page.caller).await?;
    match project.clone().changed(location.clone()) {
        Err(_) => form.set_error("repository", t!(page, "projects-bad-repository")),
        Ok(changed) if names_forge && changed.forge_among(&forges).is_err() => {
            form.set_error("forge", t!(page, "projects-wrong-forge"));
        }
        Ok(_) => {}
    }
    Ok(ProjectChange { base_branch, ..location })
}

/// Marks a repository or a base branch that is not there, and returns the repository's branches. One
/// that is only out of reach has none, and does not keep a project from being saved.
pub(super) async fn check_exists(page: &Page, form: &mut Form) -> Vec<String> {
    let (repository, forge) = (form.text("repository"), form.optional("forge"));
    let found = page.service.forges().repository_branches(&page.caller, repository, forge).await;
    if found.as_ref().is_err_and(Error::is_missing_repository) {
        form.set_error("repository", t!(page, "projects-no-such-repository"));
    }
    let branches = found.unwrap_or_default();
    if !branches.is_empty() && !branches.iter().any(|branch| branch == form.text("base_branch")) {
        let named = branches[..branches.len().min(BRANCHES_NAMED)].join(", ");
        form.set_error("base_branch", t!(page, "projects-no-such-branch", branches = named));
    }
    branches
}

/// Shows `advice` under a field if the project would refuse the change that the field makes.
fn check(form: &mut Form, field: &str, project: &Project, change: ProjectChange, advice: String) {
    if project.clone().changed(change).is_err() {
        form.set_error(field, advice);
    }
}

fn edited<T: PartialEq>(typed: Option<T>, saved: &T) -> Option<T> {
    typed.filter(|typed| typed != saved)
}

/// Names with commas or blanks between them, unless they are as they were shown: a saved name may
/// have either in it.
fn edited_names(form: &Form, field: &str, saved: &[String]) -> Option<Vec<String>> {
    let typed = form.text(field);
    let names = Vec::from_iter(typed.replace(',', " ").split_whitespace().map(str::to_owned));
    (typed != saved.join(", ") && names != saved).then_some(names)
}

/// The lead's, and then the ticked ones. Boxes have no order, so those that stay keep theirs.
fn accounts(form: &Form, project: &Project) -> Vec<String> {
    let mut others = form.all("other_accounts");
    others.retain(|name| *name != form.text("account"));
    others.sort_by_key(|name| project.accounts.iter().take_while(|saved| saved != name).count());
    form.optional("account").into_iter().chain(others.into_iter().map(str::to_owned)).collect()
}

pub(super) fn repository_fields(
    page: &Page,
    form: &Form,
    forges: &[Forge],
    branches: &[String],
) -> Markup {
    let forges = forges.iter().map(|Forge { name, url, .. }| (name, format!("{name} ({url})")));
    html! {
        (form.field("repository", t!(page, "projects-repository"))
            .hint(t!(page, "projects-repository-hint"))
            .placeholder("https://forge.example/me/site").required().mono().input())
        (form.field("forge", t!(page, "projects-forge")).hint(t!(page, "projects-forge-hint"))
            .placeholder(t!(page, "projects-forge-by-address")).select(forges))
        (form.field("base_branch", t!(page, "projects-base-branch"))
            .hint(t!(page, "projects-base-branch-hint")).suggest(branches).required().mono().input())
    }
}

fn agent_fields(page: &Page, form: &Form, project: &Project, accounts: &[Account]) -> Markup {
    let choice = |engine: Engine| (engine.to_string(), engine_name(page, engine));
    let known = accounts.iter().map(|Account { name, engine, .. }| {
        (name.as_str(), format!("{name} ({})", engine_name(page, *engine)))
    });
    // An account that its host no longer has stays on the list until the owner takes it off.
    let is_gone = |name: &&String| accounts.iter().all(|account| account.name != **name);
    let gone = project.accounts.iter().filter(is_gone);
    let accounts: Vec<_> = known.chain(gone.map(|name| (name.as_str(), name.clone()))).collect();
    let classes = DATA_CLASSES
        .map(|class| (class.to_string(), ui::capitalize(&data_class_name(page, class))));
    html! {
        (form.field("engine", t!(page, "projects-engine")).radios(Engine::ALL.map(choice)))
        (form.field("other_engines", t!(page, "projects-other-engines"))
            .checkboxes(Engine::hosted().map(choice)))
        (form.field("account", t!(page, "projects-account"))
            .placeholder(t!(page, "projects-account-first")).select(accounts.clone()))
        @if accounts.len() > 1 {
            (form.field("other_accounts", t!(page, "projects-other-accounts")).checkboxes(accounts))
        }
        (form.field("models", t!(page, "projects-models")).hint(t!(page, "projects-models-hint"))
            .placeholder("sonnet, opus").mono().input())
        (form.field("data_class", t!(page, "projects-data")).hint(t!(page, "projects-data-hint"))
            .radios(classes))
    }
}

async fn screen(page: &Page, project: &Project, form: &Form) -> PageResult {
    let forges = page.service.forges().list(&page.caller).await?;
    let accounts = page.service.accounts().list(&page.caller).await?;
    let removal = format!("/projects/{}/remove", ui::url_encode(&project.name));
    Ok(Tab::Settings.screen(page, project).form(form).render(html! {
        form.stack method="post" action=(Tab::Settings.address(&project.name)) {
            (form.error_notice(page))
            (seen_field(form))
            .columns {
                section.card.stack {
                    h2 { (t!(page, "projects-where")) }
                    (repository_fields(page, form, &forges, &[]))
                    (form.field("protected", t!(page, "projects-protected"))
                        .hint(t!(page, "projects-protected-hint")).mono().input())
                }
                section.card.stack {
                    h2 { (t!(page, "projects-agents")) }
                    (agent_fields(page, form, project, &accounts))
                }
            }
            section.card.stack {
                h2 { (t!(page, "projects-preparing")) }
                .columns.wide-first {
                    (form.field("setup_command", t!(page, "projects-setup"))
                        .hint(t!(page, "projects-setup-hint")).mono().textarea(2))
                    (form.field("setup_timeout", t!(page, "projects-setup-timeout")).mono().input())
                }
                .columns.wide-first {
                    (form.field("check_command", t!(page, "teams-check"))
                        .hint(t!(page, "projects-check-hint")).mono().textarea(2))
                    (form.field("check_timeout", t!(page, "projects-check-timeout")).mono().input())
                }
                (form.field("fallback_account", t!(page, "projects-fallback"))
                    .hint(t!(page, "projects-fallback-hint")).input())
            }
            .actions { button.primary { (t!(page, "projects-save")) } }
        }
        (ui::confirm_button(page, t!(page, "projects-remove"), t!(page, "projects-remove-warning"), removal,
            t!(page, "projects-remove-confirm")))
    }))
}
