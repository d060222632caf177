//! Tests of Web Push notifications, against a mock push service.

use axum::http::StatusCode;
use base64::prelude::{BASE64_URL_SAFE_NO_PAD as BASE64URL, Engine as _};
use kedalio_testkit::e2e::{
    CommandOutcome, Listener, OwnerDevice, Page, TestServer, column, eventually,
};
use p256::SecretKey;
use p256::ecdsa::signature::Verifier;
use p256::ecdsa::{Signature, VerifyingKey};
use p256::elliptic_curve::sec1::ToEncodedPoint;
use serde_json::{Value, json};

const AUTH: [u8; 16] = [9; 16];

fn browser_key() -> SecretKey {
    SecretKey::from_slice(&[7; 32]).unwrap()
}

/// Answers with the status that an endpoint's path ends in.
fn push_service() -> Listener {
    Listener::start(|head| (head.uri.path()[1..].parse::<StatusCode>().unwrap(), String::new()))
}

fn subscribe(device: &mut OwnerDevice, endpoint: &str, auth: &[u8]) -> Page {
    device.get("/system/notifications").shows(200, "data-push-key");
    let key = BASE64URL.encode(browser_key().public_key().to_encoded_point(false));
    let name = endpoint.rsplit('/').next().unwrap();
    let auth = BASE64URL.encode(auth);
    let fields = [("device", name), ("endpoint", endpoint), ("p256dh", &key), ("auth", &auth)];
    device.post("/system/notifications/push", &fields)
}

/// Waits for a message that opens `link`.
fn message_for(service: &Listener, link: &str) -> Value {
    let find = || {
        let bodies = service.posts("/201").into_iter().map(|(_, body)| body.to_vec());
        let plain = bodies.map(|body| web_push_native::decrypt(body, &browser_key(), &AUTH.into()));
        let mut messages =
            plain.map(|bytes| serde_json::from_slice::<Value>(&bytes.unwrap()).unwrap());
        messages.find(|message| message["link"] == link)
    };
    eventually(&format!("a message for {link}"), || find().is_some());
    find().unwrap()
}

#[test]
fn a_signed_message_decrypts_to_the_request_that_waits() {
    let (server, service) = (TestServer::start(), push_service());
    let mut phone = server.device_with_passkey();
    subscribe(&mut phone, &format!("{}/201", service.url), &AUTH).redirect();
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

    let change = server.device().add_passkey("laptop").redirect();
    message_for(&service, &format!("{}{change}", phone.origin));
}

#[test]
fn a_subscription_that_is_gone_is_dropped_and_one_that_fails_is_kept() {
    let (server, service) = (TestServer::start(), push_service());
    let mut phone = server.device();
    for status in [201, 201, 404, 410, 503] {
        subscribe(&mut phone, &format!("{}/{status}", service.url), &AUTH).redirect();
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

    server.kedalio(&["passkeys", "reset"]).succeeds();
    assert!(devices().is_empty(), "a lost phone gets nothing more");
}

#[test]
fn a_server_with_a_public_address_sends_no_web_push_to_its_own_machine() {
    let (mut server, service) = (TestServer::start(), push_service());
    let endpoint = format!("{}/201", service.url);
    subscribe(&mut server.device(), &endpoint, b"short").shows(422, "no valid keys");
    subscribe(&mut server.device(), &endpoint, &AUTH).redirect();

    server.restart_with(&["--public-url", "https://kedalio.example"]);
    subscribe(&mut server.device(), &endpoint, &AUTH).shows(422, "public https address");
    server.team(json!({})).ask("make deploy");
    eventually("the earlier subscription is refused", || {
        column(&server.owner.get("/channels").ok(), "problem")[0].is_string()
    });
    assert!(service.posts("/201").is_empty());
}
