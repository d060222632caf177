"""Decides an agent's tool calls, and refuses whatever cannot be decided."""

from __future__ import annotations

import logging
import os
import threading
from abc import ABC, abstractmethod
from collections.abc import Mapping
from pathlib import Path

from kedalio import ConflictError, KedalioError, values
from kedalio.adapters._location import location_of
from kedalio.adapters._mapping import AsTool, ToolMapping
from kedalio.adapters._questions import OnAsk
from kedalio.adapters._rulings import EmbeddedRuling, ServerRuling
from kedalio.adapters._runs import AnyRun
from kedalio.adapters._threads import finally_in_thread, in_thread
from kedalio.values import Json

log = logging.getLogger("kedalio")


def working_folder(cwd: object) -> str | None:
    if cwd is None:
        return None
    if not isinstance(cwd, str | os.PathLike):
        raise values.wrong_type("cwd", "a str or a Path", cwd)
    if not os.path.isdir(cwd):
        raise values.bad_value("cwd", "it is not a folder")
    return str(Path(cwd).resolve())


class Judge(ABC):
    def __init__(
        self, context: Json, on_ask: OnAsk | None, as_tools: Mapping[str, AsTool] | None
    ) -> None:
        if on_ask is not None and not callable(on_ask):
            raise values.wrong_type("on_ask", "a function", on_ask)
        self.context = context
        self._on_ask = on_ask
        self._mapping = ToolMapping(as_tools)

    async def refusal(self, tool: str, input: Json, cwd: str | None) -> str | None:
        """What the agent is told, or None if the call may run."""
        try:
            return await self._decide(*self._mapping.judged_as(tool, input), cwd or os.getcwd())
        except KedalioError as error:
            return f"Not run: {error}."
        except Exception:
            # The error's text is the embedder's, and is not for the model to read.
            log.exception("a call was refused, because deciding it failed")
            return "Not run: deciding this call failed."

    async def is_live(self) -> bool:
        """Whether the agent may take another step."""
        return True

    @abstractmethod
    async def _decide(self, tool: str, input: Json, cwd: str) -> str | None: ...


class RunJudge(Judge):
    def __init__(
        self, run: AnyRun, on_ask: OnAsk | None, as_tools: Mapping[str, AsTool] | None
    ) -> None:
        super().__init__(run.context, on_ask, as_tools)
        self._run = run

    async def is_live(self) -> bool:
        try:
            return await in_thread(self._run.is_live)
        except KedalioError:
            return False

    async def _decide(self, tool: str, input: Json, cwd: str) -> str | None:
        call = _ToolCall(self._run)
        # No call leaves a request waiting, also after an error or an interrupt.
        async with finally_in_thread(call.close):
            ruling = await in_thread(call.open, tool, input, cwd)
            await ruling.ask(self._on_ask)
        return await in_thread(ruling.refusal)


class _ToolCall:
    """A cancelled task closes its call while its thread may still be opening it."""

    def __init__(self, run: AnyRun) -> None:
        self._run = run
        self._lock = threading.Lock()
        self._ruling: EmbeddedRuling | ServerRuling | None = None
        self._is_over = False

    def open(self, tool: str, input: Json, cwd: str) -> EmbeddedRuling | ServerRuling:
        place = location_of(self._run.path_rules(), tool, input, self._run.context, cwd)
        with self._lock:
            if self._is_over:
                raise ConflictError("the tool call was given up", code="closed")
            self._ruling = self._run.call(tool, input, place)
            return self._ruling

    def close(self) -> None:
        with self._lock:
            self._is_over = True
            if self._ruling is not None:
                self._ruling.close()
