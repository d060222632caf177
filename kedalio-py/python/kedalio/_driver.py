"""Drives a team's native state machine, with a clock, a lock and a log of events."""

from __future__ import annotations

import json
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime, timezone
from typing import Any, TypeAlias

from kedalio import values
from kedalio._native import Machine

Clock: TypeAlias = Callable[[], datetime]

# A waiter polls the clock this often, since nothing says when a caller's clock has moved.
_POLL_SECONDS = 0.25


def read(clock: Clock | None) -> datetime:
    if clock is None:
        return datetime.now(timezone.utc)
    if not callable(clock):
        raise values.wrong_type("clock", "a function that returns a datetime", clock)
    return values.instant("clock", clock())


class Driver:
    def __init__(self, machine: Machine, log: list[str], clock: Clock | None) -> None:
        self._machine = machine
        self._changed = threading.Condition()
        self._now = read(clock)
        self.log = log
        self.clock = clock

    @contextmanager
    def current(self) -> Iterator[Machine]:
        """Locks the machine, and first does whatever has fallen due."""
        # The clock is the caller's code, so it never runs under the lock.
        now = read(self.clock)
        with self._changed:
            # Another thread may have overtaken this one, or the clock may have been set back.
            self._now = max(self._now, now)
            self._record(self._machine.handle_timeout(self._now))
            yield self._machine

    def command(self, kind: str, /, **fields: object) -> Any:
        with self.current():
            return self.handle(kind, **fields)

    def handle(self, kind: str, /, **fields: object) -> Any:
        """Gives a command from inside `current`."""
        reply, events = self._machine.handle(self._now, json.dumps({"type": kind, **fields}))
        self._record(events)
        return reply

    def wait(self, is_over: Callable[[Machine], bool], seconds: float) -> None:
        """Returns when `is_over` is true, or after `seconds` of real time."""
        give_up = time.monotonic() + seconds
        while True:
            with self.current() as machine:
                left = give_up - time.monotonic()
                if is_over(machine) or left <= 0:
                    return
                self._changed.wait(min(left, _POLL_SECONDS))

    def _record(self, events: list[str]) -> None:
        if events:
            self.log.extend(events)
            self._changed.notify_all()

    def __reduce__(self) -> tuple[object, ...]:
        with self.current() as machine:
            return _unpickle, (machine.snapshot(), self.log.copy(), self.clock)


def _unpickle(snapshot: str, log: list[str], clock: Clock | None) -> Driver:
    return Driver(Machine.restore(snapshot), log, clock)
