"""Describes what a LangChain model is about to send, in Anthropic's or either of OpenAI's forms."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from langchain.agents.middleware import ModelRequest
from langchain.agents.structured_output import ProviderStrategy, ToolStrategy
from langchain_core.utils.function_calling import convert_to_openai_tool

from kedalio.adapters import _description as part
from kedalio.adapters._description import check_settings, unbounded
from kedalio.values import Json

LIMITS = ("max_tokens", "max_completion_tokens", "max_output_tokens")
_CONTENT = ("model", "system", "instructions", "tools", "messages", "input")
_SAMPLING = ("temperature", "top_k", "top_p", "frequency_penalty", "presence_penalty", "seed")
# These can change what the model reads or caches.
_SETTINGS = (
    *("thinking", "reasoning", "reasoning_effort", "output_config", "response_format", "text"),
    *("tool_choice", "parallel_tool_calls", "verbosity", "cache_control", "betas"),
)
_NEUTRAL = (
    *("stop", "stop_sequences", "logit_bias", "logprobs", "top_logprobs", "include", "truncation"),
    *("stream", "stream_options", "store", "metadata", "user", "safety_identifier"),
    *("prompt_cache_key", "inference_geo", "extra_headers", "extra_body", "timeout"),
)
_FREE = {*LIMITS, *_CONTENT, *_SAMPLING, *_SETTINGS, *_NEUTRAL}
_FIXED = {"n": [1], "service_tier": ["default", "standard_only"], "speed": ["standard"]}

_OWN_TOOLS = (None, "custom", "function")
_CONTAINERS = (None, "message", "tool_result", "function_call_output", "custom_tool_call_output")
_TEXTS = (
    *("text", "input_text", "output_text", "refusal", "search_result"),
    *("tool_use", "function_call", "custom_tool_call"),
)
_THOUGHTS = ("thinking", "redacted_thinking", "reasoning")
_IMAGES = ("image", "image_url", "input_image")
_DOCUMENTS = ("document", "file", "input_file")
# Where thinking has its encrypted form, or else the id by which OpenAI has stored it.
_SEALS = ("signature", "encrypted_content", "data", "id")


def of_request(request: ModelRequest[Any]) -> Json:
    """The payload, in which all the ways to give a model a setting have been merged."""
    model, settings = request.model, request.model_settings
    bound: Any
    if request.tools:
        bound = model.bind_tools(request.tools, tool_choice=request.tool_choice, **settings)
    else:
        bound = model.bind(**settings)
    messages = [*filter(None, [request.system_message]), *request.messages]
    payload: Json = bound.bound._get_request_payload(messages, **bound.kwargs)
    if request.response_format is not None:
        payload["tools"] = [*payload.get("tools", []), *_schemas(request.response_format)]
    return payload


def _schemas(response_format: Any) -> list[Json]:
    """The agent adds these later, as tools or as a format. Either way the model reads them."""
    if isinstance(response_format, ProviderStrategy):
        return [{"schema": response_format.schema_spec.json_schema}]
    if not isinstance(response_format, ToolStrategy):
        response_format = ToolStrategy(getattr(response_format, "schema", response_format))
    return [
        {"name": spec.name, "description": spec.description, "schema": spec.json_schema}
        for spec in response_format.schema_specs
    ]


def describe(payload: Json) -> Json:
    check_settings(payload, _FREE, _FIXED)
    check_settings(payload.get("extra_body") or {}, _SAMPLING, {})
    check_settings(payload.get("reasoning") or {}, ("effort", "summary"), {"mode": ["standard"]})
    tools = payload.get("tools") or []
    for tool in tools:
        if tool.get("type") not in _OWN_TOOLS:
            raise unbounded(f"the provider's tool `{tool['type']}`")
    marks: list[object] = []
    frame = [*_parts(payload.get("system"), marks), *_parts(payload.get("instructions"), marks)]
    turns = [*_parts(payload.get("messages"), marks), *_parts(payload.get("input"), marks)]
    return {
        "model": payload["model"],
        "settings": {name: _schema_of(payload[name]) for name in _SETTINGS if name in payload},
        "frame": [*frame, *map(part.text, tools), part.text(marks)],
        "turns": turns,
        "output_tokens": min(filter(None, map(payload.get, LIMITS)), default=None),
    }


def _schema_of(setting: object) -> object:
    return convert_to_openai_tool(setting) if isinstance(setting, type) else setting


def _parts(content: object, marks: list[object]) -> Iterator[Json]:
    """Cache marks go to `marks`. They move at each step, which would hide a known conversation."""
    if isinstance(content, list):
        for item in content:
            yield from _parts(item, marks)
    elif isinstance(content, dict):
        block = dict(content)
        if "cache_control" in block:
            marks.append(block.pop("cache_control"))
        if block.get("type") in _CONTAINERS:
            inner = [block.pop("content", None), block.pop("output", None)]
            yield part.text(block)
            yield from _parts(inner, marks)
        else:
            yield _part(block)
    elif content is not None:
        yield part.text(content)


def _part(block: Json) -> Json:
    kind = block["type"]
    if kind in _TEXTS:
        return part.text(block)
    if kind in _THOUGHTS:
        readable = {name: value for name, value in block.items() if name not in _SEALS}
        return part.thinking(readable, next(filter(None, map(block.get, _SEALS)), None))
    if kind not in (*_IMAGES, *_DOCUMENTS):
        raise unbounded(f"content of the type `{kind}`")
    if not _is_inline(block):
        raise unbounded("a file that is given by its address or id", "give its bytes")
    return part.image(block) if kind in _IMAGES else part.document(block)


def _is_inline(block: Json) -> bool:
    if "source" in block:
        return block["source"].get("type") in ("base64", "text")
    url = block.get("image_url") or ""
    is_data = (url if isinstance(url, str) else url["url"]).startswith("data:")
    return is_data or "file_data" in block.get("file", block)


def seals(content: object) -> Iterator[str]:
    """All that a later payload could have as the seal of a response's thinking."""
    if isinstance(content, list):
        for item in content:
            yield from seals(item)
    elif isinstance(content, dict):
        for name, value in content.items():
            yield from [value] if name in _SEALS and isinstance(value, str) else seals(value)
