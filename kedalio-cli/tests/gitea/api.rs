//! Kedalio's calls about a forge, with no agent.

use reqwest::Method;
use serde_json::{Value, json};

use crate::forge::{Gitea, forged_world};
use crate::world::World;

const ODD_BRANCH: &str = "fix/#1&50%25";
const ODD_BRANCH_IN_A_QUERY: &str = "fix%2F%231%2650%2525";

#[test]
fn a_repository_is_listed_browsed_and_reviewed_and_every_refusal_says_why() {
    let (mut world, gitea) = forged_world!();
    world.serve();
    check_listing(&world, &gitea);
    check_history_and_reviews(&world, &gitea);
    check_bad_projects(&world, &gitea);
    check_bad_forges(&world, &gitea);
}

fn each(list: &Value, field: &str) -> Vec<Value> {
    list.as_array().unwrap().iter().map(|item| item[field].clone()).collect()
}

#[track_caller]
fn check_refused(world: &World, path: &str, body: Value, words: &str) {
    let refusal = world.try_post(path, body).unwrap_err().to_string();
    assert!(refusal.contains(words), "{refusal}");
}

fn start_in(project: &str) -> Value {
    json!({ "brief": "Work", "project": project })
}

/// This Gitea gives two entries a page.
fn check_listing(world: &World, gitea: &Gitea) {
    for name in ["empty", "third"] {
        gitea.create(name, false);
    }
    for token in [&gitea.token_of("owner", &["read:user", "write:repository"]), &gitea.token] {
        world.post("/forges", gitea.saved_with(token));
        let listed: Value = world.get("/forges/home/repositories");
        assert_eq!(each(&listed["items"], "name"), ["owner/app", "owner/empty", "owner/third"]);
    }
}

fn check_history_and_reviews(world: &World, gitea: &Gitea) {
    // Two branches add the same file, with "one" and "two" in it.
    let [one, two] = [(ODD_BRANCH, "b25l"), ("rival", "dHdv")].map(|(branch, content)| {
        let file = json!({ "new_branch": branch, "content": content, "message": "Add notes" });
        gitea.call(Method::POST, "/repos/owner/app/contents/notes", file)["commit"]["sha"].clone()
    });
    let get = |path: &str| world.get::<Value>(&format!("/projects/app/{path}"));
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

    let open = |head| world.post("/projects/app/pulls", json!({ "head": head, "title": "Notes" }));
    assert_eq!(each(&json!([ODD_BRANCH, "rival", ODD_BRANCH].map(open)), "number"), [1, 2, 1]);
    assert_eq!(get("pulls/1/diff"), diff);
    let (reviews, approval) = ("/projects/app/pulls/1/reviews", json!({ "review": "approve" }));
    check_refused(world, reviews, approval.clone(), "your own pull");

    let access = json!({ "permission": "write" });
    gitea.call(Method::PUT, "/repos/owner/app/collaborators/reviewer", access);
    world.post("/forges", gitea.saved_with(&gitea.token_of("reviewer", &["write:repository"])));
    world.post(reviews, json!({ "review": "request_changes", "body": "Not yet" }));
    world.post(reviews, approval);
    check_refused(world, "/projects/app/pulls/1/comments", json!({ "body": "Hm" }), "write:issue");
    world.post("/forges", gitea.saved_with(&gitea.token));
    assert_eq!(each(&get("pulls/1/comments")["items"], "review"), ["request_changes", "approve"]);

    check_refused(world, "/projects/app/pulls/1/merge", json!({ "commit": two }), "has moved");
    let merged = world.post("/projects/app/pulls/1/merge", json!({ "commit": one }));
    assert_eq!((&merged["state"], world.git("show dev:notes").as_str()), (&json!("merged"), "one"));
    check_refused(world, "/projects/app/pulls/2/merge", json!({ "commit": two }), "conflicts with");
    assert_eq!(each(&get("pulls")["items"], "number"), [2]);
}

fn check_bad_projects(world: &World, gitea: &Gitea) {
    let cases = [
        ("empty", "dev", "is empty"),
        ("missing", "dev", "has no repository owner/missing"),
        ("app", "trunk", "one of: dev, fix/"),
    ];
    for (repository, base, words) in cases {
        let (name, url) =
            (format!("bad/{repository}"), format!("{}/owner/{repository}", gitea.url));
        world.post("/projects", json!({ "name": name, "repository": url, "base_branch": base }));
        check_refused(world, "/teams", start_in(&name), words);
    }
    for list in ["branches", "commits?branch=dev"] {
        assert_eq!(
            world.get::<Value>(&format!("/projects/bad%2Fempty/{list}"))["items"],
            json!([])
        );
    }
}

fn check_bad_forges(world: &World, gitea: &Gitea) {
    let reader = gitea.token_of("owner", &["read:repository"]);
    for (token, words) in [(&reader, "write:repository"), (&"0".repeat(40), "does not accept")] {
        world.post("/forges", gitea.saved_with(token));
        check_refused(world, "/teams", start_in("app"), words);
        check_refused(
            world,
            "/projects/app/pulls",
            json!({ "head": "rival", "title": "T" }),
            words,
        );
    }
    let untrusted = json!({ "name": "bare", "kind": "gitea", "url": gitea.url, "token": "any" });
    world.post("/forges", untrusted);
    let refusal = world.try_get::<Value>("/forges/bare/repositories").unwrap_err().to_string();
    assert!(refusal.contains("--ca-file"), "{refusal}");
    assert_eq!(world.get::<Value>("/teams")["items"], json!([]));
}
