//! The Prices page, where the owner adds prices for models that Kedalio does not know.

use kedalio_core::metering::{LongContext, Price, Rates};
use kedalio_text::t;
use maud::{Markup, html};

use crate::ui::{self, Form, Page, PageResult, Path, Section};

pub(super) const PATH: &str = "/system/prices";

const LONG_FIELDS: [&str; 4] = ["long_above", "long_input", "long_output", "long_cache_read"];
const RARE_FIELDS: [&str; 3] = ["cache_write_1h", "search", "context_window"];

pub(super) async fn show(page: Page) -> PageResult {
    screen(&page, &Form::default()).await
}

pub(super) async fn save(page: Page, mut form: Form) -> PageResult {
    if let Some(price) = read(&page, &mut form)
        && form.submit(page.service.prices().save(&page.caller, price)).await.is_some()
    {
        return Ok(ui::redirect_saved(PATH));
    }
    screen(&page, &form).await
}

fn read(page: &Page, form: &mut Form) -> Option<Price> {
    let model = form.required(page, "model");
    // Unlike a budget, a rate may be zero.
    let mut rate = |field| form.parse(field, t!(page, "system-bad-rate"), |it| page.read_money(it));
    let [input, output, cache_read, cache_write, cache_write_1h, search] =
        ["input", "output", "cache_read", "cache_write", "cache_write_1h", "search"].map(&mut rate);
    let [long_input, long_output, long_cache_read] =
        ["long_input", "long_output", "long_cache_read"].map(rate);
    let [above, context_window] =
        ["long_above", "context_window"].map(|field| form.count(page, field).map(u64::from));
    let long_needs = if form.uses_any(&LONG_FIELDS) { &LONG_FIELDS[..3] } else { &[] };
    for field in ["input", "output"].iter().chain(long_needs) {
        form.required(page, field);
    }
    let long_context =
        above.zip(long_input.zip(long_output)).map(|(above, (input, output))| LongContext {
            above,
            rates: Rates { cache_read: long_cache_read, ..Rates::new(input, output) },
        });
    let rates = Rates { input: input?, output: output?, cache_read, cache_write, cache_write_1h };
    Some(Price { model: model?, rates, long_context, search, context_window })
}

pub(super) async fn remove(page: Page, Path(model): Path<String>) -> PageResult {
    page.service.prices().remove(&page.caller, &model).await?;
    Ok(ui::redirect(PATH))
}

async fn screen(page: &Page, form: &Form) -> PageResult {
    let prices = page.service.prices().saved(&page.caller).await?;
    let rows = prices.iter().map(|price| price_row(page, price));
    let model = form.field("model", t!(page, "system-price-model"));
    let cache_read = form.field("cache_read", t!(page, "system-price-cache-read"));
    let cache_write = form.field("cache_write", t!(page, "system-price-cache-write"));
    Ok(page.subscreen(Section::System, t!(page, "system-prices")).form(form).render(html! {
        (ui::list(Some("prices"), rows, (t!(page, "system-no-price"), t!(page, "system-no-price-advice"))))
        section {
            h2 { (t!(page, "system-new-price")) }
            (form.card(page, PATH, t!(page, "system-save"), html! {
                (model.hint(t!(page, "system-price-model-hint")).required().mono().input())
                p.muted { (t!(page, "system-price-unit")) }
                .pair {
                    (form.field("input", t!(page, "system-price-input")).required().amount())
                    (form.field("output", t!(page, "system-price-output")).required().amount())
                    (cache_read.amount())
                    (cache_write.amount())
                }
                (folded_fields(page, form))
            }))
        }
    }))
}

fn folded_fields(page: &Page, form: &Form) -> Markup {
    html! {
        details.folded open[form.uses_any(&RARE_FIELDS) || form.uses_any(&LONG_FIELDS)] {
            summary { (t!(page, "more-settings")) }
            .columns {
                (form.field("cache_write_1h", t!(page, "price-cache-hour")).amount())
                (form.field("search", t!(page, "price-search")).amount())
                (form.field("context_window", t!(page, "price-window")).count())
                (form.field("long_above", t!(page, "price-long-above")).count())
                (form.field("long_input", t!(page, "price-long-input")).amount())
                (form.field("long_output", t!(page, "price-long-output")).amount())
                (form.field("long_cache_read", t!(page, "price-long-cache-read")).amount())
            }
        }
    }
}

fn price_row(page: &Page, price: &Price) -> Markup {
    let Price { model, rates, long_context, search, context_window } = price;
    let about = html! {
        (describe(page, rates))
        @if let Some(LongContext { above, rates }) = long_context {
            br; (t!(page, "price-is-long", tokens = above.to_string())) " " (describe(page, rates))
        }
        @if let Some(fee) = search { br; (t!(page, "price-search")) ": " (page.exact_money(*fee)) }
        @if let Some(tokens) = context_window { br; (t!(page, "price-window")) ": " (tokens) }
    };
    let (remove, warning) = (t!(page, "system-remove"), t!(page, "remove-price-warning"));
    let action = format!("{PATH}/{}/remove", ui::url_encode(model));
    ui::list_row(
        ui::text(model),
        about,
        ui::confirm_button(page, &remove, warning, action, &remove),
    )
}

fn describe(page: &Page, rates: &Rates) -> Markup {
    let [input, read, write, hour, output] = rates.all().map(|rate| page.exact_money(rate));
    html! {
        (t!(page, "system-price-rates", input = input, output = output)) ". "
        (t!(page, "price-cache-rates", read = read, write = write, hour = hour))
    }
}
