//! Where notifications go: browsers, by Web Push, and ntfy.

use kedalio_api::{ChannelKind, ChannelView, NewNtfy};
use kedalio_service::NewPush;

use super::keys::secret;
use super::part;
use crate::ui::*;

pub(super) const PATH: &str = "/system/notifications";

pub(super) fn routes() -> Routes {
    Routes::new()
        .route(PATH, get(show))
        .route("/system/notifications/push", post(subscribe))
        .route("/system/notifications/ntfy", post(save_ntfy))
        .route("/system/notifications/channels/{id}/test", post(test))
        .route("/system/notifications/channels/{id}/remove", post(remove))
        .route("/assets/push.js", asset(JAVASCRIPT, include_str!("../../assets/push.js")))
}

/// The screen's forms, of which at most one was posted.
#[derive(Default)]
struct Forms {
    push: Form,
    ntfy: Form,
    /// What came of a test.
    tested: Option<Markup>,
}

async fn show(page: Page) -> Shown {
    screen(&page, Forms::default()).await
}

async fn subscribe(page: Page, mut push: Form) -> Shown {
    let [device, endpoint, p256dh, auth] =
        ["device", "endpoint", "p256dh", "auth"].map(|field| push.text(field).to_owned());
    let new = NewPush { device, endpoint, p256dh, auth };
    match page.service.subscribe_push(&page.caller, new).await {
        Ok(_) => return Ok(go_saved(PATH)),
        Err(error) => push.refuse(error),
    }
    screen(&page, Forms { push, ..Forms::default() }).await
}

async fn save_ntfy(page: Page, mut ntfy: Form) -> Shown {
    let token = if ntfy.is_on("token") { secret(&page, &mut ntfy, "token") } else { None };
    if let Some(url) = ntfy.required(&page, "url").filter(|_| ntfy.is_good()) {
        match page.service.set_ntfy(&page.caller, NewNtfy { url, topic: None, token }).await {
            Ok(_) => return Ok(go_saved(PATH)),
            Err(error) => ntfy.fault("url", error),
        }
    }
    ntfy.ask_again(&page, "token");
    screen(&page, Forms { ntfy, ..Forms::default() }).await
}

async fn test(page: Page, Id(id): Id<String>) -> Shown {
    let tested = match page.service.test_channel(&page.caller, &id).await {
        Ok(_) => notice(Tone::Good, t!(page, "system-notify-sent")),
        Err(error) => notice(Tone::Bad, prose(&sentence(&error.to_string()))),
    };
    screen(&page, Forms { tested: Some(tested), ..Forms::default() }).await
}

async fn remove(page: Page, Id(id): Id<String>) -> Shown {
    page.service.remove_channel(&page.caller, &id).await?;
    Ok(go(PATH))
}

async fn screen(page: &Page, Forms { push, ntfy, tested }: Forms) -> Shown {
    let channels = page.service.channels(&page.caller).await?;
    let key = page.service.push_key(&page.caller).await;
    let screen = part(page, t!(page, "system-notify")).script("/assets/push.js");
    Ok(screen.form(&push).form(&ntfy).show(html! {
        @if let Some(tested) = tested { (tested) }
        @if channels.is_empty() {
            (empty(t!(page, "system-no-channel"), t!(page, "system-no-channel-advice"), None))
        } @else {
            ul.list #channels { @for channel in &channels { (channel_row(page, channel)) } }
        }
        section {
            h2 { (t!(page, "system-push")) }
            @match key {
                Ok(key) => (push_form(page, &push, &key)),
                Err(error) => (notice(Tone::Bad, prose(&sentence(&error.to_string())))),
            }
        }
        section { h2 { "ntfy" } (ntfy_form(page, &ntfy)) }
    }))
}

fn channel_row(page: &Page, channel: &ChannelView) -> Markup {
    let ChannelView { id, kind, address, waiting, problem } = channel;
    let about = html! {
        (match kind { ChannelKind::Ntfy => "ntfy", ChannelKind::Push => "Web Push" })
        @if *waiting > 0 { " · " (t!(page, "system-notify-waiting", count = *waiting)) }
        @if let Some(problem) = problem { br; (text(&sentence(problem))) }
    };
    let path = format!("{PATH}/channels/{}", segment(id));
    let actions = html! {
        @if problem.is_some() { (badge(Tone::Bad, t!(page, "system-notify-failing"))) }
        (post_button(format!("{path}/test"), t!(page, "system-notify-test")))
        (post_button(format!("{path}/remove"), t!(page, "system-remove")))
    };
    row(text(address), about, actions)
}

fn push_form(page: &Page, form: &Form, key: &str) -> Markup {
    let device = form.field("device", t!(page, "system-name")).hint(t!(page, "system-device-hint"));
    html! {
        form.card.stack method="post" action={ (PATH) "/push" } data-push-key=(key)
            data-blocked=(t!(page, "system-push-blocked"))
            data-unsupported=(t!(page, "system-push-unsupported")) {
            (form.problem())
            p { (t!(page, "system-push-about")) }
            (device.input())
            @for name in ["endpoint", "p256dh", "auth"] { input type="hidden" name=(name); }
            .actions { button.primary { (t!(page, "system-push-on")) } }
            .notice.bad role="alert" data-keep hidden {}
        }
    }
}

fn ntfy_form(page: &Page, form: &Form) -> Markup {
    let url = form.field("url", t!(page, "system-ntfy-topic")).hint(t!(page, "system-ntfy-hint"));
    let token = form.field("token", t!(page, "system-token"));
    html! {
        form.card.stack method="post" action={ (PATH) "/ntfy" } {
            (url.placeholder("https://ntfy.sh/…").required().mono().input())
            (token.hint(t!(page, "system-ntfy-token-hint")).secret())
            .actions { button { (t!(page, "system-save")) } }
        }
    }
}
