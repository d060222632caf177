//! Accounts in the vault, data classes, and what is on the disk.

use std::fs;

use kedalio_core::RunState;
use kedalio_service::VAULT_FOLDER;
use serde_json::{Value, json};

use crate::support::{Installation, Scripted, TOKEN, advertise, body, fails};

const KEY: &str = "account-key-0815";

async fn with_account(settings: Value) -> (Scripted, Installation) {
    let forge = Scripted::start(|_, _| advertise(&["dev"])).await;
    let it = Installation::on("gitea", &forge.url).await;
    save(&it, "work", settings).await;
    (forge, it)
}

async fn save(it: &Installation, name: &str, mut settings: Value) {
    let fixed = json!({"name": name, "engine": "claude-code", "key": KEY});
    settings.as_object_mut().unwrap().extend(fixed.as_object().unwrap().clone());
    it.service.accounts().save(&it.owner, body(settings)).await.unwrap();
}

#[tokio::test]
async fn no_secret_is_on_the_disk_or_in_a_listing() {
    let (_forge, it) = with_account(json!({})).await;
    it.start_team().await.unwrap();
    let forges = it.service.forges().list(&it.owner).await.unwrap();
    let listed = json!([forges, it.service.accounts().list(&it.owner).await.unwrap()]).to_string();
    assert!(it.folder.contains("ciphertext"));
    for secret in [KEY, TOKEN, &hex::encode(KEY), &hex::encode(TOKEN)] {
        assert!(!listed.contains(secret) && !it.folder.contains(secret));
    }
}

#[tokio::test]
async fn a_host_with_no_account_of_its_own_gets_the_key_of_its_live_runs() {
    let (_forge, it) = with_account(json!({})).await;
    let host = it.host("desk").await;
    let report = json!({"engines": [{"engine": "claude-code", "version": "1"}], "accounts": []});
    it.service.hosts().report(&host, body(report)).await.unwrap();
    let run = it.start_team().await.unwrap();
    let agent = it.claim(&host, &run).await;
    let access = it.service.accounts().access(&host, &run).await.unwrap().unwrap();
    assert_eq!((access.key.expose(), access.account.metered), (KEY, true));
    fails(it.service.accounts().access(&agent, &run).await, "forbidden", "host");

    it.service.runs().stop(&it.owner, &run, body(json!({}))).await.unwrap();
    it.service.hosts().release(&host, &run, body(json!({}))).await.unwrap();
    assert_eq!(it.service.accounts().access(&host, &run).await.unwrap(), None);
    it.service.accounts().remove(&it.owner, "work").await.unwrap();
    fails(it.start_team().await, "seat", "there is no account");
}

#[tokio::test]
async fn a_lost_vault_key_starts_nothing_until_it_is_back() {
    let (_forge, it) = with_account(json!({})).await;
    let (vault, backup) = (it.folder.path().join(VAULT_FOLDER), it.folder.path().join("backup"));
    fs::rename(&vault, &backup).unwrap();
    fails(it.start_team().await, "vault", "put that file back");
    assert_eq!(it.service.forges().list(&it.owner).await.unwrap().len(), 1);
    fs::rename(&backup, &vault).unwrap();
    it.start_team().await.unwrap();
}

#[tokio::test]
async fn no_run_starts_on_an_account_below_its_projects_class() {
    let (_forge, it) = with_account(json!({})).await;
    let (working, queued) = (it.start_team().await.unwrap(), it.start_team().await.unwrap());
    let agent = it.claim(&it.host("desk").await, &working).await;
    let class = json!({"name": "site", "data_class": "confidential"});
    it.service.projects().change(&it.owner, body(class)).await.unwrap();

    let below =
        "the project's data is confidential, and the account work is cleared only for internal";
    fails(it.start_team().await, "seat", below);
    fails(
        it.service.runs().start_child(&agent, &working, body(json!({"brief": "Help"}))).await,
        "seat",
        below,
    );
    assert_eq!(it.service.runs().get(&it.owner, &queued).await.unwrap().state, RunState::Failed);

    save(&it, "zone", json!({"cleared": "confidential"})).await;
    // A new key for the same name keeps the clearance.
    save(&it, "zone", json!({})).await;
    let lead = it.start_team().await.unwrap();
    assert_eq!(it.service.runs().get(&it.owner, &lead).await.unwrap().account.unwrap(), "zone");
}
