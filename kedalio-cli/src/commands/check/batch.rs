//! `kedalio check --batch`: judges calls read as JSON Lines, and prints a verdict for each.

use std::collections::HashMap;
use std::io::{self, BufRead, Read};

use anyhow::{Context as _, Result, anyhow, ensure};
use kedalio_core::{Call, Chain, Context, Delegation, Reason, Restrictions, Verdict};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_json::value::RawValue;

use crate::terminal::print_json;

const LINE_BYTES_MAX: usize = 16 << 20;
/// The cache of chains is cleared once their source text is larger than this.
const CACHE_BYTES_MAX: usize = 8 << 20;

#[derive(Deserialize)]
#[serde(expecting = "an object with `chain`, `tool`, `input` and `context`")]
struct BatchInput<'a> {
    #[serde(borrow)]
    chain: &'a RawValue,
    #[serde(borrow)]
    owner: Option<&'a RawValue>,
    tool: String,
    #[serde(default)]
    input: Value,
    context: Context,
}

#[derive(Serialize)]
#[serde(untagged)]
enum BatchOutput {
    Judged { verdict: Verdict, reasons: Vec<Reason> },
    Refused { error: String },
}

/// Loaded chains, by the text of their levels and of the owner's rules.
#[derive(Default)]
struct ChainCache {
    chains: HashMap<String, Chain>,
    bytes: usize,
}

pub(super) fn run() -> io::Result<()> {
    let (mut input, mut line, mut cache) = (io::stdin().lock(), Vec::new(), ChainCache::default());
    while (&mut input).take(LINE_BYTES_MAX as u64 + 1).read_until(b'\n', &mut line)? > 0 {
        if line.len() > LINE_BYTES_MAX && !line.ends_with(b"\n") {
            input.skip_until(b'\n')?;
        }
        let answer = judge(&line, &mut cache);
        print_json(
            &answer.unwrap_or_else(|error| BatchOutput::Refused { error: format!("{error:#}") }),
        )?;
        line.clear();
    }
    Ok(())
}

fn judge(line: &[u8], cache: &mut ChainCache) -> Result<BatchOutput> {
    ensure!(line.len() <= LINE_BYTES_MAX, "the line is past {} MiB", LINE_BYTES_MAX >> 20);
    let line = str::from_utf8(line).map_err(|_| anyhow!("the line is not UTF-8; save it so"))?;
    let line = line.trim_start_matches('\u{feff}').trim();
    ensure!(line.starts_with('{'), "the line is not a JSON object; write one call on each line");
    let BatchInput { chain, owner, tool, input, context } = serde_json::from_str(line)?;
    let call = Call::new(tool, input);
    call.validate().and(context.validate())?;
    let chain = cache.load(chain.get(), owner.map_or("{}", RawValue::get))?;
    let (verdict, reasons) = chain.explain(&call, &context);
    Ok(BatchOutput::Judged { verdict, reasons })
}

impl ChainCache {
    fn load(&mut self, levels: &str, owner: &str) -> Result<Chain> {
        let text = format!("{levels}\n{owner}");
        if let Some(chain) = self.chains.get(&text) {
            return Ok(chain.clone());
        }
        let levels: Vec<Value> = serde_json::from_str(levels)
            .context("`chain` must be a list of delegations, the root's first")?;
        let levels = levels.iter().enumerate().map(|(level, permissions)| {
            Delegation::from_value(permissions).with_context(|| format!("chain[{level}]"))
        });
        let owner = Restrictions::from_value(&serde_json::from_str(owner)?).context("owner")?;
        let chain = Chain::new(levels.collect::<Result<Vec<_>, _>>()?).restricted_by(owner);
        if self.bytes > CACHE_BYTES_MAX {
            *self = Self::default();
        }
        self.bytes += text.len();
        self.chains.insert(text, chain.clone());
        Ok(chain)
    }
}
