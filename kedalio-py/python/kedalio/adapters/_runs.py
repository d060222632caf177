"""What an adapter needs of its run, from an embedded team or from a server. Every method blocks."""

from __future__ import annotations

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any, TypeAlias

from kedalio import Chain, Run, ServerRun, _native, values
from kedalio.adapters._prices import Price, prices_json
from kedalio.adapters._rulings import EmbeddedRuling, ServerRuling
from kedalio.run import _LIVE
from kedalio.values import Json


class EmbeddedRun:
    def __init__(self, run: Run) -> None:
        self.id, self._run = run.id, run
        self.context = run._context()

    def is_live(self) -> bool:
        return self._run.is_live

    def path_rules(self) -> Chain:
        return self._run._path_rules()

    def call(self, tool: str, input: Json, place: Any) -> EmbeddedRuling:
        return EmbeddedRuling(self._run, tool, input, place)

    def meter(self, prices: Iterable[Price] | None) -> _native.Meter:
        return _native.Meter(prices_json([] if prices is None else prices))

    def hold_call(self, id: str, meter: _native.Meter, call: _native.ModelCall) -> str:
        return meter.hold(self._run._driver, self.id, id, call)

    def spend(self, id: str, settlement: Json) -> None:
        self._run._driver.command("settle_call", run=self.id, id=id, **settlement)


class RemoteRun:
    def __init__(self, run: ServerRun) -> None:
        self.id, self._run = run.id, run
        self.context: Json = self._send("/context")
        # That is for a host's sandbox, and no part of where a call is made.
        self.context.pop("isolation", None)

    def is_live(self) -> bool:
        return self._send("")["state"] in _LIVE

    def path_rules(self) -> Chain:
        # The owner can change the rules at any time, so they are not kept.
        return _native.hidden_chain(json.dumps(self._send("/hidden-paths")))

    def call(self, tool: str, input: Json, place: Any) -> ServerRuling:
        return ServerRuling(self._run, tool, input, place)

    def meter(self, prices: Iterable[Price] | None) -> _native.Meter:
        if prices is not None:
            raise values.bad_value("prices", "a server has its own; use `kedalio price add`")
        return _native.Meter("[]")

    def hold_call(self, id: str, meter: _native.Meter, call: _native.ModelCall) -> str:
        return json.dumps(self._send("/model-calls", {"id": id, **json.loads(call.demand())}))

    def spend(self, id: str, settlement: Json) -> None:
        self._send("/spend", {"id": id, **settlement})

    def _send(self, path: str, body: Json | None = None) -> Any:
        return self._run._send(f"/runs/{self.id}{path}", body)


AnyRun: TypeAlias = EmbeddedRun | RemoteRun


def run_of(argument: str, given: object) -> AnyRun:
    """Checks that an agent can work here as the run that was given."""
    if not isinstance(given, Run | ServerRun):
        raise values.wrong_type(argument, "a ServerRun or a Run, such as team.lead", given)
    run = EmbeddedRun(given) if isinstance(given, Run) else RemoteRun(given)
    worktree = Path(run.context["worktree"])
    # Calls come with real paths, so rules must anchor at one.
    if not worktree.is_dir() or worktree != worktree.resolve():
        why = f"its worktree {worktree} is not the real path of a folder on this machine"
        raise values.bad_value(argument, f"{why}; give the team `path.resolve()` as its worktree")
    if not run.is_live():
        raise values.bad_value(argument, f"{run.id} has ended; resume it")
    return run
