//! The prices that the owner adds for models which Kedalio does not know.

use kedalio_core::Usd;
use kedalio_core::metering::{Price, Rates};

use super::part;
use crate::ui::*;

pub(super) const PATH: &str = "/system/prices";

pub(super) fn routes() -> Routes {
    Routes::new()
        .route(PATH, get(show).post(save))
        .route("/system/prices/{model}/remove", post(remove))
}

async fn show(page: Page) -> Shown {
    screen(&page, &Form::default()).await
}

async fn save(page: Page, mut form: Form) -> Shown {
    let model = form.required(&page, "model");
    // Unlike a budget, a rate may be zero.
    let [input, output, cache_read, cache_write] = ["input", "output", "cache_read", "cache_write"]
        .map(|field| {
            let bad = |_| t!(page, "system-bad-rate");
            form.parse_optional(field, |typed| Usd::from_typed(typed).map_err(bad))
        });
    for field in ["input", "output"] {
        form.required(&page, field);
    }
    if let (Some(model), Some(input), Some(output), true) = (model, input, output, form.is_good()) {
        let rates = Rates { input, output, cache_read, cache_write, cache_write_1h: None };
        let price = Price { model, rates, long_context: None, search: None, context_window: None };
        match page.service.save_price(&page.caller, price).await {
            Ok(_) => return Ok(go_saved(PATH)),
            Err(error) => form.refuse(error),
        }
    }
    screen(&page, &form).await
}

async fn remove(page: Page, Id(model): Id<String>) -> Shown {
    page.service.remove_price(&page.caller, &model).await?;
    Ok(go(PATH))
}

async fn screen(page: &Page, form: &Form) -> Shown {
    let prices = page.service.saved_prices(&page.caller).await?;
    let model = form.field("model", t!(page, "system-price-model"));
    let cache_read = form.field("cache_read", t!(page, "system-price-cache-read"));
    let cache_write = form.field("cache_write", t!(page, "system-price-cache-write"));
    Ok(part(page, t!(page, "system-prices")).form(form).show(html! {
        @if prices.is_empty() {
            (empty(t!(page, "system-no-price"), t!(page, "system-no-price-advice"), None))
        } @else {
            ul.list #prices { @for price in &prices { (price_row(page, price)) } }
        }
        section {
            h2 { (t!(page, "system-new-price")) }
            form.card.stack method="post" action=(PATH) {
                (form.problem())
                (model.hint(t!(page, "system-price-model-hint")).required().mono().input())
                p.muted { (t!(page, "system-price-unit")) }
                .pair {
                    (form.field("input", t!(page, "system-price-input")).required().amount())
                    (form.field("output", t!(page, "system-price-output")).required().amount())
                    (cache_read.amount())
                    (cache_write.amount())
                }
                .actions { button.primary { (t!(page, "system-save")) } }
            }
        }
    }))
}

fn price_row(page: &Page, Price { model, rates, .. }: &Price) -> Markup {
    let (input, output) = (page.money(rates.input), page.money(rates.output));
    let about = html! { (t!(page, "system-price-rates", input = input, output = output)) };
    let remove = format!("{PATH}/{}/remove", segment(model));
    row(text(model), about, post_button(remove, t!(page, "system-remove")))
}
