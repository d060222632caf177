//! The mock provider's own tokenizer and prices.

use kedalio_core::Usd;
use serde_json::Value;

pub(crate) const PDF_TOKENS: u64 = 60_000;
const SEARCH_RESULT_TOKENS: u64 = 80_000;
/// What it answers to a request with no limit.
const LONGEST: u64 = 128_000;

/// What one call uses.
pub(super) struct Charge {
    model: String,
    pub(super) fresh: u64,
    pub(super) read: u64,
    pub(super) written: u64,
    pub(super) is_for_an_hour: bool,
    pub(super) output: u64,
    pub(super) searches: u64,
    pub(super) is_regional: bool,
    pub(super) is_fast: bool,
}

impl Charge {
    /// Of three calls, one misses the cache.
    pub(super) fn of(request: &Value, number: usize, is_premium: bool) -> Self {
        let (text, input) = (request.to_string(), input_tokens(request));
        let is_openai = request.get("input").is_some();
        let cached = if is_openai || text.contains("cache_control") { input - 3 } else { 0 };
        let read = if number.is_multiple_of(3) { 0 } else { cached * 3 / 4 };
        let tools = request["tools"].as_array().into_iter().flatten();
        let searching = tools.filter(|tool| tool["name"] == "web_search");
        let searches = searching.map(|tool| tool["max_uses"].as_u64().unwrap_or(9)).sum();
        let passes = (1..=searches).map(|done| input + done * SEARCH_RESULT_TOKENS);
        let limit = request.get("max_tokens").unwrap_or(&request["max_output_tokens"]);
        Self {
            model: request["model"].as_str().unwrap().to_owned(),
            fresh: input - cached + passes.sum::<u64>(),
            read,
            written: cached - read,
            is_for_an_hour: text.contains(r#""ttl":"1h""#),
            output: limit.as_u64().unwrap_or(LONGEST),
            searches,
            is_regional: !is_openai
                && request["inference_geo"].as_str().map_or(is_premium, |region| region == "us"),
            is_fast: match request["service_tier"].as_str().unwrap_or("auto") {
                _ if !is_openai => request["speed"] == "fast",
                "auto" => is_premium,
                tier => tier != "default",
            },
        }
    }

    pub(super) fn cost(&self) -> Usd {
        let input = self.fresh + self.read + self.written;
        // Nanodollars a token: fresh, read, written, written for an hour, and output.
        let [fresh, read, written, hour, output] = match self.model.as_str() {
            "claude-sonnet-5-6" => [2_000, 100, 2_500, 4_000, 10_000],
            "claude-haiku-4-5" => [1_000, 100, 1_250, 2_000, 5_000],
            "claude-haiku-5-5" if input > 100_000 => [500, 50, 625, 1_000, 2_500],
            "claude-haiku-5-5" => [100, 10, 125, 200, 500],
            "gpt-6.3-astra" if input > 272_000 => [16_000, 800, 20_000, 0, 60_000],
            "gpt-6.3-astra" => [8_000, 400, 10_000, 0, 40_000],
            "gpt-6-luna" if input > 272_000 => [200, 20, 250, 0, 750],
            "gpt-6-luna" => [100, 10, 125, 0, 500],
            "house/model" => [3_000, 300, 3_750, 6_000, 7_000],
            other => panic!("the provider has no model {other}"),
        };
        let written = if self.is_for_an_hour { hour } else { written };
        let mut nanos =
            self.fresh * fresh + self.read * read + self.written * written + self.output * output;
        nanos *= if self.is_fast { 2 } else { 1 };
        nanos += if self.is_regional { nanos.div_ceil(10) } else { 0 };
        Usd::nanos(nanos + self.searches * 10_000_000)
    }
}

pub(super) fn input_tokens(request: &Value) -> u64 {
    let parts = ["system", "instructions", "tools", "messages", "input"];
    350 + parts.into_iter().map(|part| tokens(&request[part])).sum::<u64>()
}

/// Words take a token for three bytes, and digits one each.
fn tokens(content: &Value) -> u64 {
    match content {
        Value::Array(items) => items.iter().map(tokens).sum(),
        Value::Object(block) => match content["type"].as_str() {
            Some("image") => 4_784,
            Some("input_image") => 36_000,
            Some("document" | "input_file") => PDF_TOKENS,
            Some("text") => tokens(&content["text"]),
            _ => block
                .iter()
                .filter(|field| field.0 != "cache_control")
                .map(|field| 1 + tokens(field.1))
                .sum(),
        },
        Value::String(text) => match text.strip_prefix("sealed-") {
            Some(seal) => seal.split('-').next().unwrap().parse().unwrap(),
            None => {
                let digits = text.bytes().filter(u8::is_ascii_digit).count();
                (digits + (text.len() - digits).div_ceil(3)) as u64
            }
        },
        _ => 0,
    }
}
