//! Tests of accounts in the vault: data classes, and that no secret is on the disk.

use std::fs;

use kedalio_core::RunState;
use kedalio_service::VAULT_FOLDER;
use serde_json::{Value, json};

use crate::support::{Installation, MockForge, TOKEN, body, fails, plain_repository};

const KEY: &str = "account-key-0815";

async fn with_account(settings: Value) -> (MockForge, Installation) {
    let forge = MockForge::start(plain_repository).await;
    let setup = Installation::on("gitea", &forge.url).await;
    save(&setup, "work", settings).await;
    (forge, setup)
}

async fn save(setup: &Installation, name: &str, mut settings: Value) {
    let fixed = json!({"name": name, "engine": "claude-code", "key": KEY});
    settings.as_object_mut().unwrap().extend(fixed.as_object().unwrap().clone());
    setup.service.accounts().save(&setup.owner, body(settings)).await.unwrap();
}

#[tokio::test]
async fn no_secret_is_on_the_disk_or_in_a_listing() {
    let (_forge, setup) = with_account(json!({})).await;
    setup.start_team().await.unwrap();
    let forges = setup.service.forges().list(&setup.owner).await.unwrap();
    let listed =
        json!([forges, setup.service.accounts().list(&setup.owner).await.unwrap()]).to_string();
    assert!(setup.folder.contains("ciphertext"));
    for secret in [KEY, TOKEN, &hex::encode(KEY), &hex::encode(TOKEN)] {
        assert!(!listed.contains(secret) && !setup.folder.contains(secret));
    }
}

#[tokio::test]
async fn a_host_with_no_account_of_its_own_gets_the_key_of_its_live_runs() {
    let (_forge, setup) = with_account(json!({})).await;
    let host = setup.host("laptop").await;
    let report = json!({"engines": [{"engine": "claude-code", "version": "1"}], "accounts": []});
    setup.service.hosts().report(&host, body(report)).await.unwrap();
    let run = setup.start_team().await.unwrap();
    let agent = setup.claim(&host, &run).await;
    let access = setup.service.accounts().access(&host, &run).await.unwrap().unwrap();
    assert_eq!((access.key.expose(), access.account.metered), (KEY, true));
    fails(setup.service.accounts().access(&agent, &run).await, "forbidden", "host");

    setup.service.runs().stop(&setup.owner, &run, body(json!({}))).await.unwrap();
    setup.service.hosts().release(&host, &run, body(json!({}))).await.unwrap();
    assert_eq!(setup.service.accounts().access(&host, &run).await.unwrap(), None);
    setup.service.accounts().remove(&setup.owner, "work").await.unwrap();
    fails(setup.start_team().await, "seat", "there is no account");
}

#[tokio::test]
async fn a_lost_vault_key_starts_nothing_until_it_is_back() {
    let (_forge, setup) = with_account(json!({})).await;
    let (vault, backup) =
        (setup.folder.path().join(VAULT_FOLDER), setup.folder.path().join("backup"));
    fs::rename(&vault, &backup).unwrap();
    fails(setup.start_team().await, "vault", "put that file back");
    assert_eq!(setup.service.forges().list(&setup.owner).await.unwrap().len(), 1);
    fs::rename(&backup, &vault).unwrap();
    setup.start_team().await.unwrap();
}

#[tokio::test]
async fn no_run_starts_on_an_account_below_its_projects_class() {
    let (_forge, setup) = with_account(json!({})).await;
    let (working, queued) = (setup.start_team().await.unwrap(), setup.start_team().await.unwrap());
    let agent = setup.claim(&setup.host("laptop").await, &working).await;
    let class = json!({"name": "site", "data_class": "confidential"});
    setup.service.projects().change(&setup.owner, body(class)).await.unwrap();

    let below =
        "the project's data is confidential, and the account work is cleared only for internal";
    fails(setup.start_team().await, "seat", below);
    fails(
        setup.service.runs().start_child(&agent, &working, body(json!({"brief": "Help"}))).await,
        "seat",
        below,
    );
    assert_eq!(
        setup.service.runs().get(&setup.owner, &queued).await.unwrap().state,
        RunState::Failed
    );

    save(&setup, "zone", json!({"cleared": "confidential"})).await;
    // A new key for the same name keeps the clearance.
    save(&setup, "zone", json!({})).await;
    let lead = setup.start_team().await.unwrap();
    assert_eq!(
        setup.service.runs().get(&setup.owner, &lead).await.unwrap().account.unwrap(),
        "zone"
    );
}
