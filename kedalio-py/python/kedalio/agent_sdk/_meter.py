"""Books the cost that an Agent SDK agent reports on its run."""

from decimal import Decimal

from claude_agent_sdk import Message, ResultMessage

from kedalio import Run, _native


class Meter:
    """Books an agent's cost on its run, as an estimate: it is the engine's own count."""

    def __init__(self, run: Run) -> None:
        self._run = run
        self._totals: dict[str, Decimal] = {}

    def book(self, message: Message) -> None:
        """Give it every message. Each result adds what its session has cost since the last."""
        if not isinstance(message, ResultMessage) or message.total_cost_usd is None:
            return
        total = f"{message.total_cost_usd:.9f}"
        cost = _native.added_cost(f"{self._totals.get(message.session_id, 0):.9f}", total)
        # A total of zero counts too: it shows that the engine has reset its counter.
        self._totals[message.session_id] = Decimal(total)
        if message.total_cost_usd:
            self._run.spend(cost, estimate=True)
