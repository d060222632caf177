"""A run's ruling on one tool call, from the verdict to the end of any request that it opens."""

from __future__ import annotations

import uuid
from contextlib import suppress
from typing import Any

from kedalio import ConflictError, ForbiddenError, Reason, Run, ServerRun, _native
from kedalio.adapters._questions import OnAsk, Question, ServerQuestion, says_yes
from kedalio.adapters._threads import in_thread
from kedalio.records import _from_json
from kedalio.values import Json

_WAIT_SECONDS = 30


def denial(reasons: tuple[Reason, ...], note: str | None = None) -> str:
    return "\n".join(["Denied." if note is None else f"Denied. Note: {note}", *map(str, reasons)])


class EmbeddedRuling:
    def __init__(self, run: Run, tool: str, input: Json, place: Any) -> None:
        self._run = run
        self._ruling = run.call(tool, input, **place)

    async def ask(self, on_ask: OnAsk | None) -> None:
        ruling, request = self._ruling, self._ruling.request
        if request is None:
            return
        question = Question(request.tool, request.input, ruling.verdict, ruling.reasons, request)
        if await says_yes(on_ask, question):
            with suppress(ConflictError, ForbiddenError):
                request.answer("allow")

    def close(self) -> None:
        if self._ruling.request is not None:
            with suppress(ConflictError):
                self._ruling.request.answer("deny")

    def refusal(self) -> str | None:
        ruling, request = self._ruling, self._ruling.request
        if request is None:
            return None if ruling else denial(ruling.reasons)
        if request.state == "allowed" and self._run.is_live:
            return None
        return denial(ruling.reasons, request.note)


class ServerRuling:
    def __init__(self, run: ServerRun, tool: str, input: Json, place: Json) -> None:
        self._run = run
        self._call: Json = {
            "tool": _native.checked_text("tool", tool),
            "input": _native.checked_input(input),
            "context": place,
        }
        self._decide()

    def _decide(self) -> None:
        call = {"id": uuid.uuid4().hex, **self._call}
        ruling = self._run._send(f"/runs/{self._run.id}/calls", call)
        self._verdict, self._request_id = ruling["verdict"], ruling.get("request")
        self._reasons = tuple(_from_json(Reason, ruling["reasons"]))
        self._request: Json = {"state": "pending" if self._request_id else None}

    async def ask(self, on_ask: OnAsk | None) -> None:
        if self._request_id is None:
            return
        tool, input = self._call["tool"], _native.checked_input(self._call["input"])
        question = ServerQuestion(tool, input, self._verdict, self._reasons, None, self._request_id)
        if on_ask is not None and not await says_yes(on_ask, question):
            return
        while self._request["state"] == "pending":
            path = f"/requests/{self._request_id}?wait={_WAIT_SECONDS}"
            self._request = await in_thread(self._run._send, path)

    def close(self) -> None:
        """A run's token cannot answer its own request. It can only stop waiting for it."""
        if self._request["state"] == "pending":
            self._request = self._run._send(f"/requests/{self._request_id}/defer", {})

    def refusal(self) -> str | None:
        if self._request["state"] == "allowed" and self._request.get("deferred"):
            # An earlier call gave that request up. Deciding again uses its one allow.
            self._decide()
            self.close()
        if self._verdict == "allow" or self._request["state"] == "allowed":
            return None
        return denial(self._reasons, self._request.get("note"))
