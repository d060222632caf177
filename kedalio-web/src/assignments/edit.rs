//! The form that edits an assignment. It saves only what was edited in it.

use kedalio_api::AssignmentChange;
use kedalio_core::assignment::{AssignmentId, Audience, Plan};
use kedalio_text::t;
use maud::html;

use super::{address, new, title, webhook, when};
use crate::ui::{Form, Page, PageResult, Path, Section};

/// The fields of each setting, the first of which names it.
const SETTINGS: [&[&str]; 14] = [
    &["brief"],
    &["project"],
    &["produces"],
    &["tell"],
    &["engine"],
    &["account"],
    &["model"],
    &["host"],
    &["budget", "deadline", "depth", "concurrent", "agents", "tokens"],
    &["grace"],
    &["daily_cap"],
    &["owner_answer_within"],
    &["check", "no_check"],
    &["pull_request"],
];

fn digests(form: &Form) -> Vec<(String, String)> {
    let when = [&["kind"], when::fields_of(form)].concat();
    let settings = SETTINGS.into_iter().chain([&when[..]]);
    settings.map(|fields| (format!("was_{}", fields[0]), form.digest(fields))).collect()
}

pub(super) async fn show(page: Page, Path(id): Path<AssignmentId>) -> PageResult {
    let plan = page.service.assignments().get(&page.caller, &id).await?.plan;
    let mut form = filled(&page, plan);
    digests(&form).into_iter().for_each(|(name, digest)| form.set(&name, digest));
    screen(&page, &id, &form).await
}

pub(super) async fn save(page: Page, Path(id): Path<AssignmentId>, mut form: Form) -> PageResult {
    let mut edited = digests(&form);
    edited.retain(|(name, digest)| form.text(name) != digest);
    let is_edited =
        |setting| edited.iter().any(|(name, _)| name.strip_prefix("was_") == Some(setting));
    let new = new::read(&page, &mut form);
    let defaults =
        Plan::new("", "", page.service.assignments().get(&page.caller, &id).await?.plan.when);
    let budget = new.budget.unwrap_or_default();
    let mut change = AssignmentChange {
        brief: is_edited("brief").then(|| form.text("brief").to_owned()),
        project: is_edited("project").then_some(new.project),
        when: None,
        tell: new.tell.filter(|_| is_edited("tell")),
        budget: is_edited("budget").then(|| budget.or_team_defaults()),
        grace: is_edited("grace").then(|| new.grace.unwrap_or(defaults.grace)),
        daily_cap: is_edited("daily_cap")
            .then(|| new.daily_cap.unwrap_or(Plan::default_daily_cap(&budget))),
        owner_answer_within: is_edited("owner_answer_within")
            .then(|| new.owner_answer_within.unwrap_or(defaults.owner_answer_within)),
        pull_request: is_edited("pull_request").then_some(new.pull_request),
        produces: is_edited("produces").then_some(new.produces),
        engine: is_edited("engine").then_some(new.engine),
        account: is_edited("account").then_some(new.account),
        model: is_edited("model").then_some(new.model),
        host: is_edited("host").then_some(new.host),
        delegation: None,
        check: is_edited("check").then_some(new.check),
    };
    if is_edited("kind") {
        change.when = when::read(&page, &mut form).await;
    }
    if let Some(saved) =
        form.submit(page.service.assignments().edit(&page.caller, &id, change)).await
    {
        return webhook::show_once(&page, t!(page, "assignments-edited"), &saved);
    }
    if form.text("kind") == "webhook" {
        form.ask_again(&page, "secret");
    }
    screen(&page, &id, &form).await
}

async fn screen(page: &Page, id: &AssignmentId, form: &Form) -> PageResult {
    let assignment = page.service.assignments().get(&page.caller, id).await?;
    let hidden = html! {
        @for (name, _) in digests(form) { input type="hidden" name=(name) value=(form.text(&name)); }
    };
    let screen = page.screen(Section::Assignments, t!(page, "assignments-edit-title"));
    let screen = screen.back(address(id), title(page, &assignment)).form(form);
    Ok(screen.render(new::fields(page, form, Some(id), hidden).await?))
}

/// A setting that has its default is left empty.
fn filled(page: &Page, plan: Plan) -> Form {
    fn text(value: Option<impl ToString>) -> String {
        value.map(|value| value.to_string()).unwrap_or_default()
    }
    let (defaults, budget) = (Plan::new("", "", plan.when.clone()), plan.budget);
    let chosen = |span, default| text(Some(span).filter(|span| *span != default));
    let cap = Some(plan.daily_cap).filter(|cap| *cap != Plan::default_daily_cap(&budget));
    let tell = |audience, value| ("tell", text(plan.tell.contains(&audience).then_some(value)));
    let settings = [
        ("budget", page.typed_money(plan.team_cost())),
        tell(Audience::Notification, "notification"),
        tell(Audience::Journal, "journal"),
        ("engine", text(plan.engine.filter(|engine| engine.is_hosted()))),
        ("deadline", text(budget.deadline)),
        ("depth", text(budget.depth)),
        ("concurrent", text(budget.concurrent)),
        ("agents", text(budget.agents)),
        ("tokens", text(budget.tokens)),
        ("grace", chosen(plan.grace, defaults.grace)),
        ("owner_answer_within", chosen(plan.owner_answer_within, defaults.owner_answer_within)),
        ("daily_cap", text(cap.map(|cap| page.typed_money(cap)))),
        ("no_check", text((plan.check.as_deref() == Some("")).then_some("on"))),
        ("pull_request", text(plan.pull_request.then_some("on"))),
        // A browser drops the line breaks of an input, which must not count as an edit.
        ("check", text(plan.check).replace(['\r', '\n'], "")),
        ("produces", text(plan.produces).replace(['\r', '\n'], "")),
        ("account", text(plan.account)),
        ("model", text(plan.model)),
        ("host", text(plan.host)),
        ("project", plan.project),
        ("brief", plan.brief.replace("\r\n", "\n")),
    ];
    Form::with(settings.into_iter().chain(when::values(page, &plan.when)))
}
