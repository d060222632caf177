"""Describes a model call to the meter, and refuses what a hold would not cover."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from typing import Any

from kedalio import ArgumentError
from kedalio.values import Json


def text(content: object) -> Json:
    return {"kind": "text", "content": content}


def image(content: object) -> Json:
    return {"kind": "image", "content": content}


def thinking(content: object, seal: str | None) -> Json:
    return {"kind": "thinking", "content": content, "seal": seal}


def document(content: object) -> Json:
    return {"kind": "other", "content": content}


def unbounded(what: str, remedy: str = "leave it out") -> ArgumentError:
    message = f"Kedalio cannot bound the cost of a model call with {what}; {remedy}"
    return ArgumentError(message, code="unbounded", argument="model")


def check_settings(settings: Mapping[str, Any], free: Collection[str], fixed: Json) -> None:
    """A setting must be among the `free` ones, or have one of the values that `fixed` lists."""
    for name, value in settings.items():
        if value is not None and name not in free and value not in fixed.get(name, ()):
            raise unbounded(f"the setting `{name}`")


def class_names(value: object) -> set[str]:
    """Tells a provider's model apart without importing its package, which may be missing."""
    return {kind.__name__ for kind in type(value).__mro__}


def fitted_thinking(setting: Json, output_limit: int) -> Json:
    """Anthropic refuses a budget for thinking that is not below the output limit."""
    if setting.get("budget_tokens", 0) < output_limit:
        return setting
    return {**setting, "budget_tokens": output_limit - output_limit // 4}


def is_regional(inference_geo: object) -> bool:
    return inference_geo not in (None, "", "global", "not_available")
