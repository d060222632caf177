//! The forms take the settings that the command line does.

use serde_json::json;

use crate::app::{App, from_json, hidden, shows};

const LIMITS: [(&str, &str); 8] = [
    ("brief", "Work"),
    ("project", "site"),
    ("budget", "2"),
    ("deadline", "90m"),
    ("depth", "2"),
    ("concurrent", "3"),
    ("agents", "5"),
    ("owner_answer_within", "7m"),
];

#[tokio::test]
async fn a_new_team_gets_its_limits_and_its_own_rules() {
    let app = App::new("en").await;
    let (service, owner) = (&app.service, &app.owner);
    let external = from_json(json!({"name": "site", "engine": "external"}));
    service.projects().change(owner, external).await.unwrap();
    let start = async |more| app.post("/teams/new", &[&LIMITS[..], &[more]].concat()).await;
    shows(&start(("rules.deny", "Bash(make:*")).await, 422, &["folded\" open", "never closed"]);
    shows(&start(("answer_within", "soon")).await, 422, &["answer_within-notes"]);
    shows(&start(("rules.deny", "Bash(make:*)")).await, 303, &[]);

    let lead = service.teams().live(owner, None).await.unwrap().remove(0).runs.remove(0);
    let budget = json!(lead.budget);
    assert_eq!(json!([budget["depth"], budget["concurrent"], budget["agents"]]), json!([2, 3, 5]));
    let call = from_json(json!({"id": "1", "tool": "Bash", "input": {"command": "make"}}));
    assert_eq!(json!(service.runs().call(owner, &lead.id, call).await.unwrap())["verdict"], "deny");
}

#[tokio::test]
async fn a_new_assignment_gets_its_model_and_limits() {
    let app = App::new("en").await;
    let more =
        [("cron", "@daily"), ("engine", "claude-code"), ("model", "opus"), ("no_check", "on")];
    let fields = [&LIMITS[..], &more].concat();
    let both = app.post("/assignments/new", &[&fields[..], &[("check", "make")]].concat()).await;
    shows(&both, 422, &["Untick this"]);
    shows(&app.post("/assignments/new", &fields).await, 303, &[]);

    let plan = app.service.assignments().list(&app.owner, None).await.unwrap().remove(0).plan;
    let budget = json!({"cost": "2", "deadline": "90m", "depth": 2, "concurrent": 3, "agents": 5});
    assert_eq!(plan.budget, from_json(budget));
    let rest = json!([plan.engine, plan.model, plan.check, plan.owner_answer_within]);
    assert_eq!(rest, json!(["claude-code", "opus", "", "7m"]));
}

#[tokio::test]
async fn a_price_is_saved_and_shown_with_every_rate_unrounded() {
    let (app, path) = (App::new("en").await, "/system/prices");
    let fields = [
        ("model", "small"),
        ("input", "0.075"),
        ("output", "0.3"),
        ("cache_read", "0.01875"),
        ("cache_write_1h", "0.2"),
        ("search", "0.005"),
        ("context_window", "400000"),
        ("long_input", "0.15"),
        ("long_output", "0.6"),
        ("long_above", "128000"),
    ];
    shows(&app.post(path, &fields[..9]).await, 422, &["long_above-notes"]);
    shows(&app.post(path, &fields).await, 303, &[]);
    let shown = [
        "$0.075 in, $0.30 out",
        "$0.01875 read",
        "$0.20 for an hour",
        "Above 128000 input tokens: $0.15 in, $0.60 out",
        "search: $0.005",
        "tokens: 400000",
    ];
    shows(&app.get(path).await, 200, &shown);
}

#[tokio::test]
async fn a_hosts_silence_and_the_rules_for_everything_are_set() {
    let app = App::new("en").await;
    let (service, owner) = (&app.service, &app.owner);
    app.post("/system/hosts/new", &[("name", "attic")]).await;
    let path = "/system/hosts/attic/settings";
    shows(&app.post(path, &[("lost_after", "long")]).await, 422, &["value=\"long\""]);
    shows(&app.post(path, &[("lost_after", "25m")]).await, 303, &[]);
    assert_eq!(json!(service.hosts().list(owner).await.unwrap()[0].settings.lost_after), "25m");

    let seen = hidden(&app.get("/system/rules").await, "seen");
    let fields = [("seen", seen.as_str()), ("rules.deny", "Bash(curl:*)\nWebFetch")];
    shows(&app.post("/system/rules", &fields).await, 303, &[]);
    shows(&app.post("/system/rules", &fields[..1]).await, 422, &["changed elsewhere"]);
    let rules = service.projects().rules(owner).await.unwrap();
    assert_eq!(json!(rules), json!({"deny": ["Bash(curl:*)", "WebFetch"]}));
}

#[tokio::test]
async fn an_mcp_server_comes_and_goes_with_its_rule_and_its_secret_is_not_sent_back() {
    let (app, path) = (App::new("en").await, "/projects/site/sandbox/mcp");
    let project = async || app.service.projects().get(&app.owner, "site").await.unwrap();
    let add = async |value| app.post(path, &[("name", "docs"), ("value", value)]).await;
    let before = project().await;
    shows(&add(r#"{"comand": "kept"}"#).await, 422, &["one JSON object", "kept"]);
    let refused = add(r#"{"command": "docs", "env": {"TOKEN": "hunter2"}}"#).await;
    shows(&refused, 422, &["“New secret”"]);
    assert!(!refused.body().contains("hunter2"));

    shows(&add(r#"{"command": "npx", "args": ["docs"]}"#).await, 303, &[]);
    shows(&app.get("/projects/site/sandbox").await, 200, &["npx docs"]);
    assert!(json!(project().await.delegation)["allow"].to_string().contains("mcp__docs"));
    shows(&app.post(&format!("{path}/remove?name=docs"), &[]).await, 303, &[]);
    assert_eq!(project().await, before);
}
