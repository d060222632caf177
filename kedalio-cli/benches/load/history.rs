//! Memory and screens after much work that has ended.

use std::io::Write;
use std::net::TcpStream;
use std::time::{Duration, Instant};

use kedalio_testkit::e2e::text;
use serde_json::json;

use crate::clients::repeat;
use crate::{Bench, BenchResult, compare};

const REQUESTS: usize = 1_000;
const STREAMS: usize = 100;
const ENTRIES: [usize; 2] = [50, 5_000];

pub(crate) async fn measure() -> BenchResult<Vec<bool>> {
    Ok([vec![answered_requests().await?], screens().await?].concat())
}

async fn answered_requests() -> BenchResult<bool> {
    let (bench, mut clients) = Bench::start().await?;
    let (client, owner) = (&mut clients[0], &bench.server.owner);
    let lead = bench.team(client).await?;
    for id in 0..REQUESTS {
        let input = json!({"file_path": format!("/etc/{id}"), "content": "x".repeat(100_000)});
        let call = json!({"id": id.to_string(), "tool": "Write", "input": input});
        let ruling = client.post_json(&lead.token, &format!("{}/calls", lead.path), call).await?;
        let answer = format!("/requests/{}/answer", text(&ruling["request"]));
        client.post(&owner.token, &answer, r#"{"answer":"allow"}"#).await?;
    }
    let (peak, size) = (bench.mebibytes("VmHWM:")?, bench.mebibytes("VmRSS:")?);
    let page = client.call("GET", &owner.token, "/requests", "").await?.len() as f64 / 1e6;
    println!(
        "after {REQUESTS} answered requests: {size:.0} MiB, at most {peak:.0}; a page of {page:.1} MB"
    );

    let (before, mut streams) = (bench.mebibytes("VmRSS:")?, Vec::new());
    for _ in 0..STREAMS {
        let mut stream = TcpStream::connect(owner.url.trim_start_matches("http://"))?;
        let head = format!("host: bench\r\nauthorization: Bearer {}", owner.token);
        write!(stream, "GET /api/v1/events?after=0 HTTP/1.1\r\n{head}\r\n\r\n")?;
        streams.push(stream);
    }
    tokio::time::sleep(Duration::from_secs(5)).await;
    let each = (bench.mebibytes("VmRSS:")? - before) / STREAMS as f64;
    println!("each of {STREAMS} streams of those events that nobody reads: {each:.1} MiB");
    Ok(peak * 1.048_576 < 100.0)
}

async fn screens() -> BenchResult<Vec<bool>> {
    let mut sites = Vec::new();
    for entries in ENTRIES {
        let (bench, mut clients) = Bench::start().await?;
        for _ in 0..20 {
            let lead = bench.teams(&mut clients, 1).await?;
            repeat(&mut clients, entries, async |client| bench.spend(client, &lead).await).await?;
            clients[0].post(&lead[0].token, &format!("{}/finish", lead[0].path), "{}").await?;
        }
        sites.push((bench.server.device(), bench));
    }
    let [(short, _), (long, _)] = &mut sites[..] else { unreachable!("there are two sizes") };
    let mut are_met = Vec::new();
    for path in ["/", "/teams"] {
        let rate = |phone: &mut kedalio_testkit::e2e::OwnerDevice| {
            let started = Instant::now();
            (0..20).for_each(|_| _ = phone.get(path).shows(200, "Work"));
            Ok(20.0 / started.elapsed().as_secs_f64())
        };
        let what = format!("{path} after teams of {} entries, to {}", ENTRIES[0], ENTRIES[1]);
        are_met.push(compare(what, async || rate(short), async || rate(long)).await? <= 1.5);
    }
    Ok(are_met)
}
