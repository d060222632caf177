//! Benchmarks the time to a response's first byte through the meter, against a direct call.
//!
//! The meter has a real server, which syncs each hold to disk before the call is sent. The
//! provider answers at once, and the two kinds of call take turns.
#![allow(clippy::unwrap_used, reason = "a failure should end the benchmark")]

use std::time::{Duration, Instant};

use axum::body::Bytes;
use axum::extract::DefaultBodyLimit;
use axum::serve::ListenerExt;
use kedalio_api::Client;
use kedalio_core::{RunId, Usd};
use kedalio_host::{Api, Meter, Provider};
use kedalio_testkit::e2e::TestServer;
use secrecy::ExposeSecret;
use serde_json::{Value, json};
use tokio::net::TcpListener;

const ROUNDS: usize = if cfg!(debug_assertions) { 11 } else { 301 };
/// A first request, a typical one, and one near the end of a 200,000-token context.
const KILOBYTES: [usize; 3] = [30, 200, 800];

#[tokio::main]
async fn main() {
    let (server, provider) = (TestServer::start(), start_provider().await);
    for (api, path) in [(Api::Messages, "/v1/messages"), (Api::Responses, "/responses")] {
        let lead = server.team(json!({ "budget": { "cost": "1000000" } }));
        let client = Client::new(&lead.client.url, lead.client.token.into()).unwrap();
        let run: RunId = lead.id.parse().unwrap();
        let upstream = Provider::new(api, provider.parse().unwrap(), &"key".into()).unwrap();
        let folder = server.data().join("unbooked");
        let meter = Meter::for_run(upstream, client.clone(), run.clone(), folder).unwrap();
        let http = reqwest::Client::builder().no_proxy().tls_certs_only([]).build().unwrap();
        let token = meter.token().expose_secret();

        for kilobytes in KILOBYTES {
            let (mut direct, mut metered) = (Vec::new(), Vec::new());
            for round in 0..ROUNDS {
                let body = Bytes::from(request(api, kilobytes, round).to_string());
                for (url, times) in [(&*provider, &mut direct), (meter.url(), &mut metered)] {
                    let call = http.post(format!("{url}{path}")).body(body.clone());
                    times
                        .push(first_byte(call.bearer_auth(token).header("x-api-key", token)).await);
                }
                // An agent's tools run between its calls, while the last one is booked.
                while client.run(&run).await.unwrap().held > Usd::ZERO {}
            }
            let ([direct, _], [metered, slowest]) = (quantiles(direct), quantiles(metered));
            println!(
                "{:<9} {kilobytes:>3} KB  direct {direct:>8.2?}  metered {metered:>8.2?}  \
                 added {:>8.2?}  metered p95 {slowest:>8.2?}",
                format!("{api:?}"),
                metered.saturating_sub(direct),
            );
        }
        let run = client.run(&run).await.unwrap();
        assert!(run.spent > Usd::ZERO && run.estimated == Usd::ZERO, "every call was counted");
    }
}

/// A conversation of messages of a kilobyte, which grows by a short one in each round.
fn request(api: Api, kilobytes: usize, round: usize) -> Value {
    let text = "let total = items.iter().map(|item| item.price).sum();\n".repeat(17);
    let texts = std::iter::repeat_n(text.as_str(), kilobytes).chain(vec!["Go on"; round]);
    let messages: Value = texts.map(|text| json!({ "role": "user", "content": text })).collect();
    match api {
        Api::Messages => json!({
            "model": "claude-sonnet-5-6", "stream": true, "max_tokens": 128_000, "messages": messages,
        }),
        Api::Responses => json!({ "model": "gpt-6.3-astra", "stream": true, "input": messages }),
    }
}

async fn first_byte(call: reqwest::RequestBuilder) -> Duration {
    let started = Instant::now();
    let mut response = call.send().await.unwrap().error_for_status().unwrap();
    response.chunk().await.unwrap().unwrap();
    let time = started.elapsed();
    response.bytes().await.unwrap();
    time
}

/// The median, and the 95th percentile.
fn quantiles(mut times: Vec<Duration>) -> [Duration; 2] {
    times.sort();
    [50, 95].map(|percent| times[times.len() * percent / 100])
}

async fn start_provider() -> String {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    let answer = async |request: Bytes| {
        let usage = json!({ "input_tokens": request.len() / 4, "output_tokens": 100 });
        let events = [
            json!({ "type": "message_delta", "delta": { "stop_reason": "end_turn" }, "usage": usage }),
            json!({ "type": "message_stop" }),
            json!({ "type": "response.completed", "response": { "usage": usage } }),
        ];
        let stream: String = events.iter().map(|event| format!("data: {event}\n\n")).collect();
        ([("content-type", "text/event-stream")], stream)
    };
    let routes = axum::Router::new().fallback(answer).layer(DefaultBodyLimit::disable());
    let listener = listener.tap_io(|connection| connection.set_nodelay(true).unwrap());
    tokio::spawn(axum::serve(listener, routes).into_future());
    url
}
