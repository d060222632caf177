//! The owner's rules for all projects, and their three lists, which New team has too.

use kedalio_api::RuleEdit;
use kedalio_core::{Restrictions, Verdict};
use kedalio_text::t;
use maud::{Markup, html};

use super::rules::list_field;
use super::{SEEN, check_unchanged, fingerprint, seen_field};
use crate::ui::{self, Form, Page, PageResult, Section};

pub(crate) const PATH: &str = "/system/rules";
pub(crate) const FIELDS: [&str; 3] = ["rules.ask", "rules.serious", "rules.deny"];
const LISTS: [Verdict; 3] = [Verdict::Ask, Verdict::Serious, Verdict::Deny];

pub(super) async fn show(page: Page) -> PageResult {
    let saved = page.service.projects().rules(&page.caller).await?;
    let lists = LISTS.map(|list| saved.rules(list).join("\n"));
    let mut form = Form::with(FIELDS.into_iter().zip(lists));
    form.set(SEEN, fingerprint(&saved));
    screen(&page, &form)
}

pub(super) async fn save(page: Page, mut form: Form) -> PageResult {
    let saved = page.service.projects().rules(&page.caller).await?;
    let shown = LISTS.map(|list| (list, saved.rules(list).to_vec())).into();
    let edit = RuleEdit { shown, ..read(&page, &mut form) };
    if form.is_valid() {
        check_unchanged(&mut form, &saved);
    }
    if form.submit(page.service.projects().edit_rules(&page.caller, edit)).await.is_some() {
        return Ok(ui::redirect_saved(PATH));
    }
    screen(&page, &form)
}

/// The edit that sets the lists as they are typed. A rule that does not load is its field's error.
pub(crate) fn read(page: &Page, form: &mut Form) -> RuleEdit {
    let mut all = RuleEdit::default();
    for (list, field) in LISTS.into_iter().zip(FIELDS) {
        let lines = form.all(field).concat().lines().map(str::to_owned).collect();
        let edit = RuleEdit::replacing([(list, lines)])
            .and_then(|edit| edit.apply_to_rules(&Restrictions::default()).map(|_| edit));
        all.set.extend(form.check(page, field, edit).unwrap_or_default().set);
    }
    all
}

pub(crate) fn fields(page: &Page, form: &Form) -> Markup {
    html! { .stack { @for list in LISTS { (list_field(page, form, "rules", list, &[])) } } }
}

fn screen(page: &Page, form: &Form) -> PageResult {
    let fields = html! {
        (seen_field(form))
        p.muted { (t!(page, "owner-rules-hint")) }
        (fields(page, form))
    };
    let body = form.card(page, PATH, t!(page, "rules-save"), fields);
    Ok(page.subscreen(Section::System, t!(page, "owner-rules")).form(form).render(body))
}
