"""Decides an SDK agent's tool calls with a chain or a run, and asks the embedder about the rest.

Stored pickles of `Question` name this module, so it keeps its name.
"""

from __future__ import annotations

import copy
import inspect
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Protocol, TypeAlias

import anyio
import anyio.to_thread

from kedalio import Chain, ConflictError, ForbiddenError, Reason, Request, Run, Verdict
from kedalio.agent_sdk._location import location_of
from kedalio.values import Json

_POLL_SECONDS = 0.1


@dataclass(frozen=True, slots=True)
class Question:
    """A call that the rules neither allow nor deny."""

    tool: str
    input: dict[str, Any]
    verdict: Verdict
    """Either "ask", or in a team "serious", which only `request.answer` can allow."""
    reasons: tuple[Reason, ...]
    request: Request | None
    """In a team, the request that it opened. An answer given there stands."""


OnAsk: TypeAlias = Callable[[Question], bool | Awaitable[bool]]
"""Only True allows the call. A plain function runs in a worker thread, so it may block."""


async def wait_for_answer(question: Question) -> bool:
    """An `on_ask` that lets a request climb, until something else in your program answers it."""
    request = question.request
    while request is not None and request.state == "pending":  # noqa: ASYNC110 - any thread may answer
        await anyio.sleep(_POLL_SECONDS)
    return request is not None and request.state == "allowed"


class Judge(Protocol):
    context: Json

    async def refusal(self, tool: str, input: Json, cwd: str) -> str | None:
        """What the agent is told, or None if the call may run."""

    def is_live(self) -> bool:
        """Whether the agent may take another step."""


@dataclass
class ChainJudge:
    chain: Chain
    context: Json
    on_ask: OnAsk | None

    async def refusal(self, tool: str, input: Json, cwd: str) -> str | None:
        rules = self.chain
        place = await anyio.to_thread.run_sync(location_of, rules, tool, input, self.context, cwd)
        decision = self.chain.check(tool, input, **self.context | place)
        # A chain has no owner to confirm a serious call, so nobody is asked about one.
        if decision.verdict != "ask":
            return None if decision else _denial(decision.reasons)
        question = Question(tool, copy.deepcopy(input), "ask", decision.reasons, None)
        return None if await _allows(self.on_ask, question) else _denial(question.reasons)

    def is_live(self) -> bool:
        return True


class RunJudge:
    def __init__(self, run: Run, on_ask: OnAsk | None) -> None:
        self.run = run
        self.context = run._context()
        self.on_ask = on_ask

    async def refusal(self, tool: str, input: Json, cwd: str) -> str | None:
        rules = self.run._path_rules()
        place = await anyio.to_thread.run_sync(location_of, rules, tool, input, self.context, cwd)
        ruling = self.run.call(tool, input, **place)
        request = ruling.request
        if request is None:
            return None if ruling else _denial(ruling.reasons)
        question = Question(tool, request.input, ruling.verdict, ruling.reasons, request)
        try:
            if await _allows(self.on_ask, question):
                with suppress(ConflictError, ForbiddenError):
                    request.answer("allow")
        finally:
            # No request outlives its call, also after an error or an interrupt.
            with suppress(ConflictError):
                request.answer("deny")
        if request.state == "allowed" and self.run.is_live:
            return None
        return _denial(ruling.reasons, request.note)

    def is_live(self) -> bool:
        return self.run.is_live


async def _allows(on_ask: OnAsk | None, question: Question) -> bool:
    if on_ask is None:
        return False
    answer = await anyio.to_thread.run_sync(on_ask, question, abandon_on_cancel=True)
    return (await answer if inspect.isawaitable(answer) else answer) is True


def _denial(reasons: tuple[Reason, ...], note: str | None = None) -> str:
    return "\n".join(["Denied." if note is None else f"Denied. Note: {note}", *map(str, reasons)])
