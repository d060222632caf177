"""`Team`: a tree of agents' runs under one budget."""

from __future__ import annotations

import json
import secrets
from collections.abc import Iterable
from datetime import datetime
from decimal import Decimal
from typing import TYPE_CHECKING

from kedalio import _native, values
from kedalio._driver import Clock, read
from kedalio._native import Driver
from kedalio.records import Event
from kedalio.request import Request
from kedalio.run import Run
from kedalio.values import AnyPath, Context, Duration, Json, Money, OwnerRules, Rules, RunState

if TYPE_CHECKING:
    from typing_extensions import Unpack


class Team:
    """A tree of runs with its budget, inboxes and requests. Threads may share it.

    It starts no thread of its own: whatever has fallen due happens when it is next used.
    """

    __slots__ = ("__weakref__", "_driver")

    def __init__(
        self,
        brief: str,
        *,
        delegation: Rules | None = None,
        project: Rules | None = None,
        owner: OwnerRules | None = None,
        cost: Money | None = None,
        depth: int | None = None,
        concurrent: int | None = None,
        agents: int | None = None,
        deadline: Duration | datetime | None = None,
        tokens: int | None = None,
        answer_within: Duration | None = None,
        owner_answer_within: Duration | None = None,
        id: str | None = None,
        clock: Clock | None = None,
        worktree: AnyPath | None = None,
        **context: Unpack[Context],
    ) -> None:
        """Starts a team with its lead.

        Args:
            brief: What the lead is to do.
            delegation: What the lead may do. With no level at all, only the baseline.
            project: A level above the lead's, which `govern` can replace.
            owner: `ask`, `serious` and `deny` lists that restrict every run.
            cost: Dollars for the whole team: 10 by default.
            depth: Levels, the lead's included: 3.
            concurrent: Runs that can be live at once: 4.
            agents: Runs that can ever start: 20.
            deadline: When live runs expire: in 24 hours.
            tokens: What models that cost nothing may read and write in all: 25 million.
            answer_within: How long a request waits for a run before it climbs: 5 minutes.
            owner_answer_within: How long one waits for the owner: until the deadline.
            id: Up to 64 lower-case letters and digits: random by default.
            clock: Returns the time as an aware datetime: the real clock by default.
            worktree: Where the lead works. Without one, only relative paths are inside it.
            **context: More about where it works, as in `Context`.
        """
        now = read(clock)
        if isinstance(deadline, datetime):
            deadline = values.instant("deadline", deadline) - now
        timeouts = {"answer_within": answer_within, "owner_answer_within": owner_answer_within}
        spec: Json = {
            "brief": _native.checked_text("brief", brief),
            "delegation": values.delegation("delegation", delegation),
            "budget": values.budget(
                cost=cost, depth=depth, concurrent=concurrent, agents=agents, deadline=deadline
            ),
            **{
                key: values.duration(key, span)
                for key, span in timeouts.items()
                if span is not None
            },
        }
        if tokens is not None:
            spec["budget"]["tokens"] = values.count("tokens", tokens, bits=64)
        if worktree is not None or context:
            # With no worktree, a misspelt keyword is likelier than a forgotten path.
            _native.checked_context("/", dict.fromkeys(context))
            spec["context"] = _native.checked_context(worktree, context)
        name = secrets.token_hex(5) if id is None else _native.checked_form("team", "id", id)
        governance = json.dumps(_governance(project, owner, None))
        self._driver = Driver.start(now, name, json.dumps(spec), governance, clock)

    @classmethod
    def restore(cls, snapshot: str | bytes, *, clock: Clock | None = None) -> Team:
        """The team of a `snapshot`. Raises `SnapshotError` if that is damaged."""
        return cls._driven_by(Driver.restore(snapshot, [], clock))

    @classmethod
    def replay(cls, events: Iterable[Event | str], *, clock: Clock | None = None) -> Team:
        """A team rebuilt from all of its events, or their lines. Nothing is decided again."""
        if isinstance(events, str | bytes) or not isinstance(events, Iterable):
            raise values.wrong_type("events", "a list", events)
        lines = (event.line if isinstance(event, Event) else event for event in events)
        return cls._driven_by(Driver.replay(lines, clock))

    @classmethod
    def _driven_by(cls, driver: Driver) -> Team:
        team = cls.__new__(cls)
        team._driver = driver
        return team

    def snapshot(self) -> str:
        """The whole state as JSON, for `restore`."""
        return self._driver.snapshot()

    def events(self, start: int = 0) -> list[Event]:
        """What has changed since the team was started or restored, from event number `start`."""
        lines = self._driver.lines(values.count("start", start))
        pairs = ((line, json.loads(line)) for line in lines)
        return [
            Event(data["type"], _native.checked_instant(data["at"]), line) for line, data in pairs
        ]

    def tick(self) -> datetime | None:
        """Does what has fallen due, and says when something next will."""
        return values.optional_instant(self._driver.query("due"))

    def govern(
        self,
        *,
        project: Rules | None = None,
        owner: OwnerRules | None = None,
        protected: Iterable[str] | None = None,
    ) -> None:
        """Replaces what is named, and decides pending requests again by it.

        The `protected` branches are beside those in each run's context.
        """
        self._driver.govern(json.dumps(_governance(project, owner, protected)))

    def stop(self, summary: str | None = None) -> None:
        """Stops every run, as the owner."""
        self.lead.stop(summary)

    def run(self, id: str) -> Run:
        """The run with this id. Raises `NotFoundError` if there is none."""
        id = _native.checked_form("run", "id", id)
        return Run(self._driver, self._driver.query("run", id)["id"])

    def request(self, id: str) -> Request:
        """The request with this id, pending or ended."""
        id = _native.checked_form("request", "id", id)
        return Request(self._driver, self._driver.query("request", id)["id"])

    @property
    def id(self) -> str:
        """Its name, with which the ids of its runs and requests begin."""
        return str(self.lead._view()["team"])

    @property
    def lead(self) -> Run:
        """Its first run."""
        return Run(self._driver, self._driver.lead())

    @property
    def runs(self) -> list[Run]:
        """Every run: the lead first, and each parent right before its children."""
        return [Run(self._driver, run["id"]) for run in self._view()["runs"]]

    @property
    def pending(self) -> list[Request]:
        """The requests that wait for an answer, oldest first."""
        return [Request(self._driver, id) for id in self._driver.query("pending")]

    @property
    def state(self) -> RunState:
        """Live while any run is, and then its lead's end."""
        state: RunState = self._view()["state"]
        return state

    @property
    def spent(self) -> Decimal:
        """What all its runs have spent."""
        return self.lead.spent

    def _view(self) -> Json:
        return self._driver.query("team")

    def __repr__(self) -> str:
        view = self._view()
        money = f"${view['spent']} of ${view['budget']['cost']} spent"
        return f"<Team {view['id']}: {view['state']}, {len(view['runs'])} run(s), {money}>"


def _governance(project: object, owner: object, protected: object) -> Json:
    named = {
        "delegation": values.delegation("project", project),
        "restrictions": None if owner is None else [_native.checked_owner(owner)],
        "protected": None if protected is None else values.texts("protected", protected),
    }
    return {key: value for key, value in named.items() if value is not None}
