//! Browser test of adding a project from a real Gitea, and of reviewing a pull request.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use kedalio_testkit::e2e::{EngineFixture, Gitea, eventually};
use reqwest::Method;
use serde_json::{Value, json};

use crate::driver::Browser;

const SITE: &str = "/projects/personal%2Fsite";
const BRANCH: &str = "feature/<b>menu</b>-with-prices-allergens-and-the-weekend's-specials";
const TITLE: &str = "Add the <i>menu</i>, with prices, allergens and the specials of each weekend";

fn commit(gitea: &Gitea, mut place: Value, file: &str, content: &str, message: &str) {
    place["content"] = BASE64_STANDARD.encode(content).into();
    place["message"] = message.into();
    gitea.call(Method::POST, &format!("/repos/owner/site/contents/{file}"), place);
}

#[test]
fn a_project_is_picked_from_a_forge_and_a_branch_is_reviewed_and_merged() {
    let mut env = EngineFixture::new();
    let gitea = Gitea::start_for(&mut env);
    let site =
        json!({"name": "site", "private": true, "auto_init": true, "default_branch": "main"});
    gitea.call(Method::POST, "/user/repos", site);
    let menu =
        format!("<h1>Menu</h1>\n<p>{}</p>\nlist\u{202e}txt\n", "Rosemary focaccia. ".repeat(12));
    let fork = json!({"branch": "main", "new_branch": BRANCH});
    commit(&gitea, fork, "pages/menu/index.html", &menu, TITLE);
    commit(&gitea, json!({"branch": BRANCH}), "prices.csv", "focaccia,3.00\n", "Add the prices");
    env.serve();
    let browser = Browser::start(&env.url());
    browser.sign_in(&env.data);

    // The repository has no `dev`, so the form offers its default branch.
    browser.press("Projects");
    browser.press("New project");
    browser.sees("owner/app");
    browser.audit("project-pick");
    browser.fill("Repository's name", "SIT");
    browser.press("Search");
    browser.does_not_see("owner/app");
    browser.press("owner/site");
    assert_eq!(browser.value_of("Base branch"), "main");
    browser.fill("Name", "my site");
    browser.fill("Base branch", "trunk");
    browser.press("Add the project");
    browser.sees_in("#name-notes", "Write it like personal/site");
    browser.sees_in("#base_branch-notes", "no such branch");
    assert_eq!([browser.value_of("Name"), browser.value_of("Forge")], ["my site", "home"]);
    browser.audit("project-new");
    browser.fill("Name", "personal/site");
    browser.fill("Base branch", "main");
    browser.fill("Repository", &format!("{}/owner/gone", gitea.url));
    browser.press("Add the project");
    browser.sees_in("#repository-notes", "no git repository there");
    browser.fill("Repository", &format!("{}/owner/site/src/branch/main", gitea.url));
    browser.press("Add the project");
    browser.arrives_at(&format!("{SITE}/teams"));
    browser.audit("project-teams");
    assert_eq!(env.get::<Value>(SITE)["repository"], format!("{}/owner/site", gitea.url));

    browser.press("Git");
    browser.sees("No pull requests here");
    browser.press(BRANCH);
    browser.sees("2 commits beyond main, in 2 files");
    browser.sees("+<h1>Menu</h1>");
    browser.sees("listU+202Etxt");
    browser.press("Open a pull request");
    assert_eq!(browser.value_of("Title"), TITLE);
    browser.fill("Description", "Prices are in euros.\n<script>alert(1)</script>");
    browser.audit("git-branch");
    browser.press("Open it into main");
    browser.sees_in("h1", TITLE);
    browser.sees("<script>alert(1)</script>");

    // A forge lets nobody approve their own pull request, and the refusal loses no text.
    browser.fill("Your comment", "Is the focaccia vegan?");
    browser.press("Approve");
    browser.sees_in("[role=alert]", "your own pull");
    browser.until(
        "(({ top, bottom }) => top >= 0 && bottom <= innerHeight)(
            document.querySelector('[role=alert]').getBoundingClientRect())",
    );
    assert_eq!(browser.value_of("Your comment"), "Is the focaccia vegan?");
    browser.press("Comment");
    browser.sees_in(".remark", "Is the focaccia vegan?");
    let reviewer = json!({"permission": "write"});
    gitea.call(Method::PUT, "/repos/owner/site/collaborators/reviewer", reviewer);
    let token = gitea.token_of("reviewer", &["write:repository", "write:issue"]);
    env.post("/forges", gitea.saved_with(&token));
    browser.fill("Your comment", "Allergens are missing.");
    browser.press("Request changes");
    browser.sees("Asked for changes");
    browser.press("Approve");
    browser.sees("Approved");
    browser.audit("git-pull");
    browser.press("personal/site");
    browser.sees(TITLE);
    browser.audit("git-tab");

    let comment = json!({"path": "prices.csv", "new_position": 1, "body": "Too cheap"});
    let review = json!({"event": "COMMENT", "comments": [comment]});
    gitea.call(Method::POST, "/repos/owner/site/pulls/1/reviews", review);
    browser.press(BRANCH);
    browser.sees("has a pull request already");
    browser.does_not_see("Open a pull request");
    browser.press(&format!("#1 {TITLE}"));
    browser.sees("prices.csv:1");
    browser.sees("Too cheap");

    // What arrives after the page was read is not merged unseen.
    browser.sees("prices.csv");
    commit(&gitea, json!({"branch": BRANCH}), "allergens.csv", "gluten\n", "Add the allergens");
    eventually("Gitea has taken the commit into the pull request", || {
        env.get::<Value>(&format!("{SITE}/pulls/1/diff")).to_string().contains("gluten")
    });
    browser.press("Merge into main");
    browser.sees_in("[role=alert]", "has moved");
    browser.sees("allergens.csv");
    browser.choose("How to merge", "As one commit");
    browser.press("Merge into main");
    browser.sees_in(".lead", "Merged");
    let log = env.get::<Value>(&format!("{SITE}/commits?branch=main"));
    assert!(log["items"][0]["message"].as_str().unwrap().starts_with(TITLE), "{log}");
    assert_eq!((log["items"].as_array().unwrap().len(), &log["next"]), (2, &Value::Null));

    browser.press("personal/site");
    browser.press("main");
    browser.sees("Initial commit");
    browser.audit("git-base");
    browser.press("Initial commit");
    browser.sees("README.md");
    browser.audit("git-commit");
    browser.press("Projects");
    browser.sees("personal/site");
    browser.audit("projects");
}
