"""The immutable records that Kedalio returns, such as reasons, rulings and events."""

from __future__ import annotations

import json
from collections.abc import Iterable
from dataclasses import dataclass, field, fields
from datetime import datetime
from decimal import Decimal
from typing import TYPE_CHECKING, Any, Literal, TypedDict, TypeVar

if TYPE_CHECKING:
    from kedalio._native import Reasons
    from kedalio.request import Request
    from kedalio.run import Actor
    from kedalio.values import Json, Verdict

_Record = TypeVar("_Record", "Reason", "Part", "Suggestion", "Lint")


class ReasonFields(TypedDict, total=False):
    """The fields that come with some kinds of reason. docs/rules.md says which."""

    list: Verdict
    owner: bool
    variable: str
    writes: bool
    path: str
    count: int
    option: str | None
    branch: str
    engine: str
    request: str
    note: str | None
    tool: str
    field: str


@dataclass(frozen=True, slots=True)
class Reason:
    """Why one part of a call got its verdict."""

    part: str
    """The command, file or tool that was judged."""
    level: int | None
    """The level that decided, from 0 at the root. None for a guard or a rule of the owner's."""
    rule: str | None
    """The rule that decided, as it was written."""
    text: str
    kind: str | None = field(default=None, kw_only=True, compare=False)
    """A stable name, such as "matches_rule". None in a reason that was saved without one."""
    fields: ReasonFields = field(default_factory=ReasonFields, kw_only=True, compare=False)
    """The fields of its kind, such as the `branch` of "protected_branch"."""

    def __str__(self) -> str:
        return f"{self.part}: {self.text}" + ("" if self.rule is None else f": {self.rule}")


@dataclass(frozen=True, slots=True)
class Part(Reason):
    """One command that a call runs, or one file that it touches, with its own verdict."""

    verdict: Verdict


def _restore_reason(reason: Reason, state: list[object]) -> None:
    """A pickle lists values by position, and one from version 0.1.0 lacks `kind` and `fields`."""
    names = [attribute.name for attribute in fields(reason)]
    if len(state) < len(names):
        at = names.index("kind")
        state = [*state[:at], None, {}, *state[at:]]
    for name, value in zip(names, state, strict=True):
        object.__setattr__(reason, name, value)


# Python 3.10's `dataclass` would overwrite a `__setstate__` in the class's body.
Reason.__setstate__ = Part.__setstate__ = _restore_reason  # type: ignore[attr-defined]


@dataclass(frozen=True, slots=True)
class Suggestion:
    """An `allow` rule, and how many of the calls need it."""

    rule: str
    calls: int


@dataclass(frozen=True, slots=True)
class Lint:
    """One thing to mend in a set of rules."""

    file: str
    """The path, or for rules that are in no file, a name such as "sources[0]"."""
    line: int
    kind: Literal["invalid", "never_matches", "not_portable", "too_broad", "shadowed", "repeated"]
    rule: str | None
    message: str
    fix: str

    def __str__(self) -> str:
        return f"{self.file}:{self.line}: {self.message}; {self.fix}"


class _LazyReasons:
    """Fills the slot `reasons` when it is first read, since most callers want only the verdict."""

    __slots__ = ("_reasons",)

    # A type checker that saw this would accept every attribute.
    if not TYPE_CHECKING:

        def __getattr__(self, name: str) -> tuple[Reason, ...]:
            if name == "reasons":
                object.__setattr__(self, name, self._reasons.read())
            return object.__getattribute__(self, name)


@dataclass(frozen=True, slots=True)
class Ruling(_LazyReasons):
    """The verdict on a run's call. It is true only when the call may run at once."""

    verdict: Verdict
    reasons: tuple[Reason, ...]
    request: Request | None
    """What the call waits for, after "ask" or "serious"."""

    def __bool__(self) -> bool:
        return self.verdict == "allow"


def _lazy_ruling(verdict: Verdict, reasons: Reasons, request: Request | None) -> Ruling:
    ruling = object.__new__(Ruling)
    object.__setattr__(ruling, "verdict", verdict)
    object.__setattr__(ruling, "_reasons", reasons)
    object.__setattr__(ruling, "request", request)
    return ruling


@dataclass(frozen=True, slots=True)
class Budget:
    """The limits over a run and everything below it. The counts include the run itself."""

    cost: Decimal
    depth: int
    concurrent: int
    agents: int
    deadline: datetime


@dataclass(frozen=True, slots=True)
class Tokens:
    """The tokens of many model calls, as their providers counted them."""

    input: int
    output: int
    free: int
    """What models that cost nothing have read, written and hold. The team's `tokens` bounds it."""


@dataclass(frozen=True, slots=True)
class Handover:
    """A request reaching a holder."""

    at: datetime
    holder: Actor
    cause: Literal["opened", "serious", "timed_out", "passed_up", "holder_gone", "rules_changed"]
    text: str
    """Why it moved, in words."""
    note: str | None
    """What the previous holder said in passing it up."""


@dataclass(frozen=True, slots=True)
class Mail:
    """An item in a run's inbox."""

    number: int
    kind: Literal["result", "message", "request", "answered", "warning", "resumed", "follow_up"]
    text: str
    """The whole item in words, for the agent to read. What other agents wrote is quoted."""
    sender: Actor | None
    """The run that ended or asks, or whoever wrote."""
    body: str | None
    """A message's own text, a result's summary, or the note that a request came with."""
    request: Request | None

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True, slots=True)
class Event:
    """One change to a team. `Team.replay` rebuilds a team from them all."""

    type: str
    """Such as "run_started", "spent" or "request_held"."""
    at: datetime
    line: str = field(repr=False)
    """The whole event as one line of JSON, for a log."""

    @property
    def data(self) -> dict[str, Any]:
        """Its other fields, as JSON has them."""
        items = json.loads(self.line).items()
        return {key: value for key, value in items if key not in {"type", "at"}}


def _from_json(record: type[_Record], objects: Iterable[Json]) -> list[_Record]:
    """The keys that a record has no attribute for are the `fields` of a reason's kind."""
    names = record.__dataclass_fields__.keys() - {"fields"}

    def build(values: Json) -> _Record:
        own = {name: values.pop(name) for name in names & values.keys()}
        if values:
            own["fields"] = values
        return record(**own)

    return [build(values) for values in objects]
