//! Tests that a change which would weaken a passkey's protection waits for confirmation.

use axum::http::StatusCode;
use kedalio_testkit::e2e::{
    ApiResponse, CommandOutcome, Listener, OwnerDevice, TestServer, column, text,
};
use serde_json::{Value, json};

const COMMIT: &str = "0123456789012345678901234567890123456789";

/// A mock forge whose pull requests all target `main`. It refuses to merge the second.
fn forge() -> Listener {
    Listener::start(|head| {
        let side = |branch| json!({"ref": branch, "sha": COMMIT});
        let pull = json!({
            "number": 1, "title": "Fix it", "state": "open", "head": side("fix"),
            "base": side("main"), "html_url": "",
        });
        match head.uri.path() {
            path if path.ends_with("/2/merge") => (StatusCode::CONFLICT, "{}".to_owned()),
            path if path.contains("/pulls/") => (StatusCode::OK, pull.to_string()),
            _ => (StatusCode::NOT_FOUND, String::new()),
        }
    })
}

/// A server with one of everything that a passkey guards.
fn guarded(forge: &Listener) -> TestServer {
    let server = TestServer::start();
    let (owner, serious) = (&server.owner, json!({"serious": ["Bash(deploy:*)"]}));
    owner.send("PUT", "/rules", serious.clone()).ok();
    owner.post("/hosts", json!({"name": "laptop"})).created();
    let saved = json!({"name": "home", "kind": "gitea", "url": forge.url, "token": "dummy"});
    assert!(owner.post("/forges", saved).status < 300);
    let repository = format!("{}/team/site", forge.url);
    let projects = [
        json!({"name": "site", "repository": repository, "protected": ["main", "next"]}),
        json!({"name": "app", "repository": server.repository("main"), "rules": serious}),
    ];
    projects.into_iter().for_each(|project| drop(owner.post("/projects", project).created()));
    server
}

/// Each change as a call, with text that its page must show.
fn changes(forge: &Listener) -> Vec<(&'static str, &'static str, Value, &'static str)> {
    let edit = |body, shown| ("PATCH", "/projects", body, shown);
    let sandbox = |sandbox: Value, shown| edit(json!({"name": "app", "sandbox": sandbox}), shown);
    let allow = |rule: &str, shown| {
        edit(json!({"name": "app", "delegation_edit": {"add": {"allow": [rule]}}}), shown)
    };
    let service = json!([{"host": "localhost", "port": 5432}]);
    let secret = json!({"name": "NODE_OPTIONS", "value": "--require hunter2"});
    let registry = json!({"url": "https://packages.example", "token": "hunter2"});
    let twin = json!({"name": "twin", "repository": format!("{}/Team/Site.git", forge.url)});
    vec![
        ("PUT", "/rules", json!({"deny": ["Bash(deploy:*)"]}), "A serious rule no longer"),
        edit(json!({"name": "app", "rules": {}}), "Bash(deploy:*)"),
        edit(json!({"name": "site", "protected": ["main"]}), "next"),
        edit(json!({"name": "app", "base_branch": "main"}), "push with no passkey"),
        ("POST", "/projects", twin, "push with no passkey"),
        ("POST", "/projects/site/pulls/1/merge", json!({"commit": COMMIT}), COMMIT),
        sandbox(json!({"is_network_open": true}), "It opens the network"),
        sandbox(json!({"are_files_open": true}), "It opens your files"),
        sandbox(json!({"add_local_services": service}), "localhost:5432"),
        sandbox(json!({"variables": {"GOPROXY": "a.example"}}), "Variable GOPROXY"),
        sandbox(json!({"variables": {"GOPROXY": "b.example"}}), "b.example"),
        allow("WebFetch", "can reach any host"),
        allow("WebFetch(domain:*)", "can reach any host"),
        allow("WebFetch(domain:*.com)", "can reach any host"),
        allow("Read(~/**)", "files outside their tree"),
        ("POST", "/projects/app/secrets", secret, "NODE_OPTIONS"),
        ("POST", "/projects/app/registries", registry, "https://packages.example/"),
        edit(json!({"name": "app", "repository": "/srv/other"}), "/srv/other"),
        edit(json!({"name": "app", "data_class": "public"}), "from internal to public"),
        ("DELETE", "/projects/twin", json!({}), "twin"),
        ("PATCH", "/hosts/laptop", json!({"is_sandboxed": false}), "turns the sandbox off"),
        ("POST", "/hosts", json!({"name": "attic"}), "It adds a host"),
    ]
}

/// All the state that those changes could affect.
fn everything(server: &TestServer, forge: &Listener) -> Value {
    let lists = ["/rules", "/projects", "/hosts", "/projects/app/secrets"]
        .map(|path| server.owner.get(path).ok());
    let passkeys = column(&server.owner.get("/passkeys").ok(), "name");
    json!([lists, passkeys, forge.posts("/merge").len()])
}

/// Checks that a call became a pending change, and returns its path in both the app and the API.
#[track_caller]
pub(crate) fn pending(answer: ApiResponse, device: &OwnerDevice) -> String {
    let link = answer.body["link"].as_str().unwrap_or_default().to_owned();
    assert!(answer.refused(403, "held").ends_with(&format!("with a passkey at {link}")));
    link.strip_prefix(&device.origin).unwrap().to_owned()
}

fn state(server: &TestServer, change: &str) -> String {
    text(&server.owner.get(change).ok()["state"])
}

#[test]
fn each_guarded_change_waits_for_a_passkey_and_then_does_what_it_would_have_done() {
    let forge = forge();
    let server = guarded(&forge);
    let mut phone = server.device_with_passkey();
    let check = |phone: &mut OwnerDevice, before: Value, change: &str, shown: &str| {
        phone.get(change).shows(200, shown).shows(200, "Confirm with passkey");
        phone.get("/").shows(200, change);
        let confirm = format!("{change}/confirm");
        phone.press(&confirm).shows(403, "This takes your passkey");
        assert_eq!(everything(&server, &forge), before, "{shown}");

        let signed = phone.sign(&confirm);
        assert!(phone.post(&confirm, &signed).status < 400, "{shown}");
        assert_ne!(everything(&server, &forge), before, "{shown}");
        assert_eq!(server.owner.get(change).ok()["passkey"], "phone");
        phone.post(&confirm, &signed).shows(409, "The change is made");
    };
    for (method, path, body, shown) in changes(&forge) {
        let before = everything(&server, &forge);
        let change = pending(server.owner.send(method, path, body), &phone);
        check(&mut phone, before, &change, shown);
    }
    assert_eq!(forge.posts("/merge").len(), 1);

    let (free_forge, mut confirmed) = (self::forge(), everything(&server, &forge));
    let free = guarded(&free_forge);
    for (method, path, body, shown) in changes(&free_forge) {
        assert!(free.owner.send(method, path, body).status < 300, "with no passkey: {shown}");
    }
    confirmed[1] = json!([]);
    let made_at_once = everything(&free, &free_forge).to_string();
    assert_eq!(made_at_once.replace(&free_forge.url, &forge.url), confirmed.to_string());

    let before = everything(&server, &forge);
    check(&mut phone, before, &server.device().add_passkey("laptop").redirect(), "adds a passkey");
    let laptop = text(&server.owner.get("/passkeys").ok()["items"][1]["id"]);
    let before = everything(&server, &forge);
    let removal = phone.press(&format!("/system/passkeys/{laptop}/remove")).redirect();
    check(&mut phone, before, &removal, "removes a passkey");
}

#[test]
fn a_change_that_only_tightens_or_widens_is_made_at_once() {
    let forge = forge();
    let server = guarded(&forge);
    server.device_with_passkey();
    let change = json!({
        "name": "site", "protected": ["*"], "data_class": "confidential",
        "delegation": {"allow": ["Bash"]}, "rules": {"serious": ["Bash(make:*)"]},
    });
    server.owner.send("PATCH", "/projects", change).ok();
    server.owner.post("/projects", json!({"name": "new", "repository": "/srv/new"})).created();
    assert_eq!(server.owner.get("/changes").ok()["items"], json!([]));
}

#[test]
fn a_default_branch_is_guarded_though_its_project_was_saved_before_it_could_be_read() {
    for (method, name) in [("PATCH", "app"), ("POST", "twin")] {
        let server = TestServer::start();
        let phone = server.device_with_passkey();
        let path = server.data().with_file_name("repository-main");
        let path = path.to_str().unwrap();
        server.owner.post("/projects", json!({"name": "app", "repository": path})).created();
        assert_eq!(server.repository("main"), path);

        let change = json!({"name": name, "repository": path, "protected": ["dev"]});
        pending(server.owner.send(method, "/projects", change), &phone);
    }
}

#[test]
fn a_default_branch_is_guarded_though_it_has_never_been_read() {
    let server = TestServer::start();
    let mut phone = server.device_with_passkey();
    let path = server.data().with_file_name("missing");
    server.owner.post("/projects", json!({"name": "app", "repository": path})).created();
    let change = json!({"name": "app", "protected": ["dev"]});
    let change = pending(server.owner.send("PATCH", "/projects", change), &phone);
    phone.get(&change).shows(200, "has never been read");
    phone.send_signed(&format!("{change}/confirm")).redirect();
    assert_eq!(column(&server.owner.get("/projects").ok(), "protected"), [json!(["dev"])]);
}

#[test]
fn raising_an_accounts_clearance_or_moving_its_provider_waits_and_its_key_is_never_shown() {
    let server = TestServer::start();
    let mut phone = server.device_with_passkey();
    let save = |name: &str, key: &str, cleared: Option<&str>| {
        let account = json!({"name": name, "engine": "codex", "key": key, "cleared": cleared});
        server.owner.post("/accounts", account)
    };
    let clearances = || column(&server.owner.get("/accounts").ok(), "cleared");
    save("work", "dummy-hunter2", None).ok();
    let raise = || save("work", "dummy-hunter2", Some("confidential"));
    let change = pending(raise(), &phone);
    assert_eq!((pending(raise(), &phone), clearances()), (change.clone(), vec![json!("internal")]));
    assert!(!phone.get(&change).shows(200, "Account").text.contains("hunter2"));
    assert!(!server.owner.get(&change).ok().to_string().contains("hunter2"));
    assert!(!server.folder.contains("hunter2"), "the key is stored in the clear");

    phone.send_signed(&format!("{change}/confirm")).redirect();
    assert_eq!(clearances(), ["confidential"]);
    raise().ok();
    pending(save("work", "dummy-other", None), &phone);
    pending(save("second", "dummy-other", Some("confidential")), &phone);
    save("work", "dummy-other", Some("public")).ok();
    pending(save("work", "dummy-other", Some("internal")), &phone);

    let at = |url: &str| {
        let account = json!({"name": "local", "engine": "codex", "url": url, "key_header": "none"});
        server.owner.post("/accounts", account)
    };
    let change = pending(at("http://localhost:8080/v1"), &phone);
    phone.get(&change).shows(200, "http://localhost:8080/v1");
    phone.send_signed(&format!("{change}/confirm")).redirect();
    at("http://localhost:8080/v1").ok();
    pending(at("http://localhost:9090/v1"), &phone);
}

#[test]
fn closing_a_sandbox_changing_its_limits_and_allowing_one_domain_take_no_passkey() {
    let service = json!([{"host": "localhost", "port": 5432}]);
    let server = TestServer::start().with_project(json!({"sandbox": {
        "is_network_open": true, "are_files_open": true, "add_local_services": service,
        "variables": {"KEPT": "1", "GONE": "1"},
    }}));
    let owner = &server.owner;
    let secret = json!({"name": "KEY", "value": "hunter2-key"});
    let registry = |token| json!({"url": "https://packages.example", "token": token});
    owner.post("/projects/site/secrets", secret.clone()).ok();
    owner.post("/projects/site/registries", registry("first")).ok();
    server.device_with_passkey();

    let domains = ["WebFetch(domain:docs.example.org)", "WebFetch(domain:*.example.org)"];
    let change = json!({"name": "site", "delegation_edit": {"add": {"allow": domains}}, "sandbox": {
        "is_network_open": false, "are_files_open": false, "remove_local_services": service,
        "variables": {"KEPT": "1", "GONE": null}, "limits": {"memory_mib": 65536},
    }});
    owner.send("PATCH", "/projects", change).ok();
    owner.post("/projects/site/secrets", secret).ok();
    owner.post("/projects/site/registries", registry("second")).ok();
    for path in ["secrets/KEY", "registries?url=https://packages.example"] {
        owner.send("DELETE", &format!("/projects/site/{path}"), json!({})).ok();
    }
    assert_eq!(owner.get("/changes").ok()["items"], json!([]));
}

#[test]
fn a_sandbox_waits_for_the_passkey_from_the_command_line_and_the_app_too() {
    let server = TestServer::start().with_project(json!({}));
    let mut phone = server.device_with_passkey();
    let before = server.owner.get("/projects").ok();
    let other = server.repository("main");
    for (options, cause) in [
        (["--network", "open"], "opens the network"),
        (["--files", "open"], "shows your files"),
        (["--local-service", "localhost:5432"], "reach localhost:5432"),
        (["--env", "NODE_OPTIONS=--inspect"], "sets the variable NODE_OPTIONS"),
        (["--allow", "WebFetch"], "widens the sandbox with WebFetch"),
    ] {
        for command in [&["project", "set", "site"][..], &["project", "add", "new", &other]] {
            let mut command = server.kedalio(command);
            assert!(command.args(options).fails(cause).contains("/changes/"));
        }
    }
    for (kind, name) in [
        ("variables", "MODE"),
        ("secrets", "KEY"),
        ("services", "localhost:6379"),
        ("registries", "https://packages.example/"),
    ] {
        let fields = [("name", name), ("value", "some-value"), ("token", "some-token")];
        let change = phone.post(&format!("/projects/site/sandbox/{kind}"), &fields).redirect();
        phone.get(&change).shows(200, name).shows(200, "Confirm with passkey");
    }
    assert_eq!(server.owner.get("/projects").ok(), before);
    let none = json!({"variables": [], "registries": []});
    assert_eq!(server.owner.get("/projects/site/secrets").ok(), none);
}

#[test]
fn a_secret_waits_for_a_passkey_sealed_and_only_the_value_that_was_confirmed_is_saved() {
    let server = TestServer::start().with_project(json!({}));
    let save =
        |value| server.owner.post("/projects/site/secrets", json!({"name": "KEY", "value": value}));
    save("hunter2-first").ok();
    let mut phone = server.device_with_passkey();
    let change = pending(save("hunter2-second"), &phone);
    assert_eq!(pending(save("hunter2-second"), &phone), change);
    assert_ne!(pending(save("hunter2-third"), &phone), change);
    assert!(!phone.get(&change).shows(200, "KEY").text.contains("hunter2"));
    assert!(!server.owner.get("/changes").ok().to_string().contains("hunter2"));
    assert!(!server.folder.contains("hunter2"), "the value is stored in the clear");

    phone.send_signed(&format!("{change}/confirm")).redirect();
    // Only the value that is saved can be saved again with no passkey.
    save("hunter2-second").ok();
    let waiting = pending(save("hunter2-first"), &phone);

    let removal = pending(server.owner.send("DELETE", "/projects/site", json!({})), &phone);
    phone.send_signed(&format!("{removal}/confirm")).redirect();
    assert_eq!(state(&server, &waiting), "outdated", "it goes with its project");
}

#[test]
fn a_pending_change_survives_a_restart_is_stored_once_and_takes_only_its_own_assertion() {
    let forge = forge();
    let mut server = guarded(&forge);
    let mut phone = server.device_with_passkey();
    let lower = |name| json!({"name": name, "data_class": "public"});
    let first = pending(server.owner.send("PATCH", "/projects", lower("site")), &phone);
    let second = pending(server.owner.send("PATCH", "/projects", lower("app")), &phone);
    let signed = phone.sign(&format!("{first}/confirm"));
    phone.post(&format!("{second}/confirm"), &signed).shows(403, "for something else");
    assert_eq!(server.owner.post(&format!("{first}/decline"), json!({})).ok()["state"], "declined");
    phone.post(&format!("{first}/confirm"), &signed).shows(409, "Nothing was changed");

    server.kill();
    let mut command = server.kedalio(&["project", "set", "app", "--data-class", "public"]);
    assert!(command.fails("kedalio serve").contains(&second));
    server.restart();
    assert_eq!(server.owner.get("/changes").ok()["items"].as_array().unwrap().len(), 1);
    assert_eq!(column(&server.owner.get("/projects").ok(), "data_class"), ["internal"; 2]);
}

#[test]
fn a_confirmation_never_does_more_than_was_shown() {
    let forge = forge();
    let server = guarded(&forge);
    let mut phone = server.device_with_passkey();
    let change = pending(server.owner.send("PUT", "/rules", json!({})), &phone);
    let signed = phone.sign(&format!("{change}/confirm"));
    let stricter = json!({"serious": ["Bash(deploy:*)", "Bash(publish:*)"]});
    let stricter = server.owner.send("PUT", "/rules", stricter).ok();
    phone.post(&format!("{change}/confirm"), &signed).shows(409, "ask for it again");
    assert_eq!(state(&server, &change), "outdated");
    assert_eq!(server.owner.get("/rules").ok(), stricter);
}

#[test]
fn a_merge_that_the_forge_refuses_is_not_shown_as_made() {
    let forge = forge();
    let server = guarded(&forge);
    let mut phone = server.device_with_passkey();
    let merge = server.owner.post("/projects/site/pulls/2/merge", json!({"commit": COMMIT}));
    let change = pending(merge, &phone);
    phone.send_signed(&format!("{change}/confirm")).shows(409, "it could not be made");
    assert_eq!(state(&server, &change), "failed");
}

#[test]
fn a_form_leads_to_its_pending_change_and_a_hosts_token_shows_only_after_the_passkey() {
    let server = TestServer::start();
    let mut phone = server.device_with_passkey();
    let change = phone.post("/system/hosts/new", &[("name", "attic")]).redirect();
    let shown = phone.send_signed(&format!("{change}/confirm"));
    let host = server.owner.with_token(&format!("kdl_{}", shown.between("kdl_", '<')));
    assert_eq!(
        host.send("PUT", "/host", json!({"engines": [], "accounts": []})).ok()["name"],
        "attic"
    );
    assert!(!phone.get(&change).text.contains("kdl_"));
}
