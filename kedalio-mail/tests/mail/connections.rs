//! Logins, and servers that are down, silent or cut off.

use std::process::Command;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use kedalio_mail::testing::{Dovecot, message};
use kedalio_mail::{MailError, MailNotice, Mailbox, check};
use tokio::io::{AsyncReadExt, AsyncWriteExt, copy};
use tokio::net::{TcpListener, TcpStream};

use crate::{SENDER, Watch, now, subjects};

/// Stands before Dovecot, and passes only the first `allowed` bytes of each connection's answers.
#[derive(Default)]
struct Relay {
    allowed: AtomicU64,
    passed: AtomicU64,
}

impl Relay {
    /// After those bytes it hangs up, or stays silent and lets the test's clock run ahead.
    async fn before(watch: &mut Watch, stays_silent: bool) -> Arc<Self> {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let server = watch.mailbox.server.clone();
        watch.mailbox.server = listener.local_addr().unwrap().to_string();
        let relay = Arc::new(Self { allowed: u64::MAX.into(), ..Self::default() });
        let shared = relay.clone();
        tokio::spawn(async move {
            loop {
                let (mut from_client, mut to_client) =
                    listener.accept().await.unwrap().0.into_split();
                let (from_server, mut to_server) =
                    TcpStream::connect(&server).await.unwrap().into_split();
                let commands =
                    tokio::spawn(async move { copy(&mut from_client, &mut to_server).await });
                let mut answers = from_server.take(shared.allowed.load(Ordering::SeqCst));
                shared.passed.store(0, Ordering::SeqCst);
                let mut bytes = [0; 4096];
                while let Ok(count @ 1..) = answers.read(&mut bytes).await {
                    shared.passed.fetch_add(count as u64, Ordering::SeqCst);
                    let _ = to_client.write_all(&bytes[..count]).await;
                }
                if stays_silent && answers.limit() == 0 {
                    tokio::time::pause();
                    let _ = commands.await;
                }
            }
        });
        watch.look().await;
        relay
    }
}

/// Answers one connection with `answer` once `end` has come, and gives what came.
async fn scripted(end: &'static str, answer: String) -> (String, impl Future<Output = String>) {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = listener.local_addr().unwrap().to_string();
    let server = tokio::spawn(async move {
        let (mut client, mut request) = (listener.accept().await.unwrap().0, Vec::new());
        while !request.ends_with(end.as_bytes()) {
            request.push(client.read_u8().await.unwrap());
        }
        client.write_all(answer.as_bytes()).await.unwrap();
        let _ = client.read_to_end(&mut Vec::new()).await;
        String::from_utf8_lossy(&request).into_owned()
    });
    (address, async { server.await.unwrap() })
}

#[tokio::test]
async fn a_password_or_a_token_logs_in_and_a_wrong_one_is_a_lasting_error() {
    let dovecot = Dovecot::start();
    let (user, password) = Dovecot::UTF8_LOGIN;
    let utf8 = Mailbox { user: user.into(), ..dovecot.mailbox() };
    assert_eq!(check(&utf8, password).await, Ok(()));
    for oauth in [false, true] {
        let mailbox = Mailbox { oauth, ..dovecot.mailbox() };
        assert_eq!(check(&mailbox, Dovecot::PASSWORD).await, Ok(()));
        let error = check(&mailbox, "wrong \"one\"").await.unwrap_err();
        assert_eq!(error, MailError::MailLoginRefused { user: format!("{:?}", Dovecot::USER) });
        assert!(!error.is_transient());
        assert_eq!(check(&mailbox, "two\r\nlines").await, Err(MailError::MailSecretInvalid));
    }
}

#[tokio::test]
async fn a_refresh_token_is_exchanged_for_an_access_token() {
    let dovecot = Dovecot::start();
    let mailbox = Mailbox { oauth: true, ..dovecot.mailbox() };
    let secret = |url: String| serde_json::json!({"token_url": url, "client_id": "app", "refresh_token": "a&end"});
    let busy = MailError::MailOauthUnavailable { cause: "HTTP 503".into() };
    let cases = [
        (200, serde_json::json!({"access_token": Dovecot::PASSWORD}), Ok(())),
        (400, serde_json::json!({"error": "x"}), Err(MailError::MailOauthRefused { status: 400 })),
        (503, serde_json::json!({}), Err(busy)),
    ];
    for (status, body, expected) in cases {
        let length = body.to_string().len();
        let head = format!("HTTP/1.1 {status} X\r\nconnection: close\r\ncontent-length: {length}");
        let (address, request) = scripted("%26end", format!("{head}\r\n\r\n{body}")).await;
        let secret = secret(format!("http://{address}/token"));
        assert_eq!(check(&mailbox, &format!("{secret:#}")).await, expected);
        let form = "\r\ngrant_type=refresh_token&client_id=app&refresh_token=a%26end";
        assert!(request.await.ends_with(form));
    }
    assert_eq!(check(&mailbox, "{\"client_id\": 1}").await, Err(MailError::MailOauthInvalid));
}

#[tokio::test]
async fn a_certificate_is_trusted_only_under_the_systems_authorities() {
    // The test runs itself again, since it cannot set a variable in its own process.
    if let Ok(mailbox) = std::env::var("KEDALIO_TEST_MAILBOX") {
        return check(&serde_json::from_str(&mailbox).unwrap(), Dovecot::PASSWORD).await.unwrap();
    }
    let dovecot = Dovecot::start_untrusted();
    let error = check(&dovecot.mailbox(), Dovecot::PASSWORD).await.unwrap_err();
    assert!(matches!(error, MailError::MailCertificateRefused { .. }), "{error}");
    assert!(!error.is_transient());

    let mut again = Command::new(std::env::current_exe().unwrap());
    again.arg("a_certificate_is_trusted_only").env("SSL_CERT_FILE", dovecot.ca_file());
    again.env("KEDALIO_TEST_MAILBOX", serde_json::to_string(&dovecot.mailbox()).unwrap());
    let output = String::from_utf8(again.output().unwrap().stdout).unwrap();
    assert!(output.contains("ok. 1 passed"), "{output}");
}

#[tokio::test]
async fn a_port_without_tls_is_named() {
    let (server, _) = scripted("", "* OK ready\r\n".into()).await;
    let mailbox = Mailbox { server: server.clone(), user: "me".into(), oauth: false, dns: None };
    assert_eq!(check(&mailbox, "password").await, Err(MailError::MailNotTls { server }));
}

#[tokio::test]
async fn mail_that_came_during_downtime_fires_after_it() {
    let mut watch = Watch::begun().await;
    watch.dovecot.stop();
    watch.send("While down");
    let error = watch.look_at(now()).await.unwrap_err();
    assert!(matches!(error, MailError::MailUnreachable { .. }) && error.is_transient(), "{error}");
    watch.dovecot.restart();
    // The service runs looks on any thread.
    let look = tokio::spawn(async move { watch.look().await }).await.unwrap();
    assert_eq!(subjects(&look), ["While down"]);
}

#[tokio::test]
async fn a_connection_that_is_cut_at_any_point_loses_and_repeats_nothing() {
    let mut watch = Watch::new();
    let relay = Relay::before(&mut watch, false).await;
    let expected = ["1", "2", "3"];
    for subject in expected {
        watch.dovecot.deliver(&watch.sign(&message(SENDER, subject, &"Text\n".repeat(200))));
    }
    let (start, mut partial_looks) = (watch.cursor.clone(), 0);
    watch.look().await;
    for allowed in (0..relay.passed.load(Ordering::SeqCst)).step_by(601) {
        watch.cursor = start.clone();
        relay.allowed.store(allowed, Ordering::SeqCst);
        let cut = watch.look_at(now()).await;
        assert!(cut.as_ref().err().is_none_or(MailError::is_transient), "{allowed}: {cut:?}");
        partial_looks += cut.iter().filter(|look| look.has_more).count();
        relay.allowed.store(u64::MAX, Ordering::SeqCst);
        let rest = watch.look().await;
        assert_eq!(Vec::from_iter(cut.iter().chain([&rest]).flat_map(subjects)), expected);
    }
    assert!(partial_looks > 0);
}

#[tokio::test]
async fn a_server_that_falls_silent_is_given_up() {
    let mut watch = Watch::new();
    let relay = Relay::before(&mut watch, true).await;
    watch.dovecot.deliver(&watch.sign(&message(SENDER, "Long", &"Text\n".repeat(10_000))));
    // In the handshake, and in the download.
    for (allowed, seconds) in [(0, 20), (30_000, 120)] {
        relay.allowed.store(allowed, Ordering::SeqCst);
        let error = watch.look_at(now()).await.unwrap_err();
        assert_eq!((error.is_transient(), error), (true, MailError::MailSilent { seconds }));
        tokio::time::resume();
    }
    relay.allowed.store(u64::MAX, Ordering::SeqCst);
    assert_eq!(subjects(&watch.look().await), ["Long"]);
}

#[tokio::test]
async fn neither_50_mb_nor_the_body_of_other_mail_is_downloaded() {
    let mut watch = Watch::new();
    let relay = Relay::before(&mut watch, false).await;
    let line = format!("{}\r\n", "x".repeat(98));
    watch.dovecot.deliver(&[watch.alert("Huge"), line.repeat(499_990).into_bytes()].concat());
    watch.dovecot.deliver(&watch.sign(&message("other@example.com", "Other", &line.repeat(2000))));
    let look = watch.receive(&watch.alert("Small")).await;
    assert_eq!(subjects(&look), ["Small"]);
    let notice = MailNotice::MailTooLarge { sender: SENDER.into(), megabytes: 50, max: 25 };
    assert_eq!(look.notices, [notice]);
    assert!(relay.passed.load(Ordering::SeqCst) < 20_000);
}
