//! Tests of Kedalio's API for a forge's repositories and pull requests, with no agent.

use kedalio_testkit::e2e::{EngineFixture, Gitea, assert_has};
use reqwest::Method;
use serde_json::{Value, json};

const ODD_BRANCH: &str = "fix/#1&50%25";
const ODD_BRANCH_IN_A_QUERY: &str = "fix%2F%231%2650%2525";

#[test]
fn a_repository_is_listed_browsed_and_reviewed_and_every_refusal_says_why() {
    let mut env = EngineFixture::new();
    let gitea = Gitea::start_for(&mut env);
    env.serve();
    check_listing(&env, &gitea);
    check_history_and_reviews(&env, &gitea);
    check_bad_projects(&env, &gitea);
    check_bad_forges(&env, &gitea);
}

fn each(list: &Value, field: &str) -> Vec<Value> {
    list.as_array().unwrap().iter().map(|item| item[field].clone()).collect()
}

#[track_caller]
fn check_refused(env: &EngineFixture, path: &str, body: Value, expected: &str) {
    assert_has(&env.try_post(path, body).unwrap_err().to_string(), &[expected]);
}

fn start_in(project: &str) -> Value {
    json!({ "brief": "Work", "project": project })
}

/// This Gitea gives two entries a page.
fn check_listing(env: &EngineFixture, gitea: &Gitea) {
    for name in ["empty", "third"] {
        gitea.create(name, false);
    }
    for token in [&gitea.token_of("owner", &["read:user", "write:repository"]), &gitea.token] {
        env.post("/forges", gitea.saved_with(token));
        let listed: Value = env.get("/forges/home/repositories");
        assert_eq!(each(&listed["items"], "name"), ["owner/app", "owner/empty", "owner/third"]);
    }
}

fn check_history_and_reviews(env: &EngineFixture, gitea: &Gitea) {
    // Two branches add the same file, with "one" and "two" in it.
    let [one, two] = [(ODD_BRANCH, "b25l"), ("rival", "dHdv")].map(|(branch, content)| {
        let file = json!({ "new_branch": branch, "content": content, "message": "Add notes" });
        gitea.call(Method::POST, "/repos/owner/app/contents/notes", file)["commit"]["sha"].clone()
    });
    let get = |path: &str| env.get::<Value>(&format!("/projects/app/{path}"));
    let mut branches = each(&get("branches")["items"], "name");
    branches.sort_by_key(Value::to_string);
    assert_eq!(branches, ["dev", ODD_BRANCH, "rival"]);
    let commits = get(&format!("commits?branch={ODD_BRANCH_IN_A_QUERY}"));
    assert_eq!((&commits["items"][0]["id"], &commits["next"]), (&one, &Value::Null));
    let comparison = get(&format!("compare?base=dev&head={ODD_BRANCH_IN_A_QUERY}"));
    assert_eq!(each(&comparison["commits"], "id"), std::slice::from_ref(&one));
    assert_eq!(comparison["files"], json!(["notes"]));
    let diff = get(&format!("commits/{}/diff", one.as_str().unwrap()));
    assert!(diff["diff"].as_str().unwrap().contains("+one"), "{diff}");

    let open = |head| env.post("/projects/app/pulls", json!({ "head": head, "title": "Notes" }));
    assert_eq!(each(&json!([ODD_BRANCH, "rival", ODD_BRANCH].map(open)), "number"), [1, 2, 1]);
    assert_eq!(get("pulls/1/diff"), diff);
    let (reviews, approval) = ("/projects/app/pulls/1/reviews", json!({ "review": "approve" }));
    check_refused(env, reviews, approval.clone(), "your own pull");

    let access = json!({ "permission": "write" });
    gitea.call(Method::PUT, "/repos/owner/app/collaborators/reviewer", access);
    env.post("/forges", gitea.saved_with(&gitea.token_of("reviewer", &["write:repository"])));
    env.post(reviews, json!({ "review": "request_changes", "body": "Not yet" }));
    env.post(reviews, approval);
    check_refused(env, "/projects/app/pulls/1/comments", json!({ "body": "Hm" }), "write:issue");
    env.post("/forges", gitea.saved_with(&gitea.token));
    assert_eq!(each(&get("pulls/1/comments")["items"], "review"), ["request_changes", "approve"]);

    check_refused(env, "/projects/app/pulls/1/merge", json!({ "commit": two }), "has moved");
    let merged = env.post("/projects/app/pulls/1/merge", json!({ "commit": one }));
    assert_eq!((&merged["state"], env.git("show dev:notes").as_str()), (&json!("merged"), "one"));
    check_refused(env, "/projects/app/pulls/2/merge", json!({ "commit": two }), "conflicts with");
    assert_eq!(each(&get("pulls")["items"], "number"), [2]);
}

fn check_bad_projects(env: &EngineFixture, gitea: &Gitea) {
    let cases = [
        ("empty", "dev", "is empty"),
        ("missing", "dev", "has no repository owner/missing"),
        ("app", "trunk", "one of: dev, fix/"),
    ];
    for (repository, base, expected) in cases {
        let (name, url) =
            (format!("bad/{repository}"), format!("{}/owner/{repository}", gitea.url));
        env.post("/projects", json!({ "name": name, "repository": url, "base_branch": base }));
        check_refused(env, "/teams", start_in(&name), expected);
    }
    for list in ["branches", "commits?branch=dev"] {
        assert_eq!(env.get::<Value>(&format!("/projects/bad%2Fempty/{list}"))["items"], json!([]));
    }
}

fn check_bad_forges(env: &EngineFixture, gitea: &Gitea) {
    let reader = gitea.token_of("owner", &["read:repository"]);
    for (token, expected) in [(&reader, "write:repository"), (&"0".repeat(40), "does not accept")] {
        env.post("/forges", gitea.saved_with(token));
        check_refused(env, "/teams", start_in("app"), expected);
        check_refused(
            env,
            "/projects/app/pulls",
            json!({ "head": "rival", "title": "T" }),
            expected,
        );
    }
    let untrusted = json!({ "name": "bare", "kind": "gitea", "url": gitea.url, "token": "any" });
    env.post("/forges", untrusted);
    let refusal = env.try_get::<Value>("/forges/bare/repositories").unwrap_err().to_string();
    assert!(refusal.contains("--ca-file"), "{refusal}");
    assert_eq!(env.get::<Value>("/teams")["items"], json!([]));
}
