//! Bounds requests and reads responses of OpenAI's Responses API.

use kedalio_core::metering::{Caching, CostBound, Piece, Prompt, Size, Usage};
use serde_json::Value;

use super::dialect::{Dialect, Fields, ResponseReport, Unbounded, count, into_items, items, kind};

/// More than any model makes of one image, at any detail.
pub(crate) const ANY_IMAGE_TOKENS: u64 = 50_000;

/// Other settings of `reasoning` run the model longer, or at other rates.
const REASONING_SETTINGS: [&str; 3] = ["context", "effort", "summary"];

pub(super) const DIALECT: Dialect = Dialect {
    base: "/v1",
    host: "api.openai.com",
    call_path: "/responses",
    count_path: "/responses/input_tokens",
    settings: &["model", "reasoning", "text", "tool_choice", "parallel_tool_calls", "truncation"],
    content_fields: ["input", "instructions", "tools"],
    other_fields: &[
        "client_metadata",
        "include",
        "max_output_tokens",
        "metadata",
        "prompt_cache_key",
        "safety_identifier",
        "service_tier",
        "store",
        "stream",
        "stream_options",
        "temperature",
        "top_p",
        "user",
    ],
    read,
    restrict,
    read_event,
    usage,
};

fn read(fields: &Fields) -> Result<(Prompt, CostBound), Unbounded> {
    let settings = fields.all(DIALECT.settings)?;
    let mut reasoning = settings["reasoning"].as_object().into_iter().flatten();
    if let Some((name, _)) =
        reasoning.find(|(name, _)| !REASONING_SETTINGS.contains(&name.as_str()))
    {
        return Err(Unbounded::by("the reasoning setting", &name.as_str().into()));
    }
    let tools = fields.get("tools")?;
    check_tools(&tools)?;
    let frame = vec![Piece::text(fields.get("instructions")?), Piece::text(tools)];
    let mut turns = vec![Piece::text(settings)];
    for content in into_items(fields.get("input")?) {
        turns.push(Piece { size: size(&content)?, content });
    }
    let cost_bound = CostBound {
        input_tokens: None,
        output_tokens: fields.output_limit("max_output_tokens")?,
        // The provider writes to its cache unasked.
        caching: Caching::Write,
        searches: 0,
        may_be_regional: false,
    };
    Ok((Prompt { frame, turns }, cost_bound))
}

/// Only tools that the engine itself runs are free.
fn check_tools(tools: &Value) -> Result<(), Unbounded> {
    items(tools).iter().try_for_each(|tool| match kind(tool) {
        "function" | "custom" | "local_shell" | "apply_patch" => Ok(()),
        "tool_search" if tool["execution"] == "client" => Ok(()),
        "namespace" => check_tools(&tool["tools"]),
        _ => Err(Unbounded::by("the provider's tool", &tool["type"])),
    })
}

/// The size of an item of the input, or of a part of one.
fn size(item: &Value) -> Result<Size, Unbounded> {
    // How long the cache keeps such a part, and so its rate, is for the request to choose.
    if !item["prompt_cache_breakpoint"].is_null() {
        return Err(Unbounded::by("the field", &"prompt_cache_breakpoint".into()));
    }
    Ok(match kind(item) {
        "" if item.is_string() => Size::of_text(item),
        "" | "message" if item["role"].is_string() => with_parts(item, "content")?,
        "function_call_output" | "custom_tool_call_output" => with_parts(item, "output")?,
        "input_text" | "output_text" | "refusal" | "function_call" | "custom_tool_call"
        | "local_shell_call" | "tool_search_call" => Size::of_text(item),
        "additional_tools" | "tool_search_output" => {
            check_tools(&item["tools"])?;
            Size::of_text(item)
        }
        "input_image" if item["image_url"].as_str().is_some_and(|url| url.starts_with("data:")) => {
            Size::tokens(ANY_IMAGE_TOKENS)
        }
        "input_file" if item["file_data"].is_string() && item["file_url"].is_null() => {
            Size::UNKNOWN
        }
        "compaction" => Size::UNKNOWN,
        "reasoning" => {
            let encrypted = Size::sealed(item["encrypted_content"].as_str().unwrap_or_default());
            encrypted + Size::of_text(&item["summary"]) + Size::of_text(&item["content"])
        }
        // Audio has rates of its own, what is fetched can change, and some items start more work.
        _ => return Err(Unbounded::by("an input of the type", &item["type"])),
    })
}

fn with_parts(item: &Value, key: &str) -> Result<Size, Unbounded> {
    let others = item.as_object().into_iter().flatten().filter(|(name, _)| *name != key);
    let others: Size = others.map(|(_, value)| Size::of_text(value)).sum();
    Ok(others + items(&item[key]).iter().map(size).sum::<Result<Size, _>>()?)
}

fn restrict(fields: &mut Fields, _: &CostBound, limit: u64) {
    fields.set("max_output_tokens", limit);
    // Left out, it would be the account's own setting, which may be a costlier tier.
    fields.set("service_tier", "default");
}

fn read_event(report: &mut ResponseReport, event: &Value) {
    match kind(event) {
        "response.output_item.added" => report.has_output = true,
        "response.output_item.done" => {
            report.has_output = true;
            report.note_encrypted_thinking(&event["item"]["encrypted_content"]);
        }
        "response.completed" | "response.incomplete" => read_end(report, &event["response"]),
        "response.failed" => {
            read_end(report, &event["response"]);
            report.error = Some(event["response"]["error"].clone());
        }
        // The failed response may still follow, with its count.
        "error" => report.error = Some(event.get("error").unwrap_or(event).clone()),
        "" if event["object"] == "response" => read_end(report, event),
        _ => {}
    }
}

fn read_end(report: &mut ResponseReport, response: &Value) {
    items(&response["output"])
        .iter()
        .for_each(|item| report.note_encrypted_thinking(&item["encrypted_content"]));
    // No price is known for a tier that was not asked for.
    if response["service_tier"].is_null() || response["service_tier"] == "default" {
        report.count(&response["usage"]);
    }
    report.is_final = response["usage"]["output_tokens"].is_u64();
    report.is_cut_short = response["incomplete_details"]["reason"] == "max_output_tokens";
    report.has_ended = true;
}

fn usage(counts: &Value, _: Caching) -> Option<Usage> {
    let details = &counts["input_tokens_details"];
    let cache_read = count(&details["cached_tokens"])?;
    let cache_write = count(&details["cache_write_tokens"])?;
    Some(Usage {
        input: counts["input_tokens"]
            .as_u64()?
            .checked_sub(cache_read)?
            .checked_sub(cache_write)?,
        cache_read,
        cache_write,
        output: counts["output_tokens"].as_u64()?,
        ..Usage::default()
    })
}
