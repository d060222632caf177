//! Tests of the app's HTML and forms that need no browser.
#![cfg(test)]

use std::fs;
use std::process::Command;

use axum::http::{Request, StatusCode};
use kedalio_api::PublicUrl;
use kedalio_server::Readiness;
use kedalio_service::Service;
use kedalio_testkit::e2e::{CommandOutcome, Listener, OwnerDevice, Page, TestServer, fake_host};
use secrecy::ExposeSecret;
use serde_json::json;
use tokio::runtime::Runtime;

/// The API and the app inside this process, and the owner's signed-in device.
fn start() -> (TestServer<Runtime>, OwnerDevice) {
    let mut code = String::new();
    let server = TestServer::in_process(async |data, port| {
        let service = Service::open(data).await.unwrap();
        service.settings().set_public_url(None, PublicUrl::local(port)).await.unwrap();
        let token =
            service.auth().create_owner_token(None).await.unwrap().expose_secret().to_owned();
        code = service.auth().create_sign_in_code().await.unwrap().expose_secret().to_owned();
        let pages = kedalio_web::router(&service);
        (kedalio_server::router(service, Readiness::default(), pages), token)
    });
    let url = &server.owner.url;
    let device = OwnerDevice::signed_in(url, &format!("{url}/login?code={code}"));
    (server, device)
}

#[test]
fn a_remove_button_opens_its_own_form_however_alike_the_names_are() {
    let (server, mut device) = start();
    let names = ["work-key", "work.key", "work_key"];
    for name in names {
        let account = json!({"name": name, "engine": "codex", "key": "dummy"});
        server.owner.post("/accounts", account).ok();
    }
    let page = device.get("/system/keys").text;
    for name in names {
        let after = |text: &str, mark: &str| text.split_once(mark).unwrap().1.to_owned();
        let target = after(&after(&page, &format!(">{name}<")), "popovertarget=\"");
        // As a browser does, this takes the first element with the id.
        let opened = after(&page, &format!(" id=\"{}\"", target.split('"').next().unwrap()));
        assert!(
            after(&opened, "action=\"").starts_with(&format!("/system/accounts/{name}/remove"))
        );
    }
}

#[test]
fn saving_a_projects_settings_changes_only_what_was_edited() {
    let (server, mut device) = start();
    let repository = server.repository("dev");
    let project = json!({
        "name": "site", "repository": repository, "protected": ["dev", "a,b"],
        "accounts": ["lead", "second", "last"], "models": ["my model"],
    });
    let mut expected = server.owner.post("/projects", project).created();

    let shown = device.get("/projects/site/settings");
    let fields = [
        ("seen", shown.between("name=\"seen\" value=\"", '"')),
        ("repository", &repository),
        ("base_branch", "dev"),
        ("protected", "dev, a,b"),
        ("engine", "claude-code"),
        ("account", "lead"),
        ("other_accounts", "added"),
        ("other_accounts", "last"),
        ("other_accounts", "second"),
        ("models", "my model"),
        ("data_class", "internal"),
    ];
    device.post("/projects/site/settings", &fields).redirect();
    expected["accounts"] = json!(["lead", "second", "last", "added"]);
    assert_eq!(server.owner.get("/projects/site").ok(), expected);
}

#[test]
fn a_sandboxs_form_saves_what_is_typed_and_undoes_nothing_that_was_saved_meanwhile() {
    let (server, mut device) = start();
    let server = server.with_project(json!({"sandbox": {"limits": {"disk_mib": 1536}}}));
    let (tab, owner) = ("/projects/site/sandbox", &server.owner);
    let shown = device.get(tab);
    let seen = shown.shows(200, "value=\"1536 MiB\"").between("name=\"seen\" value=\"", '"');
    let form = |memory| {
        [("seen", seen), ("network", "closed"), ("files", "open"), ("memory", memory), ("disk", "")]
    };
    device.post(tab, &form("8")).shows(422, "with its unit").shows(422, "value=\"open\" checked");
    device.post(tab, &form("1,5 GB")).redirect();
    let saved = owner.get("/projects/site").ok()["sandbox"].take();
    assert_eq!(saved["limits"], json!({"memory_mib": 1536, "processes": null, "disk_mib": null}));
    assert_eq!([&saved["is_network_open"], &saved["are_files_open"]], [false, true]);

    device.post(tab, &form("2G")).shows(422, "changed elsewhere");
    assert_eq!(owner.get("/projects/site").ok()["sandbox"], saved);
}

#[test]
fn a_sandboxs_entries_are_added_replaced_and_removed_and_no_page_shows_a_secret() {
    let (server, mut device) = start();
    let server = server.with_project(json!({}));
    let (tab, registry) = ("/projects/site/sandbox", "https://packages.example/a&b/");
    let mut post = |kind, name, value| {
        let fields = [("name", name), ("value", value), ("user", "me"), ("token", value)];
        let fields = [&fields[..], &[("replace", name)]].concat();
        device.post(&format!("{tab}/{kind}"), &fields)
    };
    for (kind, name, value, cause) in [
        ("secrets", "KEY", "hunter2", "shorter than 8"),
        ("secrets", "KEY=hunter2", "hunter2-value", "no digit first"),
        ("secrets", "PATH", "hunter2-value", "PATH belongs to"),
        ("registries", "https://me:hunter2@packages.example", "hunter2", "no user or password"),
        ("registries", registry, "hunter2 hunter2", "token-notes"),
        ("services", "localhost", "", "with its port"),
    ] {
        assert!(!post(kind, name, value).shows(422, cause).text.contains("hunter2"), "{name}");
    }
    post("variables", "A B", "kept").shows(422, "kept</textarea>");
    let entries = [
        ("variables", "MODE", "<b>\r\nsecond"),
        ("secrets", "KEY", " hunter2 one\r\nhunter2 two\r\n"),
        ("services", "localhost:5432", ""),
        ("registries", registry, "hunter2"),
    ];
    for (kind, name, value) in entries {
        post(kind, name, "earlier-value").redirect();
        post(kind, name, value).redirect();
    }
    let secrets = json!({
        "variables": {"KEY": " hunter2 one\nhunter2 two"},
        "registries": [{"url": registry, "user": "me", "token": "hunter2"}],
    });
    assert_eq!(fake_host::secrets_of_a_run(&server.owner), secrets);

    let shown = device.get(tab).text;
    assert!(!shown.contains("hunter2") && !shown.contains("<b>"), "{shown}");
    let addresses = |mark| shown.split(mark).skip(1).map(|rest| rest.split('"').next().unwrap());
    let forms = addresses(" href=\"").filter(|address| address.contains("?name="));
    let forms: String = forms.map(|address| device.get(address).text).collect();
    for kept in ["&lt;b&gt;\nsecond</textarea>", "value=\"KEY\"", "value=\"me\""] {
        assert!(forms.contains(kept) && !forms.contains("hunter2"), "{kept}: {forms}");
    }
    assert!(!device.get(&format!("{tab}/variables?name=PLANTED")).text.contains("PLANTED"));

    for removal in addresses(" action=\"").filter(|address| address.contains("/remove?")) {
        device.press(removal).redirect();
    }
    let sandbox = server.owner.get("/projects/site").ok()["sandbox"].take();
    assert_eq!(json!([sandbox["variables"], sandbox["local_services"]]), json!([{}, []]));
    let left = server.owner.get("/projects/site/secrets").ok();
    assert_eq!(left, json!({"variables": [], "registries": []}));
}

#[test]
fn what_was_typed_for_a_forge_that_is_down_is_kept() {
    let forge = Listener::start(|_| (StatusCode::BAD_GATEWAY, String::new()));
    let (server, mut device) = start();
    let saved = json!({"name": "home", "kind": "gitea", "url": forge.url, "token": "dummy"});
    assert!(server.owner.post("/forges", saved).status < 300);
    let project = json!({"name": "site", "repository": format!("{}/team/site", forge.url)});
    server.owner.post("/projects", project).created();

    for path in ["/projects/site/git/pulls/1", "/projects/site/git/branch?name=fix"] {
        let shown = device.post(path, &[("title", "Fix it"), ("body", "A long review")]);
        shown.shows(422, "is not answering").shows(422, "A long review</textarea>");
    }
}

#[test]
fn an_optional_secret_is_asked_for_again_when_its_form_is_refused() {
    let (_server, mut device) = start();
    let fields = [("url", "ntfy.example/night"), ("token", "hunter2")];
    let shown = device.post("/system/notifications/ntfy", &fields);
    assert!(!shown.shows(422, "Type the secret again").text.contains("hunter2"));
}

#[test]
fn a_link_chooses_a_new_teams_project_and_writes_none_of_its_brief() {
    let (server, mut device) = start();
    server.owner.post("/projects", json!({"name": "site", "repository": "/srv/site"})).created();
    let shown = device.get("/teams/new?project=site&brief=Planted");
    assert!(!shown.shows(200, "value=\"site\" selected").text.contains("Planted"));
}

#[test]
fn a_team_links_to_its_project_even_if_that_is_called_new() {
    let (server, mut device) = start();
    let project = json!({"name": "new", "repository": "/srv/site", "engine": "external"});
    server.owner.post("/projects", project).created();
    let lead = server.team(json!({"project": "new"}));
    let team = device.get(&format!("/teams/{}", lead.team_id()));
    device
        .get(&format!("/projects/{}", team.between("href=\"/projects/", '"')))
        .shows(200, "/srv/site");
}

#[test]
fn a_failure_of_sqlite_in_a_form_or_an_mcp_tool_is_logged_with_its_method_and_route() {
    let log = tempfile::NamedTempFile::new().unwrap();
    tracing_subscriber::fmt().with_writer(log.reopen().unwrap()).init();
    let (server, mut device) = start();
    let project = json!({"name": "site", "repository": "/srv/site", "engine": "external"});
    server.owner.post("/projects", project).created();
    let script = "import sqlite3, sys; sqlite3.connect(sys.argv[1], 30).execute(sys.argv[2])";
    let refuse = "CREATE TRIGGER t BEFORE INSERT ON teams BEGIN SELECT RAISE(ABORT, 'full'); END";
    let database = server.data().join("kedalio.db");
    Command::new("python3").args(["-c", script]).arg(database).arg(refuse).succeeds();

    device.post("/teams/new", &[("brief", "Work"), ("project", "site")]).shows(422, "full");
    let call = json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {
        "name": "work_start", "arguments": {"project": "site", "brief": "Work"},
    }});
    let request = Request::post(format!("{}/mcp", server.owner.url))
        .header("authorization", format!("Bearer {}", server.owner.token))
        .header("accept", "application/json, text/event-stream")
        .header("content-type", "application/json");
    Page::fetch(request.body(call.to_string()).unwrap()).shows(200, "store: ");

    let log = fs::read_to_string(log.path()).unwrap();
    for route in ["/teams/new", "/mcp"] {
        let line = format!(r#"a call failed method="POST" route="{route}" error="#);
        assert_eq!(log.matches(&line).count(), 1, "{log}");
    }
}

#[test]
fn one_tap_allows_a_host_for_the_project_from_its_request_or_after_the_end() {
    let (server, mut device) = start();
    let project = json!({
        "name": "site", "repository": "/srv/site", "engine": "external",
        "delegation": {"deny": ["WebFetch(domain:denied.test)"]},
    });
    server.owner.post("/projects", project).created();
    let lead = server.team(json!({"project": "site"}));
    let connect = |host| lead.post("connections", json!({"host": host, "port": 443})).ok();
    let request = connect("api.test")["ruling"]["request"].as_str().unwrap().to_owned();
    let (team, page) = (format!("/teams/{}", lead.team_id()), format!("/requests/{request}"));
    for path in ["/", &team, &page] {
        device.get(path).shows(200, "can send anything there").shows(200, "value=\"always\"");
    }
    device.post(&page, &[("answer", "always")]).redirect();
    assert_eq!(server.owner.request(&request)["state"], "allowed");
    assert_eq!(connect("api.test")["access"], "full");

    connect("late.test");
    connect("denied.test");
    lead.post("finish", json!({})).ok();
    device.get("/report/so-far").shows(200, "late.test:443");
    let shown = device.get(&team).text;
    assert!(shown.contains("denied.test:443"), "{shown}");
    assert_eq!(shown.matches("name=\"host\"").count(), 1, "only one would be helped by a rule");
    device.post(&format!("{team}/hosts"), &[("host", "*.test")]).shows(422, "is not a host");
    device.post(&format!("{team}/hosts"), &[("host", "late.test")]).redirect();
    let allowed = json!(["WebFetch(domain:api.test)", "WebFetch(domain:late.test)"]);
    assert_eq!(server.owner.get("/projects/site").ok()["delegation"]["allow"], allowed);
}
