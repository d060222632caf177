"""Writes a scripted reply in each provider's API, both whole and as a stream's events."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

Json = dict[str, Any]


@dataclass
class Reply:
    number: int
    model: str
    call: tuple[str, Mapping[str, object]] | None
    seal: str | None
    kept_for: str | None
    """How long the input that was not in the cache is written to it for."""
    uncached: int
    cached: int
    output: int


def is_delta(event: Json) -> bool:
    return "choices" in event or event["type"].endswith(("block_delta", ".delta"))


def messages(reply: Reply, _request: Json) -> tuple[Json, list[Json]]:
    blocks: list[tuple[Json, Json, Json]] = []
    """Each block whole, as it starts, and its delta."""
    if reply.seal:
        thought = {"type": "thinking", "thinking": "Hm.", "signature": reply.seal}
        signed = {"type": "signature_delta", "signature": reply.seal}
        blocks.append((thought, thought | {"signature": ""}, signed))
    if reply.call:
        name, input = reply.call
        use: Json = {"type": "tool_use", "id": f"toolu_{reply.number}", "name": name, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(input)}
        blocks.append((use | {"input": input}, use, delta))
    else:
        text = {"type": "text", "text": "Done."}
        blocks.append((text, text | {"text": ""}, text | {"type": "text_delta"}))
    read: Json = {"input_tokens": reply.uncached, "cache_read_input_tokens": reply.cached}
    if reply.kept_for:
        read |= {"input_tokens": 0, "cache_creation_input_tokens": reply.uncached}
        read["cache_creation"] = {
            f"ephemeral_{time}_input_tokens": reply.uncached * (time == reply.kept_for)
            for time in ("5m", "1h")
        }
    usage = read | {"output_tokens": reply.output}
    stop = {"stop_reason": "tool_use" if reply.call else "end_turn"}
    head = {"type": "message", "id": f"msg_{reply.number}", "role": "assistant"}
    start: Json = {
        **head,
        "model": reply.model,
        "content": [],
        "usage": read | {"output_tokens": 1},
    }
    events: list[Json] = [{"type": "message_start", "message": start}]
    for index, (_, block, change) in enumerate(blocks):
        events.append({"type": "content_block_start", "index": index, "content_block": block})
        events.append({"type": "content_block_delta", "index": index, "delta": change})
        events.append({"type": "content_block_stop", "index": index})
    # The last counts do not say for how long the cache was written.
    last = {name: count for name, count in usage.items() if name != "cache_creation"}
    events += [{"type": "message_delta", "delta": stop, "usage": last}, {"type": "message_stop"}]
    return start | stop | {"content": [block[0] for block in blocks], "usage": usage}, events


def completions(reply: Reply, request: Json) -> tuple[Json, list[Json]]:
    message: Json = {"role": "assistant", "content": None if reply.call else "Done."}
    if reply.call:
        function = {"name": reply.call[0], "arguments": json.dumps(reply.call[1])}
        call = {"index": 0, "id": f"call_{reply.number}", "type": "function", "function": function}
        message["tool_calls"] = [call]
    read = reply.uncached + reply.cached
    usage = {
        "prompt_tokens": read,
        "prompt_tokens_details": {"cached_tokens": reply.cached},
        "completion_tokens": reply.output,
        "total_tokens": read + reply.output,
    }
    end = {"index": 0, "finish_reason": "tool_calls" if reply.call else "stop"}
    head: Json = {"id": f"chat_{reply.number}", "created": 1, "model": reply.model}
    chunk = head | {"object": "chat.completion.chunk"}
    events: list[Json] = [
        chunk | {"choices": [{"index": 0, "delta": message, "finish_reason": None}]},
        chunk | {"choices": [{**end, "delta": {}}]},
    ]
    if request.get("stream_options", {}).get("include_usage"):
        events.append(chunk | {"choices": [], "usage": usage})
    choices = [{**end, "message": message}]
    return head | {"object": "chat.completion", "choices": choices, "usage": usage}, events


def responses(reply: Reply, _request: Json) -> tuple[Json, list[Json]]:
    item: Json
    if reply.call:
        arguments = json.dumps(reply.call[1])
        item = {"type": "function_call", "id": f"fc_{reply.number}", "name": reply.call[0]}
        item |= {"call_id": f"call_{reply.number}", "arguments": arguments}
        start, delta = item | {"arguments": ""}, {"delta": arguments}
        delta["type"] = "response.function_call_arguments.delta"
    else:
        item = {"type": "message", "id": f"msg_{reply.number}", "role": "assistant"}
        item["content"] = [{"type": "output_text", "text": "Done.", "annotations": []}]
        start = item | {"content": []}
        delta = {"type": "response.output_text.delta", "delta": "Done."}
    item["status"] = "completed"
    thought = {"type": "reasoning", "id": f"rs_{reply.number}", "summary": []}
    thoughts = [{**thought, "encrypted_content": reply.seal}] if reply.seal else []
    read = reply.uncached + reply.cached
    usage = {
        "input_tokens": read,
        "input_tokens_details": {"cached_tokens": reply.cached},
        "output_tokens": reply.output,
        "output_tokens_details": {"reasoning_tokens": 0},
        "total_tokens": read + reply.output,
    }
    head: Json = {"object": "response", "id": f"resp_{reply.number}", "created_at": 1}
    head |= {"model": reply.model, "status": "in_progress", "output": []}
    whole = head | {"status": "completed", "output": [*thoughts, item], "usage": usage}
    at = {"output_index": len(thoughts)}
    events: list[Json] = [{"type": "response.created", "response": head}]
    for kind in ("added", "done") if thoughts else ():
        events.append({"type": f"response.output_item.{kind}", "output_index": 0})
        events[-1]["item"] = thoughts[0]
    events += [
        {"type": "response.output_item.added", **at, "item": start},
        {**delta, **at, "item_id": item["id"], "content_index": 0, "logprobs": []},
        {"type": "response.output_item.done", **at, "item": item},
        {"type": "response.completed", "response": whole},
    ]
    return whole, [event | {"sequence_number": number} for number, event in enumerate(events)]
