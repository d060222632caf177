"""The types of arguments, and the checks that convert them to the core's JSON."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime, timedelta, timezone
from decimal import Decimal
from os import PathLike
from typing import Any, Literal, TypeAlias, TypedDict

from kedalio import _native
from kedalio.errors import ArgumentError, ArgumentTypeError

Verdict: TypeAlias = Literal["allow", "ask", "serious", "deny"]
Answer: TypeAlias = Literal["allow", "session", "deny"]
RequestState: TypeAlias = Literal["pending", "allowed", "denied", "withdrawn", "unanswered"]
RunState: TypeAlias = Literal[
    "queued", "working", "waiting", "done", "failed", "stopped", "out_of_budget", "expired", "lost"
]
Money: TypeAlias = Decimal | int | str
"""Dollars, to at most nine decimals. A float is refused, since it is not exact."""
Duration: TypeAlias = timedelta | str
"""From one second to 30 days, in whole seconds. As text, like "90s" or "1h30m"."""
AnyPath: TypeAlias = str | PathLike[str]
Links: TypeAlias = Mapping[Any, AnyPath]
Rules: TypeAlias = _native.Delegation | Mapping[str, object]
OwnerRules: TypeAlias = Mapping[str, Sequence[str]]
Json: TypeAlias = dict[str, Any]

_YEARS = range(2, 9999)


class Place(TypedDict, total=False):
    """The part of a run's context that can differ from call to call."""

    cwd: AnyPath | None
    """Where the call's relative paths start. By default, the worktree."""
    branch: str | None
    """The branch that is checked out."""
    links: Links | None
    """Symbolic links, each with its target."""
    files: Iterable[AnyPath] | None
    """Restricted files that exist. A search or a copy that would open one is refused."""


class Context(Place, total=False):
    """The keywords that go with `worktree`. All paths are absolute."""

    home: AnyPath | None
    """What `~` stands for."""
    protected: Iterable[str] | None
    """Branches that it is serious to push to."""
    runs_root: AnyPath | None
    """The folder that holds one folder for each run. Another run's is serious to touch."""
    host_token: AnyPath | None
    """A file that is serious to touch."""


def wrong_type(argument: str, expected: str, value: object) -> ArgumentTypeError:
    message = f"`{argument}` must be {expected}, not {type(value).__name__}"
    return ArgumentTypeError(message, argument=argument)


def bad_value(argument: str, why: str) -> ArgumentError:
    return ArgumentError(f"`{argument}`: {why}", argument=argument)


def optional_text(argument: str, value: object) -> str | None:
    return None if value is None else _native.checked_text(argument, value)


def texts(argument: str, value: object) -> list[str]:
    if isinstance(value, str | bytes) or not isinstance(value, Iterable):
        raise wrong_type(argument, "a list", value)
    return [_native.checked_text(argument, item) for item in value]


def choice(argument: str, value: object, choices: tuple[str, ...]) -> str:
    text = _native.checked_text(argument, value)
    if text not in choices:
        raise bad_value(argument, f"it must be one of {', '.join(choices)}")
    return text


def flag(argument: str, value: object) -> bool:
    if not isinstance(value, bool):
        raise wrong_type(argument, "a bool", value)
    return value


def count(argument: str, value: object, *, bits: int = 32) -> int:
    if isinstance(value, bool) or not isinstance(value, int):
        raise wrong_type(argument, "an int", value)
    if not 0 <= value < 2**bits:
        raise bad_value(argument, "it is negative or far too large")
    return value


def money(argument: str, value: object) -> str:
    return _native.checked_amount(argument, value)


def duration(argument: str, value: object) -> str:
    if isinstance(value, timedelta):
        value = f"{max(value // timedelta(seconds=1), 0)}s"
    if not isinstance(value, str):
        raise wrong_type(argument, 'a timedelta or a str such as "5m"', value)
    return _native.checked_form("duration", argument, value)


def timeout_seconds(timeout: object) -> float:
    if timeout is None:
        return float("inf")
    if isinstance(timeout, timedelta):
        return timeout.total_seconds()
    if isinstance(timeout, bool) or not isinstance(timeout, int | float):
        raise wrong_type("timeout", "a timedelta or a number of seconds", timeout)
    if not 0 <= timeout <= timedelta.max.total_seconds():
        raise bad_value("timeout", "give zero or more seconds, or None to wait on")
    return timeout


def instant(argument: str, value: object) -> datetime:
    if not isinstance(value, datetime):
        raise wrong_type(argument, "an aware datetime", value)
    if value.utcoffset() is None:
        raise bad_value(argument, "the datetime is naive; give it a tzinfo, such as timezone.utc")
    if value.year not in _YEARS:
        raise bad_value(argument, "the datetime is too near the calendar's edge")
    return value.astimezone(timezone.utc)


def optional_instant(text: str | None) -> datetime | None:
    return None if text is None else _native.checked_instant(text)


def budget(*, cost: object, deadline: object, **counts: object) -> Json:
    return {
        "cost": None if cost is None else money("cost", cost),
        "deadline": None if deadline is None else duration("deadline", deadline),
        **{name: count(name, value) for name, value in counts.items() if value is not None},
    }


def delegation(argument: str, value: object) -> Json | None:
    return None if value is None else _native.checked_delegation(argument, value)
