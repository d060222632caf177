//! The Prices page, where the owner adds prices for models that Kedalio does not know.

use kedalio_core::Usd;
use kedalio_core::metering::{Price, Rates};
use kedalio_text::t;
use maud::{Markup, html};

use crate::ui::{self, Form, Page, PageResult, Path, Section};

pub(super) const PATH: &str = "/system/prices";

pub(super) async fn show(page: Page) -> PageResult {
    screen(&page, &Form::default()).await
}

pub(super) async fn save(page: Page, mut form: Form) -> PageResult {
    let model = form.required(&page, "model");
    // Unlike a budget, a rate may be zero.
    let [input, output, cache_read, cache_write] = ["input", "output", "cache_read", "cache_write"]
        .map(|field| {
            form.parse(field, t!(page, "system-bad-rate"), |typed| Usd::from_typed(typed).ok())
        });
    for field in ["input", "output"] {
        form.required(&page, field);
    }
    if let (Some(model), Some(input), Some(output)) = (model, input, output) {
        let rates = Rates { input, output, cache_read, cache_write, cache_write_1h: None };
        let price = Price { model, rates, long_context: None, search: None, context_window: None };
        if form.submit(page.service.prices().save(&page.caller, price)).await.is_some() {
            return Ok(ui::redirect_saved(PATH));
        }
    }
    screen(&page, &form).await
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
            }))
        }
    }))
}

fn price_row(page: &Page, Price { model, rates, .. }: &Price) -> Markup {
    let (input, output) = (page.money(rates.input), page.money(rates.output));
    let about = html! { (t!(page, "system-price-rates", input = input, output = output)) };
    let remove = format!("{PATH}/{}/remove", ui::url_encode(model));
    ui::list_row(ui::text(model), about, ui::post_button(remove, t!(page, "system-remove")))
}
