//! The owner's time zone, language, and the hour of the morning report.

use kedalio_api::PreferencesChange;
use kedalio_core::time::Zone;

use super::part;
use crate::ui::*;

pub(super) const PATH: &str = "/system/preferences";

pub(super) fn routes() -> Routes {
    Routes::new().route(PATH, get(show).post(save))
}

async fn show(page: Page) -> Shown {
    let saved = page.service.preferences(&page.caller).await?;
    let form = Form::with([
        ("zone", saved.zone.to_string()),
        ("language", page.language().to_string()),
        ("report_at", saved.report_at.to_string()),
    ]);
    screen(&page, &form)
}

async fn save(page: Page, mut form: Form) -> Shown {
    let change = PreferencesChange {
        zone: form.parse("zone", |name| name.parse().map_err(|_| t!(page, "system-bad-zone"))),
        language: form.parse("language", str::parse),
        report_at: form.parse("report_at", str::parse),
    };
    if form.is_good() {
        match page.service.change_preferences(&page.caller, change).await {
            Ok(_) => return Ok(go_saved(PATH)),
            Err(error) => form.refuse(error),
        }
    }
    screen(&page, &form)
}

fn screen(page: &Page, form: &Form) -> Shown {
    let zone = form.field("zone", t!(page, "system-zone")).hint(t!(page, "system-zone-hint"));
    let language = form.field("language", t!(page, "system-language"));
    let languages = [("en", "English"), ("it", "Italiano")];
    Ok(part(page, t!(page, "system-preferences")).form(form).show(html! {
        form.card.stack method="post" action=(PATH) {
            (form.problem())
            (zone.suggest(Zone::names()).placeholder("Europe/Rome").required().mono().input())
            (form.field("report_at", t!(page, "system-report-at")).required().typed("time"))
            (language.hint(t!(page, "system-language-hint")).radios(languages))
            .actions { button.primary { (t!(page, "system-save")) } }
        }
    }))
}
