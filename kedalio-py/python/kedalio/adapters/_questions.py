"""Puts a call that the rules neither allow nor deny to the embedder."""

from __future__ import annotations

import inspect
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any, TypeAlias

import anyio

from kedalio import Reason, Request, Verdict
from kedalio.adapters._threads import in_thread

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
    """In an embedded team, the request that it opened. An answer given there stands."""


@dataclass(frozen=True, slots=True)
class ServerQuestion(Question):
    """A question on a server's run. A run cannot allow its own call, so True only lets it wait."""

    request_id: str
    """The request that it opened on the server."""


OnAsk: TypeAlias = Callable[[Question], bool | Awaitable[bool]]
"""Only True allows the call. A plain function runs in a worker thread, so it may block."""


async def wait_for_answer(question: Question) -> bool:
    """An `on_ask` that lets a request climb, until something else answers it."""
    request = question.request
    if request is None:
        return isinstance(question, ServerQuestion)
    while request.state == "pending":  # noqa: ASYNC110 - any thread may answer
        await anyio.sleep(_POLL_SECONDS)
    return request.state == "allowed"


async def says_yes(on_ask: OnAsk | None, question: Question) -> bool:
    if on_ask is None:
        return False
    is_async = inspect.iscoroutinefunction(on_ask)
    answer = on_ask(question) if is_async else await in_thread(on_ask, question)
    return (await answer if inspect.isawaitable(answer) else answer) is True
