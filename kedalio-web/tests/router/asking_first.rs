//! No form does more than it showed: it replaces, repeats and removes nothing unasked.

use serde_json::json;

use crate::app::{App, from_json, hidden, shows};

#[tokio::test]
async fn a_name_that_is_taken_replaces_nothing_until_the_owner_agrees() {
    let app = App::new("en").await;
    let forge = [("kind", "gitea"), ("url", "https://forge.example"), ("token", "dummy")];
    let account = [("engine", "codex"), ("cleared", "internal"), ("key", "dummy")];
    for (path, fields, saved, loss) in [
        ("/system/forges/new", &forge[..], 303, "The forge at https://forge.example has this name"),
        ("/system/accounts/new", &account, 303, "An account for Codex has this name"),
        ("/system/hosts/new", &[], 200, "Its token stops working"),
        ("/projects/site/sandbox/secrets", &[("value", "dummy-value")], 303, "already has this"),
    ] {
        let agreeing = |name| [fields, &[("name", "home"), ("replace", name)]].concat();
        shows(&app.post(path, &agreeing("")).await, saved, &[]);
        shows(&app.get(path).await, 200, &[loss]);
        shows(&app.post(path, &agreeing("another")).await, 422, &[loss, "Tick this"]);
        shows(&app.post(path, &agreeing("home")).await, saved, &[]);
    }
    let moved = [("name", "home"), ("url", "https://other.example")];
    shows(&app.post("/system/forges/new", &[&moved[..], &forge].concat()).await, 422, &[]);
    assert_eq!(
        app.service.forges().list(&app.owner).await.unwrap()[0].url,
        "https://forge.example"
    );
}

#[tokio::test]
async fn reloading_the_page_that_shows_a_secret_makes_no_other() {
    let app = App::new("en").await;
    let hooked =
        json!({"name": "alert", "project": "site", "brief": "Look", "when": {"webhook": {}}});
    app.service.assignments().add(&app.owner, from_json(hooked)).await.unwrap();
    for (page, action, refused) in [
        ("/system/tokens/new", "/system/tokens/new", 422),
        ("/system/connector", "/system/connector", 422),
        ("/system/hosts/new", "/system/hosts/new", 422),
        ("/assignments/alert", "/assignments/alert/renew", 409),
    ] {
        let key = hidden(&app.get(page).await, "key");
        let fields = [("key", key.as_str()), ("name", "night"), ("replace", "night")];
        shows(&app.post(action, &fields).await, 200, &["shown only this once"]);
        shows(&app.post(action, &fields).await, refused, &["already sent"]);
    }
    let tokens = app.service.auth().api_tokens(&app.owner).await.unwrap();
    assert_eq!(tokens.iter().filter(|token| token.name.is_some()).count(), 1);
    assert_eq!(app.service.connector().connections(&app.owner).await.unwrap().len(), 1);
}

#[tokio::test]
async fn a_pasted_deny_list_never_becomes_allow_rules() {
    let (app, path) = (App::new("en").await, "/projects/site/rules");
    let seen = hidden(&app.get(path).await, "seen");
    let saved = async || app.service.projects().get(&app.owner, "site").await.unwrap().delegation;
    let (before, pasted) = (saved().await, "\"Edit\"\n],\n\"deny\": [\n\"Bash(rm:*)\"");
    let refused = app.post(path, &[("seen", &seen), ("delegation.allow", pasted)]).await;
    shows(&refused, 422, &["Line 3 starts another part", "Bash(rm:*)"]);
    assert_eq!(saved().await, before);

    let one_line = r#""allow": ["Edit", "Bash(make:*)"],"#;
    shows(&app.post(path, &[("seen", &seen), ("delegation.allow", one_line)]).await, 303, &[]);
    assert_eq!(json!(saved().await)["allow"], json!(["Edit", "Bash(make:*)"]));
}

#[tokio::test]
async fn in_italian_a_dot_before_three_digits_is_as_ambiguous_as_a_comma() {
    let app = App::new("it").await;
    for (budget, status) in [("1.000", 422), ("1,000", 422), ("1.50", 303), ("0.075", 303)] {
        let fields =
            [("brief", "Lavora"), ("project", "site"), ("cron", "@daily"), ("budget", budget)];
        assert_eq!(app.post("/assignments/new", &fields).await.status(), status, "{budget}");
    }
}

#[tokio::test]
async fn removing_a_price_or_a_channel_asks_first() {
    let app = App::new("en").await;
    app.post("/system/prices", &[("model", "m"), ("input", "1"), ("output", "2")]).await;
    app.post("/system/notifications/ntfy", &[("url", "https://ntfy.example/night")]).await;
    for (page, item) in [("/system/prices", "m"), ("/system/notifications", "channels/ntfy")] {
        let opener = format!("popovertarget=\"confirm{page}/{item}/remove\"");
        shows(&app.get(page).await, 200, &[&opener]);
    }
}
