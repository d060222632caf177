"""The prices that replace the built-in ones, in the form that the HTTP API has."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping
from typing import TypedDict

from kedalio import _native, values
from kedalio.values import Money


class _BasicRates(TypedDict):
    input: Money
    output: Money


class Rates(_BasicRates, total=False):
    """Dollars for a million tokens. One that is left out gets a cautious default."""

    cache_read: Money
    cache_write: Money
    cache_write_1h: Money


class LongContext(TypedDict):
    """The rates of a call with more than `above` tokens of input."""

    above: int
    rates: Rates


class _BasicPrice(TypedDict):
    model: str
    rates: Rates


class Price(_BasicPrice, total=False):
    """What a model costs, under the name that is sent to its provider."""

    long_context: LongContext
    search: Money
    context_window: int


_AMOUNTS = {"search", *Rates.__annotations__}
_COUNTS = {"above", "context_window"}
_GROUPS = {"rates", "long_context"}


def prices_json(prices: object) -> str:
    if isinstance(prices, str | bytes | Mapping) or not isinstance(prices, Iterable):
        raise values.wrong_type("prices", "a list of prices", prices)
    return json.dumps([_group(f"prices[{index}]", price) for index, price in enumerate(prices)])


def _group(argument: str, group: object) -> object:
    if not isinstance(group, Mapping):
        raise values.wrong_type(argument, "a mapping", group)
    return {str(key): _field(f"{argument}.{key}", key, value) for key, value in group.items()}


def _field(argument: str, key: object, value: object) -> object:
    if key in _GROUPS:
        return _group(argument, value)
    if key in _AMOUNTS:
        return values.money(argument, value)
    if key in _COUNTS:
        return values.count(argument, value)
    if key == "model":
        return _native.checked_text(argument, value)
    raise values.bad_value(argument, "a price has no such field")
