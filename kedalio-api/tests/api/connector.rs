//! Tests of the limits on a chat, and of OAuth's redirect rules.

use kedalio_api::connector::oauth::Registration;
use kedalio_api::connector::{check_assignment, check_no_secret, check_team, without_secrets};
use kedalio_api::{NewAssignment, NewTeam, NewWebhook, NewWhen};

fn client(redirect: &str) -> Registration {
    Registration { client_name: None, redirect_uris: vec![redirect.to_owned()] }
}

#[test]
fn tokens_are_told_from_ordinary_words() {
    let hex = "3f2a".repeat(10);
    for (text, shown) in [
        (format!("use kdl_{hex}, è così"), "use [secret], è così"),
        (format!("https://me:glpat-{hex}@forge.example"), "https://me:[secret]@forge.example"),
        (format!("my token is: {hex}."), "my token is: [secret]."),
        (format!("GITEA_TOKEN=\"{hex}\""), "GITEA_TOKEN=\"[secret]\""),
        (format!("sk-{hex}"), "[secret]"),
        (format!("-----BEGIN EC PRIVATE KEY-----\n{hex}"), "-----BEGIN EC [secret]"),
    ] {
        assert_eq!(without_secrets(&text), shown);
        assert!(check_no_secret(&[text]).is_err());
    }
    let commit = format!("Fix the token parser, which broke in {hex}");
    for text in [&commit, "sk-learn-compatible-estimators-and-their-tests", "Look for ghp_ in logs"]
    {
        assert_eq!(without_secrets(text), text);
        assert!(check_no_secret(&[text]).is_ok());
    }
}

#[test]
fn a_chat_adds_nothing_whose_answer_is_a_secret() {
    assert!(check_team(&NewTeam { brief: "Go".into(), ..NewTeam::default() }).is_err());
    let when = NewWhen { webhook: Some(NewWebhook::default()), ..NewWhen::default() };
    assert!(check_assignment(&NewAssignment { when, ..NewAssignment::default() }).is_err());
}

#[test]
fn a_code_goes_only_to_claude_chatgpt_or_loopback() {
    for (redirect, is_allowed) in [
        ("https://claude.ai/api/mcp/auth_callback", true),
        ("https://chatgpt.com/connector_platform_oauth_redirect", true),
        ("https://chatgpt.com/connector/oauth/a-B_1", true),
        ("http://[::1]:8000/callback", true),
        ("https://claude.ai/api/mcp/auth_callback?next=x", false),
        ("https://chatgpt.com/connector/oauth/../../share", false),
        ("http://localhost.elsewhere.example/callback", false),
        ("http://localhost@elsewhere.example/callback", false),
        ("http://localhost/callback#part", false),
        ("javascript://localhost/", false),
    ] {
        assert_eq!(client(redirect).accepted().is_ok(), is_allowed, "{redirect}");
    }
    let local = client("http://localhost:8000/callback");
    assert_eq!(local.redirect(Some("http://localhost:9000/callback")).unwrap().port(), Some(9000));
    assert!(local.redirect(Some("http://localhost:8000/other")).is_err());
}
