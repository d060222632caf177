"""`Request`: a tool call that waits for an ancestor's or the owner's answer."""

from __future__ import annotations

import reprlib
from datetime import datetime, timedelta
from typing import Any, get_args

from kedalio import _native, values
from kedalio._driver import wait
from kedalio._handle import Handle
from kedalio.records import Handover, Reason, _from_json
from kedalio.run import Actor, Run
from kedalio.values import Answer, Json, RequestState


class Request(Handle):
    """A call that its run's own rules do not allow. Its properties are always current.

    It goes to the nearest ancestor whose rules allow it, climbs when that one is silent, and
    reaches the owner last. The call may run only once the state is "allowed".
    """

    __slots__ = ()

    def answer(
        self,
        answer: Answer,
        *,
        by: Actor = "owner",
        note: str | None = None,
        passkey: str | None = None,
    ) -> None:
        """Answers as its holder or as the owner. The first answer stands.

        "allow" covers this call, "session" the same call until the run ends, and "deny" the same
        call for ten minutes. To allow a serious request, verify the owner's passkey for it
        yourself, and give that credential's name as `passkey`.
        """
        credential = values.optional_text("passkey", passkey)
        self._driver.command(
            "answer",
            by=self._name(by),
            request=self.id,
            answer=values.choice("answer", answer, get_args(Answer)),
            note=values.optional_text("note", note),
            passkey={"request": self.id, "credential": credential} if credential else None,
        )

    def pass_up(self, *, by: Run, note: str | None = None) -> None:
        """Sends it on from its holder, without waiting for the time-out."""
        note = values.optional_text("note", note)
        self._driver.command("pass_up", by=self._name(by), request=self.id, note=note)

    def wait(self, *, timeout: timedelta | float | None = None) -> bool:
        """Blocks until it ends or `timeout` passes, and says whether the call may run."""
        seconds = values.timeout_seconds(timeout)
        wait(self._driver, lambda: self.state != "pending", seconds)
        return self.state == "allowed"

    @property
    def run(self) -> Run:
        """The run that asks."""
        return Run(self._driver, self._view()["run"])

    @property
    def tool(self) -> str:
        """The tool that it wants to use."""
        return str(self._view()["call"]["tool"])

    @property
    def input(self) -> dict[str, Any]:
        """The tool's exact input."""
        return dict(self._view()["call"]["input"])

    @property
    def serious(self) -> bool:
        """Whether allowing it takes the owner's passkey."""
        return bool(self._view()["serious"])

    @property
    def reasons(self) -> tuple[Reason, ...]:
        """Why the run's rules did not allow it."""
        return tuple(_from_json(Reason, self._view()["reasons"]))

    @property
    def state(self) -> RequestState:
        """Whether it still waits, or how it ended."""
        state: RequestState = self._view()["state"]
        return state

    @property
    def holder(self) -> Actor:
        """Who has it, or had it last."""
        return self._actor(self._view()["holder"])

    @property
    def due(self) -> datetime | None:
        """When it climbs or lapses, if its holder stays silent."""
        return values.optional_instant(self._view()["due"])

    @property
    def note(self) -> str | None:
        """What the agent is told along with its end."""
        return values.optional_text("note", self._view()["note"])

    @property
    def answered_by(self) -> Actor | None:
        """Who answered, if anyone did."""
        by = (self._view()["closing"] or {}).get("by")
        return None if by is None else self._actor(by)

    @property
    def trail(self) -> tuple[Handover, ...]:
        """Every holder so far."""
        return tuple(
            Handover(
                at=_native.checked_instant(step["at"]),
                holder=self._actor(step["holder"]),
                cause=step["cause"],
                text=step["text"],
                note=step["note"],
            )
            for step in self._view()["trail"]
        )

    def _view(self) -> Json:
        return self._driver.query("request", self.id)

    def __repr__(self) -> str:
        view = self._view()
        call = f"{view['call']['tool']!r} {reprlib.repr(view['call']['input'])}"
        return f"<Request {self.id} for {call}: {view['state']}, with {view['holder']}>"
