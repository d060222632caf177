"""Joins blocking work, such as a call to a server, with an event loop."""

from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from typing import Any, TypeVar

import anyio
import anyio.from_thread
import anyio.to_thread

_Result = TypeVar("_Result")


async def in_thread(work: Callable[..., _Result], *arguments: Any) -> _Result:
    """If this is cancelled, `work` goes on alone."""
    # Under the usual limit on threads, calls that wait for an answer could hold up all others.
    limiter = anyio.CapacityLimiter(1)
    return await anyio.to_thread.run_sync(work, *arguments, abandon_on_cancel=True, limiter=limiter)


@asynccontextmanager
async def finally_in_thread(close: Callable[[], None]) -> AsyncIterator[None]:
    """Runs `close` however the block ends. It must be safe to repeat."""
    try:
        yield
    finally:
        try:
            with anyio.CancelScope(shield=True):
                await in_thread(close)
        except anyio.get_cancelled_exc_class():
            # No shield stops asyncio's own `cancel`, and the thread may not have started.
            close()
            raise


def blocking(work: Callable[..., Awaitable[_Result]], *arguments: Any) -> _Result:
    """Runs `work` on a loop of its own, since this thread may have one already."""
    with anyio.from_thread.start_blocking_portal() as portal:
        return portal.call(work, *arguments)
