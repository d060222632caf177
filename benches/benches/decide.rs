//! Benchmarks a whole decision, parse included, by Kedalio and by its peers.
//!
//! It first prints the ratios, from rounds in which the engines take turns, and then has criterion
//! time each engine. `KEDALIO_BENCH_CALLS` may name a file of recorded calls to use as well.

use std::hint::black_box;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use cpu_time::ThreadTime;
use criterion::{Criterion, Throughput};
use kedalio_benches::peers::{Cedar, Matcher, Regexes};
use kedalio_benches::{corpus, rules};
use kedalio_policy::{Call, Chain, Context, Verdict};

const ROUNDS: usize = 21;
/// Few enough calls that most batches run without being interrupted.
const BATCH_CALLS: usize = 50;
const TYPICAL: &str = "cargo test -p parser -- --nocapture";

type Engine<'a> = (&'static str, Box<dyn Fn(&Call) -> Verdict + 'a>);

struct Corpus {
    name: &'static str,
    calls: Vec<Call>,
}

impl Corpus {
    fn new(name: &'static str, commands: Vec<String>) -> Self {
        Self { name, calls: commands.into_iter().map(Call::bash).collect() }
    }
}

fn decide(calls: &[Call], (_, engine): &Engine<'_>) {
    for call in calls {
        black_box(engine(black_box(call)));
    }
}

fn main() -> anyhow::Result<()> {
    let (small, large) = (rules::levels(100), rules::levels(10_000));
    let start = ThreadTime::now();
    let large_chain = rules::chain(&large)?;
    println!("loading three levels of 10,000 rules: {:.0?}", start.elapsed());
    let (chain, regexes, cedar) =
        (rules::chain(&small)?, Regexes::new(&small)?, Cedar::new(&small)?);
    let short_cedar = Cedar::with_short_prefixes(&small)?;
    let guarded_chain = rules::with_path_rules(chain.clone())?;
    let context = Context { home: Some("/home/dev".to_owned()), ..Context::new("/home/dev/app") };
    let guarded = Context {
        branch: Some("kedalio/r1".to_owned()),
        protected: vec!["main".to_owned()],
        runs_root: Some("/srv/runs".to_owned()),
        host_token: Some("/srv/host-token".to_owned()),
        ..context.clone()
    };
    let engines: [Engine<'_>; 6] = [
        kedalio("kedalio", &chain, &context),
        kedalio("kedalio, 10,000 rules", &large_chain, &context),
        kedalio("kedalio, path rules and guards", &guarded_chain, &guarded),
        peer("brush-parser + RegexSet", &regexes),
        peer("brush-parser + Cedar", &cedar),
        peer("the same, short prefixes only", &short_cedar),
    ];

    let mut corpora = vec![
        Corpus::new("generated", corpus::generated()),
        Corpus::new("typical", vec![TYPICAL.to_owned(); 1000]),
    ];
    if let Some(path) = std::env::var_os("KEDALIO_BENCH_CALLS") {
        corpora.push(Corpus::new("recorded", corpus::recorded(&PathBuf::from(path))?));
    }
    for corpus in &corpora {
        let agree =
            |call: &Call| engines[4..].iter().all(|peer| peer.1(call) == engines[3].1(call));
        anyhow::ensure!(
            corpus.calls.iter().all(agree),
            "the peers disagree, so one is set up wrongly"
        );
        print_ratios(corpus, &engines);
    }

    let mut criterion = Criterion::default()
        .warm_up_time(Duration::from_secs(1))
        .sample_size(20)
        .configure_from_args();
    for corpus in &corpora {
        let mut group = criterion.benchmark_group(corpus.name);
        group.throughput(Throughput::Elements(corpus.calls.len().try_into()?));
        for engine in &engines {
            group
                .bench_function(engine.0, |bencher| bencher.iter(|| decide(&corpus.calls, engine)));
        }
    }
    criterion.final_summary();
    Ok(())
}

fn kedalio<'a>(name: &'static str, chain: &'a Chain, context: &'a Context) -> Engine<'a> {
    (name, Box::new(|call| chain.check(call, context).verdict()))
}

fn peer<'a>(name: &'static str, matcher: &'a impl Matcher) -> Engine<'a> {
    (name, Box::new(|call| matcher.decide(call.subject().unwrap_or_default())))
}

/// The engines take turns over the whole corpus, and each batch counts with its quickest round.
/// That keeps other work on the machine out of the figures.
fn print_ratios(corpus: &Corpus, engines: &[Engine<'_>]) {
    let count = corpus.calls.len();
    let mut quickest = vec![vec![Duration::MAX; count.div_ceil(BATCH_CALLS)]; engines.len()];
    for _ in 0..ROUNDS {
        for (engine, times) in engines.iter().zip(&mut quickest) {
            decide(&corpus.calls, engine);
            for (batch, time) in corpus.calls.chunks(BATCH_CALLS).zip(times) {
                let start = Instant::now();
                decide(batch, engine);
                *time = start.elapsed().min(*time);
            }
        }
    }
    let per_call =
        |times: &Vec<Duration>| times.iter().sum::<Duration>().as_secs_f64() / count as f64;
    let nanoseconds: Vec<_> = quickest.iter().map(|times| per_call(times) * 1e9).collect();

    let bytes: usize = corpus.calls.iter().filter_map(Call::subject).map(str::len).sum();
    println!("\n{}: {count} commands, of {} bytes on average", corpus.name, bytes / count);
    for ((name, engine), time) in engines.iter().zip(&nanoseconds) {
        let allowed = corpus.calls.iter().filter(|call| engine(call) == Verdict::Allow).count();
        let ratio = time / nanoseconds[0];
        println!(
            "  {name:<32}{time:>8.0} ns {ratio:>7.2} x  {:>3}% allowed",
            100 * allowed / count
        );
    }
}
