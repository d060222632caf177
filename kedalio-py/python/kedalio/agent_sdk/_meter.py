"""Booking what an SDK agent says that it has spent."""

from decimal import Decimal

from claude_agent_sdk import Message, ResultMessage

from kedalio import Run


class Meter:
    """Books an agent's cost on its run, as an estimate: it is the engine's own count."""

    def __init__(self, run: Run) -> None:
        self._run = run
        self._totals: dict[str, Decimal] = {}

    def book(self, message: Message) -> None:
        """Give it every message. Each result adds what its session has cost since the last."""
        if not isinstance(message, ResultMessage) or not message.total_cost_usd:
            return
        total = Decimal(f"{message.total_cost_usd:.9f}")
        booked = self._totals.get(message.session_id, Decimal())
        self._totals[message.session_id] = total
        # The engine counts from zero again when a session is resumed after a kill.
        self._run.spend(total - booked if total >= booked else total, estimate=True)
