//! Bounds requests and reads responses of Anthropic's Messages API.

use kedalio_core::metering::{Caching, CostBound, Piece, Prompt, Size, Usage};
use serde_json::{Value, json};

use super::dialect::{Dialect, Fields, ResponseReport, Unbounded, count, into_items, items, kind};

/// The provider scales an image down to at most 4,784 tokens.
const IMAGE_TOKENS: u64 = 5_000;
const SEARCH_TOOL: &str = "web_search_20250305";
/// Each search is held at a whole context window, so a request gets one.
const SEARCHES_MAX: u64 = 1;

pub(super) const DIALECT: Dialect = Dialect {
    base: "",
    host: "api.anthropic.com",
    call_path: "/v1/messages",
    count_path: "/v1/messages/count_tokens",
    settings: &[
        "model",
        "thinking",
        "context_management",
        "tool_choice",
        "output_config",
        "output_format",
    ],
    content_fields: ["messages", "system", "tools"],
    other_fields: &[
        "cache_control",
        "diagnostics",
        "inference_geo",
        "max_tokens",
        "metadata",
        "service_tier",
        "speed",
        "stop_sequences",
        "stream",
        "temperature",
        "top_k",
        "top_p",
    ],
    read,
    restrict,
    read_event,
    usage,
};

fn read(fields: &Fields) -> Result<(Prompt, CostBound), Unbounded> {
    let settings = fields.all(DIALECT.settings)?;
    // Any other edit, such as compaction by the provider, runs the model outside the output limit.
    let edits = items(&settings["context_management"]["edits"]);
    if let Some(edit) = edits.iter().find(|edit| !kind(edit).starts_with("clear_")) {
        return Err(Unbounded::by("the context edit", &edit["type"]));
    }
    let mut cost_bound = CostBound {
        input_tokens: None,
        output_tokens: fields.output_limit("max_tokens")?,
        caching: caching(&fields.get("cache_control")?),
        searches: 0,
        // If the request names no region, the account's own setting decides.
        may_be_regional: fields.get("inference_geo")? != "global",
    };
    let mut prompt = Prompt { frame: Vec::new(), turns: vec![Piece::text(settings)] };

    for mut tool in into_items(fields.get("tools")?) {
        match kind(&tool) {
            "" | "custom" => {}
            SEARCH_TOOL => cost_bound.searches += SEARCHES_MAX,
            _ => return Err(Unbounded::by("the provider's tool", &tool["type"])),
        }
        take_cache_marks(&mut tool, &mut cost_bound.caching);
        prompt.frame.push(Piece::text(tool));
    }
    for block in into_items(fields.get("system")?) {
        prompt.frame.push(piece(block, &mut cost_bound.caching)?);
    }
    for mut message in into_items(fields.get("messages")?) {
        let content = message.get_mut("content").map(Value::take).unwrap_or_default();
        check_nested(&message)?;
        take_cache_marks(&mut message, &mut cost_bound.caching);
        prompt.turns.push(Piece::text(message));
        for block in into_items(content) {
            prompt.turns.push(piece(block, &mut cost_bound.caching)?);
        }
    }
    Ok((prompt, cost_bound))
}

/// The engine moves its cache marks at each step, and writes an unmarked text as a plain string.
/// Neither changes what the model reads.
fn piece(block: Value, caching: &mut Caching) -> Result<Piece, Unbounded> {
    let mut content = match block {
        // `json!` would copy the text.
        Value::String(_) => Value::from_iter([("type", "text".into()), ("text", block)]),
        block => block,
    };
    take_cache_marks(&mut content, caching);
    Ok(Piece { size: size(&content)?, content })
}

fn take_cache_marks(block: &mut Value, costliest: &mut Caching) {
    if let Value::Array(blocks) = block {
        blocks.iter_mut().for_each(|inner| take_cache_marks(inner, costliest));
    } else if let Value::Object(block) = block {
        *costliest = caching(&block.remove("cache_control").unwrap_or_default()).max(*costliest);
        let inner =
            block.iter_mut().filter(|(key, _)| ["content", "source"].contains(&key.as_str()));
        inner.for_each(|(_, inner)| take_cache_marks(inner, costliest));
    }
}

fn caching(mark: &Value) -> Caching {
    match mark {
        Value::Null => Caching::None,
        _ if mark["ttl"].is_null() || mark["ttl"] == "5m" => Caching::Write,
        _ => Caching::WriteHour,
    }
}

fn size(block: &Value) -> Result<Size, Unbounded> {
    let text = |key: &str| block[key].as_str().unwrap_or_default();
    check_source(block)?;
    Ok(match kind(block) {
        "" | "text" | "tool_use" => Size::of_text(block),
        "tool_result" => {
            let content = items(&block["content"]).iter().map(size).sum::<Result<Size, _>>()?;
            Size::of_text(&json!([block["type"], block["tool_use_id"], block["is_error"]]))
                + content
        }
        "image" => Size::tokens(IMAGE_TOKENS),
        "thinking" => Size::sealed(text("signature")) + Size::of_text(&block["thinking"]),
        "redacted_thinking" => Size::sealed(text("data")),
        _ => {
            check_nested(block).map_err(|Unbounded(what)| {
                Unbounded::by(&format!("{what}, in the block"), &block["type"])
            })?;
            // A PDF's pages are each read as text and as an image, however few its bytes.
            Size::UNKNOWN
        }
    })
}

/// What is fetched from elsewhere can change between two requests that look the same, and its
/// address is a way out of the sandbox.
fn check_source(block: &Value) -> Result<(), Unbounded> {
    let source = &block["source"];
    if source.is_object() && !["base64", "text"].contains(&kind(source)) {
        return Err(Unbounded::by("a source of the type", &source["type"]));
    }
    Ok(())
}

/// Content of an unknown form can hold other blocks, or add tools in mid-conversation. The type of
/// a provider's own tool ends in a date.
fn check_nested(content: &Value) -> Result<(), Unbounded> {
    check_source(content)?;
    let is_dated = kind(content).ends_with(|last: char| last.is_ascii_digit());
    let is_remote = ["mcp_toolset", "url"].contains(&kind(content));
    match content {
        _ if is_remote || is_dated && content["name"].is_string() => {
            Err(Unbounded::by("the provider's tool", &content["type"]))
        }
        Value::Array(inner) => inner.iter().try_for_each(check_nested),
        Value::Object(inner) => inner.values().try_for_each(check_nested),
        _ => Ok(()),
    }
}

fn restrict(fields: &mut Fields, cost_bound: &CostBound, limit: u64) {
    fields.set("max_tokens", limit);
    // Fast mode costs up to six times as much.
    fields.0.remove("speed");

    // The provider refuses a thinking budget that is not below the limit.
    let mut thinking = fields.get("thinking").unwrap_or_default();
    if thinking["budget_tokens"].as_u64().is_some_and(|budget| budget >= limit) {
        thinking["budget_tokens"] = (limit - limit / 4).into();
        fields.set("thinking", thinking);
    }
    if cost_bound.searches > 0 {
        let mut tools = into_items(fields.get("tools").unwrap_or_default());
        let searches = tools.iter_mut().filter(|tool| kind(tool) == SEARCH_TOOL);
        searches.for_each(|tool| tool["max_uses"] = SEARCHES_MAX.into());
        fields.set("tools", tools);
    }
}

fn read_event(report: &mut ResponseReport, event: &Value) {
    match kind(event) {
        "message_start" => report.count(&event["message"]["usage"]),
        "content_block_start" => {
            report.has_output = true;
            read_block(report, &event["content_block"]);
        }
        "content_block_delta" => read_block(report, &event["delta"]),
        "message_delta" => read_stop(report, &event["delta"]["stop_reason"], &event["usage"]),
        "message_stop" => report.has_ended = true,
        "error" => (report.error, report.has_ended) = (Some(event["error"].clone()), true),
        "message" => {
            items(&event["content"]).iter().for_each(|block| read_block(report, block));
            read_stop(report, &event["stop_reason"], &event["usage"]);
        }
        _ => {}
    }
}

fn read_block(report: &mut ResponseReport, block: &Value) {
    report.note_encrypted_thinking(
        &block[if kind(block) == "redacted_thinking" { "data" } else { "signature" }],
    );
}

fn read_stop(report: &mut ResponseReport, reason: &Value, usage: &Value) {
    report.count(usage);
    report.is_final = reason.is_string() && usage["output_tokens"].is_u64();
    report.is_cut_short = reason == "max_tokens";
}

fn usage(counts: &Value, asked: Caching) -> Option<Usage> {
    let written = count(&counts["cache_creation_input_tokens"])?;
    let for_an_hour = match &counts["cache_creation"] {
        Value::Null if asked == Caching::WriteHour => written,
        split => count(&split["ephemeral_1h_input_tokens"])?,
    };
    // No price is known for a speed that was not asked for.
    let is_standard = counts["speed"].is_null() || counts["speed"] == "standard";
    is_standard.then_some(Usage {
        input: counts["input_tokens"].as_u64()?,
        cache_read: count(&counts["cache_read_input_tokens"])?,
        cache_write: written.saturating_sub(for_an_hour),
        cache_write_1h: for_an_hour,
        output: count(&counts["output_tokens"])?,
        searches: count(&counts["server_tool_use"]["web_search_requests"])?,
        is_regional: !["", "global", "not_available"]
            .contains(&counts["inference_geo"].as_str().unwrap_or_default()),
    })
}
