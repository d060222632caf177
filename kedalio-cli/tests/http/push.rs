//! Web Push, to an endpoint of the test's own.
#![allow(clippy::unwrap_used, reason = "a failure here should fail the test")]

use axum::http::StatusCode;
use base64::prelude::{BASE64_URL_SAFE_NO_PAD as BASE64URL, Engine as _};
use p256::SecretKey;
use p256::ecdsa::signature::Verifier;
use p256::ecdsa::{Signature, VerifyingKey};
use p256::elliptic_curve::sec1::ToEncodedPoint;
use serde_json::{Value, json};

use crate::listener::Listener;
use crate::person::{Person, Seen};
use crate::support::{Server, column, eventually, kedalio};

const AUTH: [u8; 16] = [9; 16];

fn browser_key() -> SecretKey {
    SecretKey::from_slice(&[7; 32]).unwrap()
}

/// Answers with the status that an endpoint's path ends in.
fn push_service() -> Listener {
    Listener::start(|head| (head.uri.path()[1..].parse::<StatusCode>().unwrap(), String::new()))
}

fn subscribe(person: &mut Person, endpoint: &str, auth: &[u8]) -> Seen {
    person.get("/system/notifications").says(200, "data-push-key");
    let key = BASE64URL.encode(browser_key().public_key().to_encoded_point(false));
    let device = endpoint.rsplit('/').next().unwrap();
    let auth = BASE64URL.encode(auth);
    let fields = [("device", device), ("endpoint", endpoint), ("p256dh", &key), ("auth", &auth)];
    person.post("/system/notifications/push", &fields)
}

/// Waits for a message that opens `link`.
fn message_for(service: &Listener, link: &str) -> Value {
    let find = || {
        let bodies = service.posts("/201").into_iter().map(|(_, body)| body.to_vec());
        let plain = bodies.map(|it| web_push_native::decrypt(it, &browser_key(), &AUTH.into()));
        let mut messages = plain.map(|it| serde_json::from_slice::<Value>(&it.unwrap()).unwrap());
        messages.find(|message| message["link"] == link)
    };
    eventually(&format!("a message for {link}"), || find().is_some());
    find().unwrap()
}

#[test]
fn a_signed_message_decrypts_to_the_request_that_waits() {
    let (server, service) = (Server::start(), push_service());
    let mut phone = server.keyholder();
    subscribe(&mut phone, &format!("{}/201", service.url), &AUTH).leads_to();
    let request = server.team(json!({})).ask("make deploy");
    let message = message_for(&service, &format!("{}/requests/{request}", phone.origin));
    assert_eq!(message["is_urgent"], true);
    assert!(message["body"].as_str().unwrap().contains("Bash"), "{message}");

    let (head, _) = service.posts("/201").pop().unwrap();
    assert_eq!(
        [&head.headers["content-encoding"], &head.headers["urgency"]],
        ["aes128gcm", "high"]
    );
    let vapid = head.headers["authorization"].to_str().unwrap().strip_prefix("vapid t=").unwrap();
    let (token, key) = vapid.split_once(", k=").unwrap();
    assert_eq!(key, phone.get("/system/notifications").between("data-push-key=\"", '"'));
    let key = VerifyingKey::from_sec1_bytes(&BASE64URL.decode(key).unwrap()).unwrap();
    let (signed, signature) = token.rsplit_once('.').unwrap();
    let signature = Signature::from_slice(&BASE64URL.decode(signature).unwrap()).unwrap();
    key.verify(signed.as_bytes(), &signature).unwrap();
    let part = |index| BASE64URL.decode(signed.split('.').nth(index).unwrap()).unwrap();
    let [header, claims] =
        [0, 1].map(|index| serde_json::from_slice::<Value>(&part(index)).unwrap());
    assert_eq!([&header["alg"], &claims["aud"]], ["ES256", &service.url]);
    let hours_left = (claims["exp"].as_i64().unwrap() - chrono::Utc::now().timestamp()) / 3600;
    assert!((1..24).contains(&hours_left), "{claims}");

    let held = server.person().add_passkey("laptop").leads_to();
    message_for(&service, &format!("{}{held}", phone.origin));
}

#[test]
fn a_subscription_that_is_gone_is_dropped_and_one_that_fails_is_kept() {
    let (server, service) = (Server::start(), push_service());
    let mut phone = server.person();
    for status in [201, 201, 404, 410, 503] {
        subscribe(&mut phone, &format!("{}/{status}", service.url), &AUTH).leads_to();
    }
    let devices = || {
        let mut devices = column(&server.owner.get("/channels").ok(), "address");
        devices.sort_by_key(Value::to_string);
        devices
    };
    assert_eq!(devices(), ["201", "404", "410", "503"]);
    server.team(json!({})).ask("make deploy");
    eventually("the failed one is tried again", || service.posts("/503").len() > 1);
    eventually("the gone ones are dropped", || devices() == ["201", "503"]);

    assert!(kedalio(&server.data(), &["passkeys", "reset"]).output().unwrap().status.success());
    assert!(devices().is_empty(), "a lost phone hears nothing more");
}

#[test]
fn a_server_with_a_public_address_pushes_nothing_to_its_own_machine() {
    let (mut server, service) = (Server::start(), push_service());
    let endpoint = format!("{}/201", service.url);
    subscribe(&mut server.person(), &endpoint, b"short").says(422, "no valid keys");
    subscribe(&mut server.person(), &endpoint, &AUTH).leads_to();

    server.restart_with(&["--public-url", "https://kedalio.example"]);
    subscribe(&mut server.person(), &endpoint, &AUTH).says(422, "public https address");
    server.team(json!({})).ask("make deploy");
    eventually("the earlier subscription is refused", || {
        column(&server.owner.get("/channels").ok(), "problem")[0].is_string()
    });
    assert!(service.posts("/201").is_empty());
}
