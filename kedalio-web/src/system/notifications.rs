//! The Notifications page: Web Push for this browser, an ntfy topic, and tests of each channel.

use kedalio_api::{ChannelKind, ChannelView, NewNtfy};
use kedalio_service::NewWebPush;
use kedalio_text::t;
use maud::{Markup, html};

use super::key_forms::secret;
use crate::ui::{self, Form, Page, PageResult, Path, Section, Tone};

pub(super) const PATH: &str = "/system/notifications";

/// The screen's forms, of which at most one was posted.
#[derive(Default)]
struct Forms {
    push: Form,
    ntfy: Form,
    /// The result of a test notification.
    tested: Option<Markup>,
}

pub(super) async fn show(page: Page) -> PageResult {
    screen(&page, Forms::default()).await
}

pub(super) async fn subscribe(page: Page, mut push: Form) -> PageResult {
    let [device, endpoint, p256dh, auth] =
        ["device", "endpoint", "p256dh", "auth"].map(|field| push.text(field).to_owned());
    let new = NewWebPush { device, endpoint, p256dh, auth };
    let saving = page.service.notifications().subscribe_web_push(&page.caller, new);
    if push.submit(saving).await.is_some() {
        return Ok(ui::redirect_saved(PATH));
    }
    screen(&page, Forms { push, ..Forms::default() }).await
}

pub(super) async fn save_ntfy(page: Page, mut ntfy: Form) -> PageResult {
    let token = if ntfy.is_filled("token") { secret(&page, &mut ntfy, "token") } else { None };
    if let Some(url) = ntfy.required(&page, "url").filter(|_| ntfy.is_valid()) {
        let new = NewNtfy { url, topic: None, token };
        let saved = page.service.notifications().set_ntfy(&page.caller, new).await;
        if ntfy.check(&page, "url", saved).is_some() {
            return Ok(ui::redirect_saved(PATH));
        }
    }
    ntfy.ask_again(&page, "token");
    screen(&page, Forms { ntfy, ..Forms::default() }).await
}

pub(super) async fn test(page: Page, Path(id): Path<String>) -> PageResult {
    let tested = match page.service.notifications().test_channel(&page.caller, &id).await {
        Ok(_) => ui::notice(Tone::Good, t!(page, "system-notify-sent")),
        Err(error) if error.kind().is_none() => return Err(error.into()),
        Err(error) => ui::notice(Tone::Bad, page.paragraph(&error)),
    };
    screen(&page, Forms { tested: Some(tested), ..Forms::default() }).await
}

pub(super) async fn remove(page: Page, Path(id): Path<String>) -> PageResult {
    page.service.notifications().remove_channel(&page.caller, &id).await?;
    Ok(ui::redirect(PATH))
}

async fn screen(page: &Page, Forms { push, ntfy, tested }: Forms) -> PageResult {
    let channels = page.service.notifications().channels(&page.caller).await?;
    let rows = channels.iter().map(|channel| channel_row(page, channel));
    let none = (t!(page, "system-no-channel"), t!(page, "system-no-channel-advice"));
    let key = page.service.notifications().web_push_key(&page.caller).await;
    let screen =
        page.subscreen(Section::System, t!(page, "system-notify")).script("/assets/push.js");
    Ok(screen.form(&push).form(&ntfy).render(html! {
        @if let Some(tested) = tested { (tested) }
        (ui::list(Some("channels"), rows, none))
        section {
            h2 { (t!(page, "system-push")) }
            @match key {
                Ok(key) => (push_form(page, &push, &key)),
                Err(error) => (ui::notice(Tone::Bad, page.paragraph(&error))),
            }
        }
        section { h2 { "ntfy" } (ntfy_form(page, &ntfy)) }
    }))
}

fn channel_row(page: &Page, channel: &ChannelView) -> Markup {
    let ChannelView { id, kind, address, waiting, problem } = channel;
    let about = html! {
        (match kind { ChannelKind::Ntfy => "ntfy", ChannelKind::WebPush => "Web Push" })
        @if *waiting > 0 { " · " (t!(page, "system-notify-waiting", count = *waiting)) }
        @if let Some(problem) = problem { div lang="en" { (page.with_remedies(problem)) } }
    };
    let path = format!("{PATH}/channels/{}", ui::url_encode(id));
    let (remove, warning) = (t!(page, "system-remove"), t!(page, "remove-channel-warning"));
    let actions = html! {
        @if problem.is_some() { (ui::badge(Tone::Bad, t!(page, "system-notify-failing"))) }
        (ui::post_button(format!("{path}/test"), t!(page, "system-notify-test")))
        (ui::confirm_button(page, &remove, warning, format!("{path}/remove"), &remove))
    };
    ui::list_row(ui::text(address), about, actions)
}

fn push_form(page: &Page, form: &Form, key: &str) -> Markup {
    let device = form.field("device", t!(page, "system-name")).hint(t!(page, "system-device-hint"));
    html! {
        form.card.stack method="post" action={ (PATH) "/push" } data-push-key=(key)
            data-blocked=(t!(page, "system-push-blocked"))
            data-unsupported=(t!(page, "system-push-unsupported")) {
            (form.error_notice(page))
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
