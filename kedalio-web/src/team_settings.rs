//! The folded settings that New team and New assignment share: the lead's model, and the limits.

use kedalio_core::{BudgetSpec, DurationSpec, Engine};
use kedalio_text::t;
use maud::{Markup, html};

use crate::labels::engine_name;
use crate::ui::{Form, Page, PageResult};

pub(crate) const FIELDS: [&str; 10] = [
    "engine",
    "account",
    "model",
    "deadline",
    "depth",
    "concurrent",
    "agents",
    "tokens",
    "owner_answer_within",
    "no_check",
];

/// What is left empty takes its default.
pub(crate) struct TeamSettings {
    pub(crate) engine: Option<Engine>,
    pub(crate) account: Option<String>,
    pub(crate) model: Option<String>,
    pub(crate) budget: Option<BudgetSpec>,
    pub(crate) owner_answer_within: Option<DurationSpec>,
    pub(crate) check: Option<String>,
}

/// Also reads `budget` and `check`, which both forms show unfolded.
pub(crate) fn read(page: &Page, form: &mut Form) -> TeamSettings {
    let has_no_check = form.is_filled("no_check");
    if has_no_check && form.is_filled("check") {
        form.set_error("no_check", t!(page, "team-check-and-none"));
    }
    TeamSettings {
        engine: form.optional("engine").and_then(|_| form.choice(page, "engine")),
        account: form.optional("account"),
        model: form.optional("model"),
        budget: Some(BudgetSpec {
            cost: form.amount(page, "budget"),
            depth: form.count(page, "depth"),
            concurrent: form.count(page, "concurrent"),
            agents: form.count(page, "agents"),
            deadline: form.duration(page, "deadline"),
            tokens: form.count(page, "tokens").map(u64::from),
        }),
        owner_answer_within: form.duration(page, "owner_answer_within"),
        check: if has_no_check { Some(String::new()) } else { form.optional("check") },
    }
}

/// `owner_wait` is the default of how long a request waits for the owner.
pub(crate) async fn fields(page: &Page, form: &Form, owner_wait: String) -> PageResult<Markup> {
    let accounts = page.service.accounts().list(&page.caller).await?;
    let engines = Engine::hosted().map(|engine| (engine.to_string(), engine_name(page, engine)));
    let projects_own = t!(page, "team-as-project");
    Ok(html! {
        (form.field("engine", t!(page, "teams-engine")).placeholder(&projects_own).select(engines))
        (form.field("account", t!(page, "teams-account")).placeholder(&projects_own)
            .select(accounts.iter().map(|account| (&account.name, &account.name))))
        (form.field("model", t!(page, "teams-model")).placeholder(&projects_own).mono().input())
        (form.field("deadline", t!(page, "team-deadline")).placeholder("24h").mono().input())
        (form.field("depth", t!(page, "team-depth")).placeholder("3").count())
        (form.field("concurrent", t!(page, "team-concurrent")).placeholder("4").count())
        (form.field("agents", t!(page, "team-agents")).placeholder("20").count())
        (form.field("tokens", t!(page, "team-tokens")).placeholder("25000000").count())
        (form.field("owner_answer_within", t!(page, "team-owner-wait")).placeholder(owner_wait).mono().input())
        (form.field("no_check", t!(page, "team-no-check")).checkbox())
    })
}
