"""The hard budget: a hold before each model call, and its cost booked after it."""

from __future__ import annotations

import json
import threading
import uuid
from collections.abc import AsyncIterator, Iterable, Iterator
from contextlib import asynccontextmanager, contextmanager

from kedalio import ConflictError, ServerError, _native
from kedalio.adapters._prices import Price
from kedalio.adapters._runs import AnyRun
from kedalio.adapters._threads import finally_in_thread, in_thread
from kedalio.values import Json

# The errors of httpx, which both providers' clients use, that come before a request is sent.
_NOT_SENT = ("ConnectError", "ConnectTimeout", "PoolTimeout")
_NOTHING_SPENT = {"cost": "0", "estimate": False, "tokens": {"input": 0, "output": 0}}


class Budget:
    """Meters one agent's model calls on its run."""

    def __init__(self, run: AnyRun, prices: Iterable[Price] | None) -> None:
        self.run = run
        self.meter = run.meter(prices)
        self._unbooked: dict[str, Json] = {}

    def hold(self, id: str, call: _native.ModelCall) -> str:
        """Gives the call's allowance. What a server's outage has left unbooked is booked first."""
        for earlier, settlement in self._unbooked.copy().items():
            self.book(earlier, settlement)
        try:
            return self.run.hold_call(id, self.meter, call)
        except ServerError:
            # Perhaps only the answer was lost.
            self._unbooked[id] = _NOTHING_SPENT
            raise

    def book(self, id: str, settlement: Json) -> None:
        try:
            self.run.spend(id, settlement)
        except ServerError:
            self._unbooked[id] = settlement
            raise
        self._unbooked.pop(id, None)

    @contextmanager
    def holding(self, description: Json) -> Iterator[HeldCall]:
        """Holds a described call for the length of the block, or raises `LimitError`."""
        call = self._describe(description)
        try:
            call.hold()
            yield call
        finally:
            call.settle()

    @asynccontextmanager
    async def holding_async(self, description: Json) -> AsyncIterator[HeldCall]:
        call = self._describe(description)
        async with finally_in_thread(call.settle):
            await in_thread(call.hold)
            yield call

    def _describe(self, description: Json) -> HeldCall:
        return HeldCall(self, self.meter.describe(json.dumps(description, default=str)))


class HeldCall:
    """One model call. Unless it is told how it went, it is booked at its worst case."""

    def __init__(self, budget: Budget, native: _native.ModelCall) -> None:
        self.native = native
        self.output_limit = 0
        self._budget = budget
        # A cancelled task settles while its thread may still be holding.
        self._lock = threading.Lock()
        self._hold: str | None = None
        self._is_over = False

    def hold(self) -> None:
        run, id = self._budget.run, uuid.uuid4().hex
        with self._lock:
            if self._is_over:
                raise ConflictError("the model call was given up", code="closed")
            allowance = self._budget.hold(id, self.native)
            self.output_limit = self.native.grant(run.id, allowance)
            self._hold = id

    def settle(self) -> None:
        with self._lock:
            id, self._hold, self._is_over = self._hold, None, True
            if id is not None:
                self._budget.book(id, json.loads(self._budget.meter.settle(self.native)))

    def report(self, **usage: object) -> None:
        """Takes the final counts of a whole response."""
        self.native.report(json.dumps(usage))

    def failed(self, error: BaseException) -> None:
        """Takes what a provider's client raised, which a framework may have wrapped."""
        cause: BaseException | None = error
        while cause is not None:
            # A framework gives an error in mid-stream a status too. The response's own is 200 then.
            status = getattr(getattr(cause, "response", None), "status_code", None)
            if isinstance(status, int):
                return self.native.refused(status, None)
            if type(cause).__name__ in _NOT_SENT:
                return self.native.not_sent()
            cause = cause.__cause__
        return None
