"""Books the cost that an Agent SDK agent reports on its run."""

import threading
from collections import deque
from decimal import Decimal

from claude_agent_sdk import Message, ResultMessage

from kedalio import Run, _native

# The latest sessions whose calls a proxy has booked.
_booked: deque[str] = deque(maxlen=10_000)
_lock = threading.Lock()


def note_booked(session: str | None) -> None:
    with _lock:
        if session is not None and session not in _booked:
            _booked.append(session)


class Meter:
    """Books the cost of an agent under a `Chain`, as an estimate: it is the engine's own count.

    It passes over an agent that is `governed` under a run, whose calls are booked already.
    """

    def __init__(self, run: Run) -> None:
        self._run = run
        self._totals: dict[str, Decimal] = {}

    def book(self, message: Message) -> None:
        """Give it every message. Each result adds what its session has cost since the last."""
        if not isinstance(message, ResultMessage) or message.total_cost_usd is None:
            return
        with _lock:
            if message.session_id in _booked:
                return
        total = f"{message.total_cost_usd:.9f}"
        cost = _native.added_cost(f"{self._totals.get(message.session_id, 0):.9f}", total)
        # A total of zero counts too: it shows that the engine has reset its counter.
        self._totals[message.session_id] = Decimal(total)
        if message.total_cost_usd:
            self._run.spend(cost, estimate=True)
