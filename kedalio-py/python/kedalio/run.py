"""`Run`: one agent of a team, with its calls, money and inbox."""

from __future__ import annotations

import reprlib
from collections.abc import Mapping
from datetime import datetime, timedelta
from decimal import Decimal
from pathlib import Path
from typing import TYPE_CHECKING, Literal, TypeAlias

import kedalio
from kedalio import _native, values
from kedalio._driver import wait
from kedalio._handle import Handle
from kedalio.records import Budget, Mail, Ruling, Tokens, _lazy_ruling
from kedalio.values import AnyPath, Context, Duration, Json, Money, Place, Rules, RunState, Verdict

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from kedalio.request import Request

_LIVE = ("queued", "working", "waiting")


class Run(Handle):
    """One agent of a team. Its properties are always current.

    Repeating a command with the same `key` or `id` changes nothing; with other content it raises
    `ConflictError`. A command that takes `by` is the owner's, unless it names a run above this one.
    """

    __slots__ = ()

    def start(
        self,
        brief: str,
        *,
        delegation: Rules | None = None,
        cost: Money | None = None,
        depth: int | None = None,
        concurrent: int | None = None,
        agents: int | None = None,
        deadline: Duration | None = None,
        key: str | None = None,
        worktree: AnyPath | None = None,
        **context: Unpack[Context],
    ) -> Run:
        """Starts a child out of this run's budget, or raises `LimitError`.

        A `delegation` adds a level, which can only narrow. By default the child gets a share of
        the money, may start no others (`agents` is 1), and works where this run does.
        """
        child: Json = {
            "brief": _native.checked_text("brief", brief),
            "key": values.optional_text("key", key),
            "delegation": values.delegation("delegation", delegation),
            "budget": values.budget(
                cost=cost, depth=depth, concurrent=concurrent, agents=agents, deadline=deadline
            ),
        }
        if worktree is not None or context:
            worktree = self.worktree if worktree is None else worktree
            child["context"] = _native.checked_context(worktree, context)
        return Run(self._driver, self._driver.command("start_child", parent=self.id, child=child))

    def call(
        self,
        tool: str,
        input: Mapping[str, object],
        *,
        id: str | None = None,
        **place: Unpack[Place],
    ) -> Ruling:
        """Decides a call that the run is about to make. "ask" and "serious" open a request."""
        return self._ruling(*self._driver.call(self._id, id, tool, input, place))

    def check(self, tool: str, input: Mapping[str, object], **place: Unpack[Place]) -> Ruling:
        """What the run's rules alone say to a call. It opens no request."""
        return self._ruling(*self._driver.check(self._id, tool, input, place))

    def hold(self, max: Money, *, id: str | None = None) -> str:
        """Reserves the most that a model call can cost, or raises `LimitError`.

        Returns the id to settle it by, with `spend`.
        """
        return self._driver.hold(self._id, id, max)

    def spend(self, cost: Money, *, id: str | None = None, estimate: bool = False) -> None:
        """Books a cost, even past the budget or the run's end, and settles the hold `id`."""
        self._driver.spend(self._id, id, cost, values.flag("estimate", estimate))

    def wait_for_money(self, needs: Money, *, timeout: timedelta | float | None = None) -> bool:
        """After a refused hold, blocks while money may come back. Says whether it did.

        If none can, the run ends as out of budget.
        """
        self._wait(timeout, "await_money", needs=values.money("needs", needs))
        return not self._is_waiting() and self.is_live

    def fund(
        self,
        *,
        cost: Money | None = None,
        deadline: Duration | None = None,
        by: Actor = "owner",
        key: str | None = None,
    ) -> None:
        """Adds to the run's cost, or gives it a later deadline, counted from now."""
        extension = _extension(cost, deadline, key)
        self._driver.command("fund", by=self._name(by), run=self.id, extension=extension)

    def resume(
        self,
        *,
        cost: Money | None = None,
        deadline: Duration | None = None,
        by: Actor = "owner",
        key: str | None = None,
    ) -> None:
        """Funds a run that ran out of money or time, and restarts it."""
        extension = _extension(cost, deadline, key)
        self._driver.command("resume", by=self._name(by), run=self.id, extension=extension)

    def send(self, text: str, *, by: Actor = "owner", key: str | None = None) -> None:
        """Puts a message in this run's inbox."""
        text, key = _native.checked_text("text", text), values.optional_text("key", key)
        self._driver.command("send", by=self._name(by), to=self.id, text=text, key=key)

    def read(self) -> list[Mail]:
        """Takes every message out of the inbox, oldest first."""
        return [self._mail(*item) for item in self._driver.read(self.id)]

    def wait_for_mail(self, *, timeout: timedelta | float | None = None) -> list[Mail]:
        """Blocks until there is a message, or nobody is left who could write. Then reads it."""
        self._wait(timeout, "await_mail")
        return self.read()

    def rest(self, summary: str | None = None) -> None:
        """Ends the agent's turn: it goes on with a message, waits for children, or is done."""
        self._driver.command("rest", run=self.id, summary=values.optional_text("summary", summary))

    def finish(
        self,
        summary: str | None = None,
        *,
        outcome: Literal["done", "failed", "out_of_budget"] = "done",
    ) -> None:
        """Ends the run, and gives its unused money back. Its children go on."""
        end = values.choice("outcome", outcome, ("done", "failed", "out_of_budget"))
        summary = values.optional_text("summary", summary)
        self._driver.command("finish", run=self.id, outcome=end, summary=summary)

    def stop(self, summary: str | None = None, *, by: Actor = "owner") -> None:
        """Stops the run and everything below it."""
        summary = values.optional_text("summary", summary)
        self._driver.command("stop", by=self._name(by), run=self.id, summary=summary)

    @property
    def brief(self) -> str:
        """What it is to do."""
        return str(self._view()["brief"])

    @property
    def parent(self) -> Run | None:
        """The run that started it."""
        parent = self._view()["parent"]
        return None if parent is None else Run(self._driver, parent)

    @property
    def worktree(self) -> Path:
        """Where it works."""
        return Path(self._context()["worktree"])

    @property
    def state(self) -> RunState:
        """Whether it is "working" or "waiting", or the name of its end."""
        state: RunState = self._view()["state"]
        return state

    @property
    def is_live(self) -> bool:
        """Whether it has not ended."""
        return self.state in _LIVE

    @property
    def summary(self) -> str | None:
        """What it said at its end, or why it was ended."""
        return values.optional_text("summary", self._view()["summary"])

    @property
    def budget(self) -> Budget:
        """The limits of its subtree."""
        budget = self._view()["budget"]
        budget["deadline"] = _native.checked_instant(budget["deadline"])
        return Budget(**budget | {"cost": Decimal(budget["cost"])})

    @property
    def spent(self) -> Decimal:
        """What its subtree has spent."""
        return Decimal(self._view()["spent"])

    @property
    def held(self) -> Decimal:
        """What its subtree holds for calls in flight."""
        return Decimal(self._view()["held"])

    @property
    def available(self) -> Decimal:
        """Its cost, less its own spend and holds, less its children's shares."""
        return Decimal(self._view()["available"])

    @property
    def tokens(self) -> Tokens:
        """What its subtree's metered model calls have read and written."""
        return Tokens(**self._view()["tokens"])

    @property
    def started_at(self) -> datetime:
        """When it started."""
        return _native.checked_instant(self._view()["started_at"])

    @property
    def ended_at(self) -> datetime | None:
        """When it ended."""
        return values.optional_instant(self._view()["ended_at"])

    @property
    def inbox(self) -> list[Mail]:
        """Its unread messages, which stay until `read` takes them."""
        return [self._mail(*item) for item in self._driver.query("inbox", self.id)]

    def _view(self) -> Json:
        return self._driver.query("run", self.id)

    def _path_rules(self) -> _native.Chain:
        return self._driver.path_rules(self.id)

    def _context(self) -> Json:
        return self._driver.query("context", self.id)

    def _wait(self, timeout: object, command: str, **fields: object) -> None:
        seconds = values.timeout_seconds(timeout)
        self._driver.command(command, run=self.id, **fields)
        wait(self._driver, lambda: not self._is_waiting(), seconds)

    def _is_waiting(self) -> bool:
        return self._driver.query("awaited", self.id) is not None

    def _request(self, id: str | None) -> Request | None:
        return None if id is None else kedalio.Request(self._driver, id)

    def _ruling(self, verdict: Verdict, reasons: _native.Reasons, request: str | None) -> Ruling:
        return _lazy_ruling(verdict, reasons, self._request(request))

    def _mail(self, mail: Json, text: str) -> Mail:
        sender = mail.get("from") or mail.get("run")
        return Mail(
            number=mail["number"],
            kind=mail["kind"],
            text=text,
            sender=sender and self._actor(sender),
            body=mail.get("text") or mail.get("summary") or mail.get("note"),
            request=self._request(mail.get("request")),
        )

    def __repr__(self) -> str:
        view = self._view()
        brief = reprlib.repr(view["brief"])
        return f"<Run {self.id} {brief}: {view['state']}, ${view['available']} available>"


Actor: TypeAlias = Run | Literal["owner"]
"""Who gives a command or has a request to answer."""


def _extension(cost: object, deadline: object, key: object) -> Json:
    return values.budget(cost=cost, deadline=deadline) | {"key": values.optional_text("key", key)}
