"""What the native driver of a team leaves to Python: a caller's clock, waiting and unpickling."""

from __future__ import annotations

import os
import secrets
import time
from collections.abc import Callable
from datetime import datetime, timezone
from typing import TypeAlias

from kedalio import values
from kedalio._native import Driver, seed_ids

Clock: TypeAlias = Callable[[], datetime]

# A waiter polls the clock this often, since nothing says when a caller's clock has moved.
_POLL_SECONDS = 0.25


def read(clock: Clock | None) -> datetime:
    if clock is None:
        return datetime.now(timezone.utc)
    if not callable(clock):
        raise values.wrong_type("clock", "a function that returns a datetime", clock)
    return values.instant("clock", clock())


def wait(driver: Driver, is_over: Callable[[], bool], seconds: float) -> None:
    """Returns when `is_over` is true, or after `seconds` of real time."""
    give_up, events = time.monotonic() + seconds, 0
    while not is_over() and (left := give_up - time.monotonic()) > 0:
        events = driver.wait(events, min(left, _POLL_SECONDS))


def _unpickle(snapshot: str, log: list[str], clock: Clock | None) -> Driver:
    return Driver.restore(snapshot, log, clock)


def _seed_ids() -> None:
    seed_ids(secrets.randbits(64))


_seed_ids()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_seed_ids)
