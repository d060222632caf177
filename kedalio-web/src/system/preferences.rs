//! The Preferences page: the owner's time zone, language, and the hour of the morning report.

use kedalio_api::PreferencesChange;
use kedalio_core::time::Zone;
use kedalio_text::t;
use maud::html;

use crate::ui::{self, Form, Page, PageResult, Section};

pub(super) const PATH: &str = "/system/preferences";

pub(super) async fn show(page: Page) -> PageResult {
    let saved = page.service.settings().preferences(&page.caller).await?;
    let form = Form::with([
        ("zone", saved.zone.to_string()),
        ("language", page.language.to_string()),
        ("report_at", saved.report_at.to_string()),
    ]);
    screen(&page, &form)
}

pub(super) async fn save(page: Page, mut form: Form) -> PageResult {
    let zone = form.text("zone").parse();
    let change = PreferencesChange {
        zone: zone.map_err(|_| form.set_error("zone", t!(page, "system-bad-zone"))).ok(),
        language: form.choice(&page, "language"),
        report_at: form.check(&page, "report_at", form.text("report_at").parse()),
    };
    let saving = page.service.assignments().change_preferences(&page.caller, change);
    if form.submit(saving).await.is_some() {
        return Ok(ui::redirect_saved(PATH));
    }
    screen(&page, &form)
}

fn screen(page: &Page, form: &Form) -> PageResult {
    let zone = form.field("zone", t!(page, "system-zone")).hint(t!(page, "system-zone-hint"));
    let language = form.field("language", t!(page, "system-language"));
    let languages = [("en", "English"), ("it", "Italiano")];
    let fields = html! {
        (zone.suggest(Zone::names()).placeholder("Europe/Rome").required().mono().input())
        (form.field("report_at", t!(page, "system-report-at")).required().typed("time"))
        (language.hint(t!(page, "system-language-hint")).radios(languages))
    };
    let body = form.card(page, PATH, t!(page, "system-save"), fields);
    Ok(page.subscreen(Section::System, t!(page, "system-preferences")).form(form).render(body))
}
